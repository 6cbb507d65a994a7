"""A step's log. Secrets are hidden on the way in, so none is on disk at any moment."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from dexterm.pipeline.environment import Secrets

_CHUNK_BYTES = 2**16
_PIPE_CHUNKS = 16  # as much as a pipe can hold
_LONG_LINE_BYTES = 2**20
_HELD_CHARS = 2**16  # of a line without end: more than any secret has


class LogWriter:
    """Holds back the line that is still being printed, which may end in the first half of a secret."""

    def __init__(self, file: IO[bytes], secrets: Secrets) -> None:
        self._file, self._secrets, self._held = file, secrets, bytearray()

    def write(self, printed: bytes) -> None:
        self._held += printed
        if b"\n" in printed or b"\r" in printed or len(self._held) > _LONG_LINE_BYTES:
            text = self._masked()
            end = max(text.rfind("\n"), text.rfind("\r"), len(text) - _HELD_CHARS, -1) + 1
            end = self._secrets.unfinished_from(text[:end])
            self._put(text[:end])
            self._held = bytearray(text[end:].encode(errors="surrogateescape"))

    def _masked(self) -> str:
        return self._secrets.masked(self._held.decode(errors="surrogateescape"))

    def _put(self, text: str) -> None:
        self._file.write(text.encode(errors="surrogateescape"))
        self._file.flush()

    def finish(self) -> None:
        self._put(self._masked())


@contextmanager
def writing(log: Path, secrets: Secrets) -> Iterator[LogWriter]:
    with log.open("ab") as file:
        writer = LogWriter(file, secrets)
        try:
            yield writer
        finally:
            writer.finish()


@contextmanager
def piped_to(log: Path, secrets: Secrets) -> Iterator[IO[bytes]]:
    """What a program's outputs are connected to."""
    loop, (inlet, outlet), failures = asyncio.get_running_loop(), os.pipe(), list[OSError]()
    os.set_blocking(inlet, False)
    with os.fdopen(inlet, "rb"), os.fdopen(outlet, "wb") as given, writing(log, secrets) as writer:

        def pour() -> None:
            try:
                with suppress(BlockingIOError):
                    for _ in range(_PIPE_CHUNKS):
                        writer.write(os.read(inlet, _CHUNK_BYTES))
            except OSError as error:  # a full disk, which the event loop would only log
                failures[:] = [error]

        loop.add_reader(inlet, pour)
        try:
            yield given
        finally:
            loop.remove_reader(inlet)
            pour()
        if failures:
            raise failures[0]
