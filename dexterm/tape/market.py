"""A recorded market to trade on, whether it is a tape or someone's export of trades."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dexterm.core.events import MarketEvent, Trade
from dexterm.errors import DextermError
from dexterm.tape.read import Tape, is_tape


@dataclass(frozen=True)
class Market:
    about: str
    trades: int
    coins: int
    events: Callable[[], Iterable[MarketEvent]]  # from the start, each time that it is called


def open_market(path: Path, columns: dict[str, str] | None = None) -> Market:
    """Reads it all once, so that a bad line stops a run before it starts."""
    events: Callable[[], Iterable[MarketEvent]]
    if is_tape(path):
        tape = Tape(path)
        about = tape.header.about

        def events() -> Iterator[MarketEvent]:
            return (line for line in tape if isinstance(line, MarketEvent))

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
    return Market(about, trades, len(mints), events)
