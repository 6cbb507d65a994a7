"""Files whose every cell can be read, and that would still give a false market."""

from dexterm.core.pool import CURVE_SUPPLY
from dexterm.errors import DextermError
from dexterm.tape.importing.cells import Cells
from dexterm.tape.importing.columns import ADDRESSES, PRICES
from dexterm.tape.importing.delimited import CUT_FIX

SAMPLED_ROWS = 5_000
LEAST_ROWS = 5
ADDRESS_CHARS = 43  # nearly every address has 43 or 44
_PAIRED = {"sol_amount": "token_amount", "token_amount": "sol_amount"}


def require_whole_ending(cells: Cells) -> None:
    """A file may well end without a line break, but then its last cell must not have lost its end."""
    column, last = cells.open_column, "(SELECT max(line) FROM cells)"
    if column in ADDRESSES:
        shortest = f"(SELECT min(strlen({column})) FROM cells WHERE line < {last})"
        is_short = f"strlen({column}) < {ADDRESS_CHARS} AND strlen({column}) < {shortest}"
    elif column in (*PRICES, *_PAIRED, "slot", "fee_bps", "creator_fee_bps"):
        per = f"{cells[_PAIRED[column]]}::DOUBLE" if column in _PAIRED else "1"
        value = f"abs({column}::DOUBLE / nullif({per}, 0))"
        its_coin = f"mint = (SELECT mint FROM cells WHERE line = {last})"
        is_short = (
            f"{value} * 5 < (SELECT arg_max({value}, line) FROM cells WHERE {its_coin} AND line < {last})"
        )
    else:
        return
    problem = "ends the file, and looks cut short, as by a download that broke off"
    cells.forbid(column, f"line = {last} AND {is_short}", problem, CUT_FIX)


def require_agreement(cells: Cells, columns: dict[str, str]) -> None:
    """Where rows give both a trade and its pool, each vouches for the other. `columns` is their SQL."""
    if "side" not in cells or "token_amount" not in cells:
        return
    typed = ", ".join(
        f"{columns[name]} AS {name}" for name in ("kind", "sol", "tokens", "cap", "lamports", "units")
    )
    # Reserves are compared to ten tokens, since some sources round them.
    trades = cells.scratch.run(
        f"""SELECT lamports / units / coalesce(sol / (tokens - moved), cap / {CURVE_SUPPLY}), mint,
            round(tokens / 1e7), round((tokens - moved) / 1e7), round((tokens + moved) / 1e7)
        FROM (
            SELECT *, if(kind = 'sell', units, -units)::DOUBLE AS moved
            FROM (SELECT mint, {typed} FROM cells LIMIT {SAMPLED_ROWS})
            WHERE kind IN ('buy', 'sell') AND units > 1e9
        )"""
    )
    fits = [0.8 <= ratio <= 1.25 for ratio, _, _, _, _ in trades if ratio is not None]
    reserves = {(mint, tokens) for _, mint, tokens, _, _ in trades if tokens is not None}
    ending = sum((mint, before) in reserves for _, mint, _, before, _ in trades)
    beginning = sum((mint, after) in reserves for _, mint, _, _, after in trades)
    if len(fits) >= LEAST_ROWS and sum(fits) < len(fits) / 4:
        raise DextermError(
            f"In {cells.path}, what was paid for the tokens does not fit the reserves or the market cap.",
            "Amounts must be in SOL and not dollars, and reserves the virtual ones and not the real. "
            "To name another column:  --column sol_amount=THEIRS",
        )
    if beginning >= max(LEAST_ROWS, 1.25 * ending):
        raise DextermError(
            f"In {cells.path}, the reserves are those before each trade, or else buys and sells are swapped.",
            "Give the reserves after each trade, and the side as the trader saw it.",
        )
