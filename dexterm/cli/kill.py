"""dexterm kill"""

import asyncio
from contextlib import suppress
from typing import Literal

from dexterm.cli.output.screen import say
from dexterm.cli.terminal import confirm
from dexterm.errors import DextermError
from dexterm.home import kill_switch


def _tell_owner(action: Literal["kill", "release"]) -> None:
    from dexterm.runner.client import Client  # slow to import, and the switch is thrown first

    asyncio.run(Client().control(action))


def kill(*, release: bool = False) -> None:
    """Stop all entries, sessions and pending buys at once, until released. Exits go on.

    Parameters
    ----------
    release
        Turn the kill switch off again. It needs a person at a terminal.
    """
    if release:
        confirm("Releasing the kill switch", "release")
        _tell_owner("release")
        say("✓ The kill switch is off.", "green")
        return
    with suppress(OSError):  # on a full disk the owner can still be told
        kill_switch.throw()
    try:
        _tell_owner("kill")
    except DextermError:
        if not kill_switch.killed():
            raise
    say("✓ The kill switch is on. Entries, sessions and pending buys have stopped; exits go on.", "green")
    say(f"  {kill_switch.HOW_TO_RELEASE}")
