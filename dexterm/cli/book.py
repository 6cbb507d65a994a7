"""dexterm book show | reset"""

import asyncio

from dexterm.cli.output.screen import AsJson, say, say_json, say_pairs, say_table
from dexterm.runner import store
from dexterm.runner.client import Client
from dexterm.runner.messages import Status
from dexterm.runner.status_text import HOLDING_HEADINGS, holding, overview
from dexterm.tape.format import plain
from dexterm.tape.tally import unpriced_figures


def say_status(status: Status, *, as_json: bool) -> None:
    if as_json:
        say_json(
            {"equity_lamports": status.book.equity_lamports} | unpriced_figures(status.book) | plain(status)
        )
        return
    say_pairs([*overview(status), *([("tape", status.tape)] if status.tape else [])])
    if positions := status.book.positions.values():
        say()
        say_table(HOLDING_HEADINGS, (holding(position, status.now_ms) for position in positions), left=2)


def show(*, as_json: AsJson = False) -> None:
    """Show cash, positions and today's caps. With no runner, prices are the last that were recorded."""
    say_status(asyncio.run(Client().book_status()), as_json=as_json)


def reset() -> None:
    """Start a fresh book, keeping the old one and its tapes. Its positions and mandate go with it."""
    kept = asyncio.run(store.reset())
    say(f"✓ The old book is kept in {kept}" if kept else "✓ There was no book to keep.", "green")
    say("  The next run opens a fresh one, with its strategy's bankroll.")
