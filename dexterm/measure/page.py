"""A report as one HTML page that runs no script and fetches nothing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from liquid import Environment, FileSystemLoader, StrictUndefined

from dexterm.tape.describe import short, sol_figure
from dexterm.tape.report import wording
from dexterm.tape.report.equity import EquityCurve
from dexterm.tape.report.run import RunReport
from dexterm.tape.report.trips import RoundTrip

SIDE = 1_000  # of a chart's own square, which the page stretches to fit


def _chart(
    name: str, curve: EquityCurve, values: list[float], level: float, label: Callable[[float], str]
) -> dict[str, Any]:
    """A line in steps, since equity holds between marks, and the area between it and `level`."""
    start_ms, low, high = curve.points[0].t, min(*values, level), max(*values, level)

    def y(value: float) -> str:
        return f"{SIDE * ((high - value) / (high - low) if high > low else 0.5):.0f}"

    steps = "".join(
        f"H{SIDE * (point.t - start_ms) / max(1, curve.now_ms - start_ms):.1f}V{y(value)}"
        for point, value in zip(curve.points, values, strict=True)
    )
    return {
        "name": name,
        "line": f"M0 {y(level)}{steps}H{SIDE}",
        "level": y(level),
        "heights": [label(high + (low - high) * step / 4) for step in range(5)],
        "times": [
            wording.moment(start_ms + (curve.now_ms - start_ms) * step // 2)[5:16] for step in range(3)
        ],
    }


def _charts(curve: EquityCurve) -> list[dict[str, Any]]:
    if len(curve.points) < 2:
        return []
    equity: list[float] = [point.lamports for point in curve.points]
    falls = [-point.drawdown_pct for point in curve.points]
    return [
        _chart("Equity", curve, equity, curve.opening_lamports, lambda value: sol_figure(round(value))),
        _chart("Drawdown", curve, falls, 0, lambda value: f"{value:z.2f}%"),
    ]


def _row(trade: RoundTrip) -> dict[str, Any]:
    return {
        "name": trade.name,
        "mint": trade.mint,
        "short": short(trade.mint),
        "opened": wording.moment(trade.opened_ms)[5:],
        "held": "" if trade.closed_ms is None else f"{(trade.closed_ms - trade.opened_ms) / 1000:,.0f} s",
        "paid": sol_figure(trade.paid_lamports),
        "fees": sol_figure(trade.fee_lamports),
        "profit": sol_figure(trade.profit_lamports, signed=True),
        "gain": f"{trade.gain_pct:+.1f}%",
        "won": trade.profit_lamports > 0,
        "ending": wording.ending(trade),
    }


def render(template: str, **values: Any) -> str:
    """Every value is escaped."""
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(autoescape=True, undefined=StrictUndefined, loader=loader)
    return environment.get_template(template).render(**values)


def page(report: RunReport) -> str:
    most = max(report.refusals.values(), default=1)
    warning = wording.WARNINGS.get(report.condition)
    return render(
        "page.liquid",
        title=wording.title(report),
        period=wording.period(report),
        about=report.about,
        notices=([warning] if warning else []) + wording.notices(report),
        figures=wording.figures(report),
        charts=_charts(report.curve),
        side=SIDE,
        refusals=[
            {"reason": reason, "stage": stage, "count": f"{count:,}", "pct": f"{100 * count / most:.1f}"}
            for reason, stage, count in wording.refusals(report)
        ],
        trades=[_row(trade) for trade in report.trades],
    )
