"""The creators and names of the last day's coins: all that the facts need from one coin to another.

Like the book, it changes only by lines of a tape, and a tape's header holds it. So it outlasts a restart,
and the fields of `Seen` and `Past` are part of the format: add one only with a default.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from copy import copy
from typing import Literal, get_args

from msgspec import Struct

from dexterm.core.chain import ROUNDING_UNITS
from dexterm.core.events import Hole, Line, Listing, Past, Trade
from dexterm.core.folding import folded

REMEMBERED_MS = 24 * 3_600_000
MAX_REMEMBERED = 100_000  # coins

Dump = Literal["no", "maybe", "yes"]


class Seen(Struct, gc=False, omit_defaults=True):
    """One coin. It keeps what was counted for it, so that listing it again counts no later coin."""

    t: int
    mint: str
    creator: str | None = None
    past: Past | None = None
    name: str = ""  # folded
    symbol: str = ""
    name_copies: int | None = None
    creator_units: int = 0
    may_hold_more: bool = False  # the creator, by buys that were not seen
    unseen_sold_units: int = 0
    dump: Dump = "no"


class _Tally(dict[Hashable, int]):
    """How many coins have each key. One that none has takes no room."""

    def add(self, key: Hashable, by: int) -> None:
        if count := self.get(key, 0) + by:
            self[key] = count
        else:
            del self[key]


class Memory:
    def __init__(self, coins: Iterable[Seen] = ()) -> None:
        self.coins = OrderedDict((seen.mint, copy(seen)) for seen in coins)  # oldest first
        self._launches = {dump: _Tally() for dump in get_args(Dump)}  # by creator
        self._names, self._symbols, self._both = _Tally(), _Tally(), _Tally()
        for seen in self.coins.values():
            self._tally(seen, 1)

    def apply(self, line: Line) -> None:
        if type(line) is Trade:
            self.trade(line)
        elif type(line) is Listing:
            self._list(line)
        elif type(line) is Hole and (seen := self.coins.get(line.mint)) and seen.creator:
            self._miss(seen, line)

    def adopt(self, mint: str, seen: Seen | None) -> None:
        """Take a coin as another memory has it, for a core that is shown only part of a market."""
        if before := self.coins.pop(mint, None):
            self._tally(before, -1)
        if seen:
            self.coins[mint] = copy(seen)
            self._tally(seen, 1)

    def trade(self, trade: Trade) -> None:
        seen = self.coins.get(trade.mint)
        if seen is None or trade.wallet != seen.creator or not (trade.wallet and trade.side):
            return
        if trade.side == "buy":
            seen.creator_units += trade.units or 0
            seen.may_hold_more = seen.may_hold_more or trade.units is None
            return
        if trade.units is None:
            seen.unseen_sold_units += seen.creator_units + 1
        else:
            seen.creator_units = max(0, seen.creator_units - trade.units)
        if seen.creator_units <= ROUNDING_UNITS and not seen.may_hold_more:
            self._mark(seen, "yes")
        elif seen.creator_units <= ROUNDING_UNITS + seen.unseen_sold_units:
            self._mark(seen, "maybe")

    def _miss(self, seen: Seen, hole: Hole) -> None:
        if hole.side == "buy":
            seen.may_hold_more = True
            return
        seen.unseen_sold_units += hole.units
        could_sell = seen.creator_units or seen.may_hold_more
        if could_sell and seen.creator_units <= ROUNDING_UNITS + seen.unseen_sold_units:
            self._mark(seen, "maybe")

    def _mark(self, seen: Seen, dump: Dump) -> None:
        if seen.dump not in (dump, "yes"):
            self._tally(seen, -1)
            seen.dump = dump
            self._tally(seen, 1)

    def _list(self, listing: Listing) -> None:
        if not (listing.creator or listing.name or listing.symbol):
            return
        self._forget(listing.t - REMEMBERED_MS, room=listing.mint not in self.coins)
        if seen := self.coins.get(listing.mint):
            self._tally(seen, -1)
        else:
            seen = self.coins[listing.mint] = Seen(listing.t, listing.mint)
        if listing.creator and seen.creator is None:
            seen.creator, seen.may_hold_more = listing.creator, not listing.launch
            seen.past = listing.past or self._past(listing.creator)
        if seen.name_copies is None:
            seen.name, seen.symbol = folded(listing.name), folded(listing.symbol)
            if seen.name or seen.symbol:
                seen.name_copies = self._copies(seen) if listing.name_copies is None else listing.name_copies
        self._tally(seen, 1)

    def _past(self, creator: str) -> Past:
        launches = self._launches
        maybe, dumps = launches["maybe"].get(creator, 0), launches["yes"].get(creator, 0)
        return Past(launches["no"].get(creator, 0) + maybe + dumps, dumps, maybe)

    def _copies(self, seen: Seen) -> int:
        name, symbol = seen.name, seen.symbol
        return self._names.get(name, 0) + self._symbols.get(symbol, 0) - self._both.get((name, symbol), 0)

    def _tally(self, seen: Seen, by: int) -> None:
        if seen.creator:
            self._launches[seen.dump].add(seen.creator, by)
        if seen.name:
            self._names.add(seen.name, by)
        if seen.symbol:
            self._symbols.add(seen.symbol, by)
        if seen.name and seen.symbol:
            self._both.add((seen.name, seen.symbol), by)

    def _forget(self, until_ms: int, *, room: bool) -> None:
        coins = self.coins
        while coins and (len(coins) + room > MAX_REMEMBERED or next(iter(coins.values())).t <= until_ms):
            self._tally(coins.popitem(last=False)[1], -1)
