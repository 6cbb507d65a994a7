"""The core on decoded events beside nautilus_trader, and `dexterm replay` from file to verdict.

    python -m tests.benchmarks.bench_core MARKET_CAPS [--nautilus PYTHON]

PYTHON is a Python 3.12 with nautilus_trader 1.231 installed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path
from statistics import median

from msgspec import structs

from dexterm.core.events import Event, Gap, Trade
from dexterm.home.strategies import load_strategy
from dexterm.tape.market import open_market
from dexterm.tape.timeline import Timeline
from tests.benchmarks.commands import measure
from tests.scripted import run

REPEATS = 5
# No day cap or halt may put the core out of work: gates stay on, and positions keep opening.
NO_HALTS = {
    "max_entries_per_day": 10**6,
    "max_daily_loss_sol": 10**6,
    "max_drawdown_pct": 100,
    "max_loss_streak": 10**6,
}
SETTINGS = load_strategy("momentum").model_dump() | {"caps": NO_HALTS, "bankroll_sol": 1_000}
RUNNER = {"max_sessions_per_day": 10**6, "max_turns_per_day": 10**6}


def spread(rates):
    return f"{median(rates):,.0f} ticks/s ({min(rates):,.0f} to {max(rates):,.0f})"


def core_rates(done, ticks):
    events, rates = [line for line in done.lines if isinstance(line, Event)], []
    for _ in range(REPEATS):
        timeline, started = Timeline(done.header.core()), time.perf_counter()
        deque(timeline.play(events), maxlen=0)
        rates.append(ticks / (time.perf_counter() - started))
    return rates


def nautilus_rates(python, trades):
    ticks = json.dumps([(trade.t, trade.mint, trade.pool.price * 1e6) for trade in trades])
    peer = [python, Path(__file__).with_name("nautilus_peer.py")]
    return json.loads(subprocess.run(peer, input=ticks, capture_output=True, text=True, check=True).stdout)


def replay_rates(events):
    span_ms = events[-1].t - events[0].t + 3_600_000
    for times in (1, 10):
        longer = (
            structs.replace(event, t=event.t + lap * span_ms) for lap in range(times) for event in events
        )
        with tempfile.TemporaryDirectory() as folder:
            tape = run(longer, runner=RUNNER, **SETTINGS).save(Path(folder, "run.tape"))
            timing = measure([sys.executable, "-m", "dexterm", "replay", tape], repeats=3)
        count = len(events) * times
        print(f"replay of {count:,} events: {timing}, {count / timing.median_s:,.0f} events/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("--nautilus")
    arguments = parser.parse_args()
    events = [event for event in open_market(arguments.market).events() if type(event) is not Gap]
    busiest = dict(Counter(event.mint for event in events).most_common(15))
    for label, some in (("15 coins", [e for e in events if e.mint in busiest]), ("all coins", events)):
        trades, done = [event for event in some if type(event) is Trade], run(some, runner=RUNNER, **SETTINGS)
        ours = core_rates(done, len(trades))
        print(f"{label}, {len(trades):,} ticks, {len(done.buys)} positions opened: dexterm {spread(ours)}")
        if arguments.nautilus:
            theirs = nautilus_rates(arguments.nautilus, trades)
            print(
                f"  nautilus_trader {spread(theirs)}: dexterm is {median(ours) / median(theirs):.1f}x as fast"
            )
    replay_rates(events)


if __name__ == "__main__":
    main()
