"""A report's words and figures, the same in the terminal and on the page. All of it is plain text."""

from typing import Any

from dexterm.core.book import DAY_MS
from dexterm.core.facts import ALL_FACTS
from dexterm.tape.describe import clock, question_outcomes, sol, sol_figure
from dexterm.tape.report.breakdowns import FactRow
from dexterm.tape.report.equity import EquityCurve
from dexterm.tape.report.funnel import FunnelStep
from dexterm.tape.report.run import RunReport
from dexterm.tape.report.trips import RoundTrip
from dexterm.tape.tally import leading_sentences

WARNINGS = {
    "cut": "This tape has no closing seal: its run crashed, or is still going.",
    "edited": "This tape was edited after it was written, so these figures cannot be trusted.",
}
_STAGES = {
    "gate": "never asked",
    "question": "kept out",
    "queue": "no turn",
    "reply": "no decision",
    "decision": "model's choice",
    "clamp": "capped",
    "approval": "not approved",
    "reentry": "not entered again",
    "fill": "not filled",
}
_STEPS = {
    "launches": "launches",
    "gates": "passed the gates",
    "room": "had room under the caps",
    "questions": "passed the questions",
    "model": "chosen to enter",
    "caps": "sized within the caps",
    "fills": "filled",
}
EXIT_HEADINGS = ["exit", "sales", "profit", "mean gain", "stop asked"]


def moment(t: int) -> str:
    return clock(t)[:19]


def when(report: RunReport, t: int) -> str:
    """A time in a list of trades, with its date if they or the run span days."""
    first_ms = min(report.curve.points[0].t, report.trades[0].opened_ms) if report.curve.points else 0
    return moment(t)[11:] if first_ms // DAY_MS == report.curve.now_ms // DAY_MS else moment(t)[5:]


def duration(ms: int) -> str:
    minutes, seconds = divmod(round(ms / 1000), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60:02}m"
    return f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"


def gain(pct: float) -> str:
    return f"{pct:+z,.1f}%"


def title(report: RunReport) -> str:
    return f"{report.strategy} with {report.model or report.agent}"


def period(report: RunReport) -> str:
    curve = report.curve
    return f"{moment(curve.points[0].t)} to {moment(curve.now_ms)} UTC" if curve.points else "No events"


def skipped(curve: EquityCurve) -> str:
    """What to say beside a chart, if it is not evenly timed."""
    return f"Long pauses in trading are left out: {duration(curve.skipped_ms)}." if curve.skipped_ms else ""


def _edge_figures(run: dict[str, Any]) -> list[tuple[str, str, str]]:
    if run["expectancy_lamports"] is None:
        return []
    expectancy, factor = sol(round(run["expectancy_lamports"]), signed=True), run["profit_factor"]
    return [
        ("Expectancy", expectancy, f"for each closed trade ({gain(run['expectancy_pct'])})"),
        ("Profit factor", "no losses" if factor is None else f"{factor:.2f}", "SOL won for each SOL lost"),
    ]


def _fees_note(run: dict[str, Any]) -> str:
    fills = f"on {run['buys'] + run['sells']:,} fills"
    if not (run["fee_lamports"] and run["fee_share_pct"]):
        return fills
    whole = "profit before fees" if run["profit_before_fees_lamports"] > 0 else "loss"
    return f"{run['fee_share_pct']:,.0f}% of the {whole}, {fills}"


def figures(report: RunReport) -> list[tuple[str, str, str]]:
    """Each with its label and a note."""
    run = report.totals()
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
            f"{run['won']:,} won, {run['lost']:,} lost, {run['open_positions']:,} open",
        ),
        *_edge_figures(run),
        ("Fees", sol(run["fee_lamports"]), _fees_note(run)),
        *_question_figures(report),
        ("Asks", f"{run['asks']:,}", f"{run['failures'].total():,} with no decision, {cost}"),
    ]


def _question_figures(report: RunReport) -> list[tuple[str, str, str]]:
    counts = report.tally.questions
    return [("Questions", f"{counts['asked']:,}", question_outcomes(counts))] if counts else []


def opening_notices(report: RunReport) -> list[str]:
    """What stands above a report's figures. A warning about its tape comes first."""
    warning = WARNINGS.get(report.condition)
    return ([warning] if warning else []) + notices(report)


def notices(report: RunReport) -> list[str]:
    return leading_sentences(report.totals())


def refusals(report: RunReport) -> list[tuple[str, str, int]]:
    return [(reason, _STAGES[stage], count) for (stage, reason), count in report.refusals.most_common()]


def exits(report: RunReport) -> list[list[str]]:
    """Under EXIT_HEADINGS. The profits add up to the run's."""
    rows = [
        [
            row.reason,
            f"{row.sales:,}",
            sol_figure(row.profit_lamports, signed=True),
            gain(row.gain_pct),
            "" if row.stop_pct is None else gain(row.stop_pct),
        ]
        for row in report.by_exit
    ]
    if report.unrealised_lamports:
        rows.append(["(unrealised)", "", sol_figure(report.unrealised_lamports, signed=True), "", ""])
    return rows


def funnel(steps: list[FunnelStep], reasons: int = 3) -> list[tuple[str, int, str]]:
    """Each step's label, the coins through it, and its commonest reasons for losing the others."""
    rows = []
    for step in steps:
        if step.step in ("room", "questions") and not step.lost:
            continue
        causes = [f"{reason} {count:,}" for reason, count in step.lost.items()]
        if len(causes) > reasons + 1:
            causes[reasons:] = [f"others {sum(list(step.lost.values())[reasons:]):,}"]
        rows.append((_STEPS[step.step], step.coins, ", ".join(causes)))
    return rows


def varied_facts(report: RunReport) -> list[FactRow]:
    return [row for row in report.by_fact if len(row.bands) + bool(row.unknown) > 1 and not row.same_as]


def other_facts(report: RunReport) -> list[str]:
    """Sentences for the facts that `varied_facts` leaves out."""
    unknown = [row.fact for row in report.by_fact if not row.bands]
    same = [row.fact for row in report.by_fact if len(row.bands) == 1 and not row.unknown]
    if len(unknown) == len(ALL_FACTS):
        return ["The entry facts are unknown: this tape does not hold them."]
    twins = [f"{row.fact} as {row.same_as}" for row in report.by_fact if row.same_as]
    kinds = (
        ("In the same bands", twins),
        ("The same at every entry", same),
        ("Unknown at every entry", unknown),
    )
    return [f"{label}: {', '.join(facts)}." for label, facts in kinds if facts]


def last_exit(trade: RoundTrip) -> str:
    if trade.closed_ms is not None and trade.last_exit:
        return trade.last_exit
    return "open, no price" if trade.unpriced else "still open"


def ending(trade: RoundTrip) -> str:
    if trade.closed_ms is not None:
        return ", ".join(trade.exits)
    return ", ".join([*trade.exits, "still open, no price" if trade.unpriced else "still open"])
