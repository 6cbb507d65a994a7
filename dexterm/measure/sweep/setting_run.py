"""One setting's run on each part of the market."""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from msgspec import Struct

from dexterm.core.book import Book, Position
from dexterm.core.events import Event, Gap, Line, MarketEvent, Migration, Trade, Unpriced
from dexterm.core.machine import Core
from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask, Fill, Refusal
from dexterm.core.state import Rules
from dexterm.engines.rules import RulesSession
from dexterm.measure.statistics import Sums
from dexterm.measure.sweep.answers import Answers, Unanswered
from dexterm.measure.sweep.parts import Split
from dexterm.measure.sweep.shortlist import Shortlist
from dexterm.measure.sweep.skipping import SkippingCore
from dexterm.runner.turn import reply_to
from dexterm.tape.format import run_header
from dexterm.tape.report.equity import Drawdown
from dexterm.tape.report.run import RunLines, RunReport
from dexterm.tape.timeline import Timeline

# The totals of `report --json` that skipping leaves as they are. Counts of refusals are not among them.
TOTALS = (
    *("profit_lamports", "realised_lamports", "unrealised_lamports", "fee_lamports"),
    *("opening_lamports", "equity_lamports"),
    *("expectancy_lamports", "expectancy_pct", "mean_win_lamports", "mean_loss_lamports", "profit_factor"),
    *("profit_before_fees_lamports", "fee_share_pct"),
    *("buys", "sells", "won", "lost", "open_positions", "unpriced_positions", "unpriced_lamports"),
)
_MARKS = {Trade, Gap, Migration, Unpriced}  # the events that bear on what a position is worth


class PartResult(Struct, omit_defaults=True):
    """What one setting made of one part, on a fresh book."""

    totals: dict[str, Any]
    sums: Sums  # of its profit on each coin
    closed_by: list[str] = []  # the caps that ended a day's entries early
    failures: int = 0  # questions that got no valid answer
    by_coin: dict[str, int] = {}  # profit, kept only where two settings are to be compared

    @property
    def profit_lamports(self) -> int:
        return int(self.totals["profit_lamports"])


class SettingResult(Struct):
    train: PartResult
    holdout: PartResult | None

    @property
    def failures(self) -> int:
        return sum(part.failures for part in self.parts)

    @property
    def parts(self) -> list[PartResult]:
        return [self.train, self.holdout] if self.holdout else [self.train]


class _WatchedBook(Book):
    """It notes its equity wherever a report would, which saves the report from going through every trade."""

    @cached_property
    def drawdown(self) -> Drawdown:
        return Drawdown(self.equity_lamports)

    def mark(self, position: Position, trade: Trade) -> None:
        Book.mark(self, position, trade)
        self.drawdown.note(self.equity_lamports)

    def apply(self, line: Line) -> None:
        drawdown = self.drawdown
        Book.apply(self, line)
        if type(line) is Fill:
            drawdown.note(self.equity_lamports)


def run_setting(
    events: Sequence[MarketEvent],
    parts: Split,
    shortlist: Shortlist,
    rules: Rules,
    by_coin: bool,
    answers: Answers,
) -> SettingResult | None:
    """None if it needs an answer that is not among `answers`."""
    header = run_header(rules, RulesSession.agent, None)

    def run_part(mints: Container[str]) -> PartResult:
        book = _WatchedBook(header.opening_book().cash_lamports)
        core = SkippingCore(rules, book, events)
        lines = _play(core, core.events(shortlist, mints), answers)
        return _result(RunReport(RunLines(header, lines)), book.drawdown, sorted(core.closed_by), by_coin)

    try:
        return SettingResult(run_part(parts.train), run_part(parts.holdout) if parts.holdout else None)
    except Unanswered:
        return None


def _play(core: Core, events: Iterable[Event], answers: Answers) -> list[Line]:
    """The lines that the totals need: fills, failures, and the prices of what is still held at the end."""
    strategy, timeline, lines = core.rules.strategy, Timeline(core), list[Line]()
    rules_engine = RulesSession(Briefing(""), strategy.advised_pct)
    for event, records in chain(timeline.play(events), timeline.finish()):
        if type(event) in _MARKS:
            lines.append(event)
        for record in records:
            if type(record) is Ask and record.question:
                timeline.land(answers.reply(record, strategy.questions))
            elif type(record) is Ask:
                timeline.land(reply_to(record, 0, 0.0, rules_engine.decisions[record.phase]))
            elif type(record) is Fill or (type(record) is Refusal and record.stage == "reply"):
                lines.append(record)
    held = core.book.positions
    return [line for line in lines if type(line) is not Trade or line.mint in held]


def _result(report: RunReport, drawdown: Drawdown, closed_by: list[str], by_coin: bool) -> PartResult:
    profits: dict[str, int] = {}
    for trade in report.trades:
        profits[trade.mint] = profits.get(trade.mint, 0) + trade.profit_lamports
    summary = report.totals()
    totals = {key: summary[key] for key in TOTALS}
    totals["max_drawdown_lamports"] = drawdown.max_drawdown_lamports
    totals["max_drawdown_pct"] = drawdown.max_drawdown_pct
    failures = report.tally.failures.total()
    return PartResult(totals, Sums.of(profits.values()), closed_by, failures, profits if by_coin else {})
