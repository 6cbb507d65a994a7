"""A book's equity and drawdown through time, fed a line at a time, in flat memory."""

from bisect import bisect_right
from copy import deepcopy
from itertools import groupby
from typing import NamedTuple

from dexterm.core.book import Book
from dexterm.core.events import Gap, Line, Migration, Trade, Unpriced
from dexterm.core.records import Fill

MAX_POINTS = 2_000


class Point(NamedTuple):
    t: int
    lamports: int
    drawdown_pct: float  # below the highest equity so far


class Drawdown:
    """The deepest fall from a peak of equity."""

    def __init__(self, opening_lamports: int) -> None:
        self.peak_lamports = opening_lamports
        self.max_drawdown_lamports = 0
        self.max_drawdown_pct = 0.0

    def note(self, lamports: int) -> float:
        """Take in the equity, and give its fall in percent."""
        fall = self.peak_lamports - lamports
        if fall <= 0:
            self.peak_lamports = lamports
            return 0.0
        fall_pct = 100 * fall / (self.peak_lamports or 1)
        if fall > self.max_drawdown_lamports:
            self.max_drawdown_lamports = fall
        if fall_pct > self.max_drawdown_pct:
            self.max_drawdown_pct = fall_pct
        return fall_pct


class EquityCurve(Drawdown):
    """Equity is cash and what the positions would sell for, at every fill and every trade of a held coin.

    `book` is the curve's own copy. Thinning `points` keeps each stretch's high, low and deepest fall.
    """

    def __init__(self, opening: Book) -> None:
        super().__init__(opening.equity_lamports)
        self.book = deepcopy(opening)
        self.opening_lamports = self.lamports = opening.equity_lamports
        self.points: list[Point] = []
        self.now_ms = 0

    def add(self, line: Line) -> None:
        """Take any line of a run, in the tape's order."""
        if line.t > self.now_ms:
            self.now_ms = line.t
        if not self.points:
            self._mark()
        if type(line) is Fill or (type(line) is Trade and line.mint in self.book.positions):
            self.book.apply(line)
            self._mark()
        elif type(line) in (Migration, Unpriced, Gap):
            self.book.apply(line)

    def _mark(self) -> None:
        self.lamports = self.book.equity_lamports
        self.points.append(Point(self.now_ms, self.lamports, self.note(self.lamports)))
        if len(self.points) > MAX_POINTS:
            self.points = [self.points[0], *(p for part in self._parts(MAX_POINTS // 8) for p in _ends(part))]

    def _parts(self, count: int) -> list[list[Point]]:
        """The points after the first, in equal stretches of time. An empty stretch is left out."""
        start_ms = self.points[0].t
        span_ms = self.now_ms - start_ms + 1
        parts = groupby(self.points[1:], lambda point: (point.t - start_ms) * count // span_ms)
        return [list(part) for _, part in parts]

    def sampled(self, count: int) -> list[Point]:
        """Evenly spaced points for a chart: the equity at each, and the deepest fall since the last."""
        if not self.points:
            return []
        start_ms, times, columns, seen = self.points[0].t, [point.t for point in self.points], [], 1
        for column in range(count):
            t = start_ms + (self.now_ms - start_ms) * column // max(1, count - 1)
            reached = bisect_right(times, t)
            stretch = self.points[min(seen, reached - 1) : reached]
            columns.append(Point(t, stretch[-1].lamports, max(point.drawdown_pct for point in stretch)))
            seen = reached
        return columns


def _ends(part: list[Point]) -> list[Point]:
    places = range(len(part))
    kept = {
        min(places, key=lambda place: part[place].lamports),
        max(places, key=lambda place: part[place].lamports),
        max(places, key=lambda place: part[place].drawdown_pct),
        places[-1],
    }
    return [part[place] for place in sorted(kept)]
