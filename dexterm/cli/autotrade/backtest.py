"""A run on a recorded market, with its progress and its summary."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from dexterm.api.runs import Backtest
from dexterm.cli.output.progress import Advance, progress
from dexterm.cli.output.screen import say, say_json
from dexterm.cli.output.story import Story, is_news, say_summary
from dexterm.cli.paths import typed
from dexterm.cli.unattended import cancel_on_signals, show
from dexterm.core.events import Line
from dexterm.engines.guard import Killed
from dexterm.errors import INTERRUPTED, DextermError
from dexterm.tape.describe import sol


class _Watcher:
    """Tells the run's news, and keeps the bar up to date."""

    def __init__(self, run: Backtest, advance: Advance) -> None:
        self._run, self._advance, self._story = run, advance, Story()

    def __call__(self, lines: Sequence[Line]) -> None:
        run, tally = self._run, self._run.tally
        for line in lines:
            self._story.note(line)
            if is_news(line):
                show(*self._story.row(line))
        text = f"{tally.asks} asks · {tally.fills.total()} fills · {sol(run.core.book.equity_lamports)}"
        self._advance(text, tally.trades, run.market.trades)


async def run_recorded(run: Backtest, *, as_json: bool) -> int:
    task, session = asyncio.current_task(), run.session
    assert task
    cancel_on_signals(task)
    engine = session.model or session.agent
    show(f"{run.core.rules.strategy.name} on {run.market.trades:,} trades, with {engine}", "bold")
    try:
        with (
            progress("Loading the model and its briefing", lines=False) as advance,
            suppress(asyncio.CancelledError),
        ):
            await run.run(_Watcher(run, advance))
    except Killed:
        _report(run, as_json=as_json)
        raise
    _report(run, as_json=as_json)
    if run.failure:
        raise DextermError(run.failure)
    return 0 if run.finished else INTERRUPTED


def _report(run: Backtest, *, as_json: bool) -> None:
    if not (run.started and run.tape):
        return
    if as_json:
        say_json(run.summary)
        return
    say("\nThe run is over." if run.finished else "\nThe run was stopped early.", "bold")
    say_summary(run.summary, run.session.agent, run.session.model)
    say(f"\nCheck it:  dexterm replay {typed(run.tape)}")
