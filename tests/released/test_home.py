"""What users stored with the first release opens whole, and carries on. make_home.py says what it holds."""

import gzip
import hashlib
import json
import re
import zlib

import pytest

from dexterm.core.records import Fill
from dexterm.home import watchlist
from dexterm.home.ai import load_settings
from dexterm.home.config import load_config
from dexterm.home.strategies import load_strategy
from dexterm.measure.saved_trials import SavedTrials
from dexterm.tape.read import tape_files
from tests.pipeline.project import git
from tests.released.conftest import FIRST
from tests.released.make_home import KITE, OTTER, PLUM
from tests.runner.rig import SOL, replayed, rig  # noqa: F401

FILES = sorted(path for path in FIRST.rglob("*") if path.is_file() and path.name != "SHA256SUMS")
[BACKTEST] = FIRST.glob("home/backtests/*")


def unzipped(path):
    raw = path.read_bytes()
    return zlib.decompressobj(31).decompress(raw) if path.suffix == ".gz" else raw


def test_the_fixture_is_as_the_release_wrote_it_and_names_no_machine():
    """Never bless these files. If one no longer opens, the fault is in the code."""
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(FIRST)}" for path in FILES]
    assert sums == (FIRST / "SHA256SUMS").read_text().splitlines()
    assert not [path for path in FILES if re.search(rb'["\s]/(tmp|root|home|Users)/', unzipped(path))]


def test_settings_strategies_proposals_and_mandates_open(released, dexterm):
    settings = load_settings()
    assert (settings.engine, settings.model, settings.restrictions) == ("ollama", "fake-tools", "paper")
    assert (load_config().runner.max_usd_per_day, load_config().tapes.part_minutes) == (2, 0.2)
    assert load_strategy("mine").exits.stop_pct == 10
    assert [coin.mint for coin in watchlist.watched()] == [KITE]
    assert "exits.trail_pct: 25 → 15" in dexterm("strategy", "proposals").out
    mandates = dexterm("mandate", "list", "--json").json
    assert (mandates["armed"]["trade_lamports"], len(mandates["drafts"])) == (SOL // 10, 1)


def test_the_book_opens_whole(released, dexterm):
    status = dexterm("book", "show", "--json").json
    book = status["book"]
    assert (book["cash_lamports"], book["fee_lamports"], status["paused"]) == (9_400_000_000, 7_614_816, True)
    held = {mint: (each["units"], each["pool"]["sol"]) for mint, each in book["positions"].items()}
    assert held == {OTTER: (2_635_445_427_697, 62 * SOL), PLUM: (3_791_316_603_951, 50 * SOL)}
    assert (status["unpriced_positions"], book["positions"][OTTER]["exits"]["stop_pct"]) == (2, 10)
    assert "2 open positions have no current price" in dexterm("book", "show").out


async def test_the_book_trades_on_and_exits(released, rig, monkeypatch):  # noqa: F811
    monkeypatch.setattr("tests.runner.rig.now_ms", lambda: 1_798_909_100_000)  # a minute after the crash
    live = await rig("rules", {"name": "looser", "exits": {"stop_pct": 50}})
    assert live.owner.core.state.paused
    await live.client.control("resume")
    live.trade(OTTER, sol=55)  # 16% below its entry, and it was opened with a stop at 10%
    live.trade(KITE, sol=45)
    await live.advance(10)
    await live.advance(1_000)
    assert {(fill.side, fill.mint) for fill in live.of(Fill)} == {("sell", OTTER), ("buy", KITE)}
    await live.close()
    assert replayed(live.owner.journal.parts.path) == 2


@pytest.mark.parametrize("tape", tape_files(FIRST), ids=lambda path: path.parent.name)
def test_every_tape_shows_and_verifies(dexterm, tape):
    assert dexterm("tape", "show", tape).code == 0
    [found] = dexterm("tape", "verify", tape, "--json").json["tapes"]
    assert found["condition"] == ("cut" if tape.name.startswith("00000003") else "intact")


def test_a_run_reports_what_it_recorded_and_serves_as_a_market(released, dexterm):
    closing = json.loads(gzip.decompress(BACKTEST.read_bytes()).splitlines()[-2])
    report = dexterm("report", BACKTEST, "--json").json
    assert (report["equity_lamports"], report["sells"]) == (closing["equity_lamports"], 3)
    for market, trades in ((BACKTEST, 18), (FIRST / "market.tape", 18), (released / "book", 4)):
        run = dexterm("autotrade", "run", "mine", "--paper", "--engine=rules", "--market", market, "--json")
        assert (run.json["trades"], run.json["buys"]) == (trades, 2)


@pytest.mark.parametrize("tape", sorted(FIRST.glob("home/*/*.tape*")), ids=lambda path: path.parent.name)
def test_a_tape_replays_or_says_that_the_rules_changed(dexterm, tape):
    outcome = dexterm("replay", tape)
    assert outcome.code == 0 or "The rules changed" in outcome.out, outcome.out + outcome.err


def test_saved_evals_open():
    [path] = FIRST.glob("home/evals/*")
    trials = SavedTrials(path).trials.values()
    assert sum(len(trial.outcomes) for trial in trials) == 11
    assert [trial.stake_lamports for trial in trials if trial.stake_lamports] == [300_000_000] * 2


def test_the_waiting_pipeline_run_is_approved_and_resumed(released, dexterm, tmp_path):
    [brief] = released.glob("pipelines/runs/*/run.json")
    run, project = brief.parent.name, tmp_path / "project"
    moved = brief.read_text().replace("/ROOT/home", str(released)).replace("/ROOT", str(tmp_path))
    brief.write_text(moved)
    git(tmp_path, "clone", "-q", "-b", "main", FIRST / "project.bundle", project)
    git(project, "worktree", "add", "-q", released / "pipelines/worktrees" / run, f"dexterm/{run}")

    assert dexterm("pipeline", "approve", "--resume", run, "--json").json["status"] == "passed"
    attempts = dexterm("pipeline", "logs", run, "--json").json
    assert [attempt["step"] for attempt in attempts] == ["fix", "gate", "ship"]
    assert attempts[-1]["output"].strip() == "fixed"
    assert dexterm("replay", brief.with_name("run.tape")).code == 0
