"""Sizes, adds, re-entry and exits that are off, as they are written, graded and advised on."""

import tomllib

import pytest

from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError
from dexterm.home.strategies import load_strategy, proposals
from dexterm.home.strategies.grading import compare, judge_of
from dexterm.home.strategies.overrides import overridden, with_flags
from dexterm.home.strategies.writing import fields, filled_in
from dexterm.tape.settings import written

DIP, GAIN = {"dip_pct": 10, "buy_pct": 100}, {"gain_pct": 10, "buy_pct": 100}


def test_every_field_has_a_grade():
    assert [field for field in fields(Strategy()) if judge_of(field) is None] == []
    assert judge_of("exits.not_yet_thought_of") is None


@pytest.mark.parametrize(
    ("field", "before", "after", "there", "back"),
    [
        ("size_pct", 0.5, 0.25, "tighter", "looser"),
        ("size_sol", 0.5, 0.25, "tighter", "looser"),
        ("size_sol", None, 0.01, "looser", "looser"),
        ("adds", [DIP, GAIN], [GAIN], "tighter", "looser"),
        ("adds", [DIP], [DIP | {"buy_pct": 99}], "tighter", "looser"),
        ("adds", [DIP], [GAIN], "looser", "looser"),
        ("reentry.times", 2, 1, "tighter", "looser"),
        ("reentry.times", None, 0, "tighter", "looser"),
        ("reentry.times", None, 1, "looser", "looser"),
        ("reentry.cooldown_s", 5, 6, "tighter", "looser"),
        ("exits.followed_sell", False, True, "tighter", "looser"),
        ("exits.stop_pct", "off", 99, "tighter", "looser"),
        ("exits.trail_pct", "off", 99, "tighter", "looser"),
        ("exits.time_stop_s", "off", 86_400, "tighter", "looser"),
        ("exits.liquidity_drop_pct", "off", 99, "tighter", "looser"),
    ],
)
def test_a_change_is_graded_each_way(field, before, after, there, back):
    old, new = (overridden(Strategy(), {field: value}) for value in (before, after))
    assert [change.grade for change in compare(old, new) + compare(new, old)] == [there, back]


def test_what_set_says_is_what_show_writes():
    flags = ["size_pct=0.5", "adds=[{dip_pct=10}]", "reentry.times=2", "exits.take_profit=off"]
    flags += ["exits.stop_pct=off", "exits.trail_pct=none", "exits.time_stop_s=false"]
    strategy = with_flags(Strategy(size_sol=1), flags)
    assert (strategy.size_sol, strategy.size_pct, strategy.exits.take_profit) == (None, 0.5, ())
    assert {strategy.exits.stop_pct, strategy.exits.trail_pct, strategy.exits.time_stop_s} == {"off"}
    assert Strategy(**tomllib.loads(filled_in(strategy))) == strategy
    again = with_flags(strategy, ["exits.stop_pct=9", "adds.0.dip_pct=5"])
    assert (again.exits.stop_pct, again.adds[0].at_pct) == (9, -5)


def test_a_whole_size_is_still_stored_as_a_whole_number():
    assert [repr(written(Strategy(size_pct=size))["size_pct"]) for size in (2, 2.0, 2.5)] == ["2", "2", "2.5"]


def test_a_proposal_is_written_into_a_file_that_has_tables_of_adds(home, dexterm):
    dexterm("strategy", "new", "mine")
    text = "size_sol = 0.1\n[exits]\nstop_pct = 20\n[[adds]]\ndip_pct = 5\n"
    (home / "strategies/mine.toml").write_text(text)
    edits = {"adds": [GAIN], "exits.stop_pct": "off", "size_sol": None, "reentry.times": 1}
    proposals.propose("mine", edits)
    proposals.apply(proposals.pending()[0], loosen=True)
    assert {field: fields(load_strategy("mine"))[field] for field in edits} == edits


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("exits.stop_pct=0", 'exits.stop_pct: .* 1, or "off"'),
        ("exits.time_stop_s=never", 'exits.time_stop_s: .* integer.*, or "off"'),
        ("size_pct=0", "size_pct: .* greater than 0"),
        ("size_pct=nan", "size_pct: .* finite"),
        ("adds=[{buy_pct=50}]", "either gain_pct or dip_pct"),
        ("adds=[{dip_pct=5},{dip_pct=5}]", "two adds"),
    ],
)
def test_a_bad_value_is_named(flag, words):
    with pytest.raises(DextermError, match=words):
        with_flags(Strategy(), [flag])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("size_sol = 2", "size_sol is 2 SOL, which caps.max_trade_sol cuts to 0.5"),
        ("size_pct = 0.05", "under fills.min_trade_sol"),
        ("size_pct = 2\nsize_sol = 0.1", "takes the place of size_pct"),
        ('exits = {stop_pct = "off", time_stop_s = "off"}', "held for ever"),
        ('exits.time_stop_s = "off"', "keeps its place"),
        ("adds = [{dip_pct = 25}]", "exits.stop_pct sells first"),
        ("adds = [{gain_pct = 50}]", "exits.take_profit sells first"),
        ("adds = [{gain_pct = 5, buy_pct = 1}]", "is 0.003 SOL, under"),
        ("adds = [{gain_pct = 5, buy_pct = 200}]", "cap on one buy cuts to 0.5"),
        ("adds = [{gain_pct = 5}, {gain_pct = 9}, {dip_pct = 5}]", "is 1.2 SOL, and caps.max_coin_sol is 1"),
        ("exits.followed_sell = true", "wallets.follow is empty"),
        ("reentry.cooldown_s = 5", "until reentry.times"),
        ("reentry.times = 1\nentry.max_age_s = 60", "none is entered again"),
    ],
)
def test_check_points_out_what_cannot_work(dexterm, tmp_path, text, words):
    (tmp_path / "s.toml").write_text(text)
    assert words in " ".join(dexterm("strategy", "check", "s.toml").out.split())
