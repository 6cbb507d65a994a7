"""The places where skipping could go wrong, each on a market of a few events."""

import pytest

import dexterm
from dexterm.core.events import Lookup
from dexterm.core.prompts import Cards
from dexterm.core.strategy import Strategy
from dexterm.engines.session import RawReply, Session
from tests.scripted import A, B, C, at, listing, quote
from tests.sweep.markets import as_market

HOUR, MIDNIGHT = 3_600, 12 * 3_600
QUICK = {"entry": {"min_market_cap_sol": 50}, "exits": {"time_stop_s": 5}}
CASES = {
    "a coin that was sold is forgotten, and returns as a new one": (
        QUICK,
        [quote(0, 60), quote(10, 60), quote(20, 60), quote(HOUR, 60), quote(HOUR + 9, 60)],
        2,
    ),
    "a day's cap lapses at midnight, for a coin that passed before it too": (
        QUICK | {"caps": {"max_entries_per_day": 1}},
        [quote(MIDNIGHT - 60, 60), quote(MIDNIGHT - 30, 60, B), quote(MIDNIGHT + 1, 60, B)],
        2,
    ),
    "a coin is bought again after its cool-down": (
        QUICK | {"reentry": {"times": 1, "cooldown_s": 20}},
        [quote(0, 60), quote(10, 60), quote(40, 60), quote(90, 60)],
        2,
    ),
    "a coin that was dropped as too old stays dropped when a listing makes it young": (
        {"entry": {"max_age_s": 60}},
        [listing(0, born_ms=at(-999)), quote(1, 60), listing(2, born_ms=at(0)), quote(3, 60)],
        0,
    ),
    "a look-up lets a coin through": (
        {"entry": {"min_holders": 5}},
        [quote(0, 60), Lookup(at(60), A, holders=9)],
        1,
    ),
    "a name that comes once a coin is old enough does not make it a candidate": (
        {"entry": {"min_age_s": 100}, "questions": [{"ask": "Is it?"}], "decision": {"by": "rules"}},
        [listing(0, name="", born_ms=at(0)), quote(1, 60), listing(200)],
        0,
    ),
    "a question is asked before a coin is old enough, so that its first chance is taken": (
        {"entry": {"min_age_s": 100}, "questions": [{"ask": "Is it?"}], "decision": {"by": "rules"}},
        [listing(0, born_ms=at(0)), quote(90, 60), quote(101, 60), quote(103, 90)],
        1,
    ),
}


class SaysYes(Session):
    agent = "scripted"

    async def ask(self, phase, card):
        return RawReply("yes", 0.0, latency_ms=5_000)


@pytest.mark.parametrize(("fields", "events", "buys"), CASES.values(), ids=CASES)
def test_a_sweep_makes_the_buys_of_the_single_backtest(fields, events, buys, monkeypatch):
    strategy, engine = Strategy(**fields), "rules"
    if strategy.questions:
        engine = "ollama"
        for module in ("runs", "sweeps"):
            opener = f"dexterm.api.{module}.trading_session"
            monkeypatch.setattr(opener, lambda asking, *_: SaysYes(Cards(asking).briefing()))
    market = as_market([*events, quote((events[-1].t - at(0)) / 1000 + 9, 30, C)])
    [run] = dexterm.sweep(strategy, market, {"size_pct": 3}, holdout=0, jobs=1, engine=engine).runs
    report = dexterm.backtest(strategy, market, engine=engine).report
    assert run["train"] == {key: report[key] for key in run["train"]} and report["buys"] == buys
