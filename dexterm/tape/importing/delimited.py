"""CSV as people save it, copied to the strict CSV that DuckDB reads, line for line."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from dexterm.core.events import BASE58_ADDRESS
from dexterm.errors import DextermError
from dexterm.tape.importing.cells import Cells, tidy
from dexterm.tape.importing.columns import lacking, locate, missing
from dexterm.tape.importing.scratch import Scratch
from dexterm.tape.lines import MAX_LINE_BYTES

HEADER_WITHIN_LINES = 50
LINES_AT_ONCE = 64
PLAIN_CHARS = 100_000  # within the limits of a line and of a cell
SEPARATORS = ",;\t|"
CUT_FIX = "Download the file again, or remove that line. If the line is whole, end it with a line break."


def read_delimited(scratch: Scratch, path: Path, text: TextIO, given: dict[str, str]) -> Cells:
    lines = chain.from_iterable(map(io.StringIO, blocks(text)))
    above, headings, separator = _header(path, lines, given)
    found = locate(headings, given)
    copier = _Copier(path, separator, len(headings), found["mint"], above)
    with scratch.staged.open("w", encoding="utf-8", newline="") as staged:
        copier.copy(lines, staged)
    cells = ", ".join(
        tidy(f"c{place}", ours, may_be_padded=copier.may_be_padded) for ours, place in found.items()
    )
    select = f"row_number() OVER () + {above} AS line, {cells}"
    scratch.load("cells", select, ["VARCHAR"] * len(headings), separator)
    open_column = next((ours for ours, place in found.items() if place == copier.open_place), None)
    return Cells(scratch, path, Cells.named(found, headings), separator=separator, open_column=open_column)


def blocks(text: TextIO) -> Iterator[str]:
    """Whole lines, many at a time. Only one that is past the limit is split."""
    while block := text.read(MAX_LINE_BYTES) + text.readline(MAX_LINE_BYTES):
        yield block


def _require_short(path: Path, number: int, line: str) -> None:
    if len(line.encode()) >= MAX_LINE_BYTES:
        cause = f"{path}, line {number}, is over {MAX_LINE_BYTES:,} bytes long."
        raise DextermError(cause, "Save it as CSV or JSON Lines, with one trade a line.")


def _header(path: Path, lines: Iterator[str], given: dict[str, str]) -> tuple[int, list[str], str]:
    """The header is the first line that names what we need, under any separator."""
    tried: list[list[str]] = [[]]
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        _require_short(path, number, line)
        if re.match(r'\s*\{\s*("|$)', line):
            raise DextermError(f"{path} has other text above its JSON.", "Remove those first lines.")
        for separator in SEPARATORS:
            headings = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if not missing(locate(headings, given), given):
                return number, headings, separator
            tried.append(headings)
    raise lacking(path, max(tried, key=lambda each: (len(locate(each, given)), len(each))), given)


class _Copier:
    def __init__(self, path: Path, separator: str, width: int, mint_at: int, above: int) -> None:
        self._path, self._separator, self._width, self._mint_at = path, separator, width, mint_at
        self._number = above
        self._marks = f"{separator * (width - 1)}\n".encode()  # what is left of a line without its cells
        self._unmarked = bytes(byte for byte in range(256) if byte not in self._marks)
        self._narrowest = width  # some programs leave out a row's last cells when they are empty
        self.open_place: int | None = None
        self.may_be_padded = False

    def copy(self, lines: Iterator[str], staged: TextIO) -> None:
        writer = csv.writer(staged, delimiter=self._separator, lineterminator="\n")
        while batch := list(islice(lines, LINES_AT_ONCE)):
            text = "".join(batch)
            if not text.isascii() or any(mark in text for mark in ' \t\f"'):
                self.may_be_padded = True
            if self._copy_plain(text, len(batch), staged):
                continue
            for line in (rest := iter(batch)):
                if not self._copy_plain(line, 1, staged):
                    writer.writerows(self._rows(chain([line], rest, lines)))

    def _copy_plain(self, text: str, count: int, staged: TextIO) -> bool:
        """Copy `count` lines as they are, if they are short and whole, with every cell and no quote."""
        is_plain = (
            '"' not in text
            and len(text) < PLAIN_CHARS
            and text.encode().translate(None, self._unmarked) == self._marks * count
        )
        if is_plain:
            staged.write(text)
            self._number += count
        return is_plain

    def _rows(self, lines: Iterator[str]) -> list[list[str]]:
        """The next row, with an empty one for each further line that it takes up."""
        taken: list[str] = []
        row = next(csv.reader(self._noted(lines, taken), delimiter=self._separator, skipinitialspace=True))
        where = f"{self._path}, line {self._number + 1}"
        if len(taken) > 1 and self._holds_a_row(row):
            cause = f"{where}, opens a quote that takes in the trades below it."
            raise DextermError(cause, 'Remove the stray ", or put the cell in quotes and double it.')
        if any(cell.strip() for cell in row[self._width :]):
            cause = f"{where}, has {len(row)} cells under {self._width} headings."
            raise DextermError(cause, "Put quotes round a cell that holds the separator.")
        if self._is_trade(row):
            if not taken[-1].endswith("\n"):
                if len(row) < self._narrowest:
                    raise DextermError(f"{where}, is cut short, as by a download that broke off.", CUT_FIX)
                self.open_place = len(row) - 1
            self._narrowest = min(self._narrowest, len(row))
        self._number += len(taken)
        empty = [""] * self._width
        return [(row + empty)[: self._width]] + [empty] * (len(taken) - 1)

    def _noted(self, lines: Iterator[str], taken: list[str]) -> Iterator[str]:
        for line in lines:
            taken.append(line)
            _require_short(self._path, self._number + len(taken), line)
            yield line

    def _is_trade(self, cells: list[str]) -> bool:
        return len(cells) > self._mint_at and bool(re.match(BASE58_ADDRESS, cells[self._mint_at].strip()))

    def _holds_a_row(self, row: list[str]) -> bool:
        """A cell may have several lines, but not one with a mint in the mint's column."""
        inner = (line.split(self._separator) for cell in row for line in cell.splitlines()[1:])
        return any(len(cells) > 2 and self._is_trade(cells) for cells in inner)
