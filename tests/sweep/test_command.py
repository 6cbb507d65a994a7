"""dexterm sweep, as a user runs it."""

import json
import multiprocessing
import subprocess
import sys

import pytest
from rich.console import Console

import dexterm as api
from dexterm.cli import main
from dexterm.home.strategies import load_strategy
from dexterm.measure.sweep.space import Space
from tests.sweep.markets import as_tape, simulated

GRID = ("--set", "exits.stop_pct=10,30", "--set", "entry.min_holders=5,12,20")


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return as_tape(tmp_path_factory.mktemp("sweep") / "market.tape", simulated(1, 240, launches_per_min=12))


@pytest.fixture
def sweep(dexterm, market, monkeypatch):
    """On one core unless --jobs says otherwise, since forking pytest costs more than these sweeps."""
    monkeypatch.setattr("dexterm.api.sweeps.cores", lambda: 1)
    return lambda *flags: dexterm("sweep", "scalp", "--market", market, *flags)


def test_a_grid_has_every_setting_ranked_on_the_earlier_coins_and_any_number_of_jobs_agrees(sweep):
    runs = sweep(*GRID, "--json", "--jobs", 2).json["runs"]
    assert sorted(tuple(run["set"].values()) for run in runs) == [
        (s, h) for s in (10, 30) for h in (5, 12, 20)
    ]
    profits = [run["train"]["profit_lamports"] for run in runs]
    assert profits == sorted(profits, reverse=True) and len(set(profits)) > 2
    assert runs[0]["holdout"].keys() == runs[0]["train"].keys()
    assert sweep(*GRID, "--json", "--jobs", 1, "--fresh").json["runs"] == runs


def test_the_winner_is_saved_with_its_verdict_and_the_page_keeps_text_as_text(sweep, dexterm, tmp_path):
    done = sweep(*GRID, "--set", 'notes="<script>a, b</script>"', "--save", "tuned", "--html", "page.html")
    summary = sweep(*GRID, "--json").json
    saved, best = load_strategy("tuned"), summary["runs"][0]["set"]
    assert (saved.name, saved.exits.stop_pct, saved.entry.min_holders) == ("tuned", *best.values())
    assert summary["verdict"]["headline"] in done.out and "6 of 6 settings" in done.err
    assert summary["verdict"]["headline"] in dexterm("strategy", "list", "--json").json[-1]["about"]
    page = (tmp_path / "page.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and page.count("held out</title>") == 7


@pytest.mark.parametrize(("width", "numbered"), [(80, True), (120, False)])
def test_no_key_is_folded_on_a_narrow_screen(sweep, monkeypatch, width, numbered):
    monkeypatch.setattr("dexterm.cli.output.screen.console", lambda **_: Console(width=width))
    shown = sweep("--set=exits.liquidity_drop_pct=40,50", "--set=entry.min_momentum_pct=5,9", "--jobs=1").out
    table = shown.partition("after fees")[2].partition("Winner")[0]
    assert "liquidity_drop_pct" in table and "min_momentum_pct" in table
    assert ("#1  exits.liquidity_drop_pct" in table) == numbered


def test_a_stopped_sweep_goes_on_and_ends_as_an_unstopped_one(market, home):
    def stop_after_twelve(done, total, asked):
        if done == 12:
            raise KeyboardInterrupt

    def search(**options):
        sets = {"entry.min_holders": "5..40", "exits.stop_pct": [10, 30]}
        return api.sweep("scalp", market, sets, trials=16, jobs=1, **options)

    with pytest.raises(KeyboardInterrupt):
        search(progress=stop_after_twelve)
    [saved] = (home / "sweeps").iterdir()
    saved.write_bytes(saved.read_bytes()[:-9])  # as a crash would tear it
    resumed, unstopped = search(), search(fresh=True)
    assert (resumed.reused, unstopped.reused) == (11, 0) and resumed.runs == unstopped.runs
    assert len({json.dumps(run["set"]) for run in resumed.runs}) == 16


def test_the_kill_switch_stops_a_sweep_and_its_workers(market):
    def throw(done, total, asked):
        if done:
            main.run(["kill"])

    with pytest.raises(api.DextermError, match="kill switch"):
        api.sweep("scalp", market, {"exits.stop_pct": range(1, 50)}, jobs=2, progress=throw)
    assert multiprocessing.active_children() == []


def test_saved_results_serve_no_other_market_split_or_caps(sweep, home):
    one = ("--set", "exits.stop_pct=10", "--json")
    assert [sweep(*one).json["reused_settings"] for _ in range(2)] == [0, 1]
    assert sweep(*one, "--until", "+3m").json["reused_settings"] == 0
    assert sweep(*one, "--holdout", 0.5).json["reused_settings"] == 0
    (home / "config.json").write_text('{"runner": {"max_trade_sol": 0.1}}')
    assert sweep(*one).json["reused_settings"] == 0


@pytest.mark.parametrize(
    ("key", "given", "values"),
    [
        ("exits.stop_pct", " 10, 20,20, ", [10, 20]),
        ("exits.stop_pct", "[10,20]", [10, 20]),
        ("entry.min_holders", "5..8", [5, 6, 7, 8]),
        ("entry.min_holders", "none,5", [None, 5]),
        ("entry.min_holders", range(5, 20, 10), [5, 15]),
        ("entry.min_buy_ratio", "1..2", [1 + step / 100 for step in range(101)]),
        ("entry.venue", "curve,any", ["curve", "any"]),
        ("exits.take_profit", "[],[{gain_pct=9,sell_pct=5}]", [[], [{"gain_pct": 9, "sell_pct": 5}]]),
    ],
)
def test_how_values_are_read(key, given, values):
    found = [setting.values[key] for setting in Space(load_strategy("scalp"), {key: given}, 200).grid()]
    assert found == (pytest.approx(values) if key == "entry.min_buy_ratio" else values)


def test_contradictory_settings_are_left_out_and_a_fixed_value_holds_for_the_start_too(sweep):
    sets = ("entry.min_age_s=5,100", "entry.max_age_s=50,200", "caps.max_entries_per_day=1")
    summary = sweep(*(f"--set={each}" for each in sets), "--json").json
    assert (len(summary["runs"]), summary["invalid_settings"]) == (3, 1)
    assert summary["start"]["train"]["buys"] == 1
    assert any("caps.max_entries_per_day ended" in notice for notice in summary["notices"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "nothing to sweep"),
        (["--set", "exits.stop_pct="], "given no value"),
        (["--set", "exits.stop_pct=10,x"], "exits.stop_pct=x is not valid"),
        (["--set", "exits.stop_pct=10..200"], "exits.stop_pct=200 is not valid"),
        (["--set", "exits.stop_pct=30..10"], "runs backwards"),
        (["--set", "stop_pct=10,20"], "Did you mean exits.stop_pct"),
        ([*GRID, "--holdout", "30"], "For 30%"),
        ([*GRID, "--holdout", "0.001"], "cannot be split"),
        ([*GRID, "--trials", "0"], "1 to 10,000 trials"),
        ([*GRID, "--jobs", "0"], "1 to 1,024 jobs"),
        ([*GRID, "--save", "../x"], "not a name"),
        ([*GRID, "--html", "no/page.html"], "does not exist"),
        ([*GRID, "--engine", "ollama"], "this strategy has none"),
        (
            [f"--set=entry.{key}={list(range(101))}" for key in ("min_age_s", "min_holders")],
            "10,201 settings",
        ),
    ],
)
def test_a_wrong_call_names_its_cause(sweep, flags, words):
    done = sweep(*flags)
    assert done.code and words in done.err and not done.out


@pytest.mark.lengthy
def test_a_grid_needs_no_extra_and_the_rest_say_how_to_get_it(market):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["optuna", "dask", "distributed", "numpy"]))
from dexterm.cli.main import run
sweep = ["sweep", "scalp", "--market", {str(market)!r}, "--set"]
calls = [["exits.stop_pct=5,9"], ["exits.stop_pct=5..90", "--trials=3"], ["size_pct=1", "--scheduler=x"]]
print([run(sweep + call) for call in calls])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("[0, 1, 1]\n") and done.stderr.count("pip install '.[sweep]'") == 2


def test_a_key_is_swept_inside_a_list_that_another_sets(sweep, market):
    runs = sweep("--set=adds=[{gain_pct=5}]", "--set=adds.0.gain_pct=2,900", "--holdout=0", "--json").json[
        "runs"
    ]
    assert len({run["train"]["buys"] for run in runs}) == 2
    single = api.backtest("scalp", market, engine="rules", set=runs[0]["set"])
    assert single.report["profit_lamports"] == runs[0]["train"]["profit_lamports"]


def test_a_setting_that_buys_nothing_does_not_win_a_losing_market(market):
    sets = {"entry.min_holders": [10**6, 5], "fills.network_fee_lamports": 10**8}
    found = api.sweep("scalp", market, sets, jobs=1)
    assert found.winner.entry.min_holders == 5 and found.runs[0]["train"]["profit_lamports"] < 0
    assert "Settings that bought none of the earlier coins are ranked last: 1." in found.notices


def test_a_sweep_in_which_nothing_is_bought_has_no_winner_to_save(sweep):
    done = sweep("--set", "entry.min_holders=100000,200000", "--save", "none")
    assert "There is no winner" in done.out and "Winner:" not in done.out
    assert done.code == 1 and "Nothing was saved as none" in done.err


def test_a_range_with_a_step_is_told_how_to_be_written(sweep):
    assert "each step as a list" in sweep("--set", "exits.stop_pct=10..30..5").err
