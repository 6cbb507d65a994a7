"""A column's text as amounts. The whole column settles its decimal mark, its unit and its currency."""

import re
from typing import NamedTuple

from dexterm.core.events import MAX_AMOUNT
from dexterm.core.pool import BPS, LAMPORTS_PER_SOL
from dexterm.tape.importing.cells import Cells

UNITS_PER_TOKEN = 10**6
LIKELY_DOLLARS = 2_000  # a coin launches at 28 SOL, which is some thousands of dollars
ON_THE_CURVE_SOL = 420

PLAIN = r"-?\d{1,25}(\.\d*)?"
_WITH_POINT = r"(?i)[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?"
_PADDING = r"(?i)[\s\pZ''’_◎]|sol$"


class Amount(NamedTuple):
    sql: str  # in lamports or token units
    step: int = 1  # the least difference that the column's digits can show


def normalise(cells: Cells, column: str) -> None:
    """Rewrite the cells that are numbers so that SQL can cast them. Others are left as they are."""
    cell = cells[column]
    if not cells.first(column, f"NOT regexp_full_match({cell}, '{PLAIN}')"):
        return
    unpadded = f"regexp_replace({cell}, '{_PADDING}', '', 'g')"
    by_point = f"translate({unpadded}, '０１２３４５６７８９．，', '0123456789.,')"
    by_comma = f"translate({by_point}, ',.', '.,')"
    point_fits, comma_fits = (f"regexp_full_match({text}, '{_WITH_POINT}')" for text in (by_point, by_comma))
    (comma,) = cells.select(f"arg_min({comma_fits}, line) FILTER ({point_fits} <> {comma_fits})")
    if comma is None:
        doubtful = f"{point_fits} AND contains({cell}, ',')"
        if cells.separator != ";":  # which spreadsheets use because their commas are decimal
            fix = "Save the numbers with a decimal point and no thousands separator."
            cells.forbid(column, doubtful, "could hold a decimal comma or a thousands separator", fix)
        comma = cells.first(column, doubtful) is not None
    text, fits = (by_comma, comma_fits) if comma else (by_point, point_fits)
    if column != "time":
        cells.require(column, fits, "a number")
    cells.rewrite(column, f"replace({text}, ',', '')", fits)


class _Extent(NamedTuple):
    largest: float
    decimals: int


def _extent(cells: Cells, column: str) -> _Extent:
    cell = cells[column]
    extent = f"max(abs(try_cast({cell} AS DOUBLE))), max(strlen({cell}) - nullif(strpos({cell}, '.'), 0))"
    largest, decimals, is_plain = cells.select(f"{extent}, bool_and(regexp_full_match({cell}, '{PLAIN}'))")
    if not is_plain:
        normalise(cells, column)
        largest, decimals = cells.select(extent)
    return _Extent(largest or 0, decimals or 0)


def _scaled(cells: Cells, column: str, scale: int, extent: _Extent) -> Amount:
    cell, step = cells[column], max(1, scale // 10**extent.decimals)
    if extent.largest * scale >= MAX_AMOUNT / 2:
        cells.forbid(column, f"abs({cell}::DOUBLE) * {scale} >= {MAX_AMOUNT // 2}", "is too large")
    if extent.largest * scale < 2**50:  # a double holds these to the unit, and is far quicker
        return Amount(f"({cell}::DOUBLE * {scale})::BIGINT", step)
    return Amount(f"({cell}::DECIMAL(38, 9) * {scale})::BIGINT", step)


def amount(cells: Cells, column: str, scale: int, whole_below: int) -> Amount:
    """A column holds whole SOL or tokens if even its largest value is too small for base units."""
    if column not in cells:
        return Amount("NULL::BIGINT")
    extent, value = _extent(cells, column), f"abs({column}::DOUBLE)"
    if extent.largest < whole_below:
        return _scaled(cells, column, scale, extent)
    if extent.decimals:  # which may be no more than a float's rounding
        is_whole = f"{value} < {whole_below} AND abs({value} - round({value})) > 0.001"
        problem = f"is in whole SOL or tokens, but the column reaches {extent.largest:,.0f}, as base units do"
        cells.forbid(
            column, is_whole, problem, "Give the column one unit, or give each part as its own file."
        )
    return _scaled(cells, column, 1, extent)


def market_cap(cells: Cells, used: str) -> Amount:
    """`used` is true of the rows that have no reserves, and so are priced by it."""
    if "market_cap" not in cells:
        return Amount("NULL::BIGINT")
    extent, cap = _extent(cells, "market_cap"), "market_cap::DOUBLE"
    if extent.largest < 1:
        problem, fix = (
            "and all the others are under 1 SOL, as prices are",
            "Give the whole supply's value in SOL.",
        )
        cells.forbid("market_cap", f"{used} AND {cap} > 0", problem, fix)
    if extent.largest < LIKELY_DOLLARS:
        return _scaled(cells, "market_cap", LAMPORTS_PER_SOL, extent)
    in_lamports, high = cells.select(
        f"avg(({cap} >= 1e9)::INT) > 0.5, avg(({cap} >= {LIKELY_DOLLARS})::INT) > 0.5"
    )
    if high and not in_lamports and not re.search("sol", cells.headings["market_cap"], re.IGNORECASE):
        # Explorers give market caps in dollars, often under a heading that does not say so.
        (never_on_a_curve,) = cells.scratch.one(
            f"""SELECT avg((least > {ON_THE_CURVE_SOL})::INT) > 0.5
            FROM (SELECT min({cap}) AS least FROM cells WHERE {used} GROUP BY mint)"""
        )
        if never_on_a_curve:
            problem = "and most others are too high for SOL, so these look like dollars"
            fix = "Convert the column to SOL. If it is in SOL already, name it market_cap_sol."
            cells.forbid("market_cap", f"{cap} >= {LIKELY_DOLLARS}", problem, fix)
    return _scaled(cells, "market_cap", 1 if in_lamports else LAMPORTS_PER_SOL, extent)


def rate(cells: Cells, column: str) -> str:
    if column in cells:
        normalise(cells, column)
        wrong = f"{column}::DOUBLE NOT BETWEEN 0 AND {BPS // 2} OR {column}::DOUBLE % 1 <> 0"
        cells.forbid(column, wrong, f"is not a whole number of basis points, up to {BPS // 2}")
    return f"{cells[column]}::DOUBLE::SMALLINT"


def slot(cells: Cells) -> str:
    """One that a spreadsheet rounded to 3.21E+08 would put every early buy in the launch's slot."""
    if "slot" in cells:
        normalise(cells, "slot")
        cells.require("slot", r"regexp_full_match(slot, '-?\d{1,18}(\.0*)?')", "a slot with all its digits")
    return f"nullif(greatest({cells['slot']}::BIGINT, 0), 0)"
