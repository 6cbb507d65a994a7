"""The tool that reads a run's report. A model picks a run by its number, and never names a file."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from dexterm.analyst.tool import Output, Tool, World
from dexterm.core.firewall import Untrusted, escape, wrap
from dexterm.errors import DextermError
from dexterm.home.runs import recent_runs
from dexterm.tape.describe import sol
from dexterm.tape.report import wording
from dexterm.tape.report.findings import band_range, findings
from dexterm.tape.report.run import RunReport, read_run
from dexterm.tape.report.trips import RoundTrip

MAX_ROWS = 6
MAX_LINE_CHARS = 300


def _ours(lines: list[str]) -> list[str]:
    """These are dexterm's own words, but their reasons were read from a file."""
    return [escape(Untrusted(line.replace("$", "USD ")), MAX_LINE_CHARS) for line in lines]


def _summary(report: RunReport) -> list[str]:
    figures = [f"{label}: {value} ({note})" for label, value, note in wording.figures(report)]
    exits = [
        f"Exit {row.reason}: {sol(row.profit_lamports, signed=True)}, sales={row.sales}"
        for row in report.by_exit
    ]
    return _ours([*findings(report), *wording.notices(report)[:2], *figures, *exits])


def _facts(report: RunReport) -> list[str]:
    lines = ["Mean gain by each fact at entry:"]
    for row in wording.varied_facts(report)[:MAX_ROWS]:
        bands = (
            f"{band_range(row.fact, band)} gave {wording.gain(band.gain_pct)} (trades={band.trades})"
            for band in filter(None, [*row.bands, row.unknown])
        )
        lines.append(f"{row.fact}, {'a clear effect' if row.clear else 'may be luck'}: {'; '.join(bands)}")
    return _ours(lines + wording.other_facts(report)) if report.trades else ["Nothing was traded."]


def _funnel(report: RunReport) -> list[str]:
    rows = wording.funnel(report.funnel.steps())
    return _ours([f"{coins} {label}. Lost here: {causes or 'none'}" for label, coins, causes in rows])


def _trade(trade: RoundTrip) -> str:
    gains = f"gain={wording.gain(trade.gain_pct)} best={wording.gain(trade.best_pct)}"
    [figures] = _ours([f"{sol(trade.profit_lamports, signed=True)} {gains} exit={wording.ending(trade)}"])
    return f"{trade.mint} {wrap(Untrusted(trade.name), 'name')} {figures}"


def _extremes(report: RunReport, *, best: bool) -> list[str]:
    trades = sorted(report.trades, key=lambda trade: trade.profit_lamports, reverse=best)
    return [_trade(trade) for trade in trades[:MAX_ROWS]] or ["Nothing was traded."]


_PARTS: dict[str, Callable[[RunReport], list[str]]] = {
    "summary": _summary,
    "facts": _facts,
    "funnel": _funnel,
    "worst": partial(_extremes, best=False),
    "best": partial(_extremes, best=True),
}


def _read(path: Path) -> RunReport:
    try:
        report = read_run(path)
    except DextermError:  # whose words may quote the file
        raise DextermError("That run's tape cannot be read. `dexterm report` can say why.") from None
    if report.condition == "edited":
        raise DextermError(wording.WARNINGS["edited"])
    return report


class ReadRun(Tool):
    """Why the user's backtest or live paper trading won or lost: its profit, exits, fees and lessons."""

    tool_name = "read_run"
    run_number: Annotated[int, Field(ge=1, description="1, the default, is the latest run")] = 1
    part: Literal["summary", "facts", "funnel", "worst", "best"] = "summary"

    async def run(self, world: World) -> Output:
        runs = recent_runs()
        if not runs:
            raise DextermError("There is no run yet.", "The user makes one with `dexterm autotrade run`.")
        if self.run_number > len(runs):
            raise DextermError(f"There is no such run: the oldest is number {len(runs)}.")
        path = runs[self.run_number - 1]
        report = await asyncio.to_thread(_read, path)
        kind = "the live book" if path.is_dir() else "a backtest"
        strategy = wrap(Untrusted(report.strategy), "name")
        heading = f"Run {self.run_number} of {len(runs)}: {kind} of {strategy}, {wording.period(report)}."
        unfinished = [wording.WARNINGS["cut"]] if report.condition == "cut" else []
        return Output("\n".join([heading, *unfinished, *_PARTS[self.part](report)]))
