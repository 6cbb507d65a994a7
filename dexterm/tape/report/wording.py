"""A report's words and figures, the same in the terminal and on the page. All of it is plain text."""

from dexterm.tape.describe import clock, sol, sol_figure
from dexterm.tape.report.run import RunReport
from dexterm.tape.report.trips import RoundTrip
from dexterm.tape.stops import stop_sentences
from dexterm.tape.tally import unpriced_sentences

WARNINGS = {
    "cut": "This tape has no closing seal: its run crashed, or is still going.",
    "edited": "This tape was edited after it was written, so these figures cannot be trusted.",
}
_STAGES = {
    "gate": "never asked",
    "queue": "no turn",
    "reply": "no decision",
    "decision": "model's choice",
    "clamp": "capped",
    "approval": "not approved",
    "reentry": "not entered again",
    "fill": "not filled",
}


def moment(t: int) -> str:
    return clock(t)[:19]


def title(report: RunReport) -> str:
    return f"{report.strategy} with {report.model or report.agent}"


def period(report: RunReport) -> str:
    curve = report.curve
    return f"{moment(curve.points[0].t)} to {moment(curve.now_ms)} UTC" if curve.points else "No events"


def figures(report: RunReport) -> list[tuple[str, str, str]]:
    """Each with its label and a note."""
    run = report.summary()
    gain_pct = 100 * run["profit_lamports"] / max(1, run["opening_lamports"])
    realised, unrealised = (
        sol_figure(run[f"{part}_lamports"], signed=True) for part in ("realised", "unrealised")
    )
    cost = "cost not reported" if run["cost_usd"] is None else f"cost ${run['cost_usd']:.4f}"
    return [
        (
            "Equity",
            sol(run["equity_lamports"]),
            f"from {sol_figure(run['opening_lamports'])} ({gain_pct:+.2f}%)",
        ),
        ("Profit", sol(run["profit_lamports"], signed=True), f"{realised} realised, {unrealised} unrealised"),
        (
            "Max drawdown",
            f"{run['max_drawdown_pct']:.2f}%",
            f"{sol(run['max_drawdown_lamports'])} from a peak",
        ),
        (
            "Trades",
            f"{len(report.trades):,}",
            f"{run['won']} won, {run['lost']} lost, {run['open_positions']} open",
        ),
        ("Fees", sol(run["fee_lamports"]), f"on {run['buys'] + run['sells']:,} fills"),
        ("Asks", f"{run['asks']:,}", f"{run['failures'].total():,} with no decision, {cost}"),
    ]


def notices(report: RunReport) -> list[str]:
    """What must be known before the figures are read."""
    run = report.summary()
    return stop_sentences(run) + unpriced_sentences(run)


def refusals(report: RunReport) -> list[tuple[str, str, int]]:
    return [(reason, _STAGES[stage], count) for (stage, reason), count in report.refusals.most_common()]


def ending(trade: RoundTrip) -> str:
    if trade.closed_ms is not None:
        return ", ".join(trade.exits)
    return ", ".join([*trade.exits, "still open, no price" if trade.unpriced else "still open"])
