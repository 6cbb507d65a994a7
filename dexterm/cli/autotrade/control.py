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
    from dexterm.runner.messages import Status

POLL_S = 0.05
FLATTEN_S = 5
STOP_S = 15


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

    after = asyncio.run(_flatten(_client()))
    if left := len(after.book.positions):
        fix = "Each will be sold at its next fresh price. Follow it:  dexterm autotrade status"
        raise DextermError(f"Paused, but not all is sold yet: {left} still open.", fix)
    say(f"✓ Flat and paused, with {money(after)}. Trade again:  dexterm autotrade resume", "green")


async def _flatten(client: "Client") -> "Status":
    await client.control("flatten")
    current = await client.status()
    with suppress(TimeoutError):
        async with asyncio.timeout(FLATTEN_S + current.strategy["fills"]["latency_ms"] / 1000):
            while current.book.positions:
                await asyncio.sleep(POLL_S)
                current = await client.status()
    return current


def stop() -> None:
    """End the run, keeping its positions."""
    after = asyncio.run(_stop(_client()))
    say("✓ The run has stopped.", "green")
    if after.pid is None and (left := len(after.book.positions)):
        say(f"  Positions still open: {left}. Nothing minds their exits until the next run.")


async def _stop(client: "Client") -> "Status":
    await client.stop()
    for _ in range(round(STOP_S / POLL_S)):
        with suppress(DextermError):  # it is sealing its tape
            current = await client.book_status()
            if current.pid is None or current.resident:
                return current
        await asyncio.sleep(POLL_S)
    raise DextermError(f"The runner has not ended after {STOP_S} s.", "Look at its terminal.")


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
