"""Whole commands, from start to exit, on a small and a large simulated market.

    python -m tests.benchmarks.bench_commands [--before PYTHON] [--only small]

PYTHON has an earlier release installed. The two take turns, each in a home of its own and on its own tapes.
"""

import argparse
import csv
import os
import sys
import tempfile
from pathlib import Path

from dexterm_fakes import FakeOllama
from dexterm_fakes.market import simulate
from tests.benchmarks.commands import Timing, measure, paired_ratio

MARKETS_S = {"small": 180, "large": 3 * 3_600}
ROUNDS = {"small": 11, "large": 3}
COLUMNS = {"t": "time", "mint": "mint", "sol": "sol_reserves", "tokens": "token_reserves", "side": "side"}
COLUMNS |= {"units": "token_amount", "wallet": "wallet", "creator": "creator"}
ALONE = [
    *("--help", "ai restrictions paper", "ai status", "demo", "strategy list", "strategy check scalp"),
    *("book show", "mandate list", "harness list", "pipeline runs", "doctor --offline"),
]
# Each command, and the file that it writes.
ON_A_MARKET = [
    ("tape import trades.csv --out market.tape", "market.tape"),
    ("autotrade run scalp --paper --engine rules --market market.tape --out run.tape", "run.tape"),
    ("autotrade run scalp --paper --engine ollama --market market.tape --out local.tape", "local.tape"),
    *((command, "") for command in ("replay run.tape", "parity run.tape", "tape show run.tape")),
    *((command, "") for command in ("tape verify run.tape", "tape diff run.tape run.tape")),
    ("tape bless run.tape", ""),
    ("report run.tape --html run.html", "run.html"),
    ("eval scalp --market market.tape --engine rules --fresh", ""),
    ("ai ask Which? --skill trench-scan --market market.tape", ""),
]


def write_trades(path, duration_s):
    lines = list(simulate(seed=2027, duration_s=duration_s))
    creators = {line["mint"]: line["creator"] for line in lines if line["kind"] == "listing"}
    trades = [line | {"creator": creators[line["mint"]]} for line in lines if line["kind"] == "trade"]
    with path.open("w") as file:
        csv.writer(file).writerows(
            [COLUMNS.values(), *([line.get(name) for name in COLUMNS] for line in trades)]
        )
    return len(trades)


def run(python, home, command, writes=""):
    if writes:
        (home / writes).unlink(missing_ok=True)
    # An installed package has its bytecode. A build that had to compile itself on each run would lose by it.
    env = {"HOME": home, "PATH": os.defpath, "LANG": "C.UTF-8", "PYTHONPYCACHEPREFIX": home / "bytecode"}
    return measure([python, "-m", "dexterm", *command.split()], repeats=1, cwd=home, env=env)


def compare(builds, command, writes="", repeats=ROUNDS["small"]):
    """The first round is not counted, since it writes the bytecode."""
    _, *rounds = ([run(*build, command, writes) for build in builds] for _ in range(repeats + 1))
    now, *earlier = (
        Timing([each.median_s for each in runs], max(each.peak_mb for each in runs))
        for runs in zip(*rounds, strict=True)
    )
    beside = "".join(
        f"; before, {then}; {paired_ratio(now.seconds, then.seconds):.2f} of its time" for then in earlier
    )
    print(f"{command}: {now}{beside}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path)
    parser.add_argument("--only", choices=MARKETS_S)
    given = parser.parse_args()
    pythons = [sys.executable, given.before.absolute()] if given.before else [sys.executable]
    with tempfile.TemporaryDirectory() as scratch, FakeOllama() as fake:
        builds = [(python, Path(tempfile.mkdtemp(dir=scratch))) for python in pythons]
        for build in builds:
            for setting in (f"host {fake.url}", "model fake-tools", "engine ollama"):
                run(*build, f"ai {setting}")
        for command in ALONE:
            compare(builds, command)
        for size in [given.only] if given.only else MARKETS_S:
            for _, home in builds:
                trades = write_trades(home / "trades.csv", MARKETS_S[size])
            print(f"\n{size}: {trades:,} trades")
            for command, writes in ON_A_MARKET:
                compare(builds, command, writes, ROUNDS[size])


if __name__ == "__main__":
    main()
