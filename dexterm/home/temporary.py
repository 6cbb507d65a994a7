"""What must not outlive dexterm, however it ends."""

import json
import os
import signal
import sys
from collections.abc import Iterator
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


def _tell(thing: int | str, *, is_held: bool) -> None:
    with suppress(BrokenPipeError):  # without its watcher, dexterm still clears up after itself
        os.write(_watcher_pipe(), json.dumps([is_held, thing]).encode() + b"\n")


@contextmanager
def watched(thing: int | str) -> Iterator[None]:
    """If dexterm dies inside this block, end a process (a group, if negative) or remove a folder."""
    _tell(thing, is_held=True)
    try:
        yield
    finally:
        _tell(thing, is_held=False)


@contextmanager
def temporary_folder(purpose: str, parent: str | None = None) -> Iterator[Path]:
    folder = TemporaryDirectory(prefix=f"dexterm-{purpose}-", dir=parent, ignore_cleanup_errors=True)
    path = Path(folder.name).absolute()
    with watched(str(path)), folder:
        yield path
