"""dexterm strategy try"""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

from cyclopts import Parameter, validators

from dexterm.cli.options import Columns, MarketFiles, ModelName, Sets, Since, StrategyName, Until, column_map
from dexterm.cli.output.progress import progress
from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.cli.output.tryout import say_tried
from dexterm.core.strategy import Strategy
from dexterm.core.text import CoinText
from dexterm.engines.choose import trading_session
from dexterm.engines.guard import until_killed
from dexterm.engines.session import Session
from dexterm.errors import INTERRUPTED, DextermError, UsageError
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.overrides import with_flags
from dexterm.measure.tryout import Tried, distinct_texts, doubtful_first, draw, let_through, try_questions
from dexterm.tape.describe import counted
from dexterm.tape.format import plain
from dexterm.tape.market import named, open_market
from dexterm.tape.time_range import TimeRange


def try_(
    strategy: StrategyName,
    /,
    *,
    market: MarketFiles,
    engine: str | None = None,
    model: ModelName = None,
    coins: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10_000))] = 30,
    seed: int = 0,
    sets: Sets = (),
    since: Since = None,
    until: Until = None,
    column: Columns = (),
    as_json: AsJson = False,
) -> int:
    """Show how a strategy's questions are answered for a sample of coins, the doubtful ones first.

    Parameters
    ----------
    engine
        Who answers. The default is in ai.json.
    coins
        How many coins to ask about. Copies of a text count once.
    seed
        Draws the coins.
    """
    chosen = with_flags(load_strategy(strategy), sets)
    if not chosen.questions:
        fix = 'Add one, such as:\n[[questions]]\nask = "Does the text contain a word for an animal?"'
        raise DextermError(f"{strategy} has no questions.", fix)
    session = trading_session(chosen, engine, model)
    if not session.reads:
        raise UsageError(f"--engine {engine} is asked no question.", "Name a model's engine, such as ollama.")
    texts = distinct_texts(open_market(market, column_map(column), TimeRange(since, until)).events())
    if not texts:
        fix = "Give a market with names. If a column holds them, say which:  --column name=HEADING"
        raise DextermError(f"No coin in {named(market)} has a name, a symbol or a description.", fix)
    sample, answers = draw(texts, coins, seed), list[Tried]()
    if session.notice:
        say(session.notice, "yellow", stderr=True)
    drawn = f"{len(sample):,} of the {counted(len(texts), 'distinct coin')} in {named(market)}"
    say(f"{chosen.name} on {drawn}, with {session.model or session.agent}", "bold", stderr=True)
    try:
        finished = asyncio.run(until_killed(session.purpose, _ask(chosen, session, sample, answers)))
    finally:  # a cap or the kill switch loses no answer that was paid for
        if answers and as_json:
            about = {"strategy": chosen.name, "agent": session.agent, "model": session.model}
            say_json(about | _plain(chosen, answers) | {"coins": len(sample), "market_coins": len(texts)})
        elif answers:
            say_tried(chosen, answers, len(sample))
    if finished and answers[-1].failure and len(answers) < len(sample) * len(chosen.questions):
        raise DextermError(f"The engine stopped answering. The last failure: {answers[-1].failure}")
    if finished and all(each.failure for each in answers):
        raise DextermError(f"The engine gave no answer at all. The last failure: {answers[-1].failure}")
    return 0 if finished else INTERRUPTED


async def _ask(
    strategy: Strategy, session: Session, sample: dict[CoinText, str], answers: list[Tried]
) -> bool:
    """Stopped early, it leaves the answers so far and gives False."""
    with progress("Loading the model", lines=False) as advance, suppress(asyncio.CancelledError):
        async with session:
            await session.warm()
            async for tried in try_questions(strategy, session, sample):
                answers.append(tried)
                advance(f"Question {tried.question}", len(answers), len(sample) * len(strategy.questions))
        return True
    return False


def _plain(strategy: Strategy, answers: list[Tried]) -> dict[str, Any]:
    questions = [
        {
            "ask": question.ask,
            "want": question.want,
            "answers": [_plain_answer(each) for each in doubtful_first(answers, number)],
        }
        for number, question in enumerate(strategy.questions, 1)
    ]
    return {"questions": questions, "let_through": let_through(answers, len(questions))}


def _plain_answer(tried: Tried) -> dict[str, Any]:
    found = tried.judgement
    return {
        "mint": tried.mint,
        **plain(tried.text),
        "confidence": found.confidence if found else None,
        "min_confidence": found.min_confidence if found else None,
        "passed": bool(found and found.passed),
        "failure": tried.failure or None,
    }
