"""A coin's facts, judged against a strategy's bounds."""

from math import inf
from typing import NamedTuple

from dexterm.core.coin import FACTS, Coin, Reader
from dexterm.core.strategy import Bounds, Entry


class Range(NamedTuple):
    fact: str
    read: Reader
    low: float
    high: float


def ranges(bounds: Bounds) -> list[Range]:
    limits = bounds.model_dump(exclude_none=True)
    return [
        Range(fact, read, limits.get(f"min_{fact}", -inf), limits.get(f"max_{fact}", inf))
        for fact, read in FACTS.items()
        if f"min_{fact}" in limits or f"max_{fact}" in limits
    ]


class Gates:
    def __init__(self, entry: Entry) -> None:
        self._ranges = ranges(entry)
        self._venue = None if entry.venue == "any" else entry.venue
        self._refuse_unknown = entry.unknown == "refuse"

    def failed(self, coin: Coin, now_ms: int) -> str | None:
        """The first gate that the coin does not pass."""
        if self._venue and coin.last and coin.last.venue != self._venue:
            return "venue"
        for fact, read, low, high in self._ranges:
            value = read(coin, now_ms)
            if value is None:
                if self._refuse_unknown:
                    return "unknown_" + fact
            elif value < low:
                return "min_" + fact
            elif value > high:
                return "max_" + fact
        return None
