"""--set wherever a strategy is taken, and --from and --until wherever a market is."""

from datetime import UTC, datetime

import pytest

import dexterm as api
from dexterm.core.events import Gap, Listing
from dexterm.core.facts import facts
from dexterm.home.strategies import load_strategy
from dexterm.tape.read import Tape
from dexterm.tape.time_range import between
from dexterm.tape.write import write_tape
from tests.measure.markets import STRATEGY, coin, mint, write_market
from tests.scripted import CREATOR, A, B, C, at, listing, quote, run
from tests.sweep.markets import as_tape

RULES = ("--paper", "--engine", "rules", "--json")


@pytest.fixture
def files(tmp_path):
    """Coins that start 100 s apart, from noon."""
    (tmp_path / "mine.toml").write_text(STRATEGY)
    coins = [coin(number, pays=True) for number in (0, 100, 200, 300)]
    lines = Tape(write_market(tmp_path / "unsealed.tape", coins))
    write_tape(tmp_path / "market.tape", lines.header, lines)
    return tmp_path / "mine.toml", tmp_path / "market.tape"


@pytest.mark.parametrize(
    ("flag", "section", "name", "value"),
    [
        ("exits.stop_pct=7", "exits", "stop_pct", 7),
        (" Exits.Stop_Pct = 7 ", "exits", "stop_pct", 7),
        ("entry.min_holders=none", "entry", "min_holders", None),
        ("entry.venue=dex", "entry", "venue", "dex"),
        ("exits.creator_sell=False", "exits", "creator_sell", False),
        ("caps.max_trade_sol=0.1", "caps", "max_trade_sol", "0.1"),
        (
            "exits.take_profit=[{gain_pct=9,sell_pct=5}]",
            "exits",
            "take_profit",
            [{"gain_pct": 9, "sell_pct": 5}],
        ),
        (
            "exits.take_profit.1.gain_pct=90",
            "exits",
            "take_profit",
            [{"gain_pct": 25, "sell_pct": 50}, {"gain_pct": 90, "sell_pct": 50}],
        ),
    ],
)
def test_set_changes_one_value_and_no_other(dexterm, flag, section, name, value):
    expected = dexterm("strategy", "show", "scalp", "--json").json
    expected[section][name] = value
    assert dexterm("strategy", "show", "scalp", "--set", flag, "--json").json == expected


def test_text_stays_text_and_a_new_strategy_keeps_what_was_set(dexterm):
    assert dexterm("strategy", "new", "mine", "--set", "notes=2026", "--set", "exits.stop_pct=7").code == 0
    assert (load_strategy("mine").notes, load_strategy("mine").exits.stop_pct) == ("2026", 7)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["stop_pct=5"], "Did you mean exits.stop_pct?"),
        (["exits.stop_pc=5"], "Did you mean exits.stop_pct?"),
        (["exits.take_profit.2.gain_pct=5"], "has no setting"),
        (["exits.stop_pct"], "is not KEY=VALUE"),
        (["exits.stop_pct=500"], "exits.stop_pct=500 is not valid"),
        (["exits.stop_pct=5", "exits.stop_pct=6"], "second time"),
        (["entry.min_age_s=700"], "no coin could pass"),
        (["exits.take_profit=[]", "exits.take_profit.0.gain_pct=5"], "has no setting"),
        (["notes=x", "entry.min_holders=" + "[" * 5_000], "is not valid"),
    ],
)
def test_a_wrong_set_names_its_cause(dexterm, flags, words):
    done = dexterm("strategy", "check", "scalp", *(f"--set={flag}" for flag in flags))
    assert done.code == 2 and words in done.err


def test_set_reaches_a_backtest_from_the_command_line_and_from_python(dexterm, files):
    strategy, market = files
    flags = ("--market", market, "--set", "caps.max_entries_per_day=3")
    assert dexterm("autotrade", "run", strategy, *RULES, *flags).json["buys"] == 3
    assert (
        len(api.backtest(strategy, market, engine="rules", set={"caps.max_entries_per_day": 2}).trades) == 2
    )


@pytest.mark.parametrize(
    ("since", "until"),
    [
        ("+100s", "+5m"),
        ("12:01:40", "12:05"),
        ("2026-01-01 12:01:40", "2026-01-01T13:05+01:00"),
        (datetime(2026, 1, 1, 12, 1, 40, tzinfo=UTC), at(300)),
    ],
)
def test_a_period_includes_its_start_and_not_its_end(files, since, until):
    done = api.backtest(*files, engine="rules", since=since, until=until)
    assert [trade["mint"] for trade in done.trades] == [mint(100), mint(200)]
    assert (done.market.trades, done.market.coins) == (8, 2)


def test_commands_take_a_period(dexterm, files):
    strategy, market = files
    time_range = ("--from", "2025-12-31", "--until", "+200s")
    assert dexterm("autotrade", "run", strategy, *RULES, "--market", market, *time_range).json["buys"] == 2
    assert dexterm("tape", "import", market, "--out", "cut.tape", *time_range, "--json").json["trades"] == 8
    scored = dexterm("eval", strategy, *RULES[1:], "--market", market, "--cases", 0, *time_range)
    assert scored.json["market_coins"] == 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--from", "soon"], "is not a time"),
        (["--from", "1767268900"], "before the tape starts"),
        (["--from", "+2m", "--until", "+1m"], "is not after the start"),
        (["--from", "+1d"], "It runs from 2026-01-01 12:00:00 to 2026-01-01 12:05:40 UTC"),
    ],
)
def test_a_wrong_period_names_its_cause(dexterm, files, flags, words):
    done = dexterm("autotrade", "run", files[0], *RULES, "--market", files[1], *flags)
    assert done.code == 2 and words in done.err


def test_a_period_needs_a_recorded_market(dexterm):
    assert "Add:  --market FILE" in dexterm("autotrade", "run", "scalp", *RULES, "--from", "+1h").err


def test_a_coin_from_before_the_period_keeps_its_age_and_has_no_count_of_holders():
    buy = {"side": "buy", "wallet": B, "units": 10**12, "lamports": 10**8}
    events = [listing(0, creator=CREATOR, launch=True), quote(1, 30, **buy), quote(70, 31, **buy)]
    known = run(between(events, at(60), at(99)), entry={"min_market_cap_sol": 99}).core.state.coins[A]
    assert (known.name.raw, known.creator) == ("Otter", CREATOR)
    assert (facts(known, at(70))["age_s"], facts(known, at(70))["holders"]) == (70, None)


def test_a_gap_that_is_open_at_the_start_of_a_period_stays_open():
    events = [Gap(at(0), "dex", True), Gap(at(1), "curve", True), Gap(at(2), "dex", False), Listing(at(9), A)]
    assert list(between(events, at(5), at(99))) == [Gap(at(5), "curve", True), Listing(at(9), A)]


def test_a_list_is_set_before_a_key_inside_it(dexterm):
    flags = ("--set", "adds.0.buy_pct=40", "--set", "adds=[{dip_pct=10}]")
    assert dexterm("strategy", "new", "mine", *flags).code == 0
    assert [(add.dip_pct, add.buy_pct) for add in load_strategy("mine").adds] == [(10, 40)]


def test_coins_from_before_the_period_still_count_as_earlier_coins(dexterm, tmp_path):
    def launch(seconds, mint):
        own = {"wallet": CREATOR, "units": 10**12, "lamports": 10**8}
        trades = [quote(seconds, 40, mint, side=side, **own) for side in ("buy", "sell")]
        return [listing(seconds, mint, creator=CREATOR, launch=True), *trades]

    events = [*launch(0, A), *launch(10, B), quote(70, 40, B), *launch(80, C), quote(99, 40, C)]
    whole = as_tape(tmp_path / "whole.tape", events)
    assert dexterm("tape", "import", whole, "--from", "+1m", "--out", "cut.tape").code == 0
    for market, since in (whole, "+1m"), ("cut.tape", None), ("cut.tape", "+5s"):
        coins = api.backtest("momentum", market, engine="rules", since=since).core.state.coins
        known = facts(coins[C], at(99))
        assert (known["creator_launches"], known["creator_dumps"], coins[C].name_copies) == (2, 2, 2)
        assert since == "+5s" or (coins[B].past.launches, coins[B].name_copies) == (1, 1)
