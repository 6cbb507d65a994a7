"""A market decoded once and split by coin, and one setting's run on each part of it."""

import hashlib
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec import Struct

from dexterm.core.events import Event, Line, MarketEvent, Trade
from dexterm.core.machine import Core
from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask
from dexterm.core.state import Rules
from dexterm.engines.rules import RulesSession
from dexterm.errors import UsageError
from dexterm.measure.report import RunLines, RunReport
from dexterm.measure.statistics import Sums
from dexterm.measure.sweep.answers import Answers, Unanswered
from dexterm.measure.sweep.shortlist import Shortlist
from dexterm.measure.sweep.skipping import SkippingCore
from dexterm.runner.turn import reply_to
from dexterm.tape.format import encode, run_header
from dexterm.tape.timeline import Timeline

# The totals of `report --json` that skipping leaves as they are. Counts of refusals are not among them.
TOTALS = (
    *("profit_lamports", "realised_lamports", "unrealised_lamports", "fee_lamports"),
    *("opening_lamports", "equity_lamports", "max_drawdown_lamports", "max_drawdown_pct"),
    *("buys", "sells", "won", "lost", "open_positions", "unpriced_positions", "unpriced_lamports"),
)
_DIGEST_EVENTS = 4_096


class Split(NamedTuple):
    """The mints that settings are ranked on, and the newer ones that are held out."""

    train: frozenset[str]
    holdout: frozenset[str]


def split(events: Iterable[MarketEvent], holdout: float) -> Split:
    mints = list({event.mint: None for event in events if type(event) is Trade})
    earlier = len(mints) - round(len(mints) * holdout)
    if holdout and earlier in (0, len(mints)):
        cause = f"A market of {len(mints):,} coins cannot be split with {holdout:.0%} held out."
        raise UsageError(cause, "Use a longer market, or:  --holdout 0")
    return Split(frozenset(mints[:earlier]), frozenset(mints[earlier:]))


def digest(events: Sequence[MarketEvent]) -> str:
    found = hashlib.sha256()
    for start in range(0, len(events), _DIGEST_EVENTS):
        found.update(encode(events[start : start + _DIGEST_EVENTS]))
    return found.hexdigest()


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
        return self.train.failures + (self.holdout.failures if self.holdout else 0)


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
        core = SkippingCore(rules, header.opening_book(), events)
        lines = _played(core, core.events(shortlist, mints), answers)
        return _result(RunReport(RunLines(header, lines)), sorted(core.closed_by), by_coin)

    try:
        return SettingResult(run_part(parts.train), run_part(parts.holdout) if parts.holdout else None)
    except Unanswered:
        return None


def _played(core: Core, events: Iterable[Event], answers: Answers) -> Iterator[Line]:
    """The lines that a report needs."""
    strategy, timeline, positions = core.rules.strategy, Timeline(core), core.book.positions
    rules_engine = RulesSession(Briefing(""), strategy.size_pct)
    for event, records in chain(timeline.play(events), timeline.finish()):
        if records or type(event) is not Trade or event.mint in positions:
            yield event
        for record in records:
            yield record
            if type(record) is not Ask:
                continue
            if record.question:
                timeline.land(answers.reply(record, strategy.questions))
            else:
                timeline.land(reply_to(record, 0, 0.0, rules_engine.decisions[record.phase]))


def _result(report: RunReport, closed_by: list[str], by_coin: bool) -> PartResult:
    profits: dict[str, int] = {}
    for trade in report.trades:
        profits[trade.mint] = profits.get(trade.mint, 0) + trade.profit_lamports
    summary = report.summary()
    totals, failures = {key: summary[key] for key in TOTALS}, report.tally.failures.total()
    return PartResult(totals, Sums.of(profits.values()), closed_by, failures, profits if by_coin else {})
