"""Time from a candidate to its decision on real Ollama: dexterm's request beside the usual one.

    python -m tests.benchmarks.bench_decision TRADES [--model smollm2:1.7b] [--count 30] [--host URL]

Speed is measured on candidates from the file of trades, and rightness on generated cases.
"""

import argparse
import asyncio
import json
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from statistics import median

from dexterm.core.coin import Coin
from dexterm.core.decision import parse
from dexterm.core.events import Listing
from dexterm.core.facts import facts
from dexterm.core.firewall import Untrusted
from dexterm.core.gates import Gates
from dexterm.core.prompts import ADVICE, Cards
from dexterm.engines.ollama_host import OllamaHost
from dexterm.home.strategies import load_strategy
from dexterm.measure.cases import Case, cases
from dexterm.tape.market import open_market
from tests.benchmarks import usual_request
from tests.conformance.real import Programs, private_ollama
from tests.engines.sessions import ollama_session

APART_MS = 5_000


def real_candidates(strategy, path, count):
    """Moments at which a coin passed the gates. One with no name gets a made-up one."""
    coins, gates, cards, names = {}, Gates(strategy.entry), Cards(strategy), cases(strategy, seed=1)
    found, next_ms = [], defaultdict(int)
    for event in open_market(path).events():
        coin = coins.setdefault(event.mint, Coin(event.mint, event.t, strategy.entry.window_s * 1000))
        if isinstance(event, Listing):
            coin.describe(event)
        elif coin.absorb(event) and event.t >= next_ms[coin.mint] and not gates.failed(coin, event.t):
            next_ms[coin.mint] = event.t + APART_MS
            name, known = coin.name or next(names).name, facts(coin, event.t)
            found.append(Case(name, known, cards.candidate(name, known), ADVICE[cards.grade(known)]))
    # Neighbours are the same coin seconds apart, and would share more of the server's cache than is fair.
    return sorted(
        found[:: max(1, len(found) // count)][:count], key=lambda case: case.facts["age_s"] * 7919 % 101
    )


async def timed(decide, some):
    results = []
    for case in some:
        started = time.perf_counter()
        try:
            action = await decide(case)
        except (ValueError, KeyError):
            action = "invalid"
        results.append((time.perf_counter() - started, action, case.right))
    return results


def report(arm, real, generated):
    seconds = sorted(each for each, _, _ in real)
    by_action = defaultdict(list)
    for each, action, _ in real:
        by_action[action].append(each)
    parts = ", ".join(
        f"{len(times)} {action} {median(times):.2f} s" for action, times in sorted(by_action.items())
    )
    right = sum(action == wanted for _, action, wanted in generated)
    invalid = sum(action == "invalid" for _, action, _ in real + generated)
    print(f"{arm:8} median {median(seconds):.2f} s ({seconds[0]:.2f} to {seconds[-1]:.2f}); {parts}")
    print(f"{'':8} right on {right} of {len(generated)} generated cases; {invalid} invalid replies")
    return median(seconds)


async def floor_s(host, session, case):
    """The server's own time for the uncached part of the prompt and for the decision's tokens."""
    content, tokens = "", 0
    body = session.engine.body(session.request("candidate", case.card))
    async for chunk in host.chat(body):
        tokens += "}" not in content
        content += chunk["message"]["content"]
    return (chunk["prompt_eval_duration"] + chunk["eval_duration"] * tokens / chunk["eval_count"]) / 1e9


async def main(url, arguments):
    strategy = load_strategy("scalp")
    real = real_candidates(strategy, arguments.trades, arguments.count)
    generated = list(islice(cases(strategy), arguments.cases))
    print(f"{arguments.model}: {len(real)} candidates from real trades, scalp")
    async with (
        ollama_session(Cards(strategy).briefing(), arguments.model, url) as session,
        OllamaHost(url) as host,
    ):

        async def ours(case):
            return parse(Untrusted((await session.ask("candidate", case.card)).text), "candidate").action

        async def usual(case):
            body = usual_request.body(arguments.model, session.engine.ctx, strategy, case)
            [reply] = [chunk async for chunk in host.chat(body)]
            return json.loads(reply["message"]["content"])["decision"]["action"]

        await session.warm()
        ours_s = report("dexterm", await timed(ours, real), await timed(ours, generated))
        await session._stop_comments()
        floor = median([await floor_s(host, session, case) for case in real])
        print(f"floor    median {floor:.2f} s; dexterm takes {ours_s / floor:.2f}x")
        if not arguments.ours_only:
            await timed(usual, generated[-1:])  # so that it too starts with its prefix cached
            usual_s = report("usual", await timed(usual, real), await timed(usual, generated))
            print(f"dexterm decides {usual_s / ours_s:.1f}x as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trades", type=Path)
    parser.add_argument("--model", default="smollm2:1.7b")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--cases", type=int, default=18)
    parser.add_argument("--ours-only", action="store_true")
    parser.add_argument("--host", help="default: a private server from DEXTERM_LIVE_PROGRAMS")
    given = parser.parse_args()
    with ExitStack() as stack:
        asyncio.run(main(given.host or stack.enter_context(private_ollama(Programs.installed())), given))
