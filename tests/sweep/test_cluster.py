"""A sweep's workers: on a local Dask cluster, and on this machine."""

import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

import dexterm
from tests.sweep.markets import as_market, as_tape, simulated

SETS = {"exits.stop_pct": [5, 10, 20, 30, 40, 50], "entry.window_s": [10, 30]}


@pytest.fixture(scope="module")
def market():
    return as_market(simulated(1, 120))


@pytest.fixture
def cluster():
    """Dask is slow to import, so only this file's tests do it, and the workers fork from one import."""
    import dask
    import distributed

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local,
    ):
        yield local


@pytest.mark.lengthy
def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed(cluster, market):
    victim = cluster.workers[0].pid

    def kill_one(done, total, asked):
        if done == 2:
            os.kill(victim, signal.SIGKILL)

    there = dexterm.sweep("scalp", market, SETS, scheduler=cluster.scheduler_address, progress=kill_one)
    here = dexterm.sweep("scalp", market, SETS, jobs=1, fresh=True)
    assert not psutil.pid_exists(victim)
    assert there.summary == here.summary and len(there.runs) == 12 and there.runs[0]["train"]["buys"]


@pytest.mark.slow
def test_a_worker_with_another_build_is_refused(cluster, market, monkeypatch):
    monkeypatch.setattr("dexterm.measure.sweep.cluster.source_digest", lambda: "another")
    with pytest.raises(dexterm.DextermError, match="another build"):
        dexterm.sweep("scalp", market, SETS, scheduler=cluster.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_named(market, monkeypatch):
    monkeypatch.setattr("dexterm.measure.sweep.cluster.CONNECT_S", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(dexterm.DextermError, match=f"No Dask scheduler answers at {address}"):
            dexterm.sweep("scalp", market, SETS, scheduler=address)


class FirstCount(Exception):
    pass


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
@pytest.mark.lengthy
def test_a_stop_leaves_no_worker_and_keeps_what_was_done(number, market, tmp_path, home):
    tape = as_tape(tmp_path / "market.tape", market.events())
    sets = ["--set=exits.stop_pct=1..100", "--set=exits.trail_pct=1..10", "--trials=1000"]
    command = [sys.executable, "-m", "dexterm", "sweep", "scalp", "--market", tape, *sets, "--jobs=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.poll() is None and not any(file.stat().st_size for file in home.glob("sweeps/*")):
            time.sleep(0.01)
        assert len(psutil.Process(process.pid).children()) == 2
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        _, said = process.communicate(timeout=30)  # the pipe closes only once the workers have gone too
    if number == signal.SIGINT:
        assert process.returncode == 130 and said.endswith("Run the same command to go on.\n")
    assert "Traceback" not in said

    def stop_at_once(done, total, asked):
        raise FirstCount(done)

    # Settings end in no fixed order, so only the whole grid is sure to hold those that were done.
    grid = {"exits.stop_pct": list(range(1, 101)), "exits.trail_pct": list(range(1, 11))}
    with pytest.raises(FirstCount) as first:
        dexterm.sweep("scalp", tape, grid, trials=1000, jobs=1, progress=stop_at_once)
    [saved] = home.glob("sweeps/*")
    assert first.value.args[0] == saved.read_text().count("\n") > 0
