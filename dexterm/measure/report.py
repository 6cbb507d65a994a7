"""What a run's tape says of its money: the equity curve, each trade, and why the rest was not traded."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from dexterm.core.book import Position
from dexterm.core.events import Line
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Fill, Halt, Refusal
from dexterm.measure.equity import EquityCurve
from dexterm.tape.format import Header
from dexterm.tape.read import Condition, Tape
from dexterm.tape.rerun import core_faults
from dexterm.tape.tally import Tally

NAME_CHARS = 48


def _shown(text: str | None) -> str:
    """A tape may come from a stranger, so all its words are a stranger's."""
    return Untrusted(text or "").shown()


@dataclass
class RoundTrip:
    """A position, from its first buy to its last sale. One that the tape opened with is `carried`."""

    mint: str
    name: str
    opened_ms: int
    carried: bool = False
    closed_ms: int | None = None
    paid_lamports: int = 0
    received_lamports: int = 0
    fee_lamports: int = 0
    value_lamports: int = 0  # of what is still held
    unpriced: bool = False  # that value is only the last one known
    exits: list[str] = field(default_factory=list)

    @property
    def profit_lamports(self) -> int:
        return self.received_lamports + self.value_lamports - self.paid_lamports

    @property
    def gain_pct(self) -> float:
        return 100 * self.profit_lamports / max(1, self.paid_lamports)


def _carried(held: Position) -> RoundTrip:
    return RoundTrip(held.mint, held.name.shown(NAME_CHARS), held.opened_ms, True, None, held.cost_lamports)


@dataclass
class RunLines:
    """A run that was kept in memory, and not on a tape."""

    header: Header
    lines: Iterable[Line]
    condition: Condition = "intact"

    def __iter__(self) -> Iterator[Line]:
        return iter(self.lines)


class RunReport:
    """Figures cover this tape alone, even where its opening book has a past."""

    def __init__(self, tape: Tape | RunLines) -> None:
        header, opening = tape.header, tape.header.opening_book()
        self.strategy, self.about = header.rules().strategy.name, _shown(header.about)
        self.agent, self.model = _shown(header.agent), _shown(header.model)
        self.curve, self.tally = EquityCurve(opening), Tally()
        self.trades = [_carried(position) for position in opening.positions.values()]
        self.refusals: Counter[tuple[str, str]] = Counter()  # by stage and reason
        self.halts: list[tuple[int, str]] = []
        self._open = {trade.mint: trade for trade in self.trades}
        with core_faults():
            for line in tape:
                self._add(line)
        self.condition, book = tape.condition, self.curve.book
        self.fee_lamports = book.fee_lamports - opening.fee_lamports
        self.realised_lamports = book.realised_lamports - opening.realised_lamports
        self.unrealised_lamports = book.unrealised_lamports - opening.unrealised_lamports
        for mint, position in book.positions.items():
            self._open[mint].value_lamports = position.value_lamports
            self._open[mint].unpriced = position.unpriced

    def _add(self, line: Line) -> None:
        if self.tally.stops.repeats(line):
            return
        self.tally.add(line)
        if type(line) is Fill:
            self._fill(line)
            return
        self.curve.add(line)
        if type(line) is Refusal:
            self.refusals[line.stage, _shown(line.reason)] += 1
        elif type(line) is Halt:
            self.halts.append((line.t, _shown(line.reason)))

    def _fill(self, fill: Fill) -> None:
        position = self.curve.book.positions.get(fill.mint)
        held = position.units if position else 0
        self.curve.add(fill)  # first, since it refuses a fill that cannot be
        if not position:
            self._open[fill.mint] = RoundTrip(fill.mint, fill.name.shown(NAME_CHARS), fill.t)
            self.trades.append(self._open[fill.mint])
        trade = self._open[fill.mint]
        trade.fee_lamports += fill.fee_lamports
        if fill.side == "buy":
            trade.paid_lamports += fill.lamports
            return
        trade.received_lamports += fill.lamports
        trade.exits = list(dict.fromkeys([*trade.exits, _shown(fill.reason)]))
        if fill.units == held:
            self._open.pop(fill.mint).closed_ms = fill.t

    def summary(self) -> dict[str, Any]:
        curve, book = self.curve, self.curve.book
        closed = [trade.profit_lamports for trade in self.trades if trade.closed_ms is not None]
        tally = self.tally.summary(book)
        shared = ("asks", "decisions", "median_decision_ms", "cost_usd", "buys", "sells", "open_positions")
        leading = ("held_back", "missing_facts", "unpriced_positions", "unpriced_lamports")
        return {key: tally[key] for key in (*leading, *shared, "equity_lamports")} | {
            "strategy": self.strategy,
            "agent": self.agent,
            "model": self.model or None,
            "condition": self.condition,
            "start_ms": curve.points[0].t if curve.points else None,
            "end_ms": curve.now_ms if curve.points else None,
            "opening_lamports": curve.opening_lamports,
            "profit_lamports": curve.lamports - curve.opening_lamports,
            "realised_lamports": self.realised_lamports,
            "unrealised_lamports": self.unrealised_lamports,
            "fee_lamports": self.fee_lamports,
            "max_drawdown_lamports": curve.max_drawdown_lamports,
            "max_drawdown_pct": curve.max_drawdown_pct,
            "won": sum(profit > 0 for profit in closed),
            "lost": sum(profit <= 0 for profit in closed),
            "halts": [{"t": t, "reason": reason} for t, reason in self.halts],
            "failures": self.tally.failures,
            "refusals": [
                {"stage": stage, "reason": reason, "count": count}
                for (stage, reason), count in self.refusals.most_common()
                if stage != "reply"
            ],
            "trades": [vars(trade) | {"profit_lamports": trade.profit_lamports} for trade in self.trades],
        }
