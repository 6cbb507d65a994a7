"""Whatever a sweep skips, each row is what a single backtest of that setting gives."""

import zlib
from random import Random

import pytest

import dexterm
from dexterm.core.events import Gap, Trade
from dexterm.core.facts import ALL_FACTS
from dexterm.core.prompts import Cards
from dexterm.core.strategy import Entry, Strategy
from dexterm.engines.session import RawReply, Session
from dexterm.home.strategies.overrides import overridden
from dexterm.measure.sweep.shortlist import LIMITS
from tests.core.test_facts import lists_for
from tests.scripted import CREATOR, A, B, listing, quote
from tests.simulation import generators
from tests.sweep.markets import as_market, rough, simulated

SWEPT = {
    "exits.stop_pct": [5, 60],
    "exits.time_stop_s": [10, 4_000],
    "caps.max_entries_per_day": [2, 50],
    "caps.max_positions": [1, 8],
    "reentry.times": [None, 3],
    "size_pct": [0.5, 4],
    "entry.window_s": [5, 60],
    "entry.unknown": ["refuse", "allow"],
    "entry.mayhem": ["refuse", "allow"],
    "entry.venue": ["curve", "dex"],
    "entry.min_age_s": [None, 25],
    "entry.min_momentum_pct": [0, 25],
    "entry.max_age_s": [30, 900],
}


class Reader(Session):
    """Its answer to a card, and the time that it takes, are always the same."""

    agent = "scripted"

    async def ask(self, phase, card):
        dice = Random(zlib.crc32(card.encode()))
        text = dice.choice(["yes"] * 9 + ["maybe"])
        return RawReply(text, 0.0, latency_ms=dice.choice([0, 300, 3_000]), p_yes=dice.random())


def gate(random):
    """Any gate that the model has, with a loose limit and a tight one."""
    name = random.choice(sorted(LIMITS))
    low, high = ALL_FACTS[name[4:]].usual
    limits = [int(low + (high - low) * random.random() ** 3) for _ in range(2)]
    return f"entry.{name}", [limits[0], random.choice([None, limits[1]])]


def draw(random):
    strategy = generators.rules(random).strategy
    if strategy.questions:
        strategy = overridden(strategy, {"decision.by": "rules"})
    sets = dict([gate(random), *random.sample(sorted(SWEPT.items()), 2)])
    return strategy, sets


def check(seed, monkeypatch):
    strategy, sets = draw(Random(seed))
    events = rough(seed)
    market, engine = as_market(events), "rules"
    strategy = overridden(strategy, {"wallets": lists_for(events)})
    if events[-1].t - events[0].t > 2 * 3_600_000:  # or reviews of a silent position would take all the time
        strategy = overridden(strategy, {"decision.review_s": 1_800})
    if strategy.questions:
        engine = "ollama"
        for module in ("runs", "sweeps"):
            monkeypatch.setattr(
                f"dexterm.api.{module}.trading_session", lambda s, *_: Reader(Cards(s).briefing())
            )
    try:
        runs = dexterm.sweep(strategy, market, sets, holdout=0, jobs=1, engine=engine).runs
    except dexterm.DextermError as error:
        assert "no coin could pass" in error.cause
        return 0
    for run in runs:
        report = dexterm.backtest(strategy, market, set=run["set"], engine=engine).report
        assert run["train"] == {key: report[key] for key in run["train"]}, f"seed {seed}, {run['set']}"
    return sum(run["train"]["buys"] for run in runs)


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 200), marks=pytest.mark.slow)], ids=len)
def test_a_row_equals_the_single_backtest(seeds, monkeypatch):
    buys = 0
    for seed in seeds:
        with monkeypatch.context() as patch:
            buys += check(seed, patch)
    assert buys > 10 * len(seeds)


def test_each_part_is_a_backtest_of_its_own_coins_and_no_coin_is_in_both():
    events = simulated(1, 400)
    mints = list(dict.fromkeys(event.mint for event in events if type(event) is Trade))
    cut = len(mints) - round(len(mints) * 0.3)
    found = dexterm.sweep("scalp", as_market(events), {"exits.stop_pct": [10, 30]}, jobs=1)
    assert (found.train_coins, found.holdout_coins) == (cut, len(mints) - cut)
    for part, own in (("train", set(mints[:cut])), ("holdout", set(mints[cut:]))):
        alone = [event for event in events if event.mint in own] + [Gap(events[-1].t, "dex", False)]
        for run in found.runs:
            report = dexterm.backtest("scalp", as_market(alone), set=run["set"], engine="rules").report
            assert report["buys"] and run[part] == {key: report[key] for key in run[part]}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["market_caps_2025-09-08.csv.gz", "pump_trades_2025-02.csv.gz"])
def test_on_real_trades_too(real_data, name):
    market, sets = (
        real_data / "trades" / name,
        {"entry.min_momentum_pct": [5, 40], "caps.max_loss_streak": [3, 99]},
    )
    for run in dexterm.sweep("momentum", market, sets, holdout=0).runs:
        report = dexterm.backtest("momentum", market, set=run["set"], engine="rules").report
        assert report["buys"] and run["train"] == {key: report[key] for key in run["train"]}


def test_a_creator_that_is_named_late_is_credited_with_the_coins_that_a_sweep_skips():
    events = [listing(0, B, creator=CREATOR), quote(1, 50), listing(5, A, creator=CREATOR)]
    events += [quote(t, 80) for t in (6, 10, 20)]
    entry = Entry(min_creator_launches=1, unknown="allow")
    sets = {"entry.min_market_cap_sol": [40, 70]}
    runs = dexterm.sweep(Strategy(entry=entry), as_market(events), sets, holdout=0, jobs=1).runs
    assert {run["set"]["entry.min_market_cap_sol"]: run["train"]["buys"] for run in runs} == {40: 1, 70: 1}
