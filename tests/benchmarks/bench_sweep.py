"""A sweep of 100 settings beside a loop of `autotrade run` and nautilus_trader, as whole commands.

    python -m tests.benchmarks.bench_sweep MARKET_CAPS [--uncapped] [--nautilus PYTHON] [--repeats N]

The loop is timed on a few of the settings, and nautilus_trader on three runs; both are then scaled to 100.
All read a tape that was imported beforehand. PYTHON is a Python 3.12 with nautilus_trader 1.231 installed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

from dexterm.core.events import Trade
from dexterm.tape.market import open_market
from tests.benchmarks.bench_core import nautilus_rates
from tests.benchmarks.commands import Timing, measure

GRID = {
    "exits.stop_pct": [10, 15, 20, 30, 40],
    "entry.min_momentum_pct": [10, 20, 30, 50, 80],
    "entry.min_market_cap_sol": [35, 40, 50, 60],
}
# With no cap to end a day early, every setting trades every coin that passes its gates.
UNCAPPED = {
    "bankroll_sol": 1_000,
    "caps.max_trade_sol": 0.2,
    "caps.max_positions": 1_000,
    "caps.max_exposure_sol": 1_000,
    "caps.max_entries_per_day": 100_000,
    "caps.max_daily_loss_sol": 1_000,
    "caps.max_drawdown_pct": 100,
    "caps.max_loss_streak": 100_000,
}
SETTINGS = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
DEXTERM = [sys.executable, "-m", "dexterm"]


def flags(values):
    return [f"--set={key}={value}" for key, value in values.items()]


def time_sweep(tape, fixed, repeats):
    grid = {key: ",".join(map(str, values)) for key, values in GRID.items()}
    return measure(
        [*DEXTERM, "sweep", "momentum", "--market", tape, "--fresh", *flags(grid | fixed)], repeats
    )


def time_single_runs(tape, fixed, count):
    command = [*DEXTERM, "autotrade", "run", "momentum", "--paper", "--engine", "rules", "--market", tape]
    sample = [SETTINGS[number * 37 % len(SETTINGS)] for number in range(1, count + 1)]
    runs = [measure([*command, *flags(setting | fixed)], repeats=1) for setting in sample]
    return Timing([run.median_s for run in runs], max(run.peak_mb for run in runs))


def compare(label, seconds, sweep):
    scaled = [each * len(SETTINGS) for each in seconds]
    ratios = f"{min(scaled) / max(sweep.seconds):.0f} to {max(scaled) / min(sweep.seconds):.0f}"
    print(f"{label}, from {len(seconds)} runs: {median(scaled):,.0f} s")
    print(f"  the sweep is {median(scaled) / sweep.median_s:.1f}x as fast ({ratios})", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("--uncapped", action="store_true")
    parser.add_argument("--nautilus")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    fixed = UNCAPPED if arguments.uncapped else {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DEXTERM_HOME"], tape = folder, Path(folder, "market.tape")
        subprocess.run(
            [*DEXTERM, "tape", "import", arguments.market, "--out", tape], check=True, capture_output=True
        )
        sweep = time_sweep(tape, fixed, arguments.repeats)
        print(f"A sweep of {len(SETTINGS)} settings on {os.cpu_count()} cores: {sweep}", flush=True)
        compare(
            "A loop of autotrade run", time_single_runs(tape, fixed, arguments.repeats + 2).seconds, sweep
        )
        if arguments.nautilus:
            trades = [event for event in open_market(tape).events() if type(event) is Trade]
            seconds = [len(trades) / rate for rate in nautilus_rates(arguments.nautilus, trades)]
            compare("nautilus_trader, engine.run() alone", seconds, sweep)


if __name__ == "__main__":
    main()
