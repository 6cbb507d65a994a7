"""A file's cells, checked and typed, added to the market's `rows` and `labels`."""

from dexterm.core.pool import CURVE_END_TOKENS, CURVE_START_SOL, LAMPORTS_PER_SOL
from dexterm.tape.importing import numbers
from dexterm.tape.importing.cells import Cells
from dexterm.tape.importing.checks import require_agreement, require_whole_ending
from dexterm.tape.importing.columns import ADDRESSES, PRICES
from dexterm.tape.importing.numbers import UNITS_PER_TOKEN, Amount
from dexterm.tape.importing.scratch import Scratch
from dexterm.tape.importing.times import times_ms

MAX_TEXT_CHARS = 1_000  # far more than a card shows, and far less than a tape's line can hold
LEAST_CAP = 1_000  # lamports; below it, a pool would hold more tokens than can be counted
LINES_A_FILE = 2**40  # a row's `place` is its line, counted on from the files before it

_BUYS = ("buy", "bought", "b", "true", "t", "yes", "y", "1", "1.0")
_SELLS = ("sell", "sold", "s", "false", "f", "no", "n", "0", "0.0")
_NEWS = ("create", "migrate")
_OTHER_LAUNCHPADS = "bonk|.*launchlab|moonshot"  # they share PumpPortal's feed
_DEXES = ("pump-amm", "pumpswap", "raydium", "raydium-cpmm")
_TEXTS = ("name", "symbol", "description", "website", "twitter", "telegram")

# Each column's type, and the file's columns that can fill it. It is stored only once a file has one of them.
_OPTIONAL = {
    "kind": ("VARCHAR", "side"),
    "sol": ("BIGINT", "sol_reserves"),
    "tokens": ("BIGINT", "token_reserves"),
    "cap": ("BIGINT", "market_cap"),
    "blur": ("FLOAT", "side"),
    "lamports": ("BIGINT", "sol_amount"),
    "units": ("BIGINT", "token_amount", "initial_buy"),
    "wallet": ("VARCHAR", "wallet"),
    "fee_bps": ("SMALLINT", "fee_bps"),
    "creator_fee_bps": ("SMALLINT", "creator_fee_bps"),
    "real_sol": ("BIGINT", "real_sol_reserves"),
    "slot": ("BIGINT", "slot"),
    "signature": ("VARCHAR", "signature"),
    "pooled": ("BOOLEAN", "pool"),
}
TABLES = """
CREATE TABLE stored (t BIGINT, mint VARCHAR, place BIGINT, backwards BOOLEAN);
CREATE TABLE labels (
    mint VARCHAR, t BIGINT, creator VARCHAR, mayhem BOOLEAN,
    name VARCHAR, symbol VARCHAR, description VARCHAR, website VARCHAR, twitter VARCHAR, telegram VARCHAR
)
"""


def define_rows(scratch: Scratch) -> None:
    stored = {row[0] for row in scratch.run("DESCRIBE stored")}
    blanks = [f"NULL::{kind} AS {column}" for column, (kind, *_) in _OPTIONAL.items() if column not in stored]
    scratch.run(f"CREATE OR REPLACE VIEW rows AS SELECT {', '.join(['*', *blanks])} FROM stored")


def _store(cells: Cells, columns: dict[str, str]) -> None:
    """Move the cells to the market's table."""
    queries = []
    for column, (kind, *sources) in _OPTIONAL.items():
        if any(source in cells for source in sources):
            queries.append(f"ALTER TABLE stored ADD COLUMN IF NOT EXISTS {column} {kind}")
        else:
            del columns[column]
    insert = f"INSERT INTO stored ({', '.join(columns)}) SELECT {', '.join(columns.values())} FROM cells"
    cells.scratch.run("; ".join([*queries, insert, "DROP TABLE cells"]))


def drop_other_launchpads(cells: Cells) -> int:
    if "pool" not in cells:
        return 0
    query = f"DELETE FROM cells WHERE regexp_full_match(lower(pool), '{_OTHER_LAUNCHPADS}')"
    return int(cells.scratch.one(query)[0])


def add_rows(cells: Cells, number: int) -> bool:
    """Add the market's `number`th file, and say whether its rows were in time order."""
    t = times_ms(cells)
    cells.forbid("mint", "mint IS NULL", "is blank")
    for column in ADDRESSES:
        cells.require_address(column)
    kind = _kind(cells)
    steps = f"SELECT {t} - lag({t}) OVER () AS step FROM cells"
    later, earlier = cells.scratch.one(f"SELECT count_if(step > 0), count_if(step < 0) FROM ({steps})")
    columns = {
        "t": t,
        "mint": "mint",
        "place": f"line + {number * LINES_A_FILE}",
        "backwards": str((earlier or 0) > max(1, later or 0)),
        "kind": kind,
        **_money(cells, kind),
        "wallet": cells["wallet"],
        "slot": numbers.slot(cells),
        "signature": cells["signature"],
        "pooled": f"lower({cells['pool']}) IN {_DEXES}",
    }
    require_whole_ending(cells)
    require_agreement(cells, columns)
    _add_labels(cells, t, kind)  # first, since storing a long file pushes its cells out to disk
    _store(cells, columns)
    return not earlier


def _kind(cells: Cells) -> str:
    """Several queries repeat this, so it is as short as the file allows."""
    if "side" not in cells or not cells.first("side", f"side NOT IN {('buy', 'sell', *_NEWS)}"):
        return cells["side"]
    side = "lower(side)"
    cells.require("side", f"{side} IN {_BUYS + _SELLS + _NEWS}", "buy or sell")
    return f"CASE WHEN {side} IN {_BUYS} THEN 'buy' WHEN {side} IN {_SELLS} THEN 'sell' ELSE {side} END"


def _money(cells: Cells, kind: str) -> dict[str, str]:
    """A row is priced by its reserves, or else by its market cap, or else by what was paid for its tokens."""
    sol = numbers.amount(cells, "sol_reserves", LAMPORTS_PER_SOL, 10**7)
    tokens = numbers.amount(cells, "token_reserves", UNITS_PER_TOKEN, 10**11)
    paid = numbers.amount(cells, "sol_amount", LAMPORTS_PER_SOL, 10**5)
    units = numbers.amount(cells, "token_amount", UNITS_PER_TOKEN, 10**9 + 1)
    first_units = numbers.amount(cells, "initial_buy", UNITS_PER_TOKEN, 10**9 + 1)
    exact = f"coalesce({sol.sql} > 0 AND {tokens.sql} > 0, false)"
    if not cells.first("mint", f"NOT {exact}"):
        exact = "true"  # which spares the later queries from working it out again
    cap = numbers.market_cap(cells, f"NOT {exact}")
    size = f"abs(coalesce({units.sql}, {first_units.sql}))"  # some exports sign amounts by side
    blank = " AND ".join(f"{cells[column]} IS NULL" for column in PRICES)
    sized = f"{kind} IS NOT NULL AND {paid.sql} IS NOT NULL AND {size} IS NOT NULL"
    unpriced = (
        f"({exact} OR {cap.sql} >= {LEAST_CAP} OR {kind} IN {_NEWS} OR ({blank} AND {sized})) IS NOT TRUE"
    )
    if exact != "true":
        _require_prices(cells, unpriced, sol)
    return {
        "sol": f"CASE WHEN {exact} THEN {sol.sql} END",
        "tokens": f"CASE WHEN {exact} THEN {tokens.sql} END",
        "cap": f"CASE WHEN NOT {exact} THEN if({cap.sql} >= {LEAST_CAP}, {cap.sql}, NULL) END",
        "blur": _blur(cells, exact, cap, paid, units),
        "lamports": f"abs({paid.sql})",
        "units": size,
        "fee_bps": numbers.rate(cells, "fee_bps"),
        "creator_fee_bps": numbers.rate(cells, "creator_fee_bps"),
        "real_sol": _real_sol(cells, sol, tokens),
    }


def _blur(cells: Cells, exact: str, cap: Amount, paid: Amount, units: Amount) -> str:
    """By what share of itself a row's token reserve may be wrong, for want of digits."""
    if "side" not in cells:
        return "0"
    rounded = f"regexp_matches({cells['token_reserves']}, '^\\d(\\.\\d{{0,8}})?[eE]')"  # by a spreadsheet
    # Each trade rounds in the pool's favour, so the curve's constant creeps up.
    creep = 3e-7
    return f"""CASE WHEN {exact} THEN if({rounded}, 1e-5, 0)
        WHEN {cap.sql} > 0 THEN {cap.step} / {cap.sql} + {creep}
        ELSE {paid.step + 1} / greatest(abs({paid.sql}), 1)
            + {units.step} / greatest(abs({units.sql}), 1e3) + {creep}
    END"""


def _real_sol(cells: Cells, sol: Amount, tokens: Amount) -> str:
    """A curve's real SOL, where it is not its virtual SOL less the usual 30."""
    real = numbers.amount(cells, "real_sol_reserves", LAMPORTS_PER_SOL, 10**4).sql
    unusual = f"abs({sol.sql} - {CURVE_START_SOL} - {real}::DOUBLE) > {LAMPORTS_PER_SOL // 50}"
    return f"CASE WHEN {real} >= 0 AND {unusual} AND {tokens.sql} >= {CURVE_END_TOKENS} THEN {real} END"


def _require_prices(cells: Cells, unpriced: str, sol: Amount) -> None:
    if not (found := cells.first("mint", unpriced)):
        return
    suspects = {
        "sol_reserves": f"({sol.sql} > 0) IS NOT TRUE",
        "token_reserves": "true",
        "market_cap": "true",
    }
    for column, wrong in suspects.items():
        if column in cells:
            cells.forbid(column, f"line = {found[0]} AND {wrong}", "is not above zero")
    for column in ("side", "sol_amount", "token_amount"):
        cells.forbid(column, f"line = {found[0]} AND {cells[column]} IS NULL", "is blank")


def _add_labels(cells: Cells, t: str, kind: str) -> None:
    """A coin's name and the like may be on any one of its rows."""
    creator = f"coalesce({cells['creator']}, CASE WHEN {kind} = 'create' THEN {cells['wallet']} END)"
    cells.require("mayhem", f"lower(mayhem) IN {_BUYS + _SELLS}", "true or false")
    mayhem = f"lower(mayhem) IN {_BUYS}" if "mayhem" in cells else "NULL::BOOLEAN"
    texts = [f"{cells[column]}[:{MAX_TEXT_CHARS}]" if column in cells else "NULL" for column in _TEXTS]
    told = [creator, *(column for column in _TEXTS if column in cells)]
    cells.scratch.run(
        f"""INSERT INTO labels SELECT mint, min({t}), {creator}, {mayhem}, {", ".join(texts)} FROM cells
        WHERE coalesce({", ".join(told)}) IS NOT NULL OR {mayhem}
        GROUP BY ALL"""
    )
