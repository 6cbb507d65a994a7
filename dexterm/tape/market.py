"""A recorded market to trade on, whether it is a tape, a folder of parts or someone's export of trades."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dexterm.core.events import MarketEvent, Trade
from dexterm.errors import DextermError, UsageError
from dexterm.tape.parts import joined, market_in, parts_in
from dexterm.tape.read import Tape, is_tape
from dexterm.tape.silence import with_gaps


@dataclass(frozen=True)
class Market:
    about: str
    trades: int
    coins: int
    events: Callable[[], Iterable[MarketEvent]]  # from the start, each time that it is called


def open_market(path: Path, columns: dict[str, str] | None = None) -> Market:
    """Reads it all once, so that a bad line stops a run before it starts."""
    events: Callable[[], Iterable[MarketEvent]]
    if columns and (path.is_dir() or is_tape(path)):
        raise UsageError(f"{path} is dexterm's own recording, which has no columns.", "Drop --column.")
    if path.is_dir():
        if not (parts := parts_in(path)):
            fix = "Give a tape, a file of trades, or the folder that `dexterm tape record` wrote to."
            raise DextermError(f"{path} is a folder with no parts of a recording in it.", fix)
        about, events = Tape(parts[0]).header.about, partial(joined, parts)
    elif is_tape(path):
        tape = Tape(path)
        if tape.header.holds not in ("run", "market"):
            raise DextermError(f"{path} holds a {tape.header.holds}, and no trades.", "Is it the right file?")
        about, events = tape.header.about, partial(market_in, tape)
    else:
        from dexterm.tape.importing import import_trades

        about, events = f"Market: {path.name}", import_trades(path, columns or {}).__iter__
    trades, mints = 0, set()
    for event in events():
        if type(event) is Trade:
            trades += 1
            mints.add(event.mint)
    if not trades:
        raise DextermError(f"{path} holds no trades.", "Is it the right file?")
    return Market(about, trades, len(mints), lambda: with_gaps(events()))
