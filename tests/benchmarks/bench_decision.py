"""Time from a candidate to its decision on real Ollama: dexterm's request beside the usual one.

    python -m tests.benchmarks.bench_decision TRADES [--model smollm2:1.7b] [--count 30] [--host URL]

The candidates come from the file of trades. bench_reading says how good the decisions are.
"""

import argparse
import asyncio
import json
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from dexterm.core.coin import Coin
from dexterm.core.decision import parse
from dexterm.core.events import Listing, Trade
from dexterm.core.facts import Facts, facts
from dexterm.core.firewall import Untrusted
from dexterm.core.gates import Gates
from dexterm.core.prompts import Cards
from dexterm.engines.ollama_host import OllamaHost
from dexterm.home.strategies import load_strategy
from dexterm.measure.labelled_names import LABELLED_NAMES
from dexterm.runner.turn import hear_out
from dexterm.tape.market import open_market
from tests.benchmarks import usual_request
from tests.benchmarks.real_model import CTX, add_model_options, real_model, report, timed
from tests.engines.sessions import ollama_session

APART_MS = 5_000
# The real trades have no names. As in a run, each candidate of the usual request has a name of its own.
NAMES = cycle(name for yes, no in LABELLED_NAMES.values() for name in (*yes, *no))


class Candidate(NamedTuple):
    facts: Facts
    card: str


def real_candidates(strategy, path, count):
    """Moments at which a coin passed the gates."""
    coins, gates, cards = {}, Gates(strategy.entry), Cards(strategy)
    found, next_ms = [], defaultdict(int)
    for event in open_market(path).events():
        if not isinstance(event, Listing | Trade):
            continue
        coin = coins.setdefault(event.mint, Coin(event.mint, event.t, strategy.entry.window_s * 1000))
        if isinstance(event, Listing):
            coin.describe(event)
        elif coin.absorb(event) and event.t >= next_ms[coin.mint] and not gates.failed(coin, event.t):
            next_ms[coin.mint] = event.t + APART_MS
            known = facts(coin, event.t)
            found.append(Candidate(known, cards.candidate(known)))
    # Neighbours are the same coin seconds apart, and would share more of the server's cache than is fair.
    return sorted(
        found[:: max(1, len(found) // count)][:count], key=lambda case: case.facts["age_s"] * 7919 % 101
    )


class Asker:
    """One session's asks, with the text of each reply kept."""

    def __init__(self, session):
        self.session, self.said, self._comment = session, [], None

    async def decide(self, case):
        reply = await self.session.ask("candidate", case.card)
        self._comment = reply.comment
        self.said.append(reply.text)
        return parse(Untrusted(reply.text), "candidate").action

    async def until_idle(self):
        if self._comment:
            await hear_out(self._comment)

    async def timed_when_idle(self, cases):
        self.said.clear()
        results = await timed(self.decide, cases, before_each=self.until_idle)
        await self.until_idle()
        return results


async def main(url, arguments):
    strategy = load_strategy("scalp")
    briefing = Cards(strategy).briefing()
    real = real_candidates(strategy, arguments.trades, arguments.count)
    print(f"{arguments.model}: {len(real)} candidates from real trades, scalp")
    async with (
        ollama_session(briefing, arguments.model, url, CTX) as warmed,
        # Only a warm-up turns jump-forward decoding on. This one finds the prefix cached by the other.
        ollama_session(briefing, arguments.model, url, CTX) as never_warmed,
        OllamaHost(url) as host,
    ):

        async def usual(case):
            body = usual_request.decision(arguments.model, CTX, strategy, next(NAMES), case.facts)
            [reply] = [chunk async for chunk in host.chat(body)]
            return json.loads(reply["message"]["content"])["decision"]["action"]

        await warmed.warm()
        ours, whole = Asker(warmed), Asker(never_warmed)
        times_s = {
            "queued": report(
                "queued", await timed(ours.decide, real)
            ),  # each cuts off the last one's comment
            "idle": report("idle", await ours.timed_when_idle(real)),
            "whole": report("whole", await whole.timed_when_idle(real)),
        }
        same = sum(one == other for one, other in zip(ours.said, whole.said, strict=True))
        print(f"{same} of {len(real)} decisions are those of the whole request, under the server's grammar")
        if not arguments.ours_only:
            await timed(usual, real[-1:])  # so that it too starts with its prefix cached
            usual_s = report("usual", await timed(usual, real))
            print(", ".join(f"{arm} is {usual_s / each:.1f}x as fast" for arm, each in times_s.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trades", type=Path)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--ours-only", action="store_true")
    add_model_options(parser, "smollm2:1.7b")
    given = parser.parse_args()
    with real_model(given) as (url, _):
        asyncio.run(main(url, given))
