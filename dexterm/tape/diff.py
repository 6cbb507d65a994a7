"""Two runs side by side: their settings, their markets, and the records in which they differ."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby
from typing import Any, NamedTuple

from msgspec import structs

from dexterm.core.book import ImpossibleFill
from dexterm.core.events import Line, MarketEvent
from dexterm.core.records import Clamp, Decision, Fill, Judged, Refusal
from dexterm.tape.describe import sol
from dexterm.tape.format import encode
from dexterm.tape.read import Tape
from dexterm.tape.replay import essence
from dexterm.tape.rerun import core_faults
from dexterm.tape.survey import all_lines
from dexterm.tape.tally import Tally

CHANGES_KEPT = 1_000


class LoneRecord(NamedTuple):
    """A record that only one run has: the `first`, or the second."""

    first: bool
    record: Line


class ComparedRun:
    def __init__(self, tape: Tape) -> None:
        self._tape, self._tally, self._market = tape, Tally(), hashlib.sha256()
        self._profits: Counter[str] = Counter()
        self._refusals: dict[str, str] = {}
        self._book = tape.opening_book() if tape.header.holds != "market" else None

    def records(self) -> Iterator[Judged | Decision]:
        """Reads the tape. All else here holds once that is done."""
        with core_faults():
            for line in all_lines(self._tape):
                self._tally.add(line)
                self._keep_book(line)
                if isinstance(line, MarketEvent):
                    self._market.update(encode(line))
                elif isinstance(line, Judged | Decision):
                    if type(line) is Fill:
                        self._profits[line.mint] += line.profit_lamports
                    elif type(line) is Refusal:
                        self._refusals[line.mint] = line.reason
                    yield line

    def _keep_book(self, line: Line) -> None:
        try:
            if self._book:
                self._book.apply(line)
        except ImpossibleFill:  # an edited tape has no totals, but its records can still be compared
            self._book = None

    @property
    def market(self) -> bytes:
        return self._market.digest()

    @property
    def summary(self) -> dict[str, Any]:
        return self._tally.summary(self._book) if self._book else {"trades": self._tally.trades}

    @property
    def outcomes(self) -> dict[str, str]:
        return self._refusals | {mint: sol(profit, signed=True) for mint, profit in self._profits.items()}

    @property
    def settings(self) -> dict[str, Any]:
        names = ("rules_number", "agent", "model", "slots", "approvals", "trader", "strategy", "caps")
        return dict(_flat({name: getattr(self._tape.header, name) for name in names}))


def _flat(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _unlike(first: dict[str, Any], second: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    pairs = {name: (first.get(name), second.get(name)) for name in first | second}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _comparable(record: Judged | Decision) -> Line:
    """An order's id counts every timer before it, so one change would make all later ones differ."""
    return (
        structs.replace(essence(record), order="") if isinstance(record, Clamp | Refusal | Fill) else record
    )


@dataclass
class Comparison:
    same_market: bool = True
    changed: int = 0
    changes: list[LoneRecord] = field(default_factory=list)  # the earliest CHANGES_KEPT
    settings: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    figures: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    coins: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)

    @property
    def same(self) -> bool:
        return self.same_market and not self.changed


def compare(first: Tape, second: Tape) -> Comparison:
    one, other, found = ComparedRun(first), ComparedRun(second), Comparison()
    sides = ((True, record) for record in one.records()), ((False, record) for record in other.records())
    for _, group in groupby(merge(*sides, key=lambda pair: pair[1].t), key=lambda pair: pair[1].t):
        moment = [(is_first, record, _comparable(record)) for is_first, record in group]
        partners = Counter((is_first, like) for is_first, _, like in moment)
        for is_first, record, like in moment:
            partners[not is_first, like] -= 1
            if partners[not is_first, like] < 0:
                found.changed += 1
                if found.changed <= CHANGES_KEPT:
                    found.changes.append(LoneRecord(is_first, record))
    found.same_market = one.market == other.market
    found.settings = _unlike(one.settings, other.settings)
    found.figures = _unlike(dict(_flat(one.summary)), dict(_flat(other.summary)))
    found.coins = _unlike(one.outcomes, other.outcomes)
    return found
