"""dexterm eval"""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from dexterm.cli.options import (
    Columns,
    Decider,
    MarketFiles,
    Sets,
    Since,
    StrategyName,
    Until,
    column_map,
)
from dexterm.cli.output.progress import Advance, progress
from dexterm.cli.output.scores import say_scores
from dexterm.cli.output.screen import AsJson, say, say_error, say_json
from dexterm.cli.paths import typed
from dexterm.core.state import Rules
from dexterm.engines.choose import rules_for, trading_session
from dexterm.engines.session import Session
from dexterm.errors import INTERRUPTED, DextermError
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.overrides import with_flags
from dexterm.measure.cases import cases as generate_cases
from dexterm.measure.evaluation import Evaluation, Exam
from dexterm.measure.labels import bundled_labels, read_labels, to_score
from dexterm.measure.saved_trials import open_saved_trials
from dexterm.measure.scores import Score, enter_all, score
from dexterm.measure.trials import CoinHistory, candidates, sample
from dexterm.tape.market import named, open_market
from dexterm.tape.time_range import TimeRange

Amount = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10_000))]
FALSE_ALARMS = 0.05  # shared between the models, or trying enough of them would find one that "helps"


def evaluate(
    strategy: StrategyName,
    /,
    *,
    market: MarketFiles,
    since: Since = None,
    until: Until = None,
    sets: Sets = (),
    engine: Decider = None,
    model: tuple[str, ...] = (),
    cases: Amount = 32,
    labels: Path | None = None,
    names: Amount = 200,
    coins: Amount = 100,
    seed: int = 0,
    fresh: bool = False,
    column: Columns = (),
    as_json: AsJson = False,
) -> int:
    """Measure whether a model helps a strategy. Run the same command again to go on after a stop.

    Parameters
    ----------
    model
        A model of that engine. Repeat it to put several side by side.
    cases
        How many made-up cards to ask about, each under two opposite notes.
    labels
        A CSV file of coins' names and your own answers to the questions. The default is a bundled set.
    names
        How many labelled names to ask each question about, at most.
    coins
        How many of the coins that pass the gates to trade.
    seed
        Draws the cases, the coins and the bootstrap.
    fresh
        Forget these models' saved results for this strategy, and ask again.
    """
    chosen = with_flags(load_strategy(strategy), sets)
    labelled = read_labels(labels, chosen.questions) if labels else bundled_labels(chosen.questions)
    sessions = [trading_session(chosen, engine, name) for name in dict.fromkeys(model) or [None]]
    rules = rules_for(chosen, sessions[0])
    recorded = open_market(market, column_map(column), TimeRange(since, until))
    passing = candidates(chosen, recorded)
    histories = sample(recorded, passing, coins, seed)
    exam = Exam([], {}, histories)  # code is given neither notes nor text
    if sessions[0].reads:
        exam = Exam(generate_cases(cases, seed), to_score(labelled, names), histories)
    if notice := sessions[0].notice:
        say(notice, "yellow", stderr=True)
    drawn = f"{len(histories):,} of the {len(passing):,} coins that pass the gates"
    source = f"names from {labels.name}" if labels else "bundled names"
    asked = f"{len(exam.cases):,} cases of notes, {sum(map(len, exam.labels.values())):,} {source}"
    say(f"{chosen.name} on {named(market)}: {asked}, and {drawn}", "bold", stderr=True)
    if not passing:
        files = " ".join(f"--market {typed(path)}" for path in market)
        why = f"dexterm autotrade run {strategy} --paper --engine rules {files}"
        say(f"There is nothing to trade. See which gates refuse:  {why}", "yellow", stderr=True)

    evaluations = asyncio.run(_sit(rules, sessions, exam, fresh=fresh))
    confidence = 1 - FALSE_ALARMS / len(sessions)
    scores = asyncio.run(_score(rules, evaluations, histories, confidence, seed))
    if as_json:
        counts = {"market_coins": recorded.coins, "passing_coins": len(passing)}
        files = ", ".join(map(str, market))
        about = {"strategy": chosen.name, "market": files, "seed": seed, "confidence": confidence}
        say_json(about | counts | {"models": msgspec.to_builtins(scores)})
    elif scores:
        say_scores(scores, confidence, chosen.decision.window_s)
    return _exit_code(evaluations, scores)


async def _sit(rules: Rules, sessions: list[Session], exam: Exam, *, fresh: bool) -> list[Evaluation]:
    async with AsyncExitStack() as opened:
        for session in sessions:  # all first, so that a misspelt model is found before the wait
            await opened.enter_async_context(session)
        evaluations = [
            Evaluation(rules, each, await open_saved_trials(rules, each, fresh=fresh)) for each in sessions
        ]
        with progress("Loading the model") as advance, suppress(asyncio.CancelledError):
            for evaluation in evaluations:
                name = evaluation.session.model or evaluation.session.agent
                if evaluation.session.hosted and not evaluation.journal.path:
                    say(f"Without --model, {name}'s results are not saved to go on from.", stderr=True)
                await evaluation.run(exam, _ticker(advance, name, exam.steps))
                say(
                    f"{name}: {len(evaluation.outcomes):,} asks, {evaluation.reused:,} of them saved before",
                    stderr=True,
                )
    return evaluations


def _ticker(advance: Advance, name: str, steps: int) -> Callable[[], None]:
    counter = count(1)

    def tick() -> None:
        done = next(counter)
        advance(f"{name}: {done:,} of {steps:,} cases, names and coins", done, steps)

    return tick


async def _score(
    rules: Rules,
    evaluations: list[Evaluation],
    coins: list[CoinHistory],
    confidence: float,
    seed: int,
) -> list[Score]:
    gates = await enter_all(rules, coins, rules.strategy.advised_pct, latency_ms=0)
    return [await score(evaluation, coins, gates, confidence, seed) for evaluation in evaluations]


def _exit_code(evaluations: list[Evaluation], scores: list[Score]) -> int:
    errors = [(evaluation.session, evaluation.stopped) for evaluation in evaluations if evaluation.stopped]
    for session, error in errors:
        say_error(DextermError(f"{session.model or session.agent} was stopped. {error.cause}", error.fix))
    if errors or all(each.finished for each in scores):
        return int(bool(errors))
    say("Stopped early. Run the same command to go on.", "yellow", stderr=True)
    return INTERRUPTED
