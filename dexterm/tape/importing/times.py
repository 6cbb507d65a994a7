"""The time column as milliseconds since 1970. A time with no zone is UTC."""

import re
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime

from dexterm.core.events import MAX_TIME_MS
from dexterm.tape.importing.cells import Cells
from dexterm.tape.importing.numbers import normalise

EARLIEST_MS = 10**12  # the year 2001
EXCEL_EPOCH_DAYS = 25_569
A_TIME = "a whole date and time, such as 2025-09-08 06:18:17 or 1757312297"

_COUNTED = r"(?i)\+?\d{1,20}(\.\d*)?|\d\.\d{9,}e\+?\d{1,2}"  # with fewer digits, it was rounded to hours
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z| UTC|[+-]\d\d(:?\d\d)?)?"
_TIME_OF_DAY = r"^\d\d?:\d\d?($|[^\d.,])"  # but a spreadsheet's 12:17.2 is minutes and seconds
_DAY_AND_MONTH = r"^(\d{1,2})([/.-])(\d{1,2})[/.-]\d{2,4}\b"
# dateutil reads UTC+2 as POSIX does, west of Greenwich. People and JavaScript mean east.
_NAMED_OFFSET = re.compile(
    r"(?:UTC|GMT|UT)\s*([+-])(\d{1,2}?)(?::?(\d\d))?(?:\s*\(.*\))?(?!\d)", re.IGNORECASE
)

# Unix time in any unit from seconds to nanoseconds, or a spreadsheet's count of days.
_COUNTED_MS = f"""CASE
    WHEN "time"::DOUBLE BETWEEN {EARLIEST_MS} AND {MAX_TIME_MS} THEN floor("time"::DOUBLE)
    WHEN "time"::DOUBLE BETWEEN 40000 AND 80000 THEN round(("time"::DOUBLE - {EXCEL_EPOCH_DAYS}) * 86400000)
    WHEN "time"::DOUBLE < {EARLIEST_MS} THEN floor("time"::DOUBLE * 1000 + 0.001)
    WHEN "time"::DOUBLE < {MAX_TIME_MS * 1000} THEN floor("time"::DOUBLE / 1000)
    WHEN "time"::DOUBLE < {MAX_TIME_MS * 10**6} THEN "time"::DECIMAL(20, 0)::BIGINT // 1000000
END::BIGINT"""
_ISO_MS = """(epoch_us(try_cast("time" AS TIMESTAMPTZ)) + 500) // 1000"""


def times_ms(cells: Cells) -> str:
    """SQL for each row's time, once every cell is known to hold one."""
    if not cells.first("time", """regexp_full_match("time", '[123]\\d{12}') IS NOT TRUE"""):
        return '"time"::BIGINT'
    cells.forbid("time", '"time" IS NULL', "is blank")
    in_seconds = not cells.first("time", """NOT regexp_full_match("time", '[123]\\d{9}')""")
    if in_seconds and cells.first("time", '"time"::BIGINT % 60 <> 0'):
        return '("time"::BIGINT * 1000)'
    if "date" in cells:
        joined = """concat("date", ' ', "time")"""
        cells.rewrite("time", joined, f"""regexp_matches("time", '{_TIME_OF_DAY}')""")
    normalise(cells, "time")
    counted, iso = (f"""regexp_full_match("time", '{form}')""" for form in (_COUNTED, _ISO))
    written = f"NOT {counted} AND NOT {iso}"
    cells.scratch.stage(_read_written(cells, written))
    cells.scratch.load("written", "c0 AS cell, c1 AS ms", ["VARCHAR", "BIGINT"])
    cells.scratch.run(
        f"""CREATE OR REPLACE TABLE cells AS
        SELECT cells.*, CASE WHEN {counted} THEN {_COUNTED_MS} WHEN {iso} THEN {_ISO_MS} ELSE ms END AS t
        FROM cells LEFT JOIN written ON "time" = cell ORDER BY line"""
        if cells.first("time", written)
        else f"""CREATE OR REPLACE TABLE cells AS
        SELECT *, CASE WHEN {counted} THEN {_COUNTED_MS} ELSE {_ISO_MS} END AS t FROM cells"""
    )
    cells.require("time", f"t BETWEEN {EARLIEST_MS} AND {MAX_TIME_MS}", A_TIME)
    _require_seconds(cells, counted)
    return "t"


def _read_written(cells: Cells, written: str) -> Iterator[tuple[str, int | None]]:
    from dateutil.parser import UnknownTimezoneWarning

    day_first = _day_comes_first(cells)
    query = f'SELECT "time" FROM cells WHERE {written} GROUP BY ALL ORDER BY min(line)'
    with warnings.catch_warnings(action="error", category=UnknownTimezoneWarning):
        for (cell,) in cells.scratch.stream(query):
            try:
                yield cell, _written_ms(cell[:80], day_first=day_first)
            except (ValueError, ArithmeticError, UnknownTimezoneWarning):
                return  # it is left without a time, and is the first such


def _day_comes_first(cells: Cells) -> bool:
    first, mark, second = (f"""regexp_extract("time", '{_DAY_AND_MONTH}', {part})""" for part in (1, 2, 3))
    first, second = f"try_cast({first} AS INT)", f"try_cast({second} AS INT)"
    settles = f"{mark} = '.' OR greatest({first}, {second}) > 12"
    some_do, all_do = cells.select(
        f"bool_or({second} <= 12) FILTER ({settles}), bool_and({second} <= 12) FILTER ({settles})"
    )
    fix = "Write dates as 2025-09-08."
    if some_do is None or some_do != all_do:  # a spreadsheet turns only some of a column's dates round
        cells.forbid(
            "time", f"{first} <> {second} AND NOT ({settles})", "could be day first or month first", fix
        )
    either_end = r"""regexp_matches("time", '^(2[4-9]|3[01])-\d\d-\d\d\b')"""
    cells.forbid("time", either_end, "could be day first or year first", fix)
    return bool(some_do)


def _written_ms(cell: str, *, day_first: bool) -> int:
    from dateutil import parser as dates

    cell = _NAMED_OFFSET.sub(lambda found: f"{found[1]}{found[2]:0>2}:{found[3] or '00'}", cell)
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


def _require_seconds(cells: Cells, counted: str) -> None:
    """A minute's trades, played as one instant, would fill every order at the minute's last price."""
    if cells.first("time", "t % 60000 <> 0"):
        return
    shows_seconds = f"""bool_or({counted} OR regexp_matches("time", ':\\d\\d:\\d\\d'))"""
    (by_chance,) = cells.select(f"{shows_seconds} AND count(DISTINCT t) < 5")
    distinct = "SELECT DISTINCT * EXCLUDE (line) FROM cells"
    shared = f"(t, mint) IN (SELECT (t, mint) FROM ({distinct}) GROUP BY t, mint HAVING count(*) > 1)"
    if not by_chance:
        problem = "has lost its seconds, and the coin has several trades in that minute"
        fix = "Export it again with seconds. In a spreadsheet, format the column as yyyy-mm-dd hh:mm:ss."
        cells.forbid("time", shared, problem, fix)
