"""A backtest and its report, with ten times the positions open at once, on a simulated market.

python -m tests.benchmarks.bench_positions
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from dexterm.tape.read import Tape
from dexterm.tape.report.run import RunReport
from tests.scripted import quote, run, says

REPEATS = 5
TRADES_A_COIN = 50
ROOM = 10**6
CAPS = {
    "max_positions": ROOM,
    "max_entries_per_day": ROOM,
    "max_exposure_sol": ROOM,
    "max_daily_loss_sol": ROOM,
}
RUNNER = {"max_sessions_per_day": ROOM, "max_turns_per_day": ROOM}


def cpu_seconds(positions):
    mints = [f"{number:040b}".replace("0", "A") for number in range(positions)]
    market = [
        quote((lap + number / positions) * 10, 50 + lap % 3, mint)
        for lap in range(TRADES_A_COIN)
        for number, mint in enumerate(mints)
    ]
    replies = [says("enter", after_s=0, size_pct=1)] * positions
    started = time.process_time()
    done = run(
        market, replies, runner=RUNNER, caps=CAPS, bankroll_sol=ROOM, slots=16, decision={"review_s": 900}
    )
    with tempfile.TemporaryDirectory() as folder:
        report = RunReport(Tape(done.save(Path(folder, "run.tape"))))
    assert report.summary()["open_positions"] == positions
    return time.process_time() - started


def main():
    for positions in (100, 1_000):
        times = [cpu_seconds(positions) for _ in range(REPEATS)]
        print(f"{positions:,} open: {median(times):.3f} CPU s ({min(times):.3f} to {max(times):.3f})")


if __name__ == "__main__":
    main()
