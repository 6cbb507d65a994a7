"""Rows of a table as listings and trades, in time order."""

from decimal import Decimal
from math import isqrt
from pathlib import Path

from dexterm.core import pool
from dexterm.core.events import MAX_AMOUNT, Listing, MarketEvent, Trade, Venue
from dexterm.core.firewall import Untrusted
from dexterm.tape.importing import cells
from dexterm.tape.importing.table import Table, read_table

UNITS_PER_TOKEN = 10**6
LIKELY_DOLLARS = 2_000  # a coin launches at 28 SOL, which is some thousands of dollars
CURVE_CONSTANT = pool.CURVE_START_SOL * pool.CURVE_START_TOKENS
# What a completed curve hands to its DEX pool: 85 SOL, and the tokens that it kept back.
GRADUATED_CONSTANT = 85 * pool.LAMPORTS_PER_SOL * 206_900 * 10**9
# A market cap is given to a few digits, so allow it a little past the curve's end.
CURVE_END_CAP = CURVE_CONSTANT * pool.CURVE_SUPPLY // pool.CURVE_END_TOKENS**2 * 101 // 100


def _amounts(table: Table, column: str, scale: int, whole_below: int) -> list[int | None]:
    """Base units. A column holds whole SOL or tokens if even its largest value is too small for these."""
    values = cells.numbers(table, column)
    largest = max((abs(value) for value in values if value is not None), default=Decimal(0))
    scale = scale if largest < whole_below else 1
    if largest * scale >= MAX_AMOUNT:
        raise table.fault([value and abs(value) for value in values].index(largest), column, "is too large")
    signed = column.endswith("_amount")  # some exports sign amounts by side
    return [None if value is None else int((abs(value) if signed else value) * scale) for value in values]


def _pool_of_cap(cap_lamports: int) -> tuple[int, int, Venue]:
    venue: Venue = "curve" if cap_lamports <= CURVE_END_CAP else "dex"
    constant = CURVE_CONSTANT if venue == "curve" else GRADUATED_CONSTANT
    sol = isqrt(constant * cap_lamports // pool.CURVE_SUPPLY)
    return sol, constant // sol, venue


def _check_currency(table: Table, caps: list[int | None]) -> None:
    """Explorers give market caps in dollars, often under a heading that does not say so."""
    heading = table.headings.get("market_cap", "sol")
    least = min((cap for cap in caps if cap), default=0)
    if "sol" not in heading.lower() and least >= LIKELY_DOLLARS * pool.LAMPORTS_PER_SOL:
        fix = "Convert the column to SOL. If it is in SOL already, name it market_cap_sol."
        raise table.fault(caps.index(least), "market_cap", "is the smallest, so these look like dollars", fix)


def _pools(table: Table) -> list[tuple[int, int, Venue]]:
    sols = _amounts(table, "sol_reserves", pool.LAMPORTS_PER_SOL, 10**7)
    tokens = _amounts(table, "token_reserves", UNITS_PER_TOKEN, 10**11)
    caps = _amounts(table, "market_cap", pool.LAMPORTS_PER_SOL, 10**9)
    if not any(sols):
        _check_currency(table, caps)
    pools: list[tuple[int, int, Venue]] = []
    for row, (sol, held, cap) in enumerate(zip(sols, tokens, caps, strict=True)):
        if sol and held and min(sol, held) > 0:
            pools.append((sol, held, "curve" if held >= pool.CURVE_END_TOKENS else "dex"))
        elif cap and cap > 0:
            pools.append(_pool_of_cap(cap))
        else:
            bad = "token_reserves" if sol and sol > 0 else "sol_reserves"
            raise table.fault(row, bad if bad in table.columns else "market_cap", "is not above zero")
    return pools


def _rates(table: Table, column: str, default: int) -> list[int]:
    rates = [default if rate is None else rate for rate in cells.numbers(table, column)]
    for row, rate in enumerate(rates):
        if not 0 <= rate <= pool.BPS // 2 or rate % 1:
            raise table.fault(row, column, "is not a whole number of basis points, up to 5000")
    return list(map(int, rates))


def _trades(table: Table) -> list[Trade]:
    times, mints = cells.times_ms(table), cells.addresses(table, "mint")
    details = zip(
        cells.sides(table),
        _amounts(table, "sol_amount", pool.LAMPORTS_PER_SOL, 10**5),
        _amounts(table, "token_amount", UNITS_PER_TOKEN, 10**9 + 1),
        cells.addresses(table, "wallet"),
        strict=True,
    )
    fees = _rates(table, "fee_bps", pool.CURVE_FEE_BPS)
    creator_fees = _rates(table, "creator_fee_bps", pool.CURVE_CREATOR_FEE_BPS)
    trades = []
    for row, (t, mint, (sol, tokens, venue), detail) in enumerate(
        zip(times, mints, _pools(table), details, strict=True)
    ):
        if t is None or mint is None:
            raise table.fault(row, "time" if t is None else "mint", "is blank")
        trades.append(Trade(t, mint, sol, tokens, *detail, venue, fees[row], creator_fees[row]))
    return trades


def _is_first_trade(trade: Trade) -> bool:
    """Whether undoing this buy leaves the curve as it was launched."""
    if trade.side != "buy" or trade.units is None:
        return False
    return abs(trade.tokens + trade.units - pool.CURVE_START_TOKENS) <= UNITS_PER_TOKEN


def import_trades(path: Path, given: dict[str, str]) -> list[MarketEvent]:
    table = read_table(path, given)
    trades, creators = _trades(table), cells.addresses(table, "creator")
    names, symbols = (table.columns.get(column, [""] * len(trades)) for column in ("name", "symbol"))
    order = sorted(range(len(trades)), key=lambda row: trades[row].t)
    # A coin's name may be on any one of its rows; it had that name from the start.
    known: dict[str, tuple[str, str, str | None]] = {}
    for row in order:
        name, symbol, creator = known.get(trades[row].mint, ("", "", None))
        known[trades[row].mint] = (name or names[row], symbol or symbols[row], creator or creators[row])
    events: list[MarketEvent] = []
    for row in order:
        trade = trades[row]
        if identity := known.pop(trade.mint, None):
            name, symbol, creator = identity
            launch = _is_first_trade(trade)
            events.append(
                Listing(trade.t, trade.mint, Untrusted(name), Untrusted(symbol), creator, launch=launch)
            )
        events.append(trade)
    return events
