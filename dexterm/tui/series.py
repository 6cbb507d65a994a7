"""A value through time, in bounded memory."""

from bisect import bisect_right
from collections.abc import Iterable
from math import inf

Point = tuple[int, float]
_BARS = "▁▂▃▄▅▆"  # short of a full cell, so that one row does not run into the next


class Series:
    """Once full, it keeps only the low and the high of each few points, so no spike is lost."""

    __slots__ = ("_limit", "points")

    def __init__(self, points: Iterable[Point] = (), limit: int = 400) -> None:
        self.points, self._limit = list(points), limit

    def add(self, t: int, value: float) -> None:
        points = self.points
        if points:  # a poll can tell of a trade before the subscription brings the ones that led to it
            t = max(t, points[-1][0])
        points.append((t, value))
        if len(points) > self._limit:
            grain_ms = (t - points[0][0]) * 4 // self._limit + 1
            spans: dict[int, list[Point]] = {}
            for point in points[1:-1]:
                spans.setdefault(point[0] // grain_ms, []).append(point)
            points[1:-1] = [point for each in spans.values() for point in _extremes(each)]

    def until(self, t: int) -> list[Point]:
        return self.points[: bisect_right(self.points, (t, inf))]

    def spark(self, width: int) -> str:
        points = self.points
        if len(points) < 2:
            return ""
        columns = min(width, len(points))
        values = [points[column * (len(points) - 1) // (columns - 1)][1] for column in range(columns)]
        low, reach = min(values), max(values) - min(values) or 1
        return "".join(_BARS[round((value - low) / reach * (len(_BARS) - 1))] for value in values)


def _extremes(points: list[Point]) -> list[Point]:
    low, high = (pick(points, key=lambda point: point[1]) for pick in (min, max))
    return [point for point in points if point is low or point is high][:2]
