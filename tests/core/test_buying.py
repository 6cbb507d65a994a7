"""Sizes, adds, re-entry, and exits that are off. Every run here is audited too."""

import pytest

from dexterm.core.events import Arm, Control, Hole, Mandate, Request, Tap, Tick
from dexterm.core.records import Add, Approval, Fill, Refusal, Trigger
from dexterm.core.strategy import Strategy
from dexterm.runner.store import Stored
from dexterm.tape.audit import Audit
from dexterm.tape.format import run_header
from dexterm.tape.read import Tape
from dexterm.tape.report.run import RunReport
from dexterm.tape.timeline import Timeline
from tests import scripted
from tests.scripted import BUYER, CREATOR, ENTER, SOL, A, at, listing, quote, says

RULES = {"decision": {"by": "rules"}}
UP, DOWN = {"gain_pct": 20}, {"dip_pct": 10}


def audited(header, events):
    timeline, audit, lines = Timeline(header.core()), Audit(header), []
    for event, records in timeline.play(events):
        assert audit.step(event, records) is None
        lines += [event, *records]
    return scripted.Run(header, timeline.core, lines)


def run(events, *replies, **settings):
    done = scripted.run(events, replies, **settings)
    audit, core = Audit(done.header), done.header.core()
    for event in (line for line in done.lines if type(line).__module__.endswith("events")):
        assert audit.step(event, core.step(event)) is None
    return done


def stored_after(done):
    stored = Stored(done.header.opening_book(), done.core.rules.strategy)
    for line in done.lines:
        stored.apply(line)
    stored.book.pin_exits(stored.strategy.exits)
    return stored


def restarted(done, events, **changes):
    stored = stored_after(done)
    strategy = Strategy(**stored.strategy.model_dump() | changes)
    rules = done.core.rules._replace(strategy=strategy)
    return audited(run_header(rules, "scripted", None, book=stored.book), events)


def path(*caps, start=0):
    """A market cap every ten seconds."""
    return [*(quote(start + 10 * n, cap) for n, cap in enumerate(caps)), Tick(at(start + 10 * len(caps)))]


def reasons(done):
    return [fill.reason for fill in done.of(Fill)]


@pytest.mark.parametrize(
    ("size", "reply_pct", "asked"),
    [
        ({"size_pct": 0.25}, 1, 25_000_000),
        ({"size_pct": 0.25}, 2, 200_000_000),
        ({"size_sol": "0.123456789"}, 2, 123_456_789),
        ({"size_sol": "0.123456789"}, 1, 100_000_000),
        ({"size_sol": 50}, 100, 50 * SOL),
    ],
)
def test_the_advised_percentage_stands_for_the_exact_size(size, reply_pct, asked):
    [clamp] = run(path(50), says("enter", size_pct=reply_pct), **size).clamps
    assert (clamp.asked, clamp.lamports) == (asked, min(asked, SOL // 2))


@pytest.mark.parametrize(
    ("size", "told"),
    [
        ({"size_pct": 2}, "of the book)"),
        ({"size_pct": 0.25}, "1 stands for 0.25%"),
        ({"size_sol": 0.25}, "3 stands for 0.25 SOL"),
    ],
)
def test_a_model_is_told_the_size(size, told):
    assert told in run([], **size).header.briefing


def test_rules_buy_the_exact_size_and_a_reply_still_cannot_name_a_fraction():
    assert [fill.lamports for fill in run(path(50), size_sol=0.07, **RULES).buys] == [70_000_000]
    assert run(path(50), says("enter", size_pct=0.5), size_pct=0.5).reasons == ["malformed_reply"]


def test_with_every_exit_off_nothing_is_sold():
    names = ["take_profit", "stop_pct", "trail_pct", "time_stop_s", "liquidity_drop_pct", "creator_sell"]
    done = run([*path(100, 300, 30), Tick(at(40 * 86_400))], exits=dict.fromkeys(names, "off"), **RULES)
    assert reasons(done) == ["enter"]
    for off in ("OFF", False, None):
        assert run(path(100), exits=dict.fromkeys(names, off), **RULES).header == done.header


def test_a_model_can_still_tighten_a_stop_that_is_off():
    market = [quote(0, 100), quote(70, 51), quote(80, 49), Tick(at(90))]
    done = run(market, ENTER, says("tighten"), exits={"stop_pct": "off"})
    assert [(fill.t, fill.reason) for fill in done.sells] == [(at(80.8), "stop")]


def test_a_position_keeps_an_exit_off_under_a_strategy_that_has_it_on():
    done = run(path(100), exits={"stop_pct": "off"}, **RULES)
    assert not restarted(done, path(60, 60, start=20), exits={}).sells


def test_each_step_adds_its_share_of_the_first_buy_once():
    steps = [UP | {"buy_pct": 50}, DOWN]
    done = run(path(100, 119, 121, 122, 100, 89, 88, 121), adds=steps, exits={"trail_pct": "off"}, **RULES)
    assert [(fill.t, fill.lamports) for fill in done.buys] == [
        (at(0.8), 300_000_000),
        (at(20.8), 150_000_000),
        (at(50.8), 300_000_000),
    ]


def test_an_add_at_a_dip_leaves_the_stop_and_brings_the_ladder_nearer():
    # About equal sums at 100 and 80 average 88.9, so the stop stays at 75 and the first rung is at 133.3.
    settings = {"adds": [{"dip_pct": 15}], **RULES}
    assert reasons(run(path(100, 80, 76, 132), **settings)) == ["enter", "add"]
    assert reasons(run(path(100, 80, 74), **settings)) == ["enter", "add", "stop"]
    done = run(path(100, 80, 135), **settings)
    assert [fill.units for fill in done.sells] == [sum(fill.units for fill in done.buys) // 2]


def test_an_add_at_a_gain_raises_the_stop_and_puts_off_neither_ladder_nor_trail():
    # About equal sums at 100 and 125 average 111.1, so the stop goes from 75 to 83.3.
    no_trail = {"adds": [UP], "exits": {"trail_pct": "off"}, **RULES}
    assert reasons(run(path(100, 125, 84), **no_trail)) == ["enter", "add"]
    assert reasons(run(path(100, 125, 83), **no_trail)) == ["enter", "add", "stop"]
    assert reasons(run(path(100, 125, 151), **no_trail)) == ["enter", "add", "take_profit"]
    assert reasons(run(path(100, 125, 93), adds=[UP], **RULES)) == ["enter", "add", "trail"]


def test_a_buy_by_hand_does_not_call_off_a_trail_that_has_started():
    more = Request(at(12), "more", "user", A, "buy", SOL // 2)
    assert reasons(run([*path(100, 125, 93), more], **RULES)) == ["enter", "user", "trail"]


@pytest.mark.parametrize(
    ("cap", "limit"), [("max_trade_sol", 0.4), ("max_coin_sol", 0.7), ("max_exposure_sol", 0.7)]
)
def test_an_add_is_cut_to_each_cap(cap, limit):
    done = run(path(100, 121), adds=[UP | {"buy_pct": 1_000}], caps={cap: limit}, **RULES)
    assert (done.buys[1].lamports, done.clamps[1].cuts[-1].rule) == (400_000_000, cap)


@pytest.mark.parametrize("seconds", [5, 10.4])  # before the step is reached, and with the add on its way
@pytest.mark.parametrize(
    ("action", "undo", "reason"), [("kill", "release", "killed"), ("pause", "resume", "paused")]
)
def test_a_switch_stops_an_add_for_good(action, undo, reason, seconds):
    done = run(
        [*path(100, 121, 122), Control(at(seconds), action), Control(at(15), undo)], adds=[UP], **RULES
    )
    assert (reasons(done), done.reasons) == (["enter"], [reason])


def test_an_add_waits_for_its_own_approval_and_a_sale_cancels_it():
    settings = {"adds": [DOWN], "approvals": True, **RULES}
    market = [quote(0, 100), Tap(at(1), run([quote(0, 100)], **settings).of(Approval)[0].order, True)]
    market.append(quote(10, 89))
    yes = Tap(at(25), run(market, **settings).of(Approval)[1].order, True)
    assert reasons(run([*market, yes, Tick(at(30))], **settings)) == ["enter", "add"]
    done = run([*market, quote(20, 70), yes, Tick(at(30))], **settings)
    assert (reasons(done), done.reasons) == (["enter", "stop"], ["selling"])


def test_an_agent_s_run_adds_within_its_mandate():
    rules = run([], adds=[UP], **RULES).core.rules._replace(trader="agent")
    terms = Mandate("m", "alone", SOL * 4 // 10, SOL, SOL, SOL, at(900))
    leave = [Control(at(0), "agent_on"), Arm(at(0), terms)]
    done = audited(run_header(rules, "scripted", None), [*leave, *path(100, 121)])
    assert [fill.lamports for fill in done.buys] == [300_000_000, 100_000_000]


def test_no_add_follows_a_sale_or_a_buy_by_hand():
    sold_half = run(path(100, 151, 89), adds=[DOWN], exits={"trail_pct": "off"}, **RULES)
    assert reasons(sold_half) == ["enter", "take_profit"]
    mine = Request(at(1), "mine", "user", A, "buy", SOL // 10)
    assert reasons(run([*path(100, 89), mine], adds=[DOWN], entry={"min_holders": 9})) == ["user"]


def test_a_restart_repeats_no_step_and_takes_none_from_another_strategy():
    done, later = run(path(100, 89), adds=[DOWN, UP], **RULES), path(88, 121, start=30)
    assert [add.at_pct for add in restarted(done, later).of(Add)] == [20]
    assert not restarted(done, later, adds=[{"gain_pct": 5}]).of(Add)


AGAIN = {"reentry": {"times": 2, "cooldown_s": 25}, "exits": {"time_stop_s": 5}}


def test_a_coin_is_entered_again_after_each_cool_down_and_no_more_often():
    done = run(path(*[50] * 20), **AGAIN, **RULES)
    assert [fill.t for fill in done.buys] == [at(0.8), at(40.8), at(80.8)]


def test_the_count_and_the_cool_down_outlast_a_restart():
    done = restarted(run(path(50), **AGAIN, **RULES), path(*[50] * 20, start=20))
    assert [fill.t for fill in done.buys] == [at(40.8), at(80.8)]
    never = restarted(run(path(50), **AGAIN, **RULES), path(50, start=900), reentry={"times": 0})
    assert [(each.stage, each.reason) for each in never.of(Refusal)] == [("reentry", "reentry.times")]


def test_without_the_setting_a_run_enters_once_and_so_does_the_next():
    done = run(path(*[50] * 20), exits=AGAIN["exits"], **RULES)
    assert len(done.buys) == len(restarted(done, path(50, start=900)).buys) == 1


def test_a_re_entry_needs_the_gates_and_a_decision_of_its_own():
    skipped = run(path(*[50] * 9), ENTER, says("skip"), **AGAIN)
    assert (len(skipped.buys), skipped.reasons) == (1, ["skip"])
    fell = run(path(50, *[40] * 9), entry={"min_market_cap_sol": 45}, **AGAIN)
    assert [(each.stage, each.reason) for each in fell.of(Refusal)] == [("reentry", "min_market_cap_sol")]


def test_an_old_position_s_review_touches_no_new_one():
    settings = {"reentry": {"times": 1, "cooldown_s": 0}, "decision": {"review_s": 45}}
    done = run(path(100, 70, *[70] * 11), **settings)
    assert [ask.t for ask in done.asks if ask.phase == "position"] == [at(66.8), at(111.8)]
    slow = run(path(*[100] * 5, 70, 70, 70), ENTER, says("exit", after_s=18), **settings)
    assert [(fill.t, fill.reason) for fill in slow.of(Fill)[1:]] == [(at(50.8), "stop"), (at(71.8), "enter")]


def test_a_report_and_why_tell_adds_from_re_entries(dexterm, tmp_path):
    done = run(path(100, 89, 70, 70, 70), adds=[DOWN], reentry={"times": 1, "cooldown_s": 15}, **RULES)
    tape = done.save(tmp_path / "run.tape")
    first, add, second = (fill.lamports for fill in done.buys)
    assert [trade.paid_lamports for trade in RunReport(Tape(tape)).trades] == [first + add, second]
    told = dexterm("tape", "show", tape, "--why", A).out
    for words in ("reached -10%", "bought more for", "held back by cooldown", "traded 2 times, with 1 add"):
        assert words in told


def test_a_report_counts_a_capped_add_as_an_add_and_not_as_a_coin(dexterm, tmp_path):
    done = run(path(100, 89), adds=[DOWN], caps={"max_coin_sol": 0.3}, **RULES)
    [cap] = dexterm("report", done.save(tmp_path / "run.tape"), "--json").json["held_back"]
    assert cap == {"reason": "max_coin_sol", "since_ms": at(10), "coins": 0, "adds": 1}


LATECOMER, STRANGER = "F" * 40, "G" * 40
FOLLOWING = {"wallets": {"follow": [BUYER, LATECOMER]}, "exits": {"followed_sell": True}, **RULES}


def trade(seconds, wallet, side):
    return quote(seconds, 50, side=side, lamports=SOL, units=10**12, wallet=wallet)


def followed_in(*later, **changes):
    market = [listing(0, launch=True), trade(1, BUYER, "buy"), *later, Tick(at(20))]
    return run(market, **FOLLOWING | changes)


def test_only_a_followed_wallet_s_sale_is_an_exit_and_only_if_that_is_on():
    market = [trade(5, STRANGER, "sell"), trade(6, LATECOMER, "buy"), trade(9, LATECOMER, "sell")]
    assert [(fill.t, fill.reason) for fill in followed_in(*market).sells] == [(at(9.8), "followed_sell")]
    assert not followed_in(*market, exits={}).sells


def test_a_buy_on_its_way_is_dropped_when_a_followed_wallet_sells():
    done = followed_in(trade(1.5, BUYER, "sell"))
    assert (done.buys, done.reasons) == ([], ["followed_sell"])


def test_a_position_follows_its_wallet_out_under_a_strategy_with_no_list():
    done = restarted(followed_in(), [trade(30, BUYER, "sell"), Tick(at(40))], wallets={}, exits={})
    assert reasons(done) == ["followed_sell"]


@pytest.mark.parametrize(
    ("last", "reason", "by"),
    [
        (trade(19.9, LATECOMER, "sell"), "followed_sell", "session"),
        (Control(at(19.9), "flatten"), "flatten", "user"),
        (Request(at(19.9), "mine", "user", A, "sell"), "user", "user"),
    ],
    ids=["a followed wallet's", "a flatten", "the user's"],
)
def test_a_sale_cut_off_by_crashes_goes_ahead_under_its_own_reason(last, reason, by):
    done = followed_in(last)
    cut_again = restarted(done, list(stored_after(done).unfinished(at(25))))
    assert not done.sells and not cut_again.sells
    carried = stored_after(cut_again).unfinished(at(30))
    finished = restarted(cut_again, [*carried, quote(31, 50), Tick(at(40))])
    assert [(sale.reason, sale.by) for sale in finished.sells] == [(reason, by)]


@pytest.mark.parametrize(
    ("units", "changes", "reason"),
    [
        (5 * 10**12, {}, "creator_sell"),
        (10**12, {}, "followed_sell"),
        (7 * 10**12, {}, None),
        (5 * 10**12, {"exits": {"creator_sell": False}}, None),
    ],
    ids=["the creator's", "a followed wallet's", "a stranger's", "the exit is off"],
)
@pytest.mark.parametrize("falling", [False, True], ids=["alone", "behind a stop"])
def test_a_sale_known_only_from_a_hole_is_not_forgotten_in_a_crash(units, changes, reason, falling):
    stakes = ((CREATOR, 5 * 10**12), (BUYER, 10**12), (STRANGER, 7 * 10**12))
    market = [listing(0, launch=True, creator=CREATOR)]
    market += [quote(1, 50, side="buy", lamports=SOL, units=held, wallet=who) for who, held in stakes]
    market += [quote(19.5, 30)] if falling else []
    market += [Hole(at(19.6), A, "sell", units), trade(19.6, LATECOMER, "buy"), quote(19.7, 50), Tick(at(20))]
    done = run(market, **FOLLOWING | changes)
    assert done.buys and not done.sells
    assert stored_after(done).closing == ({A: reason} if reason else {})
    assert [trigger.reason for trigger in done.of(Trigger)] == ([reason] if reason else [])
    ended_at_the_hole = run(market[:-3], **FOLLOWING | changes)
    assert stored_after(ended_at_the_hole).closing == ({A: reason} if reason else {})
