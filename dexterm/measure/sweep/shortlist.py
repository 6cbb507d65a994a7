"""One pass over the market for many settings, which finds the coins that any of them could buy.

Until a coin first passes a strategy's gates, it is the same in every run and changes nothing in the book. So
each is copied at the moment that it first passes the loosest gates, and a run need never see it before.
"""

import pickle
from array import array
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from math import nan
from typing import Any

from dexterm.core.book import Book
from dexterm.core.coin import Coin
from dexterm.core.events import Gap, Listing, Lookup, MarketEvent
from dexterm.core.gates import Gates, Range, ranges
from dexterm.core.machine import Core
from dexterm.core.memory import Seen
from dexterm.core.state import Rules, State, a_window_sooner
from dexterm.core.strategy import Entry, RunnerCaps, Strategy

LIMITS = [name for name in Entry.model_fields if name.startswith(("min_", "max_"))]
_OPEN_GATES = {"venue": "any", "unknown": "allow", "mayhem": "allow"}
# What has no bearing on how facts are counted. A field that is missing here only costs a pass of its own.
_NOT_COUNTING: dict[str, Any] = {
    **dict.fromkeys(["name", "notes", "bankroll_sol", "size_pct", "size_sol", "prefer"], True),
    **dict.fromkeys(["caps", "exits", "decision", "fills", "questions", "adds", "reentry"], True),
    "entry": {*LIMITS, *_OPEN_GATES},
}


def counting(strategy: Strategy) -> str:
    """Strategies for which this is equal see the same facts, and can share a shortlist."""
    return f"{bool(strategy.questions)} {strategy.model_dump_json(exclude=_NOT_COUNTING)}"


def first_gates(strategy: Strategy) -> Entry:
    """The gates short of which a coin changes nothing. A question may be asked before it is old enough."""
    return a_window_sooner(strategy) if strategy.questions and strategy.entry.min_age_s else strategy.entry


def loosest(entries: Sequence[Entry]) -> Entry:
    """Gates that let through whatever any of these would."""
    values: dict[str, Any] = {}
    for name in LIMITS:
        limits = [getattr(entry, name) for entry in entries]
        values[name] = None if None in limits else (min if name.startswith("min_") else max)(limits)
    for name, open_value in _OPEN_GATES.items():
        if len({getattr(entry, name) for entry in entries}) > 1:
            values[name] = open_value
    return entries[0].model_copy(update=values)


def disputed(entries: Iterable[Entry]) -> list[Range]:
    """One range for each fact on which these gates differ."""
    gates = [set(ranges(entry)) for entry in set(entries)]
    return list({each.fact: each for each in set.union(*gates) - set.intersection(*gates)}.values())


@dataclass(slots=True)
class Prospect:
    """A coin that passes the loosest gates. A place is an index into the market's events."""

    mint: str
    place: int  # of the event on which it first passed
    copy: bytes  # of the coin and its text, just after that event
    sweep_ms: int  # when the core was next due to tidy its coins
    facts: dict[str, "array[float]"]  # at each of its passes; NaN is unknown
    passes: "array[int]" = field(default_factory=lambda: array("q"))
    later: "array[int]" = field(
        default_factory=lambda: array("q")
    )  # the places of its events after the first
    returns: bool = False  # it was forgotten and came back, which a run that held it would not have seen
    # What the whole market's memory had of it, at each later place where a core would recall it.
    remembered: dict[int, Seen | None] = field(default_factory=dict)

    def last_pass(self, gates: Sequence[Range]) -> int | None:
        """A place after which it never passes these gates. None if it never does at all."""
        rows: Sequence[int] = range(len(self.passes))
        for fact, _, low, high in gates:
            if values := self.facts.get(fact):
                rows = [row for row in rows if not (values[row] < low or values[row] > high)]
        return self.passes[rows[-1]] if rows else None


@dataclass
class Shortlist:
    prospects: list[Prospect]  # in the order in which they first passed
    gaps: list[int]  # places


def _born_again(events: Iterable[MarketEvent]) -> set[str]:
    """Coins that listings give two births. A run may drop one as too old before it is young enough."""
    births: dict[str, int] = {}
    found = set()
    for event in events:
        if type(event) is Listing and (event.launch or event.born_ms is not None):
            born_ms = event.t if event.born_ms is None else event.born_ms
            if births.setdefault(event.mint, born_ms) != born_ms:
                found.add(event.mint)
    return found


def _texts(state: State, mint: str) -> int:
    return progress.texts if (progress := state.progress.get(mint)) else 0


def _is_weighed_again(state: State, coin: Coin, event: MarketEvent, texts_before: int | None) -> bool:
    """Besides a trade that it believes, a look-up or a new text makes the core weigh a coin."""
    if coin.last is None:
        return False
    return type(event) is Lookup or texts_before not in (None, _texts(state, coin.mint))


def shortlist(events: Sequence[MarketEvent], strategy: Strategy, entries: Sequence[Entry]) -> Shortlist:
    """For strategies that count facts as this one does, and whose gates lie within those of `entries`."""
    entry, noted, born_again = loosest(entries), disputed(entries), _born_again(events)
    core = Core(Rules(strategy.model_copy(update={"entry": entry}), RunnerCaps(), slots=0), Book(0))
    step, state, coins, failed = core.step, core.state, core.state.coins, Gates(entry).failed
    found: dict[str, tuple[Prospect, Coin]] = {}
    gaps = []
    for place, event in enumerate(events):
        texts = _texts(state, event.mint) if type(event) is Listing else None
        step(event)
        if isinstance(event, Gap):
            gaps.append(place)
            continue
        coin, known = coins.get(event.mint), found.get(event.mint)
        if known:
            known[0].later.append(place)
            if coin is not known[1]:
                known[0].returns = True
            if known[0].returns or type(event) is Listing:
                known[0].remembered[place] = copy(core.memory.coins.get(event.mint))
        if coin is None or (coin.last is not event and not _is_weighed_again(state, coin, event, texts)):
            continue
        now_ms = state.now_ms
        if failed(coin, now_ms) and event.mint not in born_again:
            continue
        if not known:
            facts = {each.fact: array("d") for each in noted}
            known = (
                Prospect(
                    coin.mint, place, pickle.dumps((coin, state.progress.get(coin.mint))), core.due_ms, facts
                ),
                coin,
            )
            found[event.mint] = known
        known[0].passes.append(place)
        for fact, read, _, _ in noted:
            value = read(coin, now_ms)
            known[0].facts[fact].append(nan if value is None else value)
    return Shortlist([prospect for prospect, _ in found.values()], gaps)
