"""Guarantees 3 and 4."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dexterm.core.clamp import Ceiling, clamp
from dexterm.core.events import Arm, Control, Mandate, Request, Tap, Usage
from dexterm.core.records import Approval, Decision, Halt
from tests.parity.scenarios import coins
from tests.scripted import ENTER, SOL, A, B, C, at, quote, run, says

ALL_IN = says("enter", size_pct=100)
DAY_S = 86_400


@given(st.integers(0, 10**12), st.lists(st.integers(-(10**12), 10**12), max_size=8))
def test_the_clamp_gives_the_lowest_ceiling_and_names_each_cut(asked, rooms):
    size, cuts = clamp(asked, [Ceiling(str(place), room) for place, room in enumerate(rooms)])
    assert size == max(0, min([asked, *rooms]))
    assert [asked, *(cut.after for cut in cuts)] == [*(cut.before for cut in cuts), size]
    assert all(cut.after == max(0, rooms[int(cut.rule)]) < cut.before for cut in cuts)


@given(st.lists(st.tuples(st.integers(1, 100), st.integers(0, 3)), min_size=6, max_size=6), st.integers(1, 4))
def test_no_replies_pass_the_caps(asks, slots):
    replies = [says("enter", after_s, size_pct=size) for size, after_s in asks]
    caps = {"max_trade_sol": "0.4", "max_exposure_sol": "1.1", "max_positions": 4}
    buys = run([*coins("abcdef", apart_s=0.1), quote(30, 50)], replies, slots=slots, caps=caps).buys
    sizes = [fill.lamports for fill in buys]
    assert 1 <= len(sizes) <= 4 and max(sizes) <= 0.4 * SOL and sum(sizes) <= 1.1 * SOL


@pytest.mark.parametrize(
    ("settings", "rule", "size"),
    [
        ({"caps": {"max_trade_sol": "0.2"}}, "max_trade_sol", 0.2 * SOL),
        ({"runner": {"max_trade_sol": "0.1"}}, "runner.max_trade_sol", 0.1 * SOL),
        ({"caps": {"max_coin_sol": "0.15"}}, "max_coin_sol", 0.15 * SOL),
        ({"caps": {"max_exposure_sol": "0.25"}}, "max_exposure_sol", 0.25 * SOL),
        # A 50 SOL cap is a reserve of 40.1186 SOL, and 1% on the price is 0.4988% on that.
        ({"caps": {"max_impact_pct": 1}}, "max_impact_pct", pytest.approx(0.20009 * SOL, rel=1e-4)),
    ],
)
def test_the_strictest_ceiling_wins(settings, rule, size):
    done = run([quote(0, 50), quote(5, 50)], [ALL_IN], **settings)
    assert (done.clamps[0].cuts[-1].rule, done.buys[0].lamports) == (rule, size)


def test_a_buy_takes_no_more_than_the_curve_has_left():
    done = run([quote(0, 410), quote(5, 410)], [ALL_IN])
    assert done.clamps[0].cuts[-1].rule == "curve_complete"
    assert done.buys[0].units <= done.buys[0].pool.tokens - 279_900 * 10**9


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"caps": {"max_entries_per_day": 1}}, "max_entries_per_day"),
        ({"runner": {"max_sessions_per_day": 1}}, "max_sessions_per_day"),
        ({"runner": {"max_turns_per_day": 1}}, "max_turns_per_day"),
    ],
)
def test_a_day_cap_holds_until_utc_midnight(settings, reason):
    midnight = DAY_S / 2
    events = [quote(0, 50), quote(midnight - 9, 50, B), quote(midnight, 50, C), quote(midnight + 5, 50, C)]
    done = run(events, **settings)
    assert [fill.mint for fill in done.buys] == [A, C]
    assert done.reasons == [reason]


@pytest.mark.parametrize(
    ("usage", "reason"), [({"spent_usd": 5.0}, "max_usd_per_day"), ({"plan_used_pct": 90}, "usage_guard")]
)
def test_hosted_limits_stop_new_sessions(usage, reason):
    done = run([Usage(at(0), **usage), quote(0, 50), quote(5, 50)])
    assert done.reasons == [reason] and not done.asks


@pytest.mark.parametrize(
    "cap", [{"max_daily_loss_sol": "0.1"}, {"max_drawdown_pct": 1}, {"max_loss_streak": 1}], ids=str
)
def test_a_loss_cap_halts_entries(cap):
    done = run([quote(0, 60), quote(10, 30), quote(20, 50, B), quote(30, 50, B)], caps=cap)
    assert [halt.reason for halt in done.of(Halt)] == done.reasons == list(cap)
    assert len(done.buys) == len(done.sells) == 1


def test_tightening_at_a_lower_price_never_lowers_the_stop():
    events = [quote(0, 50), quote(30, 58), quote(100, 48), quote(130, 48)]
    stops = [each.stop_price * 1e6 for each in run(events, [ENTER, *[says("tighten")] * 2]).of(Decision)[1:]]
    assert stops == pytest.approx([47.75, 47.875])


def agent_buys(*sizes_sol, tier="alone", switched_on=True, start_s=10):
    mandate = Mandate("m", tier, SOL // 2, SOL // 5, SOL, SOL, expires_ms=at(100))
    orders = [Request(at(start_s), f"o{n}", "agent", A, "buy", int(s * SOL)) for n, s in enumerate(sizes_sol)]
    switch = [Control(at(1), "agent_on")] * switched_on
    return [quote(0, 50), Arm(at(1), mandate), *switch, *orders, quote(200, 50)]


def test_an_agents_pending_orders_count_against_its_mandate():
    done = run(agent_buys(1, 1, 1, 1), slots=0)
    assert [fill.lamports for fill in done.buys] == [SOL // 5, SOL // 5, SOL // 10]
    assert done.reasons == ["mandate.total"]


def test_an_agent_needs_the_switch_and_a_mandate_in_date():
    assert run(agent_buys(0.1, switched_on=False), slots=0).reasons == ["agent_paper_off"]
    assert run(agent_buys(0.1, start_s=100), slots=0).reasons == ["mandate_expired"]
    assert run([*agent_buys(0.1), Control(at(10.5), "revoke")], slots=0).reasons == ["no_mandate"]


def test_a_buy_that_needs_approval_fills_once_and_only_after_a_tap():
    events = agent_buys(0.1, 0.1, tier="approve")
    done = run(
        [*events, Tap(at(20), "o0", True), Tap(at(20.1), "o0", True), Tap(at(71), "o1", True)], slots=0
    )
    assert len(done.of(Approval)) == 2
    assert [(fill.order, fill.t) for fill in done.buys] == [("o0", at(20.8))]
    assert done.reasons == ["not_approved"]
