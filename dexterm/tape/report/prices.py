"""A coin's price through one position and a little past it, with the position's fills, in flat memory."""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any, TypeVar

from dexterm.core.events import Migration, Trade
from dexterm.core.price import Priced
from dexterm.core.records import Fill

MAX_POINTS = 400
MIN_AFTERMATH_MS = 15_000

Quote = tuple[int, float]  # a time and a price
Mark = TypeVar("Mark")
_TIME, _PRICE = itemgetter(0), itemgetter(1)


def thinned(
    marks: list[Mark],
    stretches: int,
    along: Callable[[Any], int] = _TIME,
    values: Sequence[Callable[[Any], float]] = (_PRICE,),
) -> list[Mark]:
    """The first, and of each equal stretch the last, and the high and the low of each value."""
    start, kept = along(marks[0]), marks[:1]
    span = max(0, along(marks[-1]) - start) + 1
    for _, group in groupby(marks[1:], lambda mark: (along(mark) - start) * stretches // span):
        part = list(group)
        columns = [list(map(value, part)) for value in values]
        places = {column.index(end(column)) for column in columns for end in (min, max)}
        kept += [part[place] for place in sorted(places | {len(part) - 1})]
    return kept


class PricePath:
    """It goes on for half as long again as the position was held, to show what the last sale missed."""

    def __init__(self, t: int, price: float) -> None:
        self.quotes: list[Quote] = [(t, price)]
        self.fills: list[Fill] = []
        self.until_ms = inf
        self._belief = Priced(price=price)

    def add(self, line: Trade | Migration | Fill) -> None:
        if isinstance(line, Fill):
            self.fills.append(line)
            self._note(line.t, line.pool.price)
        elif isinstance(line, Migration):
            self._belief.migrating = True
        elif self._belief.believe(line):
            self._note(line.t, self._belief.price)

    def close(self, t: int) -> None:
        self.until_ms = t + max(MIN_AFTERMATH_MS, (t - self.quotes[0][0]) // 2)

    def _note(self, t: int, price: float) -> None:
        self.quotes.append((max(t, self.quotes[-1][0]), price))
        if len(self.quotes) > MAX_POINTS:
            self.quotes = thinned(self.quotes, MAX_POINTS // 6)


class PricePaths:
    """One path for each position, in the order in which they were opened."""

    def __init__(self) -> None:
        self.paths: list[PricePath] = []
        self.followed: dict[str, list[PricePath]] = {}  # a coin's last is its open position's

    def open(self, mint: str, t: int, price: float) -> None:
        self.paths.append(PricePath(t, price))
        self.followed.setdefault(mint, []).append(self.paths[-1])

    def fill(self, fill: Fill, *, closes: bool) -> None:
        path = self.followed[fill.mint][-1]
        path.add(fill)
        if closes:
            path.close(fill.t)

    def follow(self, line: Trade | Migration) -> None:
        """Take a line of a coin that is `followed`."""
        paths = self.followed[line.mint]
        if line.t > paths[0].until_ms:
            paths[:] = [path for path in paths if line.t <= path.until_ms]
        for path in paths:
            if line.t <= path.until_ms:
                path.add(line)
        if not paths:
            del self.followed[line.mint]
