"""A sweep as one HTML page, which sets tuned against held-out results."""

from typing import Any

from dexterm.measure.page import SIDE, render
from dexterm.measure.sweep import wording
from dexterm.measure.sweep.results import Row, Sweep
from dexterm.measure.sweep.space import shown
from dexterm.tape.describe import sol, sol_figure

MARGIN = 0.05  # of a scale's span, at each end


class _Scale:
    """From lamports to the chart's square. It always shows zero."""

    def __init__(self, values: list[int]) -> None:
        low, high = min(0, *values), max(0, *values)
        margin = (high - low) * MARGIN or 10**6
        self._low, self._span = low - margin, high - low + 2 * margin

    def across(self, lamports: int) -> str:
        return f"{SIDE * (lamports - self._low) / self._span:.1f}"

    def down(self, lamports: int) -> str:
        return f"{SIDE - SIDE * (lamports - self._low) / self._span:.1f}"

    def labels(self) -> list[str]:
        return [sol_figure(round(self._low + self._span * step / 4), 2, signed=True) for step in range(5)]


def _marked(sweep: Sweep) -> list[tuple[str, Row]]:
    """In the order of drawing."""
    return [*(("other", row) for row in sweep.rows[1:]), ("start", sweep.start), ("winner", sweep.rows[0])]


def _scatter(sweep: Sweep) -> dict[str, Any] | None:
    points = [
        (kind, row, row.result.train.profit_lamports, row.result.holdout.profit_lamports)
        for kind, row in _marked(sweep)
        if row.result.holdout
    ]
    if not points:
        return None
    interval = sweep.interval(sweep.rows[0])
    ends = [interval.low, interval.high] if interval else []
    tuned, held = _Scale([point[2] for point in points]), _Scale([point[3] for point in points] + ends)
    return {
        "points": [
            {
                "kind": kind,
                "path": f"M{tuned.across(train)} {held.down(holdout)}h0",
                "title": f"{shown(row.setting.values) or 'The starting strategy'}: "
                f"{sol(train, signed=True)} tuned, {sol(holdout, signed=True)} held out",
            }
            for kind, row, train, holdout in points
        ],
        "zero": f"M{tuned.across(0)} 0V{SIDE}M0 {held.down(0)}H{SIDE}",
        "interval": "M{} {}V{}".format(tuned.across(points[-1][2]), *map(held.down, ends)) if ends else "",
        "across": tuned.labels(),
        "down": held.labels()[::-1],
    }


def _figures(sweep: Sweep) -> list[tuple[str, str, str]]:
    winner, start = sweep.rows[0].result, sweep.start.result
    found = [("Winner, tuned", winner.train), ("Winner, held out", winner.holdout)]
    found += [("Start, tuned", start.train), ("Start, held out", start.holdout)]
    return [
        (label, sol(part.profit_lamports, signed=True), f"on {part.sums.count:,} of the coins")
        for label, part in found
        if part
    ]


def page(sweep: Sweep) -> str:
    keys = wording.varied_keys(sweep)
    ranked = [("start", sweep.start), *((str(rank), row) for rank, row in enumerate(sweep.rows, 1))]
    return render(
        "sweep/page.liquid",
        title=wording.title(sweep),
        about=wording.about(sweep),
        notices=sweep.notices,
        verdict=sweep.verdict._asdict(),
        has_winner=sweep.has_winner,
        winner=shown(sweep.rows[0].setting.values),
        figures=_figures(sweep),
        scatter=_scatter(sweep),
        side=SIDE,
        keys=keys,
        headings=wording.figure_headings(sweep),
        rows=[
            {"rank": rank, "cells": wording.value_cells(row, keys) + wording.figure_cells(sweep, row)}
            for rank, row in ranked
        ],
    )
