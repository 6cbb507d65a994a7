"""A run on a recorded market, with its progress and its summary."""

import asyncio
from collections.abc import Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from dexterm.cli.output.screen import console, say, say_json
from dexterm.cli.output.story import Story, is_news, say_summary
from dexterm.cli.paths import typed
from dexterm.cli.unattended import cancel_on_signals, show
from dexterm.clock import dated_name
from dexterm.core.events import Line, Trade
from dexterm.core.machine import Core
from dexterm.core.state import Rules
from dexterm.engines.session import Session
from dexterm.errors import INTERRUPTED, DextermError
from dexterm.home import folder
from dexterm.runner.backtest import backtest
from dexterm.tape.describe import sol
from dexterm.tape.format import run_header
from dexterm.tape.market import Market, open_market
from dexterm.tape.tally import Tally
from dexterm.tape.write import TapeWriter, require_new

REDRAW_EVERY_TRADES = 1_000


class _Watcher:
    """Writes each step to the tape, and only then shows it."""

    def __init__(self, core: Core, writer: TapeWriter, progress: Progress, trades: int) -> None:
        self.tally = Tally()
        self._core, self._writer, self._progress, self._story = core, writer, progress, Story()
        self._task = progress.add_task("", total=trades)

    def __call__(self, lines: Sequence[Line]) -> None:
        self._writer.write(*lines)
        if len(lines) == 1 and type(lines[0]) is Trade:
            self.tally.trades += 1
            if self.tally.trades % REDRAW_EVERY_TRADES:
                return
        else:
            for line in lines:
                self.tally.add(line)
                self._story.note(line)
                if is_news(line):
                    show(*self._story.row(line))
        tally = self.tally
        progress_text = (
            f"{tally.asks} asks · {tally.fills.total()} fills · {sol(self._core.book.equity_lamports)}"
        )
        self._progress.update(self._task, completed=tally.trades, description=progress_text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}"), TimeElapsedColumn())
    screen = console(stderr=True)
    quiet = not screen.is_terminal
    with Progress(*columns, console=screen, transient=True, disable=quiet, redirect_stdout=False) as progress:
        yield progress


async def _trade(rules: Rules, session: Session, market: Market, out: Path) -> tuple[Core, Tally, bool]:
    header = run_header(rules, session.agent, session.model, about=market.about)
    core, finished = header.core(), False
    with TapeWriter(out, header) as writer, progress_bar() as progress:
        watcher = _Watcher(core, writer, progress, market.trades)
        with suppress(asyncio.CancelledError):
            await backtest(core, market.events(), session, watcher)
            finished = True
    return core, watcher.tally, finished


def run_recorded(
    rules: Rules, session: Session, source: Path, columns: dict[str, str], out: Path | None, *, as_json: bool
) -> Coroutine[None, None, int]:
    """The run, ready to await. Its market is read first, outside the loop, where Ctrl-C is heard at once."""
    if out:
        require_new(out)
    market = open_market(source, columns)
    out = out or folder("backtests") / f"{dated_name()}.tape.gz"
    return _run(rules, session, market, out, as_json=as_json)


async def _run(rules: Rules, session: Session, market: Market, out: Path, *, as_json: bool) -> int:
    task = asyncio.current_task()
    assert task
    cancel_on_signals(task)  # a CLI is in a session of its own, and would outlive us
    try:
        async with session:
            engine = session.model or session.agent
            show(f"{rules.strategy.name} on {market.trades:,} trades, with {engine}", "bold")
            with console(stderr=True).status("Loading the model and its briefing"):
                await session.warm()
            core, tally, finished = await _trade(rules, session, market, out)
    except asyncio.CancelledError:
        return INTERRUPTED
    _report(session, out, tally.summary(core.book), finished=finished, as_json=as_json)
    if tally.failures and not tally.decisions:
        raise DextermError(f"The model gave no decision at all. The last failure: {tally.last_failure}")
    return 0 if finished else INTERRUPTED


def _report(session: Session, out: Path, summary: dict[str, Any], *, finished: bool, as_json: bool) -> None:
    if as_json:
        about = {"tape": str(out), "agent": session.agent, "model": session.model, "finished": finished}
        say_json(about | summary)
        return
    say("\nThe run is over." if finished else "\nThe run was stopped early.", "bold")
    say_summary(summary, session.agent, session.model)
    say(f"\nCheck it:  dexterm replay {typed(out)}")
