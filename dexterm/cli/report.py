"""dexterm report"""

import textwrap
from collections.abc import Callable
from pathlib import Path

from dexterm.cli.output.screen import AsJson, console, say, say_json, say_pairs, say_table
from dexterm.core.firewall import Untrusted
from dexterm.errors import UsageError
from dexterm.home import write_new
from dexterm.measure.spreadsheet import trades_csv
from dexterm.tape.describe import short, sol_figure
from dexterm.tape.report import wording
from dexterm.tape.report.equity import EquityCurve
from dexterm.tape.report.findings import band_range, findings
from dexterm.tape.report.run import RunReport, read_run
from dexterm.tape.write import require_new

TRADES_SHOWN = 20
FACTS_SHOWN = 6
NAME_WIDTH = 14
LABEL_WIDTH = 12
_BLOCKS = " ▁▂▃▄▅▆▇█"


def report(
    tape: Path, /, *, html: Path | None = None, csv: Path | None = None, as_json: AsJson = False
) -> None:
    """Show what a run earned, and why: by exit, by entry fact, and trade by trade.

    Parameters
    ----------
    tape
        The tape of a run, or a book's folder of parts.
    html
        Also write one self-contained page with charts, to this new file.
    csv
        Also write the trades, to this new file.
    """
    if html and csv and html.resolve() == csv.resolve():
        raise UsageError("--html and --csv name the same file.", "Give each its own.")
    outputs = [path for path in (html, csv) if path]
    for path in outputs:
        require_new(path)
    run = read_run(tape, with_prices=bool(html))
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
        say(warning, "yellow", stderr=True)  # again, since the top of a report scrolls out of sight
    for path in outputs:
        say(f"Wrote {path}", stderr=True)


def _say_report(run: RunReport) -> None:
    say(wording.title(run), "bold")
    say(" · ".join(filter(None, [wording.period(run), run.about])) + "\n", "dim")
    for notice in wording.opening_notices(run):
        _say_wrapped(notice, "yellow")
    say_pairs((label, f"{value}  ·  {note}") for label, value, note in wording.figures(run))
    if found := findings(run):
        say("\nWhat the figures say", "bold")
        for sentence in found:
            _say_wrapped(sentence, lead="  • ")
    if len(run.curve.points) > 1:
        _say_charts(run.curve)
    if run.trades:
        say("\nProfit by exit, in SOL", "bold")
        say_table(wording.EXIT_HEADINGS, wording.exits(run))
        _say_facts(run)
        _say_trades(run)
    _say_funnel(run)
    if run.refusals:
        say("\nRefusals", "bold")
        say_table(["reason", "kind", "count"], wording.refusals(run), left=2)


def _say_wrapped(text: str, style: str | None = None, lead: str = "") -> None:
    width = min(console().width, 100)
    say(textwrap.fill(text, width, initial_indent=lead, subsequent_indent=" " * len(lead)), style)


def _say_facts(run: RunReport) -> None:
    varied = wording.varied_facts(run)
    part = f": {FACTS_SHOWN} of {len(varied)}, the most telling first" if len(varied) > FACTS_SHOWN else ""
    say(f"\nProfit by entry fact{part}", "bold")
    rows = []
    for row in varied[:FACTS_SHOWN]:
        label = f"{row.fact} *" if row.clear else row.fact
        for band in filter(None, [*row.bands, row.unknown]):
            won, profit = f"{band.won / band.trades:.0%}", sol_figure(band.profit_lamports, signed=True)
            rows.append(
                [label, band_range(row.fact, band), band.trades, won, profit, wording.gain(band.gain_pct)]
            )
            label = ""
    if rows:
        say_table(["fact", "at entry", "trades", "won", "profit", "mean gain"], rows, left=2)
    marked = ["* Its ends differ by more than luck would give."] if any(row.clear for row in varied) else []
    for sentence in marked + wording.other_facts(run):
        _say_wrapped(sentence, "dim", lead=" ")


def _say_funnel(run: RunReport) -> None:
    rows = wording.funnel(run.funnel.steps())
    if launches := rows[0][1]:
        say("\nFrom launch to fill, with where the others went", "bold")
        width = max(len(label) for label, _, _ in rows)
        for label, coins, causes in rows:
            lead = f" {coins:>{len(f'{launches:,}')},} {label:{width}}  "
            if causes:
                _say_wrapped(causes, lead=lead)
            else:
                say(lead.rstrip())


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
    if note := wording.skipped(curve):
        _say_wrapped(note, "dim", lead=" " * LABEL_WIDTH)


def _say_trades(run: RunReport) -> None:
    shown = run.trades[-TRADES_SHOWN:]
    part = f": the last {len(shown)} of {len(run.trades):,} (--csv and --html have all)"
    say(f"\nTrades, in SOL{part if len(shown) < len(run.trades) else ''}", "bold")
    rows = (
        [
            wording.when(run, trade.opened_ms),
            Untrusted(trade.name).shown(NAME_WIDTH) or short(trade.mint),
            wording.last_exit(trade),
            sol_figure(trade.profit_lamports, signed=True),
            wording.gain(trade.gain_pct),
            *(f"{pct:+z.0f}%" for pct in (trade.best_pct, trade.worst_pct)),
        ]
        for trade in shown
    )
    say_table(["opened", "coin", "last exit", "profit", "gain", "best", "worst"], rows, left=3)
