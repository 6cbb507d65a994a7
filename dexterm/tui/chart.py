"""A line chart in Braille dots, quick enough to redraw at every key."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import floor, log10
from operator import itemgetter

from textual.geometry import Size

from dexterm.core.records import Fill
from dexterm.tape.describe import clock
from dexterm.tape.report.equity import DRAWN_PAUSE_MS, LONG_PAUSE_MS
from dexterm.tui.canvas import Canvas, Runs
from dexterm.tui.faults import trouble
from dexterm.tui.series import Point
from dexterm.tui.words import BAD, DIM, FAINT, GOOD, time_of_day

_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))  # by column, then by row
_MARKS = {"B": f"bold reverse {GOOD}", "S": f"bold reverse {BAD}"}
TWO_DAYS_MS = 2 * 86_400_000


def _heights(points: Sequence[Point], end_ms: int, count: int) -> list[tuple[float, float]]:
    """The low and the high in each column. A value holds until the next."""
    start_ms, value = points[0]
    columns: list[list[float]] = [[] for _ in range(count)]
    for t, each in points:
        columns[(t - start_ms) * (count - 1) // max(1, end_ms - start_ms)].append(each)
    heights = []
    for column in columns:
        values = [value, *column]
        heights.append((min(values), max(values)))
        value = values[-1]
    return heights


def _value_at(points: Sequence[Point], t: int) -> float:
    return points[max(0, bisect_right(points, t, key=itemgetter(0)) - 1)][1]


def _axis(low: float, high: float, rows: int) -> list[str]:
    """A label for both ends and every other row, with enough digits to tell them apart."""
    digits = min(12, max(0, 1 - floor(log10((high - low) / rows * 3))))
    form = f",.{digits}f" if high < 1e12 else ".2e"
    values = (high - (high - low) * row / (rows - 1) for row in range(rows))
    labelled = {0, *range(0, rows - 2, 2), rows - 1}
    return [format(value, form) if row in labelled else "" for row, value in enumerate(values)]


def _without_pauses(points: Sequence[Point]) -> list[Point]:
    """As a report draws equity, or days of standing still would squeeze the trading into a column."""
    drawn = [points[0]]
    for (before_ms, _), (t, value) in pairwise(points):
        pause_ms = t - before_ms
        drawn.append((drawn[-1][0] + (DRAWN_PAUSE_MS if pause_ms > LONG_PAUSE_MS else pause_ms), value))
    return drawn


def _times(start_ms: int, end_ms: int, note: str, width: int) -> str:
    first, last = (
        clock(t)[:10] if end_ms - start_ms > TWO_DAYS_MS else time_of_day(t) for t in (start_ms, end_ms)
    )
    room = width - len(first) - len(last)
    return first + (note if len(note) + 2 <= room else "").center(room) + last if room > 0 else ""


def _marked(cells: Sequence[str], style: str) -> Runs:
    return [(part, _MARKS.get(part, style)) for part in re.split("([BS])", "".join(cells))]


def draw(
    points: Sequence[Point],
    now_ms: int,
    fills: Iterable[Fill],
    width: int,
    height: int,
    *,
    is_equity: bool = False,
) -> list[Runs]:
    """What lies after `now_ms` is grey."""
    rows, start_ms = height - 1, points[0][0]
    end_ms = true_end_ms = max(now_ms, points[-1][0])
    if is_equity:
        points = _without_pauses([*points, (end_ms, points[-1][1])])
        now_ms = end_ms = points[-1][0]
    low, high = min(value for _, value in points), max(value for _, value in points)
    if high - low <= high * 1e-9:  # flat, so it lies along the lowest label
        high = high * 1.01 or 1
    labels = _axis(low, high, rows)
    margin = max(map(len, labels))
    columns = max(1, width - margin - 1)

    def level(value: float) -> int:
        return round((high - value) / (high - low) * (rows * 4 - 1))

    def place(t: int) -> int:
        return (t - start_ms) * (columns * 2 - 1) // max(1, end_ms - start_ms)

    cells = [[0] * columns for _ in range(rows)]
    heights = _heights(points, end_ms, columns * 2)
    for x, (least, most) in enumerate(heights):
        for y in range(level(most), level(least) + 1):
            cells[y // 4][x // 2] |= _DOTS[x % 2][y % 4]
    grid = [[chr(0x2800 + dots) if dots else " " for dots in row] for row in cells]
    for fill in fills:
        if start_ms <= fill.t <= end_ms:
            row = level(_value_at(points, fill.t)) // 4
            grid[row][place(fill.t) // 2] = "B" if fill.side == "buy" else "S"
    colour = GOOD if _value_at(points, now_ms) >= points[0][1] else BAD
    past = columns if now_ms == end_ms else max(0, place(now_ms) // 2 + 1)
    plot = [
        [
            (label.rjust(margin), DIM),
            ("┤" if label else "│", FAINT),
            *_marked(row[:past], colour),
            *_marked(row[past:], DIM),
        ]
        for label, row in zip(labels, grid, strict=True)
    ]
    times = _times(start_ms, true_end_ms, "long pauses left out" if end_ms < true_end_ms else "", columns)
    return [*plot, [(" " * (margin + 1) + times, DIM)]]


class Chart(Canvas):
    """B and S mark the book's own buys and sales."""

    empty = "No price yet."
    _shown: tuple[list[Point], int, list[Fill], bool] = ([], 0, [], False)

    def plot(
        self, points: Iterable[Point], now_ms: int, fills: Iterable[Fill] = (), *, is_equity: bool = False
    ) -> None:
        if (shown := (list(points), now_ms, list(fills), is_equity)) != self._shown:
            self._shown = shown
            self.repaint()

    def draw(self, places: Sequence[int], size: Size) -> list[Runs]:
        lines = self._plotted(*size)
        return [lines[y] if y < len(lines) else [("", "")] for y in places]

    def _plotted(self, width: int, height: int) -> list[Runs]:
        points, now_ms, fills, is_equity = self._shown
        if not points or height < 3:
            return [[("" if points else self.empty, DIM)]]
        try:
            return draw(points, now_ms, fills, width, height, is_equity=is_equity)
        except Exception as failure:
            return [[(line.plain, BAD)] for line in trouble(failure).wrap(self.app.console, width)]
