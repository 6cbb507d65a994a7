"""A CSV or JSON Lines file as rows of text, under dexterm's own column names."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from sys import intern

from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError
from dexterm.tape.format import MAX_LINE_BYTES
from dexterm.tape.importing.columns import locate, missing, squeezed
from dexterm.tape.read import BAD_GZIP, open_bytes

MAX_FILE_BYTES = 2**29  # after decompression
MAX_ROWS = 3_000_000
HEADER_WITHIN_LINES = 50
SEPARATORS = ",;\t|"

Rows = Iterator[tuple[int, list[str]]]


@dataclass
class TextTable:
    path: Path
    numbers: list[int]  # each row's line in the file
    columns: dict[str, list[str]]
    headings: dict[str, str]  # the file's own name for each column
    separator: str

    def cells(self, column: str) -> list[str]:
        """A column that the file lacks is blank."""
        return self.columns.get(column) or [""] * len(self.numbers)

    def fault(
        self, row: int, column: str, problem: str, fix: str = "Correct or remove that line."
    ) -> DextermError:
        cell = Untrusted(self.columns[column][row]).shown(60)
        return DextermError(f'{self.path}, line {self.numbers[row]}: {column} "{cell}" {problem}.', fix)


def _require_within_limits(path: Path) -> None:
    """A pass of its own, so that a file which is too large is refused before any of it is kept."""
    size = feeds = returns = 0
    with open_bytes(path) as file:
        while block := file.read(2**20):
            size += len(block)
            feeds += block.count(b"\n")
            returns += block.count(b"\r")
            if size > MAX_FILE_BYTES or max(feeds, returns) > MAX_ROWS:
                cause = f"{path} is past the limit of {MAX_FILE_BYTES >> 20} MiB or {MAX_ROWS:,} lines."
                raise DextermError(cause, "Split it, and import each part.")


def _lines(path: Path) -> Iterator[str]:
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", newline="") as file:  # type: ignore[type-var]
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), ""), 1):
            if len(line) == MAX_LINE_BYTES:
                raise DextermError(
                    f"{path}, line {number}, is over {MAX_LINE_BYTES:,} characters long.", _ONE_A_LINE
                )
            yield line


_ONE_A_LINE = "Save it as CSV or JSON Lines, with one trade a line."


def _lacking(path: Path, headings: list[str], given: dict[str, str]) -> DextermError:
    lacks = missing(locate(headings, given), given)
    wanted = " or ".join(f'"{given[ours]}"' if ours in given else ours for ours in lacks)
    reserves = (
        " A market cap is in SOL; sol_reserves with token_reserves would do instead."
        if "market_cap" in lacks
        else ""
    )
    has = Untrusted(", ".join(headings)).shown(400) or "none"
    cause = f"{path} has no column for {wanted}.{reserves} Its columns: {has}."
    return DextermError(cause, f"Say which it is:  --column {lacks[0]}=THEIRS")


def _csv_rows(path: Path, given: dict[str, str]) -> tuple[list[str], Rows, str]:
    """The header is the first line that names what we need, under any separator."""
    lines = _lines(path)
    tried: list[list[str]] = [[]]
    for above, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        for separator in SEPARATORS:
            headings = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if not missing(found := locate(headings, given), given):
                return headings, _numbered(path, lines, separator, above, found["mint"]), separator
            tried.append(headings)
    raise _lacking(path, max(tried, key=lambda each: (len(locate(each, given)), len(each))), given)


def _numbered(path: Path, lines: Iterator[str], separator: str, above: int, mint_at: int) -> Rows:
    reader, last = csv.reader(lines, delimiter=separator, skipinitialspace=True), above
    for row in reader:
        first, last = last + 1, above + reader.line_num
        if last > first and _holds_a_row(row, separator, mint_at):
            cause = f"{path}, line {first}, opens a quote that takes in the trades below it."
            raise DextermError(cause, 'Remove the stray ", or put the cell in quotes and double it.')
        yield last, row


def _holds_a_row(row: list[str], separator: str, mint_at: int) -> bool:
    """A cell may have several lines, but not one with a mint in the mint's column."""
    inner = (line.split(separator) for cell in row for line in cell.splitlines()[1:])
    return any(
        len(cells) > max(2, mint_at) and re.match(BASE58_ADDRESS, cells[mint_at].strip()) for cells in inner
    )


def _objects(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(_lines(path), 1):
        if line.strip():
            try:
                pairs = json.loads(line, parse_float=str, parse_int=str).items()
            except (ValueError, AttributeError, RecursionError):
                raise DextermError(f"{path}, line {number}, is not a JSON object.", _ONE_A_LINE) from None
            yield number, {name: "" if value is None else str(value) for name, value in pairs}


def _json_rows(path: Path, given: dict[str, str]) -> tuple[list[str], Rows, str]:
    headings = list(dict.fromkeys(name for _, each in _objects(path) for name in each))
    found = locate(headings, given)
    if missing(found, given):
        raise _lacking(path, headings, given)
    used = [headings[place] for place in found.values()]
    return used, ((number, [each.get(name, "") for name in used]) for number, each in _objects(path)), ""


def _read(path: Path, given: dict[str, str]) -> TextTable:
    first = next((line.strip() for line in _lines(path) if line.strip()), "")
    if not first:
        raise DextermError(f"{path} is empty.", "Is it the right file?")
    headings, rows, separator = (_json_rows if first[0] in "{[" else _csv_rows)(path, given)
    found = locate(headings, given)
    table = TextTable(
        path, [], {ours: [] for ours in found}, {ours: headings[at] for ours, at in found.items()}, separator
    )
    sources = [(table.columns[ours].append, place) for ours, place in found.items()]
    width, mint_at, time_at = len(headings), found["mint"], found["time"]
    for number, row in rows:
        if len(row) != width:
            if any(cell.strip() for cell in row[width:]):
                cause = f"{path}, line {number}, has {len(row)} cells under {width} headings."
                raise DextermError(cause, "Put quotes round a cell that holds the separator.")
            row += [""] * (width - len(row))
        mint = row[mint_at].strip()
        if len(mint) < 32 and _is_furniture(mint, row[time_at], headings[mint_at]):
            continue
        table.numbers.append(number)
        for append, place in sources:
            cell = row[place].strip()
            append(intern(cell) if len(cell) >= 32 else cell)  # addresses repeat, and are most of a file
    return table


def _is_furniture(mint: str, time: str, mint_heading: str) -> bool:
    """An empty row, a repeated header, a total or a note: no coin, and no time either."""
    if mint:
        return squeezed(mint) == squeezed(mint_heading)
    return not time.strip()[:1].isdigit()


def read_table(path: Path, given: dict[str, str]) -> TextTable:
    try:
        _require_within_limits(path)
        return _read(path, given)
    except UnicodeDecodeError:
        raise DextermError(f"{path} is not UTF-8 text.", 'Save it as "CSV UTF-8".') from None
    except (csv.Error, EOFError, *BAD_GZIP) as error:
        raise DextermError(f"{path} cannot be read: {error}.", "Export it again.") from None
