"""What a trade costs in the core: with the preset's gates, with every gate, and with ten times the holders.

python -m tests.benchmarks.bench_facts [MARKET ...]
"""

import argparse
import time
from pathlib import Path
from statistics import median

from dexterm.core.book import Book
from dexterm.core.chain import Chain
from dexterm.core.events import Listing, MarketEvent, Trade
from dexterm.core.facts import FACTS
from dexterm.core.machine import Core
from dexterm.core.pool import CURVE_START_TOKENS
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.home.strategies import load_strategy
from dexterm.tape.format import decoder, encode
from dexterm.tape.market import open_market
from dexterm_fakes.market import simulate
from dexterm_fakes.market.traits import TRAITS
from tests.scripted import CREATOR, CURVE, NOON, SOL, A

REPEATS = 5


def cpu_s(strategy, events):
    """With no room for a position, so that every coin that can be is weighed at each of its trades."""
    strategy = Strategy(**strategy | {"caps": {"max_positions": 0}})
    times = []
    for _ in range(REPEATS):
        step, started = Core(Rules(strategy, RunnerCaps()), Book(SOL)).step, time.process_time()
        for event in events:
            step(event)
        times.append(time.process_time() - started)
    return median(times)


def every_gate(events):
    wallets = list({event.wallet: None for event in events if type(event) is Trade and event.wallet})
    entry = {f"max_{name}": 10**9 for name in FACTS} | {"unknown": "allow", "mayhem": "allow"}
    follow, avoid = wallets[::2][:10_000], wallets[1::2][:10_000]
    return {"entry": entry, "wallets": {"follow": follow or [A], "avoid": avoid or [CREATOR]}}


def crowd(holders):
    """One coin, all within a window. Every third buyer sells half again, and one trade in 21 is lost."""
    chain, tokens, number = Chain(launched=True), CURVE_START_TOKENS, 0
    yield Listing(NOON, A, creator=CREATOR, launch=True, slot=0)
    for holder in range(holders):
        t, units = NOON + holder * 50_000 // holders, 10**9 + holder * 7_919 % 1_000 * 10**7
        wallet = f"{holder:040}".replace("0", "z")
        for side, size in [("buy", units), ("sell", units // 2)][: 1 if holder % 3 else 2]:
            tokens, number = tokens + (size if side == "sell" else -size), number + 1
            trade = Trade(t, A, CURVE // tokens, tokens, side, 10**6, size, wallet, slot=(t - NOON) // 400)
            if number % 21:
                yield from chain.follow(trade)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markets", type=Path, nargs="*")
    markets = {path.name: list(open_market(path).events()) for path in parser.parse_args().markets}
    markets["simulated"] = [decoder(MarketEvent).decode(encode(e)) for e in simulate(1, 900, traits=TRAITS)]
    for name, events in markets.items():
        for label, strategy in (
            ("scalp", load_strategy("scalp").model_dump()),
            ("every gate", every_gate(events)),
        ):
            print(f"{name}, {label}: {cpu_s(strategy, events) / len(events) * 1e6:.2f} µs an event")
    few, many = (cpu_s(every_gate(events), events) for events in (list(crowd(2_000)), list(crowd(20_000))))
    print(f"2,000 holders {few:.3f} s, 20,000 holders {many:.3f} s: {many / few:.1f} times")


if __name__ == "__main__":
    main()
