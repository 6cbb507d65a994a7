"""Running a step's program, so that nothing which it starts outlives the step or dexterm."""

import asyncio
import os
import re
import signal
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from dexterm.errors import DextermError

MAX_LOG_BYTES = 2**28
TAIL_BYTES = 2**20

# Reads a process group's number, waits for its own input to close, and then ends that group. The input
# closes even when dexterm is killed, so a resumed run never meets the last one's programs in its worktree.
_REAPER = """
read -r group || exit
read -r _
kill -s TERM -- "-$group" || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do
  sleep 0.1
  kill -s 0 -- "-$group" || exit
done
kill -s KILL -- "-$group"
"""


async def run_child(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    stdin: str = "",
    hopeless: re.Pattern[str] | None = None,
) -> int:
    """Run a program with both its outputs going to `log`, and give its exit status.

    It is stopped as soon as it prints something `hopeless`.
    """
    reaper = await asyncio.create_subprocess_exec(
        "/bin/sh", "-c", _REAPER, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
    )
    assert reaper.stdin
    process = None
    try:
        # A file for its input: several of these programs wait for ever on a pipe that is left open.
        with TemporaryFile() as given, log.open("ab") as output:
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=cwd,
                env={**env, "PWD": str(cwd)},
                stdin=given,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        reaper.stdin.write(b"%d\n" % process.pid)
        while log.stat().st_size <= MAX_LOG_BYTES:
            if hopeless and hopeless.search(tail(log)):
                return -signal.SIGTERM
            with suppress(TimeoutError):
                return await asyncio.wait_for(process.wait(), 0.2)
        raise DextermError(f"It printed over {MAX_LOG_BYTES:,} bytes.", "Make it quieter.")
    finally:
        reaper.stdin.close()
        await reaper.wait()
        if process:
            await process.wait()


def tail(log: Path) -> str:
    """Far more of a log's end than a step hands on."""
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        return file.read().decode(errors="replace")
