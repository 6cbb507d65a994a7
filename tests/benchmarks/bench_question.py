"""Time to answer a question about a coin's name on real Ollama: dexterm's request beside the usual one.

    python -m tests.benchmarks.bench_question MARKET [--model smollm2:1.7b] [--count 100] [--host URL]

The names come from the market. It then counts the asks of a run in which many coins share each name.
"""

import argparse
import asyncio
import json
from pathlib import Path

import dexterm
from dexterm.core.answers import read_answer
from dexterm.core.events import Reply
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Cards, question_card
from dexterm.core.records import Ask
from dexterm.core.text import CoinText
from dexterm.engines.ollama_host import OllamaHost
from dexterm.home.strategies import load_strategy
from dexterm.measure.tryout import distinct_texts, draw
from dexterm.tape.market import open_market
from dexterm.tape.read import Tape
from tests.benchmarks import usual_request
from tests.benchmarks.real_model import CTX, add_model_options, real_model, report, timed
from tests.engines.sessions import ollama_session
from tests.measure.markets import coin, write_market

NAMES, COPIES = 4, 10
SENTENCE_WORDS = 3
WITH_SENTENCE = " with a sentence"


async def compare(url, model, texts):
    strategy = load_strategy("narrative")
    [question] = strategy.questions
    async with (
        ollama_session(Cards(strategy).briefing(), model, url, CTX) as session,
        OllamaHost(url) as host,
    ):

        async def ours(text):
            said = (await session.answer(question, question_card(question, text))).text
            return "yes" if read_answer(Reply(0, "", "question", 1, 0, 0, Untrusted(said))).p_yes else "no"

        async def usual(text):
            body = usual_request.question(model, CTX, question.ask, text)
            [reply] = [chunk async for chunk in host.chat(body)]
            said = json.loads(reply["message"]["content"])
            # A small model often gives "No." as its reason.
            return said["answer"] + WITH_SENTENCE * (len(said["reason"].split()) >= SENTENCE_WORDS)

        await session.warm()
        ours_s = report("dexterm", await timed(ours, texts))
        await timed(usual, texts[-1:])  # so that it too starts with its prefix cached
        replies = await timed(usual, texts)
        usual_s = report("usual", replies)
        reasoned_s = report("reasoned", [each for each in replies if each[1].endswith(WITH_SENTENCE)])
        print(
            f"dexterm answers {usual_s / ours_s:.1f}x as fast; {reasoned_s / ours_s:.1f}x beside a sentence"
        )


def count_asks(folder, texts):
    names = [text.name.raw for text in texts[:NAMES]] * COPIES
    market = write_market(
        folder / "market.tape", [coin(n, pays=True, name=name) for n, name in enumerate(names)]
    )
    run = dexterm.backtest("narrative", market, out=folder / "run.tape")
    asks = sum(type(line) is Ask for line in Tape(run.tape))
    print(f"{len(names)} simulated coins with {len(set(names))} names took {asks} asks")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("market", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--symbols", action="store_true", help="show both arms the symbol too")
    add_model_options(parser, "smollm2:1.7b")
    given = parser.parse_args()
    with real_model(given) as (url, folder):
        texts = list(draw(distinct_texts(open_market(given.market).events()), given.count, seed=0))
        if not given.symbols:
            texts = [CoinText(text.name) for text in texts]
        print(f"{given.model}: {len(texts)} real names, narrative")
        asyncio.run(compare(url, given.model, texts))
        count_asks(folder, texts)
