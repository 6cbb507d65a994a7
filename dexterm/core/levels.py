"""Which facts a strategy's card shows, and the word for each value: small models count badly."""

from math import isfinite
from typing import NamedTuple

from dexterm.core.facts import FACTS, Fact
from dexterm.core.gates import Range, ranges
from dexterm.core.strategy import Strategy

# How far a usual range reaches from a gate that lies beyond it.
_REACH = 4


class Scale(NamedTuple):
    """A value under `low` or over `high` gets one of the fact's two words."""

    fact: Fact
    low: float
    high: float

    def word(self, value: float) -> str:
        if value == 0 and self.fact.kind == "count":
            return "none"
        if value < 0:
            return "falling"
        if value < self.low:
            return self.fact.ends[0]
        return self.fact.ends[1] if value > self.high else "medium"

    def shown(self, value: float | None) -> str:
        if value is None:
            return f"{self.fact.on_card}: unknown"
        return f"{self.fact.on_card}: {self.word(value)} ({self.fact.shown(value)})"

    def made_up(self, *, high: bool, depth: float) -> float:
        """A value that plainly has one of the two words. `depth`, from 0 to 1, says how plainly."""
        step = 0.2 + 0.5 * depth
        if high:
            value = self.high + max(abs(self.high) * step, 1)
        else:
            value = self.low - max(abs(self.low) * step, 0.1)
        if self.fact.kind != "change":
            value = max(value, 0)
        return int(value) if self.fact.kind == "count" else value


def _usual(fact: Fact, gate: Range | None) -> tuple[float, float]:
    """The table's range is for young coins, and a strategy's gates may admit none of those."""
    least, most = fact.usual
    if gate and gate.low >= most:
        return gate.low, min(gate.high, gate.low * _REACH)
    if gate and gate.high <= least:
        return max(gate.low, gate.high - abs(gate.high) * (1 - 1 / _REACH)), gate.high
    return least, most


def _scale(fact: Fact, gate: Range | None, preference: Range | None) -> Scale:
    least, most = _usual(fact, gate)
    low, high = least + (most - least) / 3, most - (most - least) / 3
    if preference and isfinite(preference.low):
        low, high = preference.low, max(high, preference.low)
    if preference and isfinite(preference.high):
        low, high = min(low, preference.high), preference.high
    return Scale(fact, low, high)


def scales(strategy: Strategy) -> dict[str, Scale]:
    """By fact, in the card's order. A preference is always shown, since the briefing speaks of it."""
    gates = {each.fact: each for each in ranges(strategy.entry) if each.fact in FACTS}
    preferences = {each.fact: each for each in ranges(strategy.prefer)}
    chosen = strategy.decision.facts or ("market_cap_sol", *gates)
    return {
        name: _scale(FACTS[name], gates.get(name), preferences.get(name)) for name in (*chosen, *preferences)
    }
