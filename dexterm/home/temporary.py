"""What must not outlive dexterm, however it ends."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from dexterm.home import watcher


@cache
def _watcher_pipe() -> int:
    """The watcher has a session of its own and hears no signal, so what ends dexterm does not end it."""
    reading, writing = os.pipe()
    silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    os.posix_spawn(
        sys.executable,
        [sys.executable, "-I", "-S", watcher.__file__],
        os.environ,
        file_actions=[(os.POSIX_SPAWN_DUP2, reading, 0), *silenced],
        setsid=True,
        setsigmask=(signal.SIGHUP, signal.SIGINT, signal.SIGTERM),
    )
    os.close(reading)
    return writing


@contextmanager
def watching() -> Iterator[Callable[[int | str], None]]:
    """Name a process (a group, if negative) or a folder, and it is cleared if dexterm dies in the block."""
    pipe, key = _watcher_pipe(), os.urandom(8).hex()

    def watch(thing: int | str | None) -> None:
        with suppress(BrokenPipeError):  # without its watcher, dexterm still clears up after itself
            os.write(pipe, json.dumps([key, thing]).encode() + b"\n")

    try:
        yield watch
    finally:
        watch(None)


@contextmanager
def temporary_folder(purpose: str, parent: str | None = None) -> Iterator[Path]:
    folder = TemporaryDirectory(prefix=f"dexterm-{purpose}-", dir=parent, ignore_cleanup_errors=True)
    path = Path(folder.name).absolute()
    with watching() as watch, folder:
        watch(str(path))
        yield path
