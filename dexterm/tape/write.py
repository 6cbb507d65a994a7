"""Writing a tape: append only, sealed as it goes, and on disk before a fill is reported."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Self

from isal import isal_zlib

from dexterm.core.events import Line
from dexterm.core.records import Fill
from dexterm.home import naming, replacing
from dexterm.tape.lines import FirstLine, Seal, TapeError, encode, encode_lines

SEAL_EVERY_LINES = 1_000
GZIP_WBITS = 31


def require_new(path: Path) -> None:
    """Refuse a file that could not be written, before the work that would fill it."""
    if path.exists():
        raise TapeError(f"{path} already exists.", "Choose another name, or move it away.")
    if not path.parent.is_dir():
        raise TapeError(f"{path} is in a folder that does not exist.", "Make it, or choose another name.")


class TapeWriter:
    """Creates `path`, never over an existing file. Leaving the `with` block cleanly seals it.

    What the disk refuses is kept and tried again, so a tape is still whole after a spell without space.
    """

    def __init__(self, path: Path, header: FirstLine, *, durable: bool = True) -> None:
        require_new(path)
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        self.path = path
        self._zip = isal_zlib.compressobj(1, wbits=GZIP_WBITS) if path.suffix.lower() == ".gz" else None
        self._durable = durable
        self._hash = hashlib.sha256()
        self._lines = [encode_lines([header])]
        self._unstored = bytearray()
        self._unsealed = 0
        self._last_ms = 0
        self._zip_holds_some = False
        try:
            self.flush()
        except OSError:
            os.close(self._descriptor)
            path.unlink()
            raise

    def add(self, *lines: Line) -> None:
        """Take lines in without touching the disk."""
        if lines:
            self._lines.append(encode_lines(lines))
            self._last_ms = lines[-1].t
        self._unsealed += len(lines)
        if self._unsealed >= SEAL_EVERY_LINES:
            self._seal(final=False)

    def write(self, *lines: Line) -> None:
        """Add an event with its records, and keep them."""
        self.add(*lines)
        self.keep(lines)

    def keep(self, lines: Iterable[Line]) -> None:
        """For lines that were added. If one is a fill, all so far are on disk when this returns."""
        if self._durable and Fill in map(type, lines):
            self.sync()
        elif self._unstored:
            self._store()

    def _pack(self, block: bytes) -> None:
        self._unstored += self._zip.compress(block) if self._zip else block
        self._zip_holds_some = True

    def _drain(self) -> None:
        if self._lines:
            block = b"".join(self._lines)
            self._lines = []
            self._hash.update(block)
            self._pack(block)

    def _seal(self, *, final: bool) -> None:
        self._drain()
        self._pack(encode(Seal(self._last_ms, self._hash.hexdigest(), final)) + b"\n")
        self._unsealed = 0

    def _store(self) -> None:
        while self._unstored:
            with naming(self.path):
                taken = os.write(self._descriptor, self._unstored)
            del self._unstored[:taken]

    def flush(self) -> None:
        """Hand everything to the system, where it outlasts this process."""
        self._drain()
        if self._zip and self._zip_holds_some:
            self._unstored += self._zip.flush(isal_zlib.Z_SYNC_FLUSH)
            self._zip_holds_some = False
        self._store()

    def sync(self) -> None:
        self.flush()
        os.fsync(self._descriptor)

    def close(self, *, whole: bool = True) -> None:
        try:
            self._seal(final=whole)
            if self._zip:
                self._unstored += self._zip.flush()
            self._store()
            if self._durable:
                os.fsync(self._descriptor)
        finally:
            os.close(self._descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.close(whole=failure is None)


def write_tape(path: Path, header: FirstLine, lines: Iterable[Line], *, replace: bool = False) -> None:
    """Write a whole tape in one go, or leave nothing: half a market would pass for all of it."""
    with replacing(path) if replace else nullcontext(path) as target:
        writer = TapeWriter(target, header, durable=False)
        try:
            with writer:
                rest = iter(lines)
                while batch := list(islice(rest, SEAL_EVERY_LINES)):
                    writer.write(*batch)
        except BaseException:
            target.unlink()
            raise
