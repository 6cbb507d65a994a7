"""A book's equity and drawdown through time, fed a line at a time, in flat memory."""

from bisect import bisect_right
from copy import deepcopy
from operator import attrgetter
from typing import NamedTuple

from dexterm.core.book import Book
from dexterm.core.events import Gap, Line, Migration, Trade, Unpriced
from dexterm.core.records import Fill
from dexterm.tape.report.prices import thinned

MAX_POINTS = 2_000
# A chart draws a pause in trading that is longer than this as a short one, or it would be mostly flat.
LONG_PAUSE_MS = 30 * 60_000
DRAWN_PAUSE_MS = 30_000
_DRAWN, _CHARTED = attrgetter("drawn_ms"), (attrgetter("lamports"), attrgetter("drawdown_pct"))


class Point(NamedTuple):
    t: int
    lamports: int
    drawdown_pct: float  # below the highest equity so far
    drawn_ms: int  # how far along a chart it is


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
        self.points.append(Point(self.now_ms, self.lamports, self.note(self.lamports), self.drawn_ms))
        if len(self.points) > MAX_POINTS:
            self.points = thinned(self.points, MAX_POINTS // 8, _DRAWN, _CHARTED)

    @property
    def drawn_ms(self) -> int:
        """The length of a chart: the time so far, with each long pause between two marks cut short."""
        if not self.points:
            return 0
        pause_ms = self.now_ms - self.points[-1].t
        return self.points[-1].drawn_ms + (DRAWN_PAUSE_MS if pause_ms > LONG_PAUSE_MS else pause_ms)

    @property
    def skipped_ms(self) -> int:
        """The time that a chart leaves out."""
        return self.now_ms - self.points[0].t - self.drawn_ms if self.points else 0

    def time_at(self, drawn_ms: int) -> int:
        """The time at a place along a chart."""
        if drawn_ms >= self.drawn_ms:
            return self.now_ms
        before = self.points[self._reached(drawn_ms) - 1]
        return before.t + drawn_ms - before.drawn_ms

    def _reached(self, drawn_ms: int) -> int:
        return bisect_right(self.points, drawn_ms, key=_DRAWN)

    def sampled(self, count: int) -> list[Point]:
        """Evenly spaced points for a chart: the equity at each, and the deepest fall since the last."""
        if not self.points:
            return []
        columns, seen = [], 1
        for column in range(count):
            drawn_ms = self.drawn_ms * column // max(1, count - 1)
            reached = self._reached(drawn_ms)
            stretch = self.points[min(seen, reached - 1) : reached]
            deepest_pct = max(point.drawdown_pct for point in stretch)
            columns.append(Point(self.time_at(drawn_ms), stretch[-1].lamports, deepest_pct, drawn_ms))
            seen = reached
        return columns
