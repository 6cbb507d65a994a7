"""dexterm tape import"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.cli.paths import typed
from dexterm.errors import UsageError
from dexterm.tape.format import Header
from dexterm.tape.market import open_market
from dexterm.tape.write import require_new, write_tape

Columns = Annotated[
    tuple[str, ...],
    Parameter(
        help="OURS=THEIRS names a column that is not recognised, such as mint=ca. Repeat it as needed."
    ),
]


def column_map(columns: tuple[str, ...]) -> dict[str, str]:
    pairs = [column.partition("=") for column in columns]
    if wrong := [ours for ours, _, theirs in pairs if not theirs]:
        raise UsageError(f'--column "{wrong[0]}" has no second half.', "Write it as:  --column mint=ca")
    return {ours.strip().lower(): theirs for ours, _, theirs in pairs}


def import_(file: Path, /, *, out: Path, column: Columns = (), as_json: AsJson = False) -> None:
    """Turn a CSV or JSON Lines file of trades into a tape.

    Parameters
    ----------
    file
        Rows of time, mint, and reserves or a market cap in SOL. It may be gzipped. Or a recording's folder.
    out
        The tape to write; a name ending in .gz compresses it.
    """
    require_new(out)
    market = open_market(file, column_map(column))
    write_tape(out, Header(holds="market", about=market.about), market.events())
    if as_json:
        return say_json({"tape": str(out), "trades": market.trades, "coins": market.coins})
    say(f"✓ {out}: {market.trades:,} trades of {market.coins:,} coins.", "green")
    return say(f"  Trade on it:  dexterm autotrade run momentum --paper --engine rules --market {typed(out)}")
