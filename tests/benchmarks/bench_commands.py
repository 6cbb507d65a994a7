"""Whole commands, from start to exit, on a small and a large simulated market.

python -m tests.benchmarks.bench_commands
"""

import csv
import os
import sys
import tempfile
from pathlib import Path

from dexterm_fakes import FakeOllama
from dexterm_fakes.market import simulate
from tests.benchmarks.commands import measure

MARKETS_S = {"small": 180, "large": 3 * 3_600}
COLUMNS = {"t": "time", "mint": "mint", "sol": "sol_reserves", "tokens": "token_reserves", "side": "side"}
COLUMNS |= {"units": "token_amount", "wallet": "wallet", "creator": "creator"}
ALONE = [
    *(
        "--help",
        "ai restrictions paper",
        "ai status",
        "demo",
        "strategy list",
        "strategy check scalp",
        "book show",
    ),
    *("mandate list", "harness list", "pipeline runs", "doctor --offline"),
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


def main(folder, url):
    env = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def timed(command, writes="", repeats=5):
        def clear():
            return writes and (folder / writes).unlink(missing_ok=True)

        return measure(
            [sys.executable, "-m", "dexterm", *command.split()], repeats, clear, cwd=folder, env=env
        )

    for setting in (f"host {url}", "model fake-tools", "engine ollama"):
        timed(f"ai {setting}", repeats=1)
    for command in ALONE:
        print(f"{command}: {timed(command)}")
    for size, duration_s in MARKETS_S.items():
        print(f"\n{size}: {write_trades(folder / 'trades.csv', duration_s):,} trades")
        for command, writes in ON_A_MARKET:
            print(f"{command}: {timed(command, writes, repeats=3)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, FakeOllama() as fake:
        main(Path(scratch), fake.url)
