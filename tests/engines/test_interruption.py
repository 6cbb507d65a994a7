"""A backtest that is told to stop, as a real process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from dexterm_fakes import Turn
from tests.engines.conftest import ONE_COIN


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.lengthy
def test_a_signal_during_an_ask_leaves_a_sealed_tape_and_no_program(
    claude_shim, tmp_path, market_tape, number
):
    def hang(request):
        run.send_signal(number)
        return Turn("Thinking.", fault="hang")

    claude_shim.respond_with(hang)
    (tmp_path / "mine.toml").write_text("size_pct = 3")
    flags = ["--paper", "--engine", "claude", "--market", market_tape(ONE_COIN), "--out", "run.tape"]
    command = [sys.executable, "-m", "dexterm", "autotrade", "run", "mine.toml", *flags]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        said, _ = run.communicate(timeout=60)
    assert run.returncode == 130 and "stopped early" in said
    verdict = Replay(Tape(tmp_path / "run.tape")).run()
    assert (verdict.condition, verdict.difference, verdict.counts["ask"]) == ("intact", None, 1)
    [request] = claude_shim.requests
    assert not Path(request.cwd).parent.exists()
    with pytest.raises(ProcessLookupError):
        os.kill(request.pid, 0)


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("autotrade run mine.toml --paper", signal.SIGKILL),
        pytest.param("eval mine.toml", signal.SIGHUP, marks=pytest.mark.slow),
        pytest.param("ai ask Hello", signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param("ai agent Hello", signal.SIGKILL, marks=pytest.mark.slow),
    ],
)
@pytest.mark.lengthy
def test_no_program_or_folder_outlives_a_command_whatever_ends_it(claude_shim, tmp_path, words, number):
    claude_shim.respond_with(lambda _: os.killpg(run.pid, number) or Turn(fault="hang"))
    (tmp_path / "market.csv").write_text(ONE_COIN)
    (tmp_path / "mine.toml").write_text("size_pct = 3")
    (temporary := tmp_path / "t").mkdir()
    command = [
        sys.executable,
        "-m",
        "dexterm",
        *words.split(),
        "--engine",
        "claude",
        "--market",
        "market.csv",
    ]
    env = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=tmp_path, env=env, start_new_session=True) as run:
        run.wait(60)
    [request] = claude_shim.requests
    assert Path(request.cwd).is_relative_to(temporary)
    deadline = time.monotonic() + 30
    while is_running(request.pid) or list(temporary.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
