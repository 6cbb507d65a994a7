"""For a command that is left running: signals end it properly, and losing its screen does not."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

from dexterm.cli.output.screen import say

Result = TypeVar("Result")


def cancel_on_signals(task: asyncio.Task[Any]) -> None:
    """Ctrl-C, `kill` and a closed terminal all end a run properly, however often they come."""

    def cancel_once() -> None:
        if not task.cancelling():
            task.cancel()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(number, cancel_once)


def run_until_signalled(work: Coroutine[Any, Any, Result]) -> Result:
    async def run() -> Result:
        task = asyncio.create_task(work)
        cancel_on_signals(task)
        return await task

    return asyncio.run(run())


def show(text: str, style: str | None = None) -> None:
    say(text, style, stderr=True)
