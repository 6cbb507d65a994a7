"""The real command, in a process of its own, against the fake market."""

import json
import os
import pty
import random
import re
import signal
import subprocess
import sys
import threading
import time
import zlib
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from math import inf
from pathlib import Path

import pytest

from dexterm.runner.telegram.link import BotAccount, save_link
from dexterm_fakes import Turn
from dexterm_fakes.market import FakeMarket, simulate
from dexterm_fakes.telegram import USER, FakeTelegram
from tests.runner.rig import CURVE_K, ENTER, MINT, OTHER, SOL, configure

DEXTERM = [sys.executable, "-m", "dexterm"]
BUSY = """
bankroll_sol = 10000
fills = {latency_ms = 20, max_slippage_pct = 1000}
exits = {time_stop_s = 1}
[caps]
max_trade_sol = 0.1
max_positions = 20
max_entries_per_day = 1000000
max_daily_loss_sol = 10000
max_loss_streak = 1000000
"""
ROOMY = {"max_sessions_per_day": 10**6, "max_turns_per_day": 10**6}
REPORTED_FILL = re.compile(r"^(\S+)  fill +(\w{4})….*?(bought|sold) for", re.MULTILINE)


class Runner:
    def __init__(self, log, flags, **streams):
        self.log = log
        with log.open("w") as file:
            command = [*DEXTERM, "autotrade", "run", "busy.toml", "--paper", *flags]
            self.process = subprocess.Popen(command, **{"stdout": file, "stderr": file} | streams)

    def shows(self, words, times=1):
        wait_for(lambda: self.log.read_text().count(words) >= times or self.process.poll() is not None)
        assert self.log.read_text().count(words) >= times, self.log.read_text()

    def end(self, number=signal.SIGKILL):
        self.process.send_signal(number)
        return self.process.wait(20)


def wait_for(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def answer(keys, question, words):
    shown = b""
    while question not in shown:
        shown += keys.read(1_000)
    keys.write(words)


def trade(mint, sol):
    return {
        "t": 0,
        "kind": "trade",
        "mint": mint,
        "sol": sol * SOL,
        "tokens": CURVE_K // (sol * SOL),
        "side": "buy",
    }


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def start(stack, dexterm, tmp_path):
    (tmp_path / "busy.toml").write_text(BUSY)
    runners = []

    def start_runner(*flags, **streams):
        runners.append(Runner(tmp_path / f"{len(runners)}.log", flags, **streams))
        stack.callback(runners[-1].end)
        return runners[-1]

    return start_runner


def stored_lines(home):
    """Every whole line of every part, read without dexterm."""
    for part in sorted((home / "book").glob("0*.tape.gz")):
        yield from map(json.loads, zlib.decompressobj(31).decompress(part.read_bytes()).split(b"\n")[:-1])


@pytest.fixture
def eager_model(dexterm, fake_ollama):
    """A local model that enters every coin."""
    fake_ollama.respond_with(lambda _: '{"decision": {"action": "enter", "size_pct": 1}, "comment": "Up."}')
    for setting in (("host", fake_ollama.url), ("model", "fake-tools")):
        assert dexterm("ai", *setting).code == 0
    settings = Path(os.environ["DEXTERM_HOME"]) / "ai.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"restrictions": "paper"}))


@pytest.mark.parametrize("kills", [2, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.lengthy
def test_sigkill_loses_and_doubles_nothing(start, stack, home, dexterm, eager_model, kills):
    market = stack.enter_context(FakeMarket(simulate(5, inf), speed=30))
    configure(market=market.urls, runner=ROOMY, tapes={"part_minutes": 0.004})
    chance, reported = random.Random(kills), Counter()
    for number in range(kills):
        runner = start("--engine", "rules" if number % 2 else "ollama")  # only a model's asks are turns
        runner.shows(" bought for " if number % 4 < 3 else "on the live market")
        time.sleep(chance.uniform(0, 0.3))
        assert runner.end() == -signal.SIGKILL
        reported.update(REPORTED_FILL.findall(runner.log.read_text()))

    # With the stream silent, only coins that are watched get the price that their time stop needs.
    market.fault("stream", "stall")
    runner = start("--idle")
    runner.shows("Running")
    wait_for(lambda: not dexterm("autotrade", "status", "--json").json["book"]["positions"])
    assert (dexterm("autotrade", "stop").code, runner.process.wait(20)) == (0, 0)

    cash, units, entries, stored = 10_000 * SOL, Counter(), Counter(), Counter()
    turns, sessions = Counter(), Counter()
    for line in stored_lines(home):
        if "format" in line:
            book, day = line["book"], line["book"]["today"]["number"]
            assert book["cash_lamports"] == cash
            assert {mint: held["units"] for mint, held in book["positions"].items()} == +units
            counted = {"entries": entries[day], "turns": turns[day], "sessions": sessions[day]}
            assert {name: book["today"][name] for name in counted} == counted
            by_model = line["agent"] == "ollama"
        elif line["kind"] == "ask" and by_model:
            turns[line["t"] // 86_400_000] += 1
            sessions[line["t"] // 86_400_000] += line.get("opens_session", False)
        elif line["kind"] == "fill":
            sign = 1 if line["side"] == "buy" else -1
            cash -= sign * line["lamports"]
            units[line["mint"]] += sign * line["units"]
            entries[line["t"] // 86_400_000] += sign > 0
            when = f"{datetime.fromtimestamp(line['t'] // 1000, UTC):%H:%M:%S}.{line['t'] % 1000:03}"
            stored[when, line["mint"][:4], "bought" if sign > 0 else "sold"] += 1
    assert reported and all(stored[fill] == times == 1 for fill, times in reported.items())
    assert turns.total() > 0
    assert not any(units.values())
    assert dexterm("book", "show", "--json").json["book"]["cash_lamports"] == cash
    assert all(dexterm("replay", part).code == 0 for part in (home / "book").glob("0*.tape.gz"))


@pytest.mark.lengthy
def test_a_live_run_on_a_local_model_replays_and_passes_parity(start, stack, dexterm, eager_model):
    market = stack.enter_context(FakeMarket(simulate(2, duration_s=8), speed=20))
    configure(market=market.urls)
    runner = start("--engine", "ollama", "--out", "run.tape")
    runner.shows(" bought for ")
    market.drop()
    assert "already owns the book" in dexterm("autotrade", "run", "busy.toml", "--paper", "--idle").err
    runner.shows(" sold for ")
    assert runner.end(signal.SIGTERM) == 0
    assert "24 GB a day" in runner.log.read_text()
    assert '"kind":"gap"' in Path("run.tape").read_text()
    for command in ("replay", "parity"):
        outcome = dexterm(command, "run.tape")
        assert outcome.code == 0, outcome


@pytest.mark.lengthy
def test_a_stop_fills_on_time_with_all_else_stuck_and_ctrl_c_leaves_nothing(start, stack, home, claude_shim):
    Path("busy.toml").write_text("fills = {latency_ms = 20}")
    market, telegram = stack.enter_context(FakeMarket()), stack.enter_context(FakeTelegram())
    configure(market=market.urls)
    save_link(BotAccount(token=telegram.token, api_url=telegram.url, account=USER))
    telegram.fault("stall")
    for service in ("rpc", "dexscreener", "geckoterminal", "rugcheck"):
        market.fault(service, "stall")
    claude_shim.script(ENTER, Turn(fault="hang"))
    runner = start("--engine", "claude")
    wait_for(lambda: market.subscribers)
    market.push(trade(MINT, 40))
    runner.shows(" bought for ")
    market.push(trade(OTHER, 40))
    wait_for(lambda: len(claude_shim.requests) == 2 and "sendMessage" in telegram.calls)
    market.push(trade(MINT, 31))
    runner.shows("(stop)")
    runner.process.send_signal(signal.SIGINT)
    assert runner.end(signal.SIGINT) == 0

    _, *lines = stored_lines(home)
    fall = next(line for line in lines if line.get("sol") == 31 * SOL)
    assert [line["t"] - fall["t"] for line in lines if line.get("reason") == "stop"] == [20]
    assert [line.get("error") for line in lines if line["kind"] == "reply"] == [None, "cancelled"]
    assert lines[-1]["final"]
    assert not (home / "owner.sock").exists()
    for request in claude_shim.requests:
        with pytest.raises(ProcessLookupError):
            os.kill(request.pid, 0)


@pytest.mark.lengthy
def test_at_a_terminal_agents_are_let_in_the_kill_switch_is_released_and_closing_it_ends_the_run(
    start, stack, dexterm, home, monkeypatch
):
    configure(market=stack.enter_context(FakeMarket()).urls)
    keyboard, terminal = pty.openpty()
    dexterm("kill")
    with (
        os.fdopen(keyboard, "r+b", 0) as keys,
        os.fdopen(terminal) as typed,
        os.fdopen(os.dup(terminal), "w") as screen,
    ):
        runner = start("--idle", "--agent-paper", stdin=terminal, stdout=terminal, stderr=terminal)
        wait_for(lambda: '"agent_paper": true' in dexterm("autotrade", "status", "--json").out)
        assert dexterm("autotrade", "status", "--json").json["killed"]
        threading.Thread(target=answer, args=(keys, b"to go on", b"release\n"), daemon=True).start()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", typed)
            patch.setattr(sys, "stdout", screen)
            assert dexterm("kill", "--release").code == 0
    status = dexterm("autotrade", "status", "--json").json
    assert (status["killed"], status["agent_paper"], status["running"]) == (False, True, False)
    assert runner.end(signal.SIGHUP) == 0
    assert list(stored_lines(home))[-1]["final"]


@pytest.mark.slow
def test_a_terminal_that_nobody_reads_holds_no_trade_up(start, stack, dexterm):
    configure(market=stack.enter_context(FakeMarket(simulate(5, inf), speed=30)).urls, runner=ROOMY)
    unread, screen = os.pipe()
    stack.callback(lambda: (os.close(unread), os.close(screen)))
    os.set_blocking(screen, False)
    with suppress(BlockingIOError):
        while os.write(screen, b"."):
            pass
    os.set_blocking(screen, True)
    os.read(unread, 4_096)  # room for the first lines alone
    start("--engine", "rules", stderr=screen)
    wait_for(lambda: dexterm("book", "show", "--json").json["book"]["today"]["entries"] > 60)
