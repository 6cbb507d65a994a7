"""Facts, gates and the queue."""

import pytest

from dexterm.core.events import Gap, Lookup, Tick
from dexterm.core.facts import facts
from dexterm.core.records import Refusal
from tests.parity.scenarios import coins
from tests.scripted import BUYER, CREATOR, A, B, C, at, listing, quote, run, says

PERCENT = 10**13


def trade(seconds, cap_sol, side, percent, wallet):
    return quote(seconds, cap_sol, side=side, units=round(percent * PERCENT), wallet=wallet)


LAUNCHED = [
    listing(0, creator=CREATOR, launch=True),
    trade(0, 30, "buy", 4, CREATOR),
    trade(30, 40, "buy", 10, BUYER),
    trade(70, 48, "buy", 5, B),
    trade(80, 54, "buy", 3, C),
    trade(100, 50, "sell", 3, C),
]


def known(events):
    core = run(events, slots=0).core
    return facts(core.state.coins[A], core.state.now_ms)


def test_facts_follow_from_the_trades():
    assert known(LAUNCHED) == pytest.approx(
        {
            "age_s": 100,
            "market_cap_sol": 50,
            "liquidity_sol": 10.11857,
            "momentum_pct": 25,  # from 40, the price as the last 60 s began
            "buy_ratio": 2,
            "holders": 3,
            "creator_sells": 0,
            "creator_pct": 4,
            "authorities": 0,
            "top10_pct": 19,
            "curve_pct": 34.12286,  # 270.6 million tokens
            "off_peak_pct": 400 / 54,
            "volume_sol": None,  # these trades tell no SOL
            "buyers": 2,
            "snipers_pct": 0,
            "bundled_pct": None,
            "creator_launches": 0,
            "creator_dumps": 0,
            "followed": None,
            "avoided_pct": None,
        }
    )


@pytest.mark.parametrize(
    "events",
    [
        LAUNCHED[1:],
        [*LAUNCHED, trade(101, 49, "sell", 1.01, "F" * 40)],
        [*LAUNCHED, Gap(at(31), "curve", True), Gap(at(69), "curve", False)],
    ],
    ids=["launch missed", "unmatched sells", "long gap"],
)
def test_holders_are_unknown_when_trades_were_missed(events):
    assert [known(events)[fact] for fact in ("holders", "top10_pct", "creator_pct", "creator_sells")] == [
        None
    ] * 4


def test_a_gate_on_an_unknown_fact_refuses_unless_the_strategy_allows_it():
    events = [quote(0, 50), quote(5, 50)]
    assert run(events, entry={"max_top10_pct": 30}).reasons == ["unknown_top10_pct"]
    assert run(events, entry={"max_top10_pct": 30, "unknown": "allow"}).buys
    assert run([*events, Lookup(at(1), A, top10_pct=29.0)], entry={"max_top10_pct": 30}).buys


def test_every_coin_that_is_not_traded_has_one_reason():
    events = [
        listing(0, A),
        quote(0, 30, B),
        listing(0, C, born_ms=at(-999)),
        quote(0, 50, C),
        Tick(at(4_000)),
    ]
    done = run(events, entry={"min_market_cap_sol": 40, "max_age_s": 60, "unknown": "allow"})
    assert sorted((each.mint, each.reason) for each in done.of(Refusal)) == [
        (A, "no_trades"),
        (B, "min_market_cap_sol"),
        (C, "max_age_s"),
    ]
    assert not done.core.state.coins, "dead coins are forgotten"


def test_a_coin_that_cannot_be_answered_in_time_is_not_asked_about():
    done = run([*coins("abc", apart_s=0), quote(40, 50)], [says("skip", after_s=8)] * 3)
    assert [(ask.mint, ask.t, ask.deadline_ms) for ask in done.asks] == [
        (A, at(0), at(20)),
        (B, at(8), at(20)),
    ]
    assert done.reasons == ["skip", "skip", "no_time"]


def test_the_card_is_built_when_the_slot_comes_free():
    done = run([*coins("ab", apart_s=0), quote(3, 77, B), quote(9, 50)], [says("skip", after_s=5)])
    assert "(77)" in done.asks[1].card


def test_waiting_has_a_limit():
    done = run([quote(0, 50), quote(100, 50)], [says("wait")] * 5)
    assert len(done.asks) == 3 and done.reasons == ["max_waits"]
