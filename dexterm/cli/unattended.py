"""For a command that is left running: signals end it properly, and losing its screen does not."""

import asyncio
import errno
import os
import signal
import sys
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from dexterm.cli.output.screen import say

Result = TypeVar("Result")
NOBODY_READS = (errno.EIO, errno.EPIPE)  # a closed terminal, and a closed pipe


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


@contextmanager
def last_words() -> Iterator[None]:
    """A summary that nobody is left to read is no failure."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in NOBODY_READS:
            raise
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and then exit 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
