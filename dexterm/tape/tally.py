"""A run in figures, added up a line at a time."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from dexterm.core.book import Book
from dexterm.core.events import Line, Listing, Reply, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask, Clamp, Decision, Fill, Refusal, Screening
from dexterm.tape.describe import sol
from dexterm.tape.stops import Stops, stop_sentences

FAILURES_IN_A_ROW = 3  # after which the engine is taken to be down
QUESTION_COUNTS = ("asked", "answered", "reused", "kept_out")


def unpriced_figures(book: Book) -> dict[str, int]:
    """How much of the equity rests on prices that are no longer known."""
    unpriced = book.unpriced()
    value_lamports = sum(position.value_lamports for position in unpriced)
    return {"unpriced_positions": len(unpriced), "unpriced_lamports": value_lamports}


def unpriced_sentences(figures: dict[str, Any]) -> list[str]:
    if not (count := figures["unpriced_positions"]):
        return []
    which = "1 open position has" if count == 1 else f"{count:,} open positions have"
    value = sol(figures["unpriced_lamports"])
    return [f"{which} no current price. Equity and profit count {value} at the last price seen."]


def leading_sentences(figures: dict[str, Any]) -> list[str]:
    """What must be known before a run's figures are read."""
    sentences = [*stop_sentences(figures), *unpriced_sentences(figures)]
    if failed := sum(figures["failures"].values()):
        last = Untrusted(figures["last_failure"]).shown(300)
        sentences.insert(0, f"Asks that got no decision: {failed:,}. The last failure: {last}")
    return sentences


@dataclass
class Tally:
    trades: int = 0
    asks: int = 0
    buys_cut: int = 0
    cost_usd: float = 0.0
    unpriced_replies: int = 0
    unpriced_failures: int = 0  # which leave the total unknown only if it would pass for free
    latencies_ms: list[int] = field(default_factory=list)
    decisions: Counter[str] = field(default_factory=Counter)
    questions: Counter[str] = field(default_factory=Counter)
    failures: Counter[str] = field(default_factory=Counter)
    refusals: Counter[str] = field(default_factory=Counter)
    fills: Counter[str] = field(default_factory=Counter)
    last_failure: str = ""
    errors_in_a_row: int = 0  # since the engine last answered
    stops: Stops = field(default_factory=Stops)
    _cut_orders: set[str | None] = field(default_factory=set)  # until each is filled or refused

    def add(self, line: Line) -> None:
        if type(line) is Trade:
            self.trades += 1
            return
        if type(line) is Listing or self.stops.repeats(line):
            return
        self.stops.add(line)
        match line:
            case Refusal():
                self._refuse(line)
            case Ask(phase="question"):
                self.questions["asked"] += 1
            case Ask():
                self.asks += 1
            case Screening():
                self.questions["reused" if line.reused else "answered"] += 1
            case Reply(phase="question"):
                self._hear(line)
            case Reply():
                self._hear(line)
                self.latencies_ms += [line.latency_ms] if line.error is None else []
            case Decision():
                self.decisions[line.action] += 1
            case Clamp() if line.cuts:
                self._cut_orders.add(line.order)
            case Fill():
                self.fills[line.side] += 1
                self.buys_cut += line.order in self._cut_orders
                self._cut_orders.discard(line.order)

    def _refuse(self, refusal: Refusal) -> None:
        if refusal.stage == "reply":
            self.failures[refusal.reason] += 1
            self.last_failure = refusal.detail or refusal.reason
            self.errors_in_a_row += refusal.reason == "engine_error"
            return
        self.refusals[refusal.reason] += 1
        if refusal.stage == "question":
            self.questions["kept_out"] += 1
        self._cut_orders.discard(refusal.order)

    def _hear(self, reply: Reply) -> None:
        if reply.error is None:
            self.errors_in_a_row = 0
        self.cost_usd += reply.cost_usd or 0
        self.unpriced_failures += reply.cost_usd is None and reply.error is not None
        self.unpriced_replies += reply.cost_usd is None and reply.error is None

    def summary(self, book: Book) -> dict[str, Any]:
        unknown = self.unpriced_replies or (self.unpriced_failures and not self.cost_usd)
        return {
            **self.stops.summary(),
            "trades": self.trades,
            "asks": self.asks,
            "decisions": dict(self.decisions.most_common()),
            "questions": {count: self.questions[count] for count in QUESTION_COUNTS},
            "failures": dict(self.failures.most_common()),
            "last_failure": self.last_failure or None,
            "median_decision_ms": round(median(self.latencies_ms)) if self.latencies_ms else None,
            "cost_usd": None if unknown else round(self.cost_usd, 6),
            "sizes_cut": self.buys_cut,
            "refusals": dict(self.refusals.most_common()),
            "buys": self.fills["buy"],
            "sells": self.fills["sell"],
            "open_positions": len(book.positions),
            **unpriced_figures(book),
            "equity_lamports": book.equity_lamports,
            "realised_lamports": book.realised_lamports,
            "unrealised_lamports": book.unrealised_lamports,
            "fee_lamports": book.fee_lamports,
        }
