"""dexterm autotrade status | pause | resume | stop | flatten"""

import asyncio

from dexterm.cli.book import say_status
from dexterm.cli.output.screen import AsJson, say
from dexterm.errors import DextermError
from dexterm.runner.client import Client
from dexterm.runner.status_text import entries, money


def status(*, as_json: AsJson = False) -> None:
    say_status(asyncio.run(Client().status()), as_json=as_json)


def pause() -> None:
    asyncio.run(Client().control("pause"))
    say("✓ Paused. Exits go on. Undo it:  dexterm autotrade resume", "green")


def resume() -> None:
    client = Client()
    asyncio.run(client.control("resume"))
    say(f"✓ Resumed. Entries: {entries(asyncio.run(client.status()))}.", "green")


def flatten() -> None:
    after = asyncio.run(Client().flatten())
    if left := len(after.book.positions):
        fix = "Each will be sold at its next fresh price. Follow it:  dexterm autotrade status"
        raise DextermError(f"Paused, but not all is sold yet: {left} still open.", fix)
    say(f"✓ Flat and paused, with {money(after)}. Trade again:  dexterm autotrade resume", "green")


def stop() -> None:
    left = asyncio.run(Client().stop_and_wait())
    say("✓ The run has stopped.", "green")
    if left:
        say(f"  Positions still open: {left}. Nothing minds their exits until the next run.")
