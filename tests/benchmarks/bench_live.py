"""The live path, from the websocket to the tape, against the simulated market.

    python -m tests.benchmarks.bench_live rate [SECONDS]    2,500 frames a second, then as many as it can take
    python -m tests.benchmarks.bench_live day [HOURS]       memory through a simulated day, on a quick clock

Linux only: it pins the runner to one core, and reads its figures from /proc.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from math import inf
from pathlib import Path

from msgspec import structs

from dexterm.core.events import Listing, Trade
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.engines.choose import trading_session
from dexterm.home import home
from dexterm.home.market import MarketSettings
from dexterm.home.strategies import load_strategy
from dexterm.market.feed import MarketFeed
from dexterm.runner.client import Client
from dexterm.runner.live import hosting
from dexterm.runner.owner import Owner
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from dexterm_fakes.market import FakeMarket, simulate
from tests.runner.rig import MINT, HandClock, configure

FRAMES_PER_S = 2_500
NOISE = 6  # frames to ignore with each trade, as on the real stream
REAL_TRADES_PER_S = FRAMES_PER_S / 10 / (1 + NOISE)
HOUR_MS = 3_600_000


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mb(field):
    [line] = [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field)]
    return int(line.split()[1]) * 1024 / 10**6


def curve_trades(lines):
    return (line for line in lines if line["kind"] == "trade" and line.get("venue", "curve") == "curve")


async def arrival(mint):
    while not await Client().coin(mint):  # noqa: ASYNC110
        await asyncio.sleep(0.01)


def rate(seconds, speed):
    wanted, trades, lines = round(seconds * FRAMES_PER_S / (1 + NOISE)), 0, []
    for line in simulate(1, inf, launches_per_min=300):
        lines.append(line | {"t": round(trades * (1 + NOISE) * 1000 / FRAMES_PER_S)})
        trades += any(curve_trades([line]))
        if trades == wanted:
            break
    lines.append(lines[-1] | {"mint": MINT})  # the last of all, which shows when the runner has caught up
    command = [sys.executable, "-m", "dexterm", "autotrade", "run", "scalp", "--paper", "--engine", "rules"]
    with FakeMarket(lines, speed=speed, noise=NOISE) as market:
        configure(market=market.urls)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as runner:
            try:
                os.sched_setaffinity(runner.pid, {max(os.sched_getaffinity(0))})
                while not market.subscribers and runner.poll() is None:
                    time.sleep(0.001)
                began, cpu_before = time.perf_counter(), cpu_s(runner.pid)
                market.played.result(seconds * 10)
                sent = time.perf_counter()
                asyncio.run(arrival(MINT))
                ended, cpu = time.perf_counter(), cpu_s(runner.pid) - cpu_before
            finally:
                runner.terminate()
    tape = Tape(parts_in(home() / "book")[-1])
    taped = sum(type(line) is Trade and line.side is not None for line in tape)
    frames = (trades + 1) * (1 + NOISE)
    print(
        f"{'paced' if speed == 1 else 'flat out'}: {frames / (ended - began):,.0f} frames a second, "
        f"{cpu / (ended - began):.0%} of one core ({frames / cpu:,.0f} frames a CPU second), "
        f"{(ended - sent) * 1000:.0f} ms behind at the end, {taped:,} of {trades + 1:,} trades on the tape"
    )


async def day(hours, url):
    """The clock moves with each trade, at the real feed's rate. Lifted caps keep it trading."""
    clock, scalp = HandClock(), load_strategy("scalp")
    lifted = {"max_entries_per_day": 10**6, "max_daily_loss_sol": 10**6, "max_loss_streak": 10**6}
    scalp = Strategy(**scalp.model_dump() | {"bankroll_sol": 10**6, "caps": lifted})
    rules = Rules(scalp, RunnerCaps(max_sessions_per_day=10**6, max_turns_per_day=10**6))
    lookups = {f"{name}_url": f"{url}/{name}" for name in ("dexscreener", "geckoterminal", "rugcheck")}

    def source(emit):
        def hear(event):
            if type(event) is Trade and event.side:
                clock.ms += round(1000 / REAL_TRADES_PER_S)
            emit(structs.replace(event, born_ms=None) if type(event) is Listing else event)

        return MarketFeed(MarketSettings(rpc_url=f"{url}/rpc", **lookups), hear, ("curve",), 30)

    began_ms = clock.ms
    async with hosting(Owner(source, rules, trading_session(scalp, "rules", None), clock=clock)) as host:
        await host.owner.ready()
        for hour in range(1, hours + 1):
            while clock.ms < began_ms + hour * HOUR_MS:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            status = await host.client().status()
            held = f"{status.coins:,} coins, {status.book.today.entries:,} entries today"
            print(f"hour {hour:2}: {memory_mb('VmRSS'):.0f} MB, {held}", flush=True)
    tapes_mb = sum(part.stat().st_size for part in parts_in(home() / "book")) / 10**6
    print(f"peak {memory_mb('VmHWM'):.0f} MB; {tapes_mb:,.0f} MB of tapes")


def main(what="rate", amount=None):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DEXTERM_HOME"] = folder
        if what == "rate":
            for speed in (1, inf):
                rate(float(amount or 30), speed)
            return
        command = [Path(sys.executable).with_name("dexterm-fakes"), "market", "--speed=100000", "--noise=0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as market:
            try:
                asyncio.run(day(int(amount or 24), market.stdout.readline().strip()))
            finally:
                market.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
