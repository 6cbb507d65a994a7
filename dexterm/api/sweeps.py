"""dexterm.sweep"""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from importlib.util import find_spec
from typing import Any

from dexterm.api.runs import GivenMarket, GivenStrategy, given_market, given_strategy
from dexterm.core.state import Rules
from dexterm.core.strategy import Strategy
from dexterm.engines.choose import rules_for, trading_session
from dexterm.engines.session import Session
from dexterm.errors import DextermError, UsageError, explaining
from dexterm.home.engine_table import AUTO, ENGINES, RULES
from dexterm.measure.sweep.answers import open_asker
from dexterm.measure.sweep.results import Sweep
from dexterm.measure.sweep.space import Space
from dexterm.measure.sweep.tuning import SweepProgress, Tuning
from dexterm.measure.sweep.workers import Workers, cores
from dexterm.tape.time_range import Moment, TimeRange

MAX_JOBS = 1_024


def _check(holdout: float, jobs: int | None, scheduler: str | None, seed: int) -> None:
    if not 0 <= holdout < 1:
        raise UsageError("The holdout is a share of the coins, from 0 to below 1.", "For 30%:  --holdout 0.3")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise UsageError(f"A sweep takes 1 to {MAX_JOBS:,} jobs.", "Leave --jobs out to use every core.")
    if jobs and scheduler:
        raise UsageError("--jobs counts this machine's cores, and --scheduler uses a cluster's.", "Drop one.")
    if not 0 <= seed < 2**32:
        raise UsageError("The seed is a whole number from 0 to 4,294,967,295.", "Change --seed.")


def _require_extra(module: str, purpose: str) -> None:
    if find_spec(module) is None:
        fix = "Install dexterm's sweep extra. In its checkout:  pip install '.[sweep]'"
        raise DextermError(f"{purpose} needs {module}, which is not installed.", fix)


def _workers(jobs: int | None, scheduler: str | None) -> Workers:
    if scheduler is None:
        return Workers(jobs or cores())
    _require_extra("distributed", "--scheduler")
    from dexterm.measure.sweep.cluster import Cluster

    return Cluster(scheduler)


def _deciding_by_rules(strategy: Strategy) -> Strategy:
    return strategy.model_copy(update={"decision": strategy.decision.model_copy(update={"by": "rules"})})


def _session(space: Space, engine: str | None, model: str | None) -> Session:
    """A model only answers questions: its decisions would have to be asked for again for every setting."""
    if engine not in (None, RULES, AUTO, *ENGINES):
        cause = f'"{engine}" is not an engine that can answer a sweep\'s questions.'
        raise UsageError(cause, f"Choose one of: {', '.join([*ENGINES, RULES])}")
    strategies = [setting.strategy for setting in (space.start, *space.edges)]
    asking = next((strategy for strategy in strategies if strategy.questions), None)
    if asking is None and (model or engine not in (None, RULES)):
        cause = "In a sweep a model only answers questions, and this strategy has none."
        raise UsageError(cause, "Drop --engine and --model. To measure a model's decisions:  dexterm eval")
    session = trading_session(_deciding_by_rules(asking or space.base), engine if asking else RULES, model)
    if session.notice:
        print(session.notice, file=sys.stderr)
    if session.reads and asking and asking.decision.by == "model":
        print(
            'The model only answers the questions: a sweep decides as decision.by = "rules" does.',
            file=sys.stderr,
        )
    return session


@explaining()
def sweep(
    strategy: GivenStrategy,
    market: GivenMarket,
    set: Mapping[str, Any],
    *,
    trials: int | None = None,
    holdout: float = 0.3,
    engine: str | None = None,
    model: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    columns: Mapping[str, str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    fresh: bool = False,
    progress: Callable[[int, int, int], None] = lambda done, total, asked: None,
) -> Sweep:
    """Try many settings on the earlier coins, and test each on the newest.

    `set` gives each key a list of values, or a range such as "5..60".
    """
    _check(holdout, jobs, scheduler, seed)
    space = Space(given_strategy(strategy), set, trials)
    if not space.is_grid:
        _require_extra("optuna", "A search over ranges")
    session = _session(space, engine, model)
    counter = SweepProgress(progress, space.tries)

    def rules(setting: Strategy) -> Rules:
        return rules_for(_deciding_by_rules(setting) if session.reads else setting, session)

    with ExitStack() as opened:
        workers, asker = opened.enter_context(closing(_workers(jobs, scheduler))), None
        recorded = given_market(market, columns, TimeRange(since, until))
        if session.reads:
            asker = opened.enter_context(open_asker(session, counter.count_question, fresh=fresh))
        return Tuning(space, rules, workers, asker, counter).run(recorded, holdout, seed, fresh=fresh)
