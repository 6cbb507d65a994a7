"""A coin's facts, judged against a strategy's bounds."""

from math import inf
from typing import NamedTuple

from dexterm.core.coin import Coin
from dexterm.core.counts import Span
from dexterm.core.facts import ALL_FACTS, Reader
from dexterm.core.strategy import Bounds, Entry


class Range(NamedTuple):
    fact: str
    read: Reader
    low: float
    high: float


def ranges(bounds: Bounds) -> list[Range]:
    limits = bounds.model_dump(exclude_none=True)
    return [
        Range(name, fact.read, limits.get(f"min_{name}", -inf), limits.get(f"max_{name}", inf))
        for name, fact in ALL_FACTS.items()
        if f"min_{name}" in limits or f"max_{name}" in limits
    ]


def _missed(fact: str, ends: Span, low: float, high: float) -> str | None:
    """Under holes a gate must hold whoever made the missing trades, even where unknown facts are allowed."""
    least, most = ends
    if most < low:
        return "min_" + fact
    if least > high:
        return "max_" + fact
    return "unknown_" + fact if least < low or most > high else None


class Gates:
    def __init__(self, entry: Entry) -> None:
        # Plain tuples unpack fastest, and no reason is spelled out afresh for each trade.
        self._ranges = [(*each, "min_" + each.fact, "max_" + each.fact) for each in ranges(entry)]
        self._venue = None if entry.venue == "any" else entry.venue
        self._refuse_unknown = entry.unknown == "refuse"

    def failed(self, coin: Coin, now_ms: int) -> str | None:
        """The first gate that the coin does not pass."""
        if self._venue and coin.last and coin.last.venue != self._venue:
            return "venue"
        for fact, read, low, high, too_low, too_high in self._ranges:
            if coin.unseen and (span := ALL_FACTS[fact].span) and (ends := span(coin, now_ms)):
                if reason := _missed(fact, ends, low, high):
                    return reason
            elif (value := read(coin, now_ms)) is None:
                if self._refuse_unknown:
                    return "unknown_" + fact
            elif value < low:
                return too_low
            elif value > high:
                return too_high
        return None
