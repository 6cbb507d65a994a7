"""A column's text as numbers, times or addresses. The whole column settles what could be read two ways."""

import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import TypeVar

from dateutil import parser as dates

from dexterm.core.events import BASE58_ADDRESS, MAX_TIME_MS, Side
from dexterm.tape.importing.table import TextTable

Value = TypeVar("Value")

_BLANK = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_SIDES: dict[str, Side] = {
    **dict.fromkeys(("buy", "bought", "b", "true", "t", "yes", "y", "1", "1.0", "create"), "buy"),
    **dict.fromkeys(("sell", "sold", "s", "false", "f", "no", "n", "0", "0.0"), "sell"),
}
_PADDING = re.compile(r"[\s'’_◎]|sol$", re.IGNORECASE)
_PLAIN = re.compile(r"\d{1,30}(\.\d{0,40})?")
_WITH_POINT = re.compile(r"[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+|)(\.\d*)?(e[+-]?\d{1,2})?", re.IGNORECASE)
_SWAP_MARKS = str.maketrans(",.", ".,")
_EXCEL_DAYS, _EXCEL_EPOCH_DAYS = range(40_000, 80_000), 25_569
_TIMES_MS = range(1_000_000_000_000, MAX_TIME_MS)  # from the year 2001
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")


def convert(table: TextTable, column: str, read: Callable[[str], Value], kind: str) -> list[Value | None]:
    """Read each distinct cell once. A blank, or a column that the file lacks, is None."""
    cells = table.cells(column)
    values: dict[str, Value | None] = {}
    for cell in dict.fromkeys(cells):
        try:
            values[cell] = None if cell.lower() in _BLANK else read(cell)
        except (ValueError, KeyError, ArithmeticError, dates.UnknownTimezoneWarning):
            fix = f"Correct that line, or name the right column:  --column {column}=THEIRS"
            raise table.fault(cells.index(cell), column, f"is not {kind}", fix) from None
    return [values[cell] for cell in cells]


def _number(cell: str, *, comma: bool) -> Decimal:
    if not comma and _PLAIN.fullmatch(cell):
        return Decimal(cell)
    text = _PADDING.sub("", cell.translate(_SWAP_MARKS) if comma else cell)
    if len(text) > 80 or not _WITH_POINT.fullmatch(text):
        raise ValueError(cell)
    return Decimal(text.replace(",", ""))


def _reading(cell: str, *, comma: bool) -> Decimal | None:
    with suppress(ValueError, ArithmeticError):
        return _number(cell, comma=comma)
    return None


def _uses_decimal_comma(table: TextTable, column: str) -> bool:
    cells = table.columns.get(column, [])
    doubtful = None
    for row, cell in enumerate(cells):
        if "," in cell or "." in cell:
            by_point, by_comma = _reading(cell, comma=False), _reading(cell, comma=True)
            if (by_point is None) != (by_comma is None):
                return by_point is None
            if doubtful is None and by_point is not None and "," in cell:
                doubtful = row
    if doubtful is not None and table.separator == ";":  # which spreadsheets use because commas are decimal
        return True
    if doubtful is not None:
        fix = "Save the numbers with a decimal point and no thousands separator."
        raise table.fault(doubtful, column, "could hold a decimal comma or a thousands separator", fix)
    return False


def _whole_numbers(cells: list[str]) -> list[int | None] | None:
    """Most columns of a machine's export are bare digits, and need none of the care below."""
    digits = "".join(cells)
    if (digits.isdecimal() or not digits) and max(map(len, cells), default=0) <= 30:
        return [int(cell) if cell else None for cell in cells]
    return None


def numbers(table: TextTable, column: str) -> Sequence[Decimal | int | None]:
    if (whole := _whole_numbers(table.cells(column))) is not None:
        return whole
    comma = _uses_decimal_comma(table, column)
    return convert(table, column, lambda cell: _number(cell, comma=comma), "a number")


def sides(table: TextTable) -> list[Side | None]:
    return convert(table, "side", lambda cell: _SIDES[cell.lower()], "buy or sell")


def addresses(table: TextTable, column: str) -> list[str | None]:
    def address(cell: str) -> str:
        if not re.match(BASE58_ADDRESS, cell):
            raise ValueError(cell)
        return cell

    return convert(table, column, address, "a Solana address")


def _day_comes_first(table: TextTable) -> bool:
    doubtful = None
    for row, cell in enumerate(table.columns["time"]):
        if found := _DAY_AND_MONTH.match(cell):
            first, second = int(found[1]), int(found[3])
            if found[2] == "." or max(first, second) > 12:
                return second <= 12
            if doubtful is None and first != second:
                doubtful = row
    if doubtful is not None:
        raise table.fault(doubtful, "time", "could be day first or month first", "Write dates as 2025-09-08.")
    return False


def _written_ms(cell: str, *, day_first: bool) -> int:
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        day_first = day_first and not cell[:4].isdigit()
        # Under another default, a cell that lacks its date would come out differently.
        moment, again = (
            dates.parse(cell, dayfirst=day_first, default=datetime(year, year - 1999, year - 1999))
            for year in (2001, 2002)
        )
        if moment != again:
            raise
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def _counted_ms(number: Decimal) -> int:
    """Unix time in any unit from seconds to nanoseconds, or a spreadsheet's count of days."""
    if int(number) in _EXCEL_DAYS:
        return round((number - _EXCEL_EPOCH_DAYS) * 86_400_000)
    while number >= _TIMES_MS.stop:
        number /= 1000
    return int(number if number >= _TIMES_MS.start else number * 1000)


def times_ms(table: TextTable) -> list[int | None]:
    """A time with no zone is UTC."""
    cells = table.columns["time"]
    if "date" in table.columns:
        days = table.columns["date"]
        cells[:] = [
            f"{day} {cell}" if ":" in cell[:3] else cell for day, cell in zip(days, cells, strict=True)
        ]
    day_first, comma = _day_comes_first(table), _uses_decimal_comma(table, "time")

    def read(cell: str) -> int:
        if len(cell) == 13 and cell.isdecimal() and int(cell) in _TIMES_MS:
            return int(cell)
        number = _reading(cell, comma=comma)
        if number is not None and "e" in cell.lower() and len(number.as_tuple().digits) < 10:
            raise ValueError(cell)  # a spreadsheet rounded it to hours
        t = _written_ms(cell[:80], day_first=day_first) if number is None else _counted_ms(number)
        if t not in _TIMES_MS:
            raise ValueError(cell)
        return t

    with warnings.catch_warnings(action="error", category=dates.UnknownTimezoneWarning):
        return convert(
            table, "time", read, "a whole date and time, such as 2025-09-08 06:18:17 or 1757312297"
        )
