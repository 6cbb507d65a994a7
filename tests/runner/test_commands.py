"""The commands that steer a run, called from a thread while the owner runs here."""

import asyncio
import sys
from pathlib import Path

import pytest

from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import Untrusted
from dexterm.home import kill_switch
from dexterm.tape.format import Header
from dexterm.tape.write import write_tape
from dexterm_fakes import Turn
from dexterm_fakes.market import FakeMarket
from tests.runner.rig import CURVE_K, MINT, SOL, configure, replayed

RUN = ("autotrade", "run", "scalp", "--paper")


async def test_a_run_is_steered_from_another_terminal(rig, dexterm):
    live = await rig("rules", resident=True)

    def call(*words):
        return live.settle(asyncio.to_thread(dexterm, *words), step_ms=10)

    live.emit(Listing(0, MINT, Untrusted("\x1b[2J[red]Frog")))
    live.trade()
    await live.advance(800)
    shown = (await call("autotrade", "status")).out
    assert "1/50 entries" in shown and "[2J[red]Frog" in shown and "\x1b" not in shown
    await call("autotrade", "pause")
    assert (await call("autotrade", "status", "--json")).json["paused"]
    assert "Entries: allowed" in (await call("autotrade", "resume")).out
    assert "already owns the book" in (await call("book", "reset")).err
    assert "Flat and paused" in (await call("autotrade", "flatten")).out
    assert (await call("kill")).code == 0
    assert (await call("autotrade", "stop")).code == 0
    status = (await call("book", "show", "--json")).json
    assert (status["killed"], status["running"], status["book"]["positions"]) == (True, False, {})


@pytest.mark.parametrize("command", ["status", "pause", "resume", "stop", "flatten"])
def test_with_no_runner_a_control_says_so(dexterm, command):
    outcome = dexterm("autotrade", command)
    assert (outcome.code, outcome.err.splitlines()[0]) == (1, "✗ No runner is running.")


def test_the_kill_switch_blocks_runs_until_released_at_a_terminal(dexterm, home, monkeypatch):
    configure(runner="nonsense, which must not stop a kill")
    assert dexterm("kill").code == 0
    configure()
    for more in ((), ("--market", "any.tape")):
        assert "kill switch is on" in dexterm(*RUN, "--engine", "rules", *more).err
    assert "needs a person at a terminal" in dexterm("kill", "--release").err
    assert (home / "trading.panic").exists()
    monkeypatch.setattr(sys.modules["dexterm.cli.kill"], "confirm", lambda *_: None)
    assert (dexterm("kill", "--release").code, kill_switch.killed()) == (0, False)


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--idle", "--agent-paper"], 1, "needs a person at a terminal"),
        (["--engine", "rules", "--approvals"], 1, "need a paired Telegram account"),
        (["--idle", "--engine", "rules"], 2, "asks no model"),
        (["--idle", "--market", "x.tape"], 2, "for the live market"),
    ],
)
def test_a_run_that_cannot_be_what_was_asked_does_not_start(dexterm, home, flags, code, words):
    with FakeMarket() as market:
        configure(market=market.urls)
        outcome = dexterm(*RUN, *flags)
    assert (outcome.code, words in outcome.err, (home / "book").exists()) == (code, True, False)


def test_the_kill_switch_ends_a_run_on_a_recording_while_its_model_hangs(dexterm, claude_shim):
    claude_shim.respond_with(lambda _: kill_switch.throw() or Turn(fault="hang"))
    Path("open.toml").write_text("size_pct = 3")
    write_tape(Path("market.tape"), Header(holds="market"), [Trade(1, MINT, 40 * SOL, CURVE_K // (40 * SOL))])
    flags = ("--engine", "claude", "--market", "market.tape", "--out", "run.tape")
    outcome = dexterm("autotrade", "run", "open.toml", "--paper", *flags)
    assert (outcome.code, "The kill switch stopped the run." in outcome.err) == (1, True)
    assert replayed(Path("run.tape")) == 0
