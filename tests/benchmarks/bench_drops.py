"""`scalp` on a simulated market, heard through a socket that holds and through one that keeps closing.

    python -m tests.benchmarks.bench_drops [MINUTES] [SEEDS]

A socket lasts 10 to 30 s. Opening the next takes four round trips (TCP, TLS, the upgrade and the
subscription): 0.5 s at 125 ms each. Other delays are shown beside it. The book's caps are lifted.
"""

import asyncio
import sys
from collections import Counter

from dexterm_fakes.market import TRAITS, simulate
from tests.market.drops import heard_through_drops, scalped

RECONNECTS_MS = (None, 250, 500, 1_000, 2_000)


async def main(minutes=20, seeds=3):
    totals = {delay_ms: Counter() for delay_ms in RECONNECTS_MS}
    for seed in range(1, seeds + 1):
        lines = list(simulate(seed, minutes * 60, traits=TRAITS))
        for delay_ms, total in totals.items():
            candidates, buys = scalped(await heard_through_drops(lines, delay_ms, seed))
            if delay_ms is None:
                undisturbed = candidates
            total.update(candidates=len(candidates), same=len(candidates & undisturbed), buys=buys)
    for delay_ms, total in totals.items():
        label = "no drops" if delay_ms is None else f"back in {delay_ms / 1000:g} s"
        share = total["same"] / totals[None]["same"]
        print(
            f"{label:>14}: {total['candidates']} candidates, {total['same']} of them the undisturbed run's"
            f" ({share:.1%}); {total['buys']} buys"
        )


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
