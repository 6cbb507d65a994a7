"""A report with its page and CSV, for ten times the coins, on a simulated market.

python -m tests.benchmarks.bench_report
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from dexterm.measure.page import page
from dexterm.measure.spreadsheet import trades_csv
from dexterm.tape.report.run import read_run
from tests.benchmarks.bench_positions import CAPS, ROOM
from tests.scripted import quote, run

REPEATS = 3
TRADES_A_COIN = 20


def write_run(path, coins, all_open):
    """The coins are all held at once, or else each is sold before many others have come."""
    market = [
        quote(
            lap * 10 + number / coins if all_open else number + lap,
            50 + (lap + number) % 3,
            f"{number:040b}".replace("0", "A"),
        )
        for number in range(coins)
        for lap in range(TRADES_A_COIN)
    ]
    exits = {"time_stop_s": 900 if all_open else 12}
    caps = CAPS | {"max_loss_streak": ROOM}
    run(market, caps=caps, bankroll_sol=ROOM, decision={"by": "rules"}, exits=exits).save(path)


def cpu_seconds(path, coins):
    started = time.process_time()
    report = read_run(path, with_prices=True)
    assert len(report.summary()["trades"]) == coins
    page(report), trades_csv(report)
    return time.process_time() - started


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.tape")
        for all_open in (False, True):
            for coins in (300, 3_000):
                write_run(path, coins, all_open)
                times = [cpu_seconds(path, coins) for _ in range(REPEATS)]
                label = f"{coins:,} {'open at once' if all_open else 'coins in turn'}"
                print(f"{label}: {median(times):.3f} CPU s ({min(times):.3f} to {max(times):.3f})")


if __name__ == "__main__":
    main()
