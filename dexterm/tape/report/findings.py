"""What a run's figures come to, in a few sentences. Each is plain text, and holds no coin's name."""

from collections.abc import Iterator
from typing import Any

from dexterm.core.facts import ALL_FACTS
from dexterm.tape.describe import counted, sol
from dexterm.tape.report.breakdowns import MIN_BAND_TRADES, Band
from dexterm.tape.report.run import RunReport

GIVEN_BACK_PCT = 10


def band_range(fact: str, band: Band) -> str:
    if band.low is None:
        return "unknown"
    low, high = (ALL_FACTS[fact].shown(end) for end in (band.low, band.high))
    return low if low == high else f"{low}..{high}"


def _odds(run: dict[str, Any]) -> Iterator[str]:
    win, loss = run["mean_win_lamports"], run["mean_loss_lamports"]
    if win is not None and loss is not None:
        yield (
            f"{run['won'] / (run['won'] + run['lost']):.0%} of closed trades won. With a mean win of "
            f"{sol(round(win))} and a mean loss of {sol(round(-loss))}, breaking even takes "
            f"{-loss / (win - loss):.0%}."
        )


def _exits(report: RunReport) -> Iterator[str]:
    if len(rows := report.by_exit) > 1 and rows[0].profit_lamports < 0:
        lost = f"{sol(-rows[0].profit_lamports)} in {counted(rows[0].sales, 'sale')}"
        yield f"The costliest exit was {rows[0].reason}, which lost {lost}."
    for row in rows:
        if row.stop_pct is not None:
            yield (
                f"The stop asked for {row.stop_pct:+.1f}% and took {row.gain_pct:+.1f}% on average. "
                f"The price was at {row.move_pct:+.1f}% when the sale filled; the rest is costs."
            )


def _fees(run: dict[str, Any]) -> Iterator[str]:
    before, fees = run["profit_before_fees_lamports"], sol(run["fee_lamports"])
    if before > 0 >= run["profit_lamports"]:
        yield f"It made {sol(before)} before fees, and {fees} of fees took all of that."


def _losers(report: RunReport) -> Iterator[str]:
    losers = [trade for trade in report.trades if trade.closed_ms is not None and trade.profit_lamports <= 0]
    if len(losers) > 1:
        never = sum(trade.best_pct <= 0 for trade in losers)
        once_up = sum(trade.best_pct >= GIVEN_BACK_PCT for trade in losers)
        yield (
            f"Of {len(losers):,} losing trades, {never:,} never showed a profit, and {once_up:,} had been up "
            f"{GIVEN_BACK_PCT}% or more."
        )


def _facts(report: RunReport) -> Iterator[str]:
    clear = [row for row in report.by_fact if row.clear and not row.same_as]
    for row in clear[:2]:
        low, high = (
            f"{band.gain_pct:+.1f}% at {band_range(row.fact, band)}" for band in (row.bands[0], row.bands[-1])
        )
        yield f"{row.fact} mattered: the mean gain was {low}, and {high}. Test a gate on it with a sweep."
    if clear or not any(row.bands for row in report.by_fact):
        return
    if len(report.trades) < 2 * MIN_BAND_TRADES:
        yield "There are too few trades to tell whether any entry fact matters."
    else:
        yield "No entry fact parts winners from losers by more than luck would."


def _nothing_bought(report: RunReport) -> Iterator[str]:
    steps = report.funnel.steps()
    losses = [(count, step.step, reason) for step in steps for reason, count in step.lost.items()]
    if losses and not report.trades:
        count, step, reason = max(losses)
        of_all = f"{count:,} of {counted(steps[0].coins, 'coin')}"
        yield f"Nothing was bought. The commonest cause was {reason}, at the {step} step, for {of_all}."


def findings(report: RunReport) -> list[str]:
    run = report.totals()
    parts = _nothing_bought(report), _odds(run), _exits(report), _fees(run), _losers(report), _facts(report)
    return [sentence for part in parts for sentence in part]
