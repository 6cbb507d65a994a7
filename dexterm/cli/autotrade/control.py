"""dexterm autotrade status | pause | resume | stop | flatten, and dexterm kill

Imports wait until they are needed, so that `kill` throws its switch as soon as Python has started.
"""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from dexterm.cli.output.screen import AsJson, say
from dexterm.cli.terminal import confirm
from dexterm.errors import DextermError
from dexterm.home import kill_switch

if TYPE_CHECKING:
    from dexterm.runner.client import Client


def _client() -> "Client":
    from dexterm.runner.client import Client

    return Client()


def status(*, as_json: AsJson = False) -> None:
    """Show what the running runner is doing."""
    from dexterm.cli.book import say_status

    say_status(asyncio.run(_client().status()), as_json=as_json)


def pause() -> None:
    """Stop new entries; exits go on."""
    asyncio.run(_client().control("pause"))
    say("✓ Paused. Exits go on. Undo it:  dexterm autotrade resume", "green")


def resume() -> None:
    """Allow entries again."""
    from dexterm.runner.status_text import entries

    client = _client()
    asyncio.run(client.control("resume"))
    say(f"✓ Resumed. Entries: {entries(asyncio.run(client.status()))}.", "green")


def flatten() -> None:
    """Sell every position, and pause."""
    from dexterm.runner.status_text import money

    after = asyncio.run(_client().flatten())
    if left := len(after.book.positions):
        fix = "Each will be sold at its next fresh price. Follow it:  dexterm autotrade status"
        raise DextermError(f"Paused, but not all is sold yet: {left} still open.", fix)
    say(f"✓ Flat and paused, with {money(after)}. Trade again:  dexterm autotrade resume", "green")


def stop() -> None:
    """End the run, keeping its positions."""
    left = asyncio.run(_client().stop_and_wait())
    say("✓ The run has stopped.", "green")
    if left:
        say(f"  Positions still open: {left}. Nothing minds their exits until the next run.")


def kill(*, release: bool = False) -> None:
    """Stop all entries, sessions and pending buys at once, until released. Exits go on.

    Parameters
    ----------
    release
        Turn the kill switch off again. It needs a person at a terminal.
    """
    if release:
        confirm("Releasing the kill switch", "release")
        asyncio.run(_client().control("release"))
        say("✓ The kill switch is off.", "green")
        return
    with suppress(OSError):  # on a full disk the owner can still be told
        kill_switch.throw()
    try:
        asyncio.run(_client().control("kill"))
    except DextermError:
        if not kill_switch.killed():
            raise
    say("✓ The kill switch is on. Entries, sessions and pending buys have stopped; exits go on.", "green")
    say(f"  {kill_switch.HOW_TO_RELEASE}")
