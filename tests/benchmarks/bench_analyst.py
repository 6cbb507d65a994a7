"""Time to the first word of an analyst's first and second question on a coin, on real Ollama.

    python -m tests.benchmarks.bench_analyst [--model smollm2:360m-plain] [--coins 3] [--profile observe]

The coins are simulated. Ollama does not say how many tokens its cache supplied, so each question is set
beside a floor: the same request with its last words changed, for which only those words are read.
"""

import argparse
import asyncio
import os
import time
from collections import defaultdict
from statistics import median
from tempfile import TemporaryDirectory

from dexterm.analyst.conversation import open_conversation
from dexterm.analyst.recorded import RecordedSource
from dexterm.analyst.tool import World
from dexterm.core.events import MarketEvent
from dexterm.engines.ollama_host import OllamaHost
from dexterm.home.ai import change_settings
from dexterm.tape.format import decoder, encode
from dexterm_fakes.market import simulate
from tests.conformance.real import Programs, private_ollama

FIRST, SECOND = "How many holders does it have?", "What is its market cap?"
OTHER_WORDS = "Who made its first buy?"


class Watch:
    """Keeps each request, when its first chunk came, and the server's own account of reading it."""

    def __init__(self):
        self.requests = []
        chat = OllamaHost.chat

        async def watched(host, body):
            first_at = None
            async for chunk in chat(host, body):
                first_at = first_at or time.perf_counter()
                if chunk.get("done"):
                    self.requests.append((body, first_at, chunk))
                yield chunk

        OllamaHost.chat = watched

    async def timed(self, conversation, question, mint):
        """Seconds to the first word or call, the prompt's tokens, and the seconds spent reading them."""
        self.requests.clear()
        started = time.perf_counter()
        answer = await conversation.ask(question, mint=mint)
        # A failed turn leaves no history, so the question after it would not be a second one.
        if answer.failure:
            raise SystemExit(f"{answer.cause} Choose another model.")
        _, first_at, done = self.requests[0]
        return first_at - started, done["prompt_eval_count"], done["prompt_eval_duration"] / 1e9


async def floor(url, body):
    """The server's reading time for `body` when its cache holds all but the question's words."""
    rules, asked = body["messages"]
    other = asked | {"content": asked["content"].replace(SECOND, OTHER_WORDS)}
    brief = body | {"stream": False, "options": body["options"] | {"num_predict": 1}}
    async with OllamaHost(url) as host:
        for message in other, asked:
            [done] = [chunk async for chunk in host.chat(brief | {"messages": [rules, message]})]
    return done["prompt_eval_duration"] / 1e9


async def measure(url, model, coins, profile):
    change_settings(host=url, model=model, restrictions=profile)
    source = RecordedSource(decoder(MarketEvent).decode(encode(line)) for line in simulate(1, 120))
    watch, rows, floors = Watch(), defaultdict(list), []
    async with open_conversation("ollama", World(source), lambda line: None) as conversation:
        for number, coin in enumerate((await source.coins("trending"))[: coins + 1]):
            name = "first question, on a new coin" if number else "first question, cold server"
            rows[name].append(await watch.timed(conversation, FIRST, coin.mint))
            if number:
                await conversation.warm()
            name = "second question" if number else "second question, not warmed"
            rows[name].append(await watch.timed(conversation, SECOND, coin.mint))
            if number:
                floors.append(await floor(url, watch.requests[0][0]))
    print(f"{model}, {profile}: medians (lowest to highest)")
    for name, found in rows.items():
        words, tokens, reading = zip(*found, strict=True)
        spread = f"({min(words):.2f} to {max(words):.2f})"
        print(f"  {name:31} first word {median(words):6.2f} s {spread:17}", end=" ")
        print(f"prompt {median(tokens):5.0f} tokens, read in {median(reading):.2f} s")
    print(f"  floor: the second question's own words are read in {median(floors):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2:360m-plain")
    parser.add_argument("--coins", type=int, default=3)
    parser.add_argument("--profile", default="observe")
    given = parser.parse_args()
    with TemporaryDirectory() as home, private_ollama(Programs.installed()) as url:
        os.environ["DEXTERM_HOME"] = home
        asyncio.run(measure(url, given.model, given.coins, given.profile))


if __name__ == "__main__":
    main()
