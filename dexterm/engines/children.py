"""The one way in which dexterm starts a program. Nothing that it starts outlives the block, or dexterm."""

import asyncio
import os
import signal
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from dexterm.home.temporary import watching
from dexterm.home.watcher import GRACE_S, send


@asynccontextmanager
async def child(
    command: Sequence[str], *, given: str = "", foreground: bool = False, **options: Any
) -> AsyncIterator[Process]:
    """`given` is its input. In the `foreground` it shares the terminal, and so has no group of its own."""
    sign = 1 if foreground else -1

    def announce() -> None:
        """The child does this before it becomes the program, so that at no moment is it unwatched."""
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # a lost watcher must not end it
        watch(sign * os.getpid())
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    # A file in place of a pipe: several of these programs wait for ever on one that is left open.
    with watching() as watch, TemporaryFile() as stdin:
        stdin.write(given.encode(errors="replace"))
        stdin.seek(0)
        if not foreground:
            options |= {"stdin": stdin, "start_new_session": True}
        process = await asyncio.create_subprocess_exec(
            command[0], *command[1:], preexec_fn=announce, **options
        )
        target = sign * process.pid
        try:
            yield process
        finally:
            try:  # ask first, since the program may be saving a refreshed login
                await _end(process, target, signal.SIGTERM)
            finally:
                await _end(process, target, signal.SIGKILL)


async def _end(process: Process, target: int, number: int) -> None:
    send(target, number)
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE_S):
            while process.stdout and await process.stdout.read(2**16):
                pass
            await process.wait()
            while not process.stdout and send(target, 0):  # noqa: ASYNC110 (nothing tells of a group's end)
                await asyncio.sleep(0.02)


class Finished(NamedTuple):
    status: int | None  # None if it was stopped for taking too long
    stdout: bytes
    stderr: bytes


async def run_to_end(command: Sequence[str], timeout_s: float | None = None, **options: Any) -> Finished:
    """Its output goes to files, so that it outlasts a timeout and no child of its own can hold it open."""
    status = None
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        async with child(command, stdout=stdout, stderr=stderr, **options) as process:
            with suppress(TimeoutError):
                status = await asyncio.wait_for(process.wait(), timeout_s)
        stdout.seek(0)
        stderr.seek(0)
        return Finished(status, stdout.read(), stderr.read())
