"""Reading a tape a line at a time, checking its seals on the way."""

import codecs
import gzip
import hashlib
import re
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import msgspec

from dexterm.core.events import Trade
from dexterm.core.firewall import Untrusted
from dexterm.tape.lines import (
    FORMAT,
    MAX_HEADER_BYTES,
    MAX_LINE_BYTES,
    RunLine,
    Seal,
    TapeError,
    check_addresses,
    decoder,
)
from dexterm.tape.unzip import open_gzip

if TYPE_CHECKING:
    from dexterm.core.book import Book
    from dexterm.core.machine import Core
    from dexterm.tape.format import Header

Condition = Literal["intact", "cut", "edited"]
MAX_BLANK_LINES = 1_000  # in a row
BLOCK_BYTES = 2**16
TRADE_OPENING = b'{"kind":"trade"'  # as dexterm writes it
_NOT_A_TRADE = re.compile(rb"\n(?!%b).*" % re.escape(TRADE_OPENING))
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
BAD_GZIP = (gzip.BadGzipFile, zlib.error)
NOT_A_TAPE = """\
A tape is UTF-8 JSON Lines under a dexterm.tape header, and is gzipped only if its name ends in .gz.
Make one from a file of trades with:  dexterm tape import FILE --out TAPE"""


def open_bytes(path: Path) -> BufferedIOBase:
    if path.is_dir():
        raise TapeError(f"{path} is a folder.", "Name a file in it.")
    if path.exists() and not path.is_file():
        raise TapeError(f"{path} is a pipe or a device, which cannot be read twice.", "Save it to a file.")
    return open_gzip(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _first_line(file: BufferedIOBase) -> bytes:
    return file.readline(MAX_HEADER_BYTES).removeprefix(codecs.BOM_UTF8)


def is_tape(path: Path) -> bool:
    with suppress(EOFError, *BAD_GZIP), open_bytes(path) as file:
        return b'"dexterm.tape/' in file.readline(MAX_LINE_BYTES)
    return False


def tape_files(folder: Path) -> list[Path]:
    """At any depth, through links too. A gate must miss none, so a folder that cannot be read is an error."""
    found, seen, waiting = [], set(), [folder]
    while waiting:
        path = waiting.pop()
        if not path.is_dir():
            found.append(path)
        elif path.resolve() not in seen:
            seen.add(path.resolve())
            waiting.extend(path.iterdir())
    return sorted(path for path in found if path.name.lower().endswith((".tape", ".tape.gz")))


class Tape:
    """`condition` and `broken_lines` hold once the lines have been read to their end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.condition: Condition = "cut"
        self.broken_lines: tuple[int, int] | None = None  # the first stretch whose seal does not match
        self.line_number = 1  # of the line last read
        self.sealed_to = 0  # the number of the last seal's line
        self.header = self._read_header()

    def _read_header(self) -> "Header":
        from dexterm.tape.format import read_header  # which loads the rules, of no use to a file of trades

        if not is_tape(self.path):
            raise TapeError(f"{self.path} is not a tape.", NOT_A_TAPE)
        try:
            with open_bytes(self.path) as file:
                first = _first_line(file)
            if len(first) >= MAX_HEADER_BYTES - len(codecs.BOM_UTF8):
                raise self._damaged(1, f"it is over {MAX_HEADER_BYTES >> 20} MiB")
            outline = msgspec.json.decode(first, type=_Outline)
            if outline.format != FORMAT:
                version = Untrusted(outline.format).shown()
                cause = f"{self.path} is in the format {version}; this release reads {FORMAT}."
                raise TapeError(cause, "Upgrade dexterm.")
            if len(outline.strategy) + len(outline.caps) > MAX_LINE_BYTES:
                raise self._damaged(1, f"its strategy and caps are over {MAX_LINE_BYTES:,} bytes")
            header = read_header(first)
        except (EOFError, *UNREADABLE, *BAD_GZIP) as error:
            raise self._damaged(1, error) from None
        return header

    def core(self) -> "Core":
        """A core as it stood when the tape began. A tape that holds no run is refused by its name."""
        return self.header.core(str(self.path))

    def opening_book(self) -> "Book":
        return self.header.opening_book(str(self.path))

    def _damaged(self, number: int, why: object) -> TapeError:
        cause = f"Line {number} of {self.path} cannot be read: {Untrusted(str(why)).shown()}."
        return TapeError(cause, "The tape was edited or damaged. Restore it from a copy.")

    def __iter__(self) -> Iterator[RunLine]:
        return self.lines(RunLine)

    def lines(self, shape: Any) -> Iterator[Any]:
        """Each line, as one of the union `shape`."""
        return self._walk(decoder(shape | Seal).decode)

    def without_trades(self) -> Iterator[RunLine]:
        """A quick pass that judges no seal."""
        return self.skim(set(get_args(RunLine)) - {Trade})

    def skim(self, kinds: Container[type]) -> Iterator[Any]:
        """The lines of these kinds, read many at a time. No seal is judged, and `condition` is not set."""
        return chain.from_iterable(self._blocks(kinds))

    def _blocks(self, kinds: Container[type]) -> Iterator[Iterable[RunLine]]:
        reader, given, skip_trades = decoder(RunLine | Seal), 0, Trade not in kinds
        try:
            with open_bytes(self.path) as file:
                _first_line(file)
                while block := file.read(BLOCK_BYTES) + file.readline(MAX_LINE_BYTES - BLOCK_BYTES):
                    if skip_trades:
                        block = b"".join(_NOT_A_TRADE.findall(b"\n" + block))
                    lines = [line for line in reader.decode_lines(block) if type(line) in kinds]
                    check_addresses(lines)
                    given += len(lines)
                    yield lines
        except (EOFError, *UNREADABLE, *BAD_GZIP):
            # The slow way names the line that is wrong.
            one_by_one = Tape(self.path)._walk(reader.decode, skip_trades=skip_trades)
            yield islice((line for line in one_by_one if type(line) in kinds), given, None)

    def any_lines(self) -> Iterator["AnyLine"]:
        """Each line's kind and time, whatever the tape holds."""
        any_line, seal = decoder(AnyLine).decode, decoder(Seal).decode

        def decode(raw: bytes) -> AnyLine | Seal:
            line: AnyLine = any_line(raw)
            return seal(raw) if line.kind == "seal" else line

        return self._walk(decode)

    def _walk(self, decode: Callable[[bytes], Any], *, skip_trades: bool = False) -> Iterator[Any]:
        digest, final, last_ms = hashlib.sha256(), False, 0
        last_blank = blanks = 0
        self.broken_lines, self.line_number, self.sealed_to = None, 1, 0
        try:
            with open_bytes(self.path) as file:
                digest.update(_first_line(file).rstrip() + b"\n")
                for self.line_number, raw in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 2):
                    if len(raw) == MAX_LINE_BYTES and not raw.endswith(b"\n"):
                        raise self._damaged(self.line_number, f"it is over {MAX_LINE_BYTES:,} bytes")
                    if skip_trades and raw.startswith(TRADE_OPENING):
                        continue
                    if final and not raw.isspace():
                        self._break(self.line_number)
                    try:
                        line = decode(raw)
                        if type(line) is Trade:
                            check_addresses((line,))
                    except UNREADABLE as error:
                        if not raw.isspace() and raw.endswith(b"\n"):
                            raise self._damaged(self.line_number, error) from None
                        blanks = blanks + 1 if last_blank == self.line_number - 1 else 1
                        last_blank = self.line_number
                        if blanks > MAX_BLANK_LINES:
                            why = f"it follows {MAX_BLANK_LINES:,} blank lines"
                            raise self._damaged(self.line_number, why) from None
                        continue  # a blank line, or the half of one that a crash left
                    if type(line) is Seal:
                        if (line.sha256, line.t) != (digest.hexdigest(), last_ms):
                            self._break(self.sealed_to + 1)
                        self.sealed_to, final = self.line_number, line.final
                        continue
                    digest.update(raw.rstrip() + b"\n")
                    last_ms = line.t
                    yield line
        except EOFError:
            final = False  # gzip's way of saying that the writer never finished
        except BAD_GZIP as error:
            raise self._damaged(self.line_number + 1, error) from None
        self.condition = "edited" if self.broken_lines else "intact" if final else "cut"

    def _break(self, first: int) -> None:
        self.broken_lines = self.broken_lines or (first, self.line_number)


class _Outline(msgspec.Struct):
    """What to judge before a header is built. Its free-form parts grow twentyfold once decoded."""

    format: str
    strategy: msgspec.Raw = msgspec.Raw()
    caps: msgspec.Raw = msgspec.Raw()


class AnyLine(msgspec.Struct, gc=False):
    kind: str
    t: int
