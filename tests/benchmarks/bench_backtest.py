"""A backtest from a tape, in CPU seconds, beside another checkout's.

    python -m tests.benchmarks.bench_backtest MARKET_CAPS --before PYTHON

PYTHON has the other build installed. Both read one tape, in turns.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.commands import paired_ratio

REPEATS = 7


def cpu_seconds(python, folder, *arguments):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    # An installed package has its bytecode. A build that had to compile itself on each run would lose by it.
    own = {"DEXTERM_HOME": folder, "PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    before, environment = used(), os.environ | own
    # In another folder, or `-m` would find this checkout's package first.
    subprocess.run(
        [python, "-m", "dexterm", *arguments], cwd=folder, env=environment, capture_output=True, check=True
    )
    return used() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("--before", type=Path, required=True)
    arguments = parser.parse_args()
    builds = {"before": arguments.before.absolute(), "now": sys.executable}
    seconds = {name: [] for name in builds}
    with tempfile.TemporaryDirectory() as folder:
        cpu_seconds(
            sys.executable, folder, "tape", "import", arguments.market.absolute(), "--out", "market.tape"
        )
        backtest = ["autotrade", "run", "momentum", "--paper", "--engine", "rules", "--market", "market.tape"]
        for python in builds.values():
            cpu_seconds(python, folder, *backtest)  # which writes the bytecode
        for _ in range(REPEATS):
            for name, python in builds.items():
                seconds[name].append(cpu_seconds(python, folder, *backtest))
    for name, runs in seconds.items():
        print(f"{name}: {median(runs):.2f} CPU seconds ({min(runs):.2f} to {max(runs):.2f})")
    print(f"{paired_ratio(seconds['before'], seconds['now']):.2f}x as fast")


if __name__ == "__main__":
    main()
