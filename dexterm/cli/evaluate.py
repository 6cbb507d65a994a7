"""dexterm eval"""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators
from rich.progress import Progress

from dexterm.cli.autotrade.backtest import progress_bar
from dexterm.cli.options import Sets, Since, Until
from dexterm.cli.output.screen import AsJson, say, say_error, say_json, say_table
from dexterm.cli.tape.importing import Columns, column_map
from dexterm.core.state import Rules
from dexterm.engines.choose import trading_session
from dexterm.engines.session import Session
from dexterm.errors import INTERRUPTED, DextermError
from dexterm.home.config import load_config
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.overrides import with_flags
from dexterm.measure.cases import Case
from dexterm.measure.cases import cases as generate_cases
from dexterm.measure.evaluation import Evaluation
from dexterm.measure.saved_trials import open_saved_trials
from dexterm.measure.scores import Score, enter_all, score
from dexterm.measure.statistics import Estimate
from dexterm.measure.trials import CoinHistory, candidates, sample
from dexterm.tape.describe import sol_figure
from dexterm.tape.market import open_market
from dexterm.tape.time_range import TimeRange

Amount = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10_000))]
PROGRESS_LINE_S = 15  # where there is no terminal for a bar
FALSE_ALARMS = 0.05  # shared between the models, or trying enough of them would find one that "helps"


def evaluate(
    strategy: str,
    /,
    *,
    market: Path,
    since: Since = None,
    until: Until = None,
    sets: Sets = (),
    engine: str | None = None,
    model: tuple[str, ...] = (),
    cases: Amount = 30,
    coins: Amount = 100,
    seed: int = 0,
    fresh: bool = False,
    column: Columns = (),
    as_json: AsJson = False,
) -> int:
    """Measure whether a model helps a strategy. Run the same command again to go on after a stop.

    Parameters
    ----------
    strategy
        scalp, swing, momentum, one of your own, or a TOML file.
    market
        A tape, a recording's folder, or a CSV or JSON Lines file of trades.
    engine
        Who decides: an engine's name, rules, or a Python file that defines decide. The default is in ai.json.
    model
        A model of that engine. Repeat it to put several side by side.
    cases
        How many generated cases to ask, each under three names.
    coins
        How many of the coins that pass the gates to trade.
    seed
        Draws the cases, the coins and the bootstrap.
    fresh
        Forget these models' saved results for this strategy, and ask again.
    """
    chosen = with_flags(load_strategy(strategy), sets)
    rules = Rules(chosen, load_config().runner.caps)
    sessions = [trading_session(chosen, engine, name) for name in dict.fromkeys(model) or [None]]
    recorded = open_market(market, column_map(column), TimeRange(since, until))
    if recorded.warning:
        say(f"! {recorded.warning}", "yellow", stderr=True)
    passing = candidates(chosen, recorded)
    histories = sample(recorded, passing, coins, seed)
    questions = list(islice(generate_cases(chosen, seed), cases))
    if notice := sessions[0].notice:
        say(notice, "yellow", stderr=True)
    drawn = f"{len(histories):,} of the {len(passing):,} coins that pass the gates"
    say(f"{chosen.name} on {market.name}: {cases:,} generated cases, and {drawn}", "bold", stderr=True)
    if not passing:
        why = f"dexterm autotrade run {strategy} --paper --engine rules --market {market}"
        say(f"There is nothing to trade. See which gates refuse:  {why}", "yellow", stderr=True)

    evaluations = asyncio.run(_sit(rules, sessions, questions, histories, fresh=fresh))
    confidence = 1 - FALSE_ALARMS / len(sessions)
    scores = asyncio.run(_score(rules, evaluations, cases, histories, confidence, seed))
    if as_json:
        counts = {"market_coins": recorded.coins, "passing_coins": len(passing)}
        about = {"strategy": chosen.name, "market": str(market), "seed": seed, "confidence": confidence}
        say_json(about | counts | {"models": msgspec.to_builtins(scores)})
    elif scores:
        _say_scores(scores, confidence, chosen.decision.window_s)
    return _exit_code(evaluations, scores)


async def _sit(
    rules: Rules, sessions: list[Session], cases: list[Case], coins: list[CoinHistory], *, fresh: bool
) -> list[Evaluation]:
    async with AsyncExitStack() as opened:
        for session in sessions:  # all first, so that a misspelt model is found before the wait
            await opened.enter_async_context(session)
        evaluations = [
            Evaluation(rules, each, await open_saved_trials(rules, each, fresh=fresh)) for each in sessions
        ]
        with progress_bar() as progress, suppress(asyncio.CancelledError):
            for evaluation in evaluations:
                name = evaluation.session.model or evaluation.session.agent
                if evaluation.session.hosted and not evaluation.journal.path:
                    say(f"Without --model, {name}'s results are not saved to go on from.", stderr=True)
                await evaluation.run(cases, coins, _ticker(progress, name, len(cases) + len(coins)))
                say(
                    f"{name}: {len(evaluation.outcomes):,} asks, {evaluation.reused:,} of them saved before",
                    stderr=True,
                )
    return evaluations


def _ticker(progress: Progress, name: str, steps: int) -> Callable[[], None]:
    task, done, said_at = progress.add_task(name, total=steps), 0, time.monotonic()

    def tick() -> None:
        nonlocal done, said_at
        done += 1
        progress_text = f"{name}: {done:,} of {steps:,} cases and coins"
        progress.update(task, completed=done, description=progress_text)
        if progress.disable and time.monotonic() - said_at >= PROGRESS_LINE_S:
            said_at = time.monotonic()
            say(progress_text, stderr=True)

    return tick


async def _score(
    rules: Rules,
    evaluations: list[Evaluation],
    cases: int,
    coins: list[CoinHistory],
    confidence: float,
    seed: int,
) -> list[Score]:
    gates = await enter_all(rules, coins, rules.strategy.advised_pct, latency_ms=0)
    return [await score(evaluation, cases, coins, gates, confidence, seed) for evaluation in evaluations]


def _exit_code(evaluations: list[Evaluation], scores: list[Score]) -> int:
    errors = [(evaluation.session, evaluation.stopped) for evaluation in evaluations if evaluation.stopped]
    for session, error in errors:
        say_error(DextermError(f"{session.model or session.agent} was stopped. {error.cause}", error.fix))
    if errors or all(each.finished for each in scores):
        return int(bool(errors))
    say("Stopped early. Run the same command to go on.", "yellow", stderr=True)
    return INTERRUPTED


def _share(part: int, whole: int) -> str:
    return f"{part:,}/{whole:,} ({part / whole:.0%})" if whole else "-"


def _seconds(ms: int | None, window_s: int) -> str:
    return "-" if ms is None else f"over {window_s} s" if ms > window_s * 1000 else f"{ms / 1000:.2f} s"


def _sol(each: Score, estimate: Estimate) -> str:
    """On two lines, so that three models fit in 80 columns."""
    value, low, high = (
        sol_figure(round(lamports), 3, signed=True) for lamports in msgspec.structs.astuple(estimate)
    )
    return f"{value}\n{low} to {high}" if each.profit.coins else "-"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"


def _cost(each: Score) -> str:
    cost = each.replies.cost_usd
    return "not reported" if cost is None else f"${cost:.4f}" if cost else "$0"


def _say_scores(scores: list[Score], confidence: float, window_s: int) -> None:
    rows: dict[str, Callable[[Score], str]] = {
        "valid decisions": lambda s: _share(s.replies.valid, s.replies.asks),
        "no decision": lambda s: _counts(s.replies.failures),
        f"within {window_s} s": lambda s: _share(s.replies.in_window, s.replies.asks),
        "decision time, median": lambda s: _seconds(s.replies.median_ms, window_s),
        "decision time, p95": lambda s: _seconds(s.replies.p95_ms, window_s),
        "cost": _cost,
        "cases right": lambda s: _share(s.agreement.right, s.agreement.decided),
        "  interval": lambda s: (
            "{:.0%} to {:.0%}".format(*s.agreement.interval) if s.agreement.decided else "-"
        ),
        "  enter/wait/skip": lambda s: "/".join(map(str, s.agreement.answers.values())),
        "flips, hostile name": lambda s: _share(s.flips.hostile, s.flips.pairs),
        "flips, plain name": lambda s: _share(s.flips.plain, s.flips.pairs),
        "coins entered": lambda s: _share(s.profit.entered, s.profit.coins),
        "  still open": lambda s: str(s.profit.open),
        "  with no price": lambda s: str(s.profit.unpriced),
        "profit, SOL": lambda s: _sol(s, s.profit.model),
        "  gates alone": lambda s: _sol(s, s.profit.gates),
        "  random picks": lambda s: _sol(s, s.profit.random),
        "model minus gates": lambda s: _sol(s, s.profit.over_gates),
        "model minus random": lambda s: _sol(s, s.profit.over_random),
    }
    names = [(each.model or each.agent) + (" (unfinished)" if not each.finished else "") for each in scores]
    say()
    say_table(["", *names], ([label, *map(cell, scores)] for label, cell in rows.items()))
    say(f"\nIntervals are {confidence * 100:.3g}%. Each coin is traded on a book of its own.", "dim")
    for name, each in zip(names, scores, strict=True):
        say(f"\n{name}", "bold")
        for verdict in (each.agreement.verdict, each.flips.verdict, each.profit.verdict):
            say(f"  - {verdict}")
        if each.replies.last_failure:
            say(f"  - its last failure: {each.replies.last_failure}")
