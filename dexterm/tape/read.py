"""Reading a tape a line at a time, checking its seals on the way."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Any, Literal

import msgspec

from dexterm.core.firewall import Untrusted
from dexterm.tape.format import (
    FORMAT,
    MAX_HEADER_BYTES,
    MAX_LINE_BYTES,
    Header,
    RunLine,
    Seal,
    TapeError,
    decoder,
)

Condition = Literal["intact", "cut", "edited"]
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
BAD_GZIP = (gzip.BadGzipFile, zlib.error)


def open_bytes(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def is_tape(path: Path) -> bool:
    with suppress(EOFError, *BAD_GZIP), open_bytes(path) as file:
        return b'"dexterm.tape/' in file.readline(MAX_LINE_BYTES)
    return False


def tape_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in ("*.tape", "*.tape.gz") for path in folder.rglob(pattern))


class Tape:
    """`condition` and `broken_lines` hold once the lines have been read to their end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.condition: Condition = "cut"
        self.broken_lines: tuple[int, int] | None = None  # the first stretch whose seal does not match
        self.header = self._read_header()

    def _read_header(self) -> Header:
        if not self.path.stat().st_size or not is_tape(self.path):
            fix = "Make one from a file of trades with:  dexterm tape import FILE --out TAPE"
            raise TapeError(f"{self.path} is not a tape.", fix)
        with open_bytes(self.path) as file:
            first = file.readline(MAX_HEADER_BYTES)
        try:
            version = msgspec.json.decode(first, type=_Versioned).format
            if version != FORMAT:
                cause = (
                    f"{self.path} is in the format {Untrusted(version).shown()}; this release reads {FORMAT}."
                )
                raise TapeError(cause, "Upgrade dexterm.")
            header: Header = decoder(Header).decode(first)
        except UNREADABLE as error:
            raise self._damaged(1, error) from None
        return header

    def _damaged(self, number: int, why: object) -> TapeError:
        cause = f"Line {number} of {self.path} cannot be read: {Untrusted(str(why)).shown()}."
        return TapeError(cause, "The tape was edited or damaged. Restore it from a copy.")

    def __iter__(self) -> Iterator[RunLine]:
        return self.lines(RunLine)

    def lines(self, shape: Any, *, containing: bytes = b"") -> Iterator[Any]:
        """Each line, as one of the union `shape`. `containing` skips the others unparsed, which is quick."""
        decode = decoder(shape | Seal).decode
        digest, number, sealed_to, final = hashlib.sha256(), 1, 0, False
        self.broken_lines = None
        try:
            with open_bytes(self.path) as file:
                digest.update(file.readline(MAX_HEADER_BYTES).rstrip() + b"\n")
                for number, raw in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 2):
                    if containing not in raw:
                        continue
                    try:
                        line = decode(raw)
                    except UNREADABLE as error:
                        if len(raw) == MAX_LINE_BYTES:
                            raise self._damaged(number, f"it is over {MAX_LINE_BYTES:,} bytes") from None
                        if raw.isspace() or not raw.endswith(b"\n"):
                            continue  # a blank line, or the half of one that a crash left
                        raise self._damaged(number, error) from None
                    if type(line) is Seal:
                        if line.sha256 != digest.hexdigest():
                            self.broken_lines = self.broken_lines or (sealed_to + 1, number)
                        sealed_to, final = number, line.final
                        continue
                    if final:
                        self.broken_lines = self.broken_lines or (number, number)
                    digest.update(raw.rstrip() + b"\n")
                    yield line
        except EOFError:
            pass  # gzip's way of saying that the writer never finished
        except BAD_GZIP as error:
            raise self._damaged(number + 1, error) from None
        self.condition = "edited" if self.broken_lines else "intact" if final else "cut"


class _Versioned(msgspec.Struct):
    format: str
