"""A run's positions, each from its first buy to its last sale."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dexterm.core.book import Position
from dexterm.core.exits import hard_stop
from dexterm.core.facts import ALL_FACTS
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Fill, KnownFacts

NAME_CHARS = 48


def _move_pct(price: float, entry_price: float) -> float:
    return 100 * (price / entry_price - 1)


class Disposal(NamedTuple):
    """One sale, against what the units that it sold had cost."""

    reason: str
    profit_lamports: int
    gain_pct: float  # after fees
    move_pct: float  # of the price alone, from the mean of the buys to the fill
    stop_pct: float | None  # where the stop stood, on the same scale, if the stop was the reason

    @classmethod
    def of(cls, fill: Fill, held: Position) -> "Disposal":
        """`held` is the position before the sale."""
        cost, bought_at, stop_pct = held.cost_of(fill.units), held.mean_price or held.entry_price, None
        if fill.reason == "stop" and held.exits:
            stop_pct = _move_pct(hard_stop(held.exits, held), bought_at)
        profit, move_pct = fill.lamports - cost, _move_pct(fill.pool.price, bought_at)
        return cls(Untrusted(fill.reason).shown(), profit, 100 * profit / max(1, cost), move_pct, stop_pct)


@dataclass
class RoundTrip:
    """One that the tape opened with is `carried`. A coin that is bought again has another."""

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
    last_exit: str | None = None
    best_pct: float = float("-inf")  # the highest and lowest that `gain_pct` has been
    worst_pct: float = float("inf")
    facts: KnownFacts = field(default_factory=dict)

    @classmethod
    def of(cls, held: Position, *, carried: bool = False) -> "RoundTrip":
        trip = cls(held.mint, held.name.shown(NAME_CHARS), held.opened_ms, carried, facts=held.entry_facts)
        if carried:
            trip.paid_lamports = held.cost_lamports
            trip.mark(held.value_lamports)
        return trip

    @property
    def profit_lamports(self) -> int:
        return self.received_lamports + self.value_lamports - self.paid_lamports

    @property
    def gain_pct(self) -> float:
        return 100 * self.profit_lamports / max(1, self.paid_lamports)

    def mark(self, value_lamports: int) -> None:
        self.value_lamports = value_lamports
        gain_pct = self.gain_pct
        self.best_pct, self.worst_pct = max(self.best_pct, gain_pct), min(self.worst_pct, gain_pct)

    def row(self) -> dict[str, Any]:
        """Flat, so that a data frame gets a column for each entry fact. An unknown one is None."""
        own = {key: value for key, value in vars(self).items() if key != "facts"}
        facts = {name: self.facts.get(name) for name in ALL_FACTS}
        return own | {"profit_lamports": self.profit_lamports, "gain_pct": self.gain_pct} | facts
