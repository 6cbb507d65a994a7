"""A run on the live market, told on the screen as it goes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dexterm.cli.output.screen import say, say_json
from dexterm.cli.output.story import Story, is_news, say_summary
from dexterm.cli.paths import typed
from dexterm.cli.unattended import cancel_on_signals, show
from dexterm.core.events import Line
from dexterm.core.state import Rules
from dexterm.engines.session import Session
from dexterm.runner.live import hosting, live_owner
from dexterm.runner.messages import RunNotice
from dexterm.runner.owner import Owner
from dexterm.runner.store import NO_ENGINE
from dexterm.runner.tasks import first_of
from dexterm.tape.describe import clock, sol
from dexterm.tape.tally import Tally

BOOK_EVERY_MS = 60_000


async def _narrate(owner: Owner, lines: AsyncIterator[Line], tally: Tally) -> None:
    """Printing is left to a thread, since a terminal that is not being read would hold the exits up."""
    story, due_ms = Story(), 0
    async for line in lines:
        tally.add(line)
        story.note(line)
        if type(line) is RunNotice:
            await asyncio.to_thread(show, f"{clock(line.t)[11:]}  {'notice':8} {line.text}", "bold")
        elif is_news(line):
            await asyncio.to_thread(show, *story.row(line))
        if line.t >= due_ms:
            book = owner.core.book
            progress = (
                f"{sol(book.equity_lamports)}, {len(book.positions)} open, {tally.trades:,} trades seen"
            )
            due_ms = line.t + BOOK_EVERY_MS
            await asyncio.to_thread(show, f"{clock(line.t)[11:]}  {'book':8} {progress}", "dim")


async def _run(owner: Owner, agent_paper: bool) -> None:
    async def announce() -> None:
        await owner.ready()
        owner.news.notify("Running. Stop it with Ctrl-C, or from anywhere:  dexterm autotrade stop")
        await owner.wait()

    async with hosting(owner) as host:
        if agent_paper:
            await host.client().control("agent_on")
        await first_of(owner.wait(), announce())


async def run_live(
    rules: Rules, session: Session | None, out: Path | None, *, agent_paper: bool, as_json: bool
) -> int:
    agent, model = (session.agent, session.model) if session else (NO_ENGINE, None)
    show(
        f"{rules.strategy.name} on the live market, with {model or agent if session else 'no model'}", "bold"
    )
    owner, tally = live_owner(rules, session, out=out), Tally()
    with owner.news.subscribe(market=True) as lines:
        narrating = asyncio.create_task(_narrate(owner, lines, tally))
        running = asyncio.create_task(_run(owner, agent_paper))
        cancel_on_signals(running)
        try:
            with suppress(asyncio.CancelledError):
                await running
        finally:
            owner.news.end()
            await narrating
    if owner.journal.parts is None:
        show("Stopped before the run began.")
    else:
        tape = out if out and out.exists() else owner.journal.parts.path
        _say_end(tape, tally.summary(owner.core.book), agent, model, as_json)
    return 0


def _say_end(tape: Path, summary: dict[str, Any], agent: str, model: str | None, as_json: bool) -> None:
    if as_json:
        say_json({"tape": str(tape), "agent": agent, "model": model} | summary)
        return
    say("\nThe run has stopped. Profit and equity are the book's, since it was opened.", "bold")
    say_summary(summary, agent, model)
    if summary["open_positions"]:
        say("\nNothing minds the exits of the open positions until the next run.")
    say(f"\nCheck it:  dexterm replay {typed(tape)}")
