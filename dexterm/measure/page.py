"""A report as one HTML page that runs no script and fetches nothing."""

from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any

from liquid import CachingFileSystemLoader, Environment, StrictUndefined

from dexterm.core.facts import ALL_FACTS
from dexterm.measure.price_chart import price_chart
from dexterm.tape.describe import short, sol_figure
from dexterm.tape.report import wording
from dexterm.tape.report.breakdowns import FactRow
from dexterm.tape.report.equity import EquityCurve
from dexterm.tape.report.findings import band_range, findings
from dexterm.tape.report.prices import PricePath
from dexterm.tape.report.run import RunReport
from dexterm.tape.report.trips import RoundTrip

SIDE = 1_000  # of a chart's own square, which the page stretches to fit
TRADES_A_SHEET = 100  # a browser lays out only the sheets that are open
STANDOUTS = 3


def _chart(
    name: str, curve: EquityCurve, values: list[float], level: float, label: Callable[[float], str]
) -> dict[str, Any]:
    """A line in steps, since equity holds between marks, and the area between it and `level`."""
    low, high = min(*values, level), max(*values, level)

    def y(value: float) -> str:
        return f"{SIDE * ((high - value) / (high - low) if high > low else 0.5):.0f}"

    steps = "".join(
        f"H{SIDE * point.drawn_ms / max(1, curve.drawn_ms):.1f}V{y(value)}"
        for point, value in zip(curve.points, values, strict=True)
    )
    return {
        "name": name,
        "line": f"M0 {y(level)}{steps}H{SIDE}",
        "level": y(level),
        "heights": [label(high + (low - high) * step / 4) for step in range(5)],
        "times": [wording.moment(curve.time_at(curve.drawn_ms * step // 2))[5:16] for step in range(3)],
        "note": wording.skipped(curve),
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


Charted = tuple[RoundTrip, PricePath | None]


def _row(report: RunReport, trade: RoundTrip, path: PricePath | None, stretches: int = 16) -> dict[str, Any]:
    return {
        "name": trade.name,
        "mint": trade.mint,
        "short": short(trade.mint),
        "opened": wording.when(report, trade.opened_ms),
        "held": "" if trade.closed_ms is None else wording.duration(trade.closed_ms - trade.opened_ms),
        "paid": sol_figure(trade.paid_lamports),
        "fees": sol_figure(trade.fee_lamports),
        "profit": sol_figure(trade.profit_lamports, signed=True),
        "gain": wording.gain(trade.gain_pct),
        "best": wording.gain(trade.best_pct),
        "worst": wording.gain(trade.worst_pct),
        "result": _result(trade.profit_lamports),
        "ending": wording.ending(trade),
        "price": path and price_chart(trade, path, stretches),
    }


def _result(amount: float) -> str:
    return "gain" if amount > 0 else "loss"


def _standouts(report: RunReport, trades: list[Charted]) -> list[dict[str, Any]]:
    """The worst few and the best few, drawn large."""
    ranked = sorted(trades, key=lambda charted: charted[0].profit_lamports)
    if len(ranked) > 2 * STANDOUTS:
        ranked = ranked[:STANDOUTS] + ranked[: -STANDOUTS - 1 : -1]
    return [_row(report, trade, path, stretches=100) | {"facts": _known(trade)} for trade, path in ranked]


def _known(trade: RoundTrip) -> list[str]:
    known = (fact for fact in ALL_FACTS.values() if fact.name in trade.facts)
    return [f"{fact.word} {fact.shown(trade.facts[fact.name])}" for fact in known]


def _sheets(report: RunReport, trades: list[Charted]) -> list[dict[str, Any]]:
    sheets = []
    for start in range(0, len(trades), TRADES_A_SHEET):
        part = trades[start : start + TRADES_A_SHEET]
        profit = sum(trade.profit_lamports for trade, _ in part)
        since = wording.when(report, part[0][0].opened_ms)
        sheets.append(
            {
                "label": f"{start + 1:,} to {start + len(part):,}, from {since}",
                "profit": sol_figure(profit, signed=True),
                "result": _result(profit),
                "trades": [_row(report, trade, path) for trade, path in part],
            }
        )
    return sheets


def _facts(rows: list[FactRow]) -> list[dict[str, Any]]:
    """All bars share one scale, so that one fact can be set against another."""
    bands = [[band for band in (*row.bands, row.unknown) if band] for row in rows]
    widest = max((abs(band.gain_pct) for each in bands for band in each), default=0) or 1
    return [
        {
            "name": row.fact,
            "meaning": ALL_FACTS[row.fact].meaning,
            "clear": row.clear,
            "bands": [
                {
                    "range": band_range(row.fact, band),
                    "trades": f"{band.trades:,}",
                    "profit": sol_figure(band.profit_lamports, signed=True),
                    "gain": wording.gain(band.gain_pct),
                    "result": _result(band.gain_pct),
                    "pct": f"{50 * abs(band.gain_pct) / widest:.1f}",
                }
                for band in each
            ],
        }
        for row, each in zip(rows, bands, strict=True)
    ]


def _funnel(report: RunReport) -> list[dict[str, Any]]:
    rows = wording.funnel(report.funnel.steps())
    launches = max(1, rows[0][1])
    return [
        {"label": label, "coins": f"{coins:,}", "pct": f"{100 * coins / launches:.1f}", "causes": causes}
        for label, coins, causes in rows
    ]


def render(template: str, **values: Any) -> str:
    """Every value is escaped."""
    loader = CachingFileSystemLoader(Path(__file__).parent, auto_reload=False)
    environment = Environment(autoescape=True, undefined=StrictUndefined, loader=loader)
    return environment.get_template(template).render(**values)


def page(report: RunReport) -> str:
    most = max(report.refusals.values(), default=1)
    trades: list[Charted] = list(zip_longest(report.trades, report.prices.paths if report.prices else []))
    return render(
        "page.liquid",
        title=wording.title(report),
        period=wording.period(report),
        about=report.about,
        notices=wording.opening_notices(report),
        figures=wording.figures(report),
        findings=findings(report),
        charts=_charts(report.curve),
        side=SIDE,
        exit_headings=wording.EXIT_HEADINGS,
        exits=wording.exits(report),
        funnel=_funnel(report),
        facts=_facts(wording.varied_facts(report)),
        other_facts=wording.other_facts(report),
        refusals=[
            {"reason": reason, "stage": stage, "count": f"{count:,}", "pct": f"{100 * count / most:.1f}"}
            for reason, stage, count in wording.refusals(report)
        ],
        standouts=_standouts(report, trades),
        sheets=_sheets(report, trades),
    )
