"""Rows of a table as listings and trades, in time order."""

from collections.abc import Iterator
from math import isqrt
from pathlib import Path
from typing import cast

from dexterm.core import pool
from dexterm.core.events import MAX_AMOUNT, Listing, MarketEvent, Trade, Venue
from dexterm.core.firewall import Untrusted
from dexterm.tape.importing import cells
from dexterm.tape.importing.cells import Value
from dexterm.tape.importing.table import TextTable, read_table

UNITS_PER_TOKEN = 10**6
MAX_NAME_CHARS = 1_000  # far more than a card shows, and far less than a tape's line can hold
LIKELY_DOLLARS = 2_000  # a coin launches at 28 SOL, which is some thousands of dollars
CURVE_CONSTANT = pool.CURVE_START_SOL * pool.CURVE_START_TOKENS
# What a completed curve hands to its DEX pool: 85 SOL, and the tokens that it kept back.
GRADUATED_CONSTANT = 85 * pool.LAMPORTS_PER_SOL * 206_900 * 10**9
# A market cap is given to a few digits, so allow it a little past the curve's end.
CURVE_END_CAP = CURVE_CONSTANT * pool.CURVE_SUPPLY // pool.CURVE_END_TOKENS**2 * 101 // 100


def _amounts(table: TextTable, column: str, scale: int, whole_below: int) -> list[int | None]:
    """Base units. A column holds whole SOL or tokens if even its largest value is too small for these."""
    values = cells.numbers(table, column)
    sizes = [-value if value and value < 0 else value for value in values]
    largest = max(filter(None, sizes), default=0)
    scale = scale if largest < whole_below else 1
    if largest * scale >= MAX_AMOUNT:
        raise table.fault(sizes.index(largest), column, "is too large")
    signed = column.endswith("_amount")  # some exports sign amounts by side
    return [None if value is None else int(value * scale) for value in (sizes if signed else values)]


def _pool_of_cap(cap_lamports: int, venue: Venue) -> tuple[int, int]:
    constant = CURVE_CONSTANT if venue == "curve" else GRADUATED_CONSTANT
    sol = isqrt(constant * cap_lamports // pool.CURVE_SUPPLY)
    return sol, constant // sol


def _check_currency(table: TextTable, caps: list[int | None]) -> None:
    """Explorers give market caps in dollars, often under a heading that does not say so."""
    heading = table.headings.get("market_cap", "sol")
    least = min((cap for cap in caps if cap), default=0)
    if "sol" not in heading.lower() and least >= LIKELY_DOLLARS * pool.LAMPORTS_PER_SOL:
        fix = "Convert the column to SOL. If it is in SOL already, name it market_cap_sol."
        raise table.fault(caps.index(least), "market_cap", "is the smallest, so these look like dollars", fix)


def _pools(table: TextTable, order: list[int]) -> Iterator[tuple[int, int, Venue]]:
    """The pool of each row in `order`. A coin never goes back to its curve, however far it falls."""
    sols = _amounts(table, "sol_reserves", pool.LAMPORTS_PER_SOL, 10**7)
    tokens = _amounts(table, "token_reserves", UNITS_PER_TOKEN, 10**11)
    caps = _amounts(table, "market_cap", pool.LAMPORTS_PER_SOL, 10**9)
    if not any(sols):
        _check_currency(table, caps)
    graduated = set()
    for row in order:
        mint, sol, held, cap = table.columns["mint"][row], sols[row] or 0, tokens[row] or 0, caps[row] or 0
        exact = min(sol, held) > 0
        if not exact and cap <= 0:
            bad = "token_reserves" if sol > 0 else "sol_reserves"
            raise table.fault(row, bad if bad in table.columns else "market_cap", "is not above zero")
        if held < pool.CURVE_END_TOKENS if exact else cap > CURVE_END_CAP:
            graduated.add(mint)
        venue: Venue = "dex" if mint in graduated else "curve"
        yield (sol, held, venue) if exact else (*_pool_of_cap(cap, venue), venue)


def _rates(table: TextTable, column: str, default: int) -> list[int]:
    rates = [default if rate is None else rate for rate in cells.numbers(table, column)]
    for row, rate in enumerate(rates):
        if not 0 <= rate <= pool.BPS // 2 or rate % 1:
            raise table.fault(row, column, "is not a whole number of basis points, up to 5000")
    return list(map(int, rates))


def _filled(table: TextTable, column: str, values: list[Value | None]) -> list[Value]:
    if None in values:
        raise table.fault(values.index(None), column, "is blank")
    return cast(list[Value], values)


def _trades(table: TextTable) -> dict[int, Trade]:
    """Each row's trade, in time order."""
    times = _filled(table, "time", cells.times_ms(table))
    mints = _filled(table, "mint", cells.addresses(table, "mint"))
    sides, wallets = cells.sides(table), cells.addresses(table, "wallet")
    paid = _amounts(table, "sol_amount", pool.LAMPORTS_PER_SOL, 10**5)
    units = _amounts(table, "token_amount", UNITS_PER_TOKEN, 10**9 + 1)
    fees = _rates(table, "fee_bps", pool.CURVE_FEE_BPS)
    creator_fees = _rates(table, "creator_fee_bps", pool.CURVE_CREATOR_FEE_BPS)
    order, trades = sorted(range(len(times)), key=times.__getitem__), {}
    for row, (sol, tokens, venue) in zip(order, _pools(table, order), strict=True):
        detail = (sides[row], paid[row], units[row], wallets[row])
        trades[row] = Trade(times[row], mints[row], sol, tokens, *detail, venue, fees[row], creator_fees[row])
    return trades


def _is_first_trade(trade: Trade) -> bool:
    """Whether undoing this buy leaves the curve as it was launched."""
    if trade.side != "buy" or trade.units is None:
        return False
    return abs(trade.tokens + trade.units - pool.CURVE_START_TOKENS) <= UNITS_PER_TOKEN


def import_trades(path: Path, given: dict[str, str]) -> list[MarketEvent]:
    table = read_table(path, given)
    trades, creators = _trades(table), cells.addresses(table, "creator")
    names, symbols = table.cells("name"), table.cells("symbol")
    # A coin's name may be on any one of its rows; it had that name from the start.
    known: dict[str, tuple[str, str, str | None]] = {}
    for row, trade in trades.items():
        name, symbol, creator = known.get(trade.mint, ("", "", None))
        known[trade.mint] = (name or names[row], symbol or symbols[row], creator or creators[row])
    events: list[MarketEvent] = []
    for trade in trades.values():
        if identity := known.pop(trade.mint, None):
            name, symbol, creator = identity
            labels = Untrusted(name[:MAX_NAME_CHARS]), Untrusted(symbol[:MAX_NAME_CHARS])
            events.append(Listing(trade.t, trade.mint, *labels, creator, launch=_is_first_trade(trade)))
        events.append(trade)
    return events
