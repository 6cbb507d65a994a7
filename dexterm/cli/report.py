"""dexterm report"""

from collections.abc import Callable
from pathlib import Path

from dexterm.cli.output.screen import AsJson, console, say, say_json, say_pairs, say_table
from dexterm.errors import DextermError, UsageError
from dexterm.home import write_new
from dexterm.measure.spreadsheet import trades_csv
from dexterm.tape.describe import short, sol_figure
from dexterm.tape.read import Tape
from dexterm.tape.report import wording
from dexterm.tape.report.equity import EquityCurve
from dexterm.tape.report.run import RunReport
from dexterm.tape.report.trips import RoundTrip

TRADES_SHOWN = 20
LABEL_WIDTH = 12
_BLOCKS = " ▁▂▃▄▅▆▇█"


def report(
    tape: Path, /, *, html: Path | None = None, csv: Path | None = None, as_json: AsJson = False
) -> None:
    """Show a run's equity, drawdown, trades, fees and refusals.

    Parameters
    ----------
    tape
        The tape of a run.
    html
        Also write one self-contained page with charts, to this new file.
    csv
        Also write the trades, to this new file.
    """
    if html and csv and html.resolve() == csv.resolve():
        raise UsageError("--html and --csv name the same file.", "Give each its own.")
    for path in (html, csv):
        if path and path.exists():
            raise DextermError(f"{path} already exists.", "Choose another name, or move it away.")
    run = RunReport(Tape(tape))
    if html:
        from dexterm.measure.page import page

        write_new(html, page(run).encode())
    if csv:  # without a byte order mark, Excel garbles any name that is not ASCII
        write_new(csv, trades_csv(run).encode("utf-8-sig"))
    if as_json:
        say_json(run.summary())
    else:
        _say_report(run)
    if warning := wording.WARNINGS.get(run.condition):
        say(warning, "yellow", stderr=True)
    for path in filter(None, (html, csv)):
        say(f"Wrote {path}", stderr=True)


def _say_report(run: RunReport) -> None:
    say(wording.title(run), "bold")
    say(" · ".join(filter(None, [wording.period(run), run.about])) + "\n", "dim")
    for notice in wording.notices(run):
        say(notice, "yellow")
    say_pairs((label, f"{value}  ·  {note}") for label, value, note in wording.figures(run))
    if len(run.curve.points) > 1:
        _say_charts(run.curve)
    if run.trades:
        _say_trades(run.trades)
    if run.refusals:
        say("\nRefusals", "bold")
        say_table(["reason", "kind", "count"], wording.refusals(run), left=2)


def _say_chart(values: list[float], rows: int, label: Callable[[float], str], style: str) -> None:
    low, high = min(values), max(values)
    eighths = [1 + round((value - low) / ((high - low) or 1) * (rows * 8 - 1)) for value in values]
    for row in reversed(range(rows)):
        say(
            f"{label(high) if row == rows - 1 else '' if row else label(low):>{LABEL_WIDTH - 1}} ",
            "dim",
            end="",
        )
        say("".join(_BLOCKS[max(0, min(8, height - row * 8))] for height in eighths), style)


def _say_charts(curve: EquityCurve) -> None:
    points = curve.sampled(max(20, min(console().width, 120) - LABEL_WIDTH - 1))
    say("\nEquity, SOL", "bold")
    _say_chart([point.lamports for point in points], 7, lambda value: sol_figure(round(value)), "cyan")
    say("\nDrawdown", "bold")
    _say_chart([point.drawdown_pct for point in points], 3, "{:.2f}%".format, "red")
    start, end = (wording.moment(point.t)[5:16] for point in (points[0], points[-1]))
    say(f"{'':{LABEL_WIDTH}}{start}{end:>{len(points) - len(start)}}", "dim")


def _say_trades(trades: list[RoundTrip]) -> None:
    shown = trades[-TRADES_SHOWN:]
    part = f": the last {len(shown)} of {len(trades):,} (--csv and --html have all)"
    say(f"\nTrades, in SOL{part if len(shown) < len(trades) else ''}", "bold")
    rows = (
        [
            wording.moment(trade.opened_ms)[11:],
            trade.name or short(trade.mint),
            wording.ending(trade),
            sol_figure(trade.paid_lamports),
            sol_figure(trade.profit_lamports, signed=True),
            f"{trade.gain_pct:+.1f}%",
        ]
        for trade in shown
    )
    say_table(["opened", "coin", "exit", "paid", "profit", "gain"], rows, left=3)
