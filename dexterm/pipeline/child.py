"""Running a step's program, so that nothing which it starts outlives the step or dexterm."""

import asyncio
import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dexterm.engines.children import child
from dexterm.errors import DextermError
from dexterm.pipeline.environment import Secrets
from dexterm.pipeline.log import piped_to

MAX_LOG_BYTES = 2**28
TAIL_BYTES = 2**20


async def run_child(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    secrets: Secrets,
    stdin: str = "",
    hopeless: re.Pattern[str] | None = None,
) -> int:
    """Run a program with both its outputs going to `log`, and give its exit status.

    It is stopped as soon as it prints something `hopeless`.
    """
    with piped_to(log, secrets) as output:
        env = {**env, "PWD": str(cwd)}
        async with child(command, given=stdin, cwd=cwd, env=env, stdout=output, stderr=output) as process:
            while log.stat().st_size <= MAX_LOG_BYTES:
                if hopeless and hopeless.search(tail(log)):
                    return -signal.SIGTERM
                with suppress(TimeoutError):
                    return await asyncio.wait_for(process.wait(), 0.2)
    raise DextermError(f"It printed over {MAX_LOG_BYTES:,} bytes.", "Make it quieter.")


def tail(log: Path, start: int = 0) -> str:
    """Far more of a log's end than a step hands on."""
    with log.open("rb") as file:
        file.seek(max(start, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        return file.read().decode(errors="replace")
