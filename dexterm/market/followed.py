"""What is known of a coin that is followed beyond its trades, and what has been said of it."""

from math import inf
from time import monotonic

from msgspec import Struct, structs

from dexterm.core.events import Listing, Lookup, Trade
from dexterm.core.price import ABSURD_JUMP
from dexterm.market.dexscreener import Pair
from dexterm.market.rugcheck import Report


class Followed(Struct):
    pool: str | None = None  # the pool that prices it, kept so that a position never hops between pools
    pair: Pair | None = None  # that pool as DexScreener last saw it
    listing: Listing | None = None
    searched_at: float = -inf
    report: Report | None = None
    report_due: float = 0.0
    priced: bool = False
    leapt: bool = False  # its last quote was DexScreener's, and wildly unlike the one before
    sent: dict[type, tuple[Trade | Lookup, float]] = {}

    def is_due(self, event: Trade | Lookup, again_s: float) -> bool:
        """Whether it differs from the last of its kind, or that one is old. If so it becomes the last."""
        timeless = structs.replace(event, t=0)
        last, sent_at = self.sent.get(type(event), (None, -inf))
        if last == timeless and monotonic() - sent_at <= again_s:
            return False
        self.sent[type(event)] = (timeless, monotonic())
        if isinstance(event, Trade) and isinstance(last, Trade):
            low, high = sorted((last.pool.price, event.pool.price))
            self.leapt = event.delay_ms > 0 and high > low * ABSURD_JUMP
        return True
