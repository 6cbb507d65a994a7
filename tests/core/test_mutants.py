"""Edges that mutation testing (.ci/mutate) showed no other test to hold."""

import json
from itertools import product

import pytest

from dexterm.core.book import Book, Today
from dexterm.core.decision import Malformed, grammar, parse, split
from dexterm.core.events import Arm, Control, Gap, Listing, Mandate, Request, Tick, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.machine import Core
from dexterm.core.records import Halt
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.engines.choose import current_profile
from dexterm.engines.profiles import allows, lower
from dexterm.errors import DextermError, UsageError
from dexterm.runner import mandates
from tests.scripted import NOON, SOL, A, B, C, at, quote, run

TENTH = SOL // 10
LADDER = ["observe", "propose", "paper", "full"]


def wants(seconds, lamports=TENTH, mint=A, by="user"):
    return Request(at(seconds), f"{seconds}{mint}{by}", by, mint, "buy", lamports)


def armed(total=SOL, trade=SOL, coin=SOL, daily_loss=SOL, expires_s=600):
    terms = Mandate("m", "alone", total, trade, coin, daily_loss, at(expires_s))
    return [Control(at(0), "agent_on"), Arm(at(0), terms)]


def by_hand(*events, **strategy):
    return run(
        [quote(0, 40, A), quote(0, 40, B), quote(0, 40, C), *events, Tick(at(30))], slots=0, **strategy
    )


def last_cut(done):
    cut = done.clamps[-1].cuts[-1]
    return cut.rule, cut.after


@pytest.mark.parametrize(
    ("rule", "terms", "strategy"),
    [("max_coin_sol", {}, {"caps": {"max_coin_sol": "0.45"}}), ("mandate.coin", {"coin": 450_000_000}, {})],
)
def test_a_coin_s_room_is_less_what_is_held_and_pending_in_that_coin(rule, terms, strategy):
    held, pending, elsewhere = wants(1), wants(5, 2 * TENTH), wants(5, 30_000_000, B)
    done = by_hand(*armed(**terms), held, pending, elsewhere, wants(5.1, SOL, by="agent"), **strategy)
    assert (len(done.clamps), last_cut(done)) == (4, (rule, 150_000_000))


def test_pending_buys_have_first_call_on_the_cash():
    done = by_hand(wants(1), wants(1.1, SOL, B), bankroll_sol="0.3")
    assert (len(done.clamps), last_cut(done)) == (2, ("cash", 2 * TENTH))


def test_a_mandate_s_total_counts_the_agent_s_pending_buys_and_not_the_user_s():
    pending = wants(1, 30_000_000, by="agent"), wants(1, 2 * TENTH, B)
    done = by_hand(*armed(total=TENTH), *pending, wants(1.1, SOL, C, "agent"))
    assert (len(done.clamps), last_cut(done)) == (3, ("mandate.total", 70_000_000))


def test_a_mandate_s_trade_cap_is_named():
    assert last_cut(by_hand(*armed(trade=TENTH), wants(1, SOL, by="agent"))) == ("mandate.trade", TENTH)


@pytest.mark.parametrize("by", ["user", "agent"])
def test_a_second_buy_at_a_gain_does_not_put_the_ladder_off(by):
    events = [*armed(), wants(1, by=by), quote(3, 56), wants(4, by=by), quote(7, 61)]
    assert [sale.reason for sale in by_hand(*events).sells] == ["take_profit"]


def test_a_second_buy_pays_for_the_first_one_s_impact():
    first, second = by_hand(wants(1), wants(5)).buys
    assert second.units < first.units


@pytest.mark.parametrize("units_left", [0, 10**11])
def test_the_curve_s_last_tokens_cap_a_buy_to_the_lamport(units_left):
    sold_out = 279_900 * 10**9
    done = by_hand(Trade(at(1), A, 115 * SOL, sold_out + units_left, "buy"), wants(2, SOL))
    assert last_cut(done) == ("curve_complete", units_left * 115 * SOL // sold_out)


@pytest.mark.parametrize("cap", ["max_entries_per_day", "max_positions"])
def test_a_count_is_reached_and_not_passed_with_buys_pending(cap):
    done = by_hand(wants(1), wants(1, mint=B), wants(1, mint=C), caps={cap: 2})
    assert ([clamp.mint for clamp in done.clamps], done.reasons, len(done.buys)) == ([A, B], [cap], 2)


@pytest.mark.parametrize(
    ("events", "reasons"),
    [
        ([Control(at(1), "kill"), wants(2)], ["killed"]),
        ([*armed(), Control(at(1), "kill"), wants(2, by="agent")], ["killed"]),
        ([*armed(), Control(at(1), "pause"), wants(2), wants(2, by="agent")], ["paused"]),
        ([*armed(expires_s=2), wants(2, by="agent"), Control(at(2), "kill")], ["mandate_expired"]),
        ([Gap(at(1), "curve", True), Gap(at(1), "dex", True), quote(1.5, 40), wants(2)], ["feed_gap"]),
        ([Listing(at(1), "D" * 40), wants(2, mint="D" * 40)], ["no_trades"]),
    ],
)
def test_what_stops_a_buy_is_named(events, reasons):
    assert by_hand(*events).reasons == reasons


@pytest.mark.parametrize(
    ("reason", "caps", "terms"),
    [
        ("max_daily_loss_sol", {"max_daily_loss_sol": "1"}, {"daily_loss": 5 * SOL}),
        ("max_drawdown_pct", {"max_drawdown_pct": 10}, {"daily_loss": 5 * SOL}),
        ("mandate.daily_loss", {}, {"daily_loss": SOL}),
    ],
)
@pytest.mark.parametrize("lost", [SOL - 1, SOL])
def test_a_loss_cap_bites_on_its_very_lamport(reason, caps, terms, lost):
    book = Book(10 * SOL - lost, peak_lamports=10 * SOL, today=Today(NOON // 86_400_000, 10 * SOL))
    core = Core(Rules(Strategy(caps=caps), RunnerCaps(), slots=0), book)
    made = [
        each for event in (*armed(**terms), quote(0, 40), wants(1, by="agent")) for each in core.step(event)
    ]
    assert getattr(made[-1], "reason", None) == (reason if lost == SOL else None)
    assert made[:-1] == ([Halt(at(1), reason)] if lost == SOL and caps else [])


def test_the_grammar_is_a_choice_among_closed_objects():
    assert [each["additionalProperties"] for each in grammar("position")["anyOf"]] == [False, False]


def test_the_comment_is_what_is_left_without_the_decision_lines():
    assert split("Thin.\nDECISION A\nDECISION  X`*\r") == ("Thin.", "X")


def test_a_decision_may_be_a_thousand_characters_and_no_more():
    def padded(size):
        return Untrusted("DECISION " + '{"action": "skip"'.ljust(size - 1) + "}")

    assert parse(padded(1_000), "candidate").action == "skip"
    with pytest.raises(Malformed):
        parse(padded(1_001), "candidate")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the reply is empty"),
        ("DECISION 5", "decision: Input should be an object"),
        (
            'DECISION {"action": "enter", "all_in": 1}',
            "size_pct: Field required; all_in: Extra inputs are not permitted",
        ),
    ],
)
def test_a_malformed_reply_s_cause_in_full(text, cause):
    with pytest.raises(Malformed) as raised:
        parse(Untrusted(text), "candidate")
    assert str(raised.value) == cause


def test_untrusted_text_is_equal_and_hashed_by_its_content():
    assert Untrusted("a") == Untrusted("a") != Untrusted("b")
    assert Untrusted("a") != "a"
    assert hash(Untrusted("a")) != hash(Untrusted("b"))
    assert Untrusted().raw == ""


def test_text_is_shown_whole_up_to_its_limit_and_read_to_twenty_times_that():
    assert (Untrusted("x" * 200).shown(), Untrusted("x" * 201).shown()) == ("x" * 200, "x" * 199 + "…")
    assert Untrusted("\u200b" * 199 + "ab").shown(10) == "a"


def test_formatting_untrusted_text_names_the_way_out():
    with pytest.raises(TypeError, match=r"^untrusted text must pass through wrap\(\) or shown\(\)$"):
        str(Untrusted("a"))


def test_each_profile_allows_itself_and_those_below():
    for (rank, profile), (other_rank, other) in product(enumerate(LADDER), repeat=2):
        assert allows(profile, other) == (rank >= other_rank)
        assert lower(profile, other) == LADDER[min(rank, other_rank)]


@pytest.mark.parametrize(
    "settings",
    [{"restrictions": "full"}, {"restrictions": "paper", "full_for": {"model": "m", "digest": "d"}}],
)
async def test_no_server_is_needed_unless_full_hangs_on_it(home, fake_ollama, settings):
    home.mkdir()
    (home / "ai.json").write_text(json.dumps({"host": fake_ollama.url, "model": "m"} | settings))
    assert await current_profile() == "paper"
    assert fake_ollama.requests == []


def test_a_draft_lasts_a_day_unless_it_says_otherwise():
    draft = mandates.draft(total_sol=1, trade_sol=1, coin_sol=1, daily_loss_sol=1)
    assert draft.mandate(5).expires_ms == 5 + 24 * 60 * 60 * 1000


def test_a_mandate_s_errors_say_what_is_wrong_and_what_to_type():
    with pytest.raises(DextermError, match=r"^The mandate is not valid"):
        mandates.draft(total_sol=1, trade_sol=2, coin_sol=1, daily_loss_sol=1)
    with pytest.raises(UsageError) as raised:
        mandates.find_draft("none")
    assert raised.value.cause == "There is no draft with that id."
    assert raised.value.fix == "See them:  dexterm mandate list"
