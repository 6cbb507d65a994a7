"""Writing a tape: append only, sealed as it goes, and on disk before a fill is reported."""

import gzip
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from dexterm.core.events import Line
from dexterm.core.records import Fill
from dexterm.tape.format import Header, Seal, TapeError, encode

SEAL_EVERY_LINES = 1_000


class TapeWriter:
    """Creates `path`, never over an existing file. Leaving the `with` block cleanly seals it."""

    def __init__(self, path: Path, header: Header, *, durable: bool = True) -> None:
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            raise TapeError(f"{path} already exists.", "Choose another name, or move it away.") from None
        self.path = path
        self._disk = os.fdopen(descriptor, "wb")
        self._zip = gzip.GzipFile("", "wb", 1, self._disk, mtime=0) if path.suffix == ".gz" else None
        self._durable = durable
        self._hash = hashlib.sha256()
        self._unwritten = [encode(header)]
        self._unsealed = 0
        self._last_ms = 0
        self.flush()

    def write(self, *lines: Line) -> None:
        """Add an event with its records. If one is a fill, all are on disk when this returns."""
        filled = False
        for line in lines:
            self._unwritten.append(encode(line))
            self._last_ms = line.t
            filled = filled or type(line) is Fill
        self._unsealed += len(lines)
        if self._unsealed >= SEAL_EVERY_LINES:
            self._seal(final=False)
        if filled and self._durable:
            self.sync()

    def _drain(self) -> None:
        if self._unwritten:
            block = b"\n".join(self._unwritten) + b"\n"
            self._unwritten = []
            self._hash.update(block)
            (self._zip or self._disk).write(block)

    def _seal(self, *, final: bool) -> None:
        self._drain()
        (self._zip or self._disk).write(encode(Seal(self._last_ms, self._hash.hexdigest(), final)) + b"\n")
        self._unsealed = 0

    def flush(self) -> None:
        """Hand everything to the system, where it outlasts this process."""
        self._drain()
        if self._zip:
            self._zip.flush()
        self._disk.flush()

    def sync(self) -> None:
        self.flush()
        os.fsync(self._disk.fileno())

    def close(self, *, whole: bool = True) -> None:
        with self._disk:
            self._seal(final=whole)
            if self._zip:
                self._zip.close()
            self._disk.flush()
            if self._durable:
                os.fsync(self._disk.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.close(whole=failure is None)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write under, which takes the place of `path` only if all goes well."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_tape(path: Path, header: Header, lines: Iterable[Line], *, replace: bool = False) -> None:
    """Write a whole tape in one go."""
    if replace:
        with replacing(path) as draft:
            return write_tape(draft, header, lines)
    with TapeWriter(path, header, durable=False) as writer:
        for line in lines:
            writer.write(line)
    return None
