"""One pass over a run's lines: the equity curve, each trade, and why the rest was not traded."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from dexterm.core.events import Line, Migration, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Decision, Fill, Halt, Refusal
from dexterm.tape.format import Header
from dexterm.tape.parts import part_number, parts_in
from dexterm.tape.read import Condition, Tape
from dexterm.tape.report.breakdowns import ExitRow, FactRow, by_exit, by_fact, edge
from dexterm.tape.report.equity import EquityCurve
from dexterm.tape.report.funnel import Funnel
from dexterm.tape.report.prices import PricePaths
from dexterm.tape.report.trips import Disposal, RoundTrip
from dexterm.tape.rerun import core_faults
from dexterm.tape.tally import Tally


def _shown(text: str | None) -> str:
    """A tape may come from a stranger, so all its words are a stranger's."""
    return Untrusted(text or "").shown()


@dataclass
class RunLines:
    """A run that was kept in memory, and not on a tape."""

    header: Header
    lines: Iterable[Line]
    condition: Condition = "intact"

    def __iter__(self) -> Iterator[Line]:
        return iter(self.lines)


class RunReport:
    """Figures cover these lines alone, even where the opening book has a past.

    `later` are the parts that carry on from `tape`. Only a page needs the work of `with_prices`.
    """

    def __init__(
        self, tape: Tape | RunLines, later: Iterable[Tape] = (), *, with_prices: bool = False
    ) -> None:
        opening = tape.header.opening_book()
        self.curve, self.tally, self.funnel = EquityCurve(opening), Tally(), Funnel()
        self.trades = [RoundTrip.of(position, carried=True) for position in opening.positions.values()]
        self.sales: list[Disposal] = []
        self.prices = PricePaths() if with_prices else None
        self.refusals: Counter[tuple[str, str]] = Counter()  # by stage and reason
        self.halts: list[tuple[int, str]] = []
        self.condition: Condition = "intact"
        self._open = {trade.mint: trade for trade in self.trades}
        self._name(tape.header)
        with core_faults():
            for part in chain([tape], later):
                self._read(part)
        book = self.curve.book
        self.fee_lamports = book.fee_lamports - opening.fee_lamports
        self.realised_lamports = book.realised_lamports - opening.realised_lamports
        self.unrealised_lamports = book.unrealised_lamports - opening.unrealised_lamports
        for mint, position in book.positions.items():
            self._open[mint].unpriced = position.unpriced

    def _name(self, header: Header) -> None:
        self.strategy, self.about = header.rules().strategy.name, _shown(header.about)
        self.agent, self.model = _shown(header.agent), _shown(header.model)

    def _read(self, part: Tape | RunLines) -> None:
        header, book = part.header, self.curve.book
        if header.slots:
            self._name(header)
        if header.checkpoint is None:
            book.lose_prices()
        self._exits = header.rules().strategy.exits
        book.pin_exits(self._exits)
        lines = self._with_prices(self.prices, part) if self.prices else part
        for line in lines:
            if type(line) is not Trade:
                self._add(line)
                continue
            before = self.curve.lamports
            self.curve.add(line)
            if trip := self._open.get(line.mint):  # no other position moved, so it need not be valued again
                trip.mark(trip.value_lamports + self.curve.lamports - before)
        if self.condition != "edited":
            self.condition = part.condition

    def _with_prices(self, prices: PricePaths, lines: Iterable[Line]) -> Iterator[Line]:
        carried = {} if self.curve.points else dict(self.curve.book.positions)
        for line in lines:
            if carried:  # their prices are known from the first line on
                for mint, position in carried.items():
                    prices.open(mint, line.t, position.pool.price)
                carried = {}
            if (type(line) is Trade or type(line) is Migration) and line.mint in prices.followed:
                prices.follow(line)
            yield line

    def _add(self, line: Line) -> None:
        self.funnel.add(line)
        if self.tally.stops.repeats(line):
            return
        self.tally.add(line)
        if type(line) is Fill:
            self._fill(line)
            return
        self.curve.add(line)
        if type(line) is Refusal:
            self.refusals[line.stage, _shown(line.reason)] += 1
        elif type(line) is Decision:  # which may move a stop
            self.curve.book.apply(line)
        elif type(line) is Halt:
            self.halts.append((line.t, _shown(line.reason)))

    def _fill(self, fill: Fill) -> None:
        positions = self.curve.book.positions
        if fill.side == "sell" and fill.mint in positions and fill.pool.tokens > 0:
            self.sales.append(Disposal.of(fill, positions[fill.mint]))
        self.curve.add(fill)  # which refuses a fill that cannot be
        held = positions.get(fill.mint)
        if held and fill.mint not in self._open:
            held.exits = self._exits
            self._open[fill.mint] = RoundTrip.of(held)
            self.trades.append(self._open[fill.mint])
            if self.prices:
                self.prices.open(fill.mint, fill.t, fill.pool.price)
        trip = self._open[fill.mint]
        trip.fee_lamports += fill.fee_lamports
        if fill.side == "buy":
            trip.paid_lamports += fill.lamports
        else:
            trip.received_lamports += fill.lamports
            trip.last_exit = self.sales[-1].reason
            trip.exits = list(dict.fromkeys([*trip.exits, trip.last_exit]))
        trip.mark(held.value_lamports if held else 0)
        if not held:
            self._open.pop(fill.mint).closed_ms = fill.t
        if self.prices:
            self.prices.fill(fill, closes=not held)

    @cached_property
    def by_exit(self) -> list[ExitRow]:
        return by_exit(self.sales)

    @cached_property
    def by_fact(self) -> list[FactRow]:
        return by_fact(self.trades)

    def totals(self) -> dict[str, Any]:
        """The summary without its tables."""
        curve, book = self.curve, self.curve.book
        profit_lamports = curve.lamports - curve.opening_lamports
        tally = self.tally.summary(book)
        shared = ("asks", "decisions", "median_decision_ms", "cost_usd", "buys", "sells", "open_positions")
        leading = ("held_back", "missing_facts", "default_cuts", "unpriced_positions", "unpriced_lamports")
        return {key: tally[key] for key in (*leading, *shared, "equity_lamports")} | {
            "strategy": self.strategy,
            "agent": self.agent,
            "model": self.model or None,
            "condition": self.condition,
            "start_ms": curve.points[0].t if curve.points else None,
            "end_ms": curve.now_ms if curve.points else None,
            "opening_lamports": curve.opening_lamports,
            "profit_lamports": profit_lamports,
            "realised_lamports": self.realised_lamports,
            "unrealised_lamports": self.unrealised_lamports,
            "fee_lamports": self.fee_lamports,
            "max_drawdown_lamports": curve.max_drawdown_lamports,
            "max_drawdown_pct": curve.max_drawdown_pct,
            **edge(self.trades, profit_lamports, self.fee_lamports),
            "halts": [{"t": t, "reason": reason} for t, reason in self.halts],
            "failures": self.tally.failures,
            "last_failure": tally["last_failure"],
        }

    def summary(self) -> dict[str, Any]:
        return self.totals() | {
            "refusals": [
                {"stage": stage, "reason": reason, "count": count}
                for (stage, reason), count in self.refusals.most_common()
                if stage != "reply"
            ],
            "funnel": [step._asdict() for step in self.funnel.steps()],
            "by_exit": [row._asdict() for row in self.by_exit],
            "by_fact": [row.plain() for row in self.by_fact],
            "trades": [trade.row() for trade in self.trades],
        }


def _unbroken(parts: list[Path]) -> list[Path]:
    """A book's newest parts, back to one that is missing, or to a new bankroll before the first fill."""
    first, bankroll = 0, None
    for index, part in enumerate(parts):
        if index and part_number(part) != part_number(parts[index - 1]) + 1:
            first = index
    for index, part in enumerate(parts[first:], first):
        book = Tape(part).opening_book()
        if book.positions or book.fee_lamports or book.realised_lamports:
            break
        if book.cash_lamports != bankroll:
            first, bankroll = index, book.cash_lamports
    return parts[first:]


def read_run(path: Path, *, with_prices: bool = False) -> RunReport:
    """From a tape, or from a book's folder of parts."""
    first, *later = (_unbroken(parts_in(path)) if path.is_dir() else []) or [path]
    return RunReport(Tape(first), map(Tape, later), with_prices=with_prices)
