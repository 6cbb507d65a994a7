"""Cutting a run down to the few events that still show something, by delta debugging.

Only events are cut. Every try runs them through the core, so its records are never left over from another.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from dexterm.core.events import Event, Line, Reply, Tick
from dexterm.core.strategy import Entry
from dexterm.tape.format import Header
from dexterm.tape.rerun import CoreFault, regenerate
from dexterm.tape.settings import written
from dexterm.tape.timeline import Step
from dexterm.tape.write import write_tape

Item = TypeVar("Item")


@dataclass(frozen=True)
class Excerpt:
    header: Header
    events: Sequence[Event]

    def steps(self, events: Iterator[Event] | None = None) -> Iterator[Step]:
        replies = [event for event in self.events if type(event) is Reply]
        return regenerate(self.header, events or self.events, replies)


class Condition:
    """What a run must still show. It reads no further than it must, since the rest is then cut off."""

    name = ""  # in words
    is_fault = False  # if so, the records made along the way are not to be expected of a sound core

    def shows(self, header: Header, steps: Iterator[Step]) -> bool:
        raise NotImplementedError


def lines_of(steps: Iterator[Step]) -> Iterator[Line]:
    """A run's lines, less the ticks that did nothing: a replay makes those again by itself."""
    for (event, records), following in pairwise(chain(steps, [(Tick(-1), ())])):
        # A tick also says that its millisecond's timers went before whatever follows.
        if records or type(event) is not Tick or following[0].t <= event.t:
            yield event
            yield from records


def save(case: Excerpt, condition: Condition, path: Path, about: str) -> None:
    header = structs.replace(case.header.as_of_today(), about=about)
    if condition.is_fault:
        write_tape(path, structs.replace(header, expects="guarantees"), case.events)
    else:
        write_tape(path, structs.replace(header, expects="records"), lines_of(case.steps()))


def _thin(items: Sequence[Item], enough: Callable[[Sequence[Item]], bool]) -> None:
    """Offer `enough` ever smaller stretches to do without, down to single items."""
    size = len(items)
    while size:
        size, end = (size + 1) // 2, len(items)
        while end > 0:
            start = max(0, end - size)
            if enough(rest := [*items[:start], *items[end:]]):
                items = rest
            end = start
        size = min(size, len(items)) if size > 1 else 0


class Shrinker:
    """`case` is always the smallest found so far, so an interrupted search still has a result."""

    def __init__(self, case: Excerpt, condition: Condition) -> None:
        self.case, self.tries = case, 0
        self._condition = condition
        self._tried: Callable[[], None] | None = None

    def run(self, tried: Callable[[], None] | None = None) -> bool:
        """False means that the whole run does not show the condition."""
        self._tried = tried
        if not self._cut_the_tail():
            return False
        self._cut_coins()
        self._simplify_header()
        size = None
        while size != len(self.case.events):
            size = len(self.case.events)
            _thin(self.case.events, self._try_events)
        return True

    def _shows(self, case: Excerpt, events: Iterator[Event] | None = None) -> bool:
        self.tries += 1
        if self._tried:
            self._tried()
        return self._condition.shows(case.header, case.steps(events))

    def _try(self, case: Excerpt) -> bool:
        try:
            shows = self._shows(case)
        except CoreFault:  # some other fault than the one that is wanted
            return False
        if shows:
            self.case = case
        return shows

    def _try_events(self, events: Sequence[Event]) -> bool:
        return self._try(Excerpt(self.case.header, events))

    def _cut_the_tail(self) -> bool:
        events, unread = self.case.events, iter(self.case.events)
        if not self._shows(self.case, unread):
            return False
        if left := sum(1 for _ in unread):
            self._try_events(events[:-left])
        return True

    def _cut_coins(self) -> None:
        """Coins barely touch each other, so whole ones go far faster than stretches of time."""

        def enough(mints: Sequence[str]) -> bool:
            kept = {None, *mints}
            events = self.case.events
            # The last event stays, since it carries the clock to where the condition showed.
            return self._try_events(
                [e for e in events[:-1] if getattr(e, "mint", None) in kept] + [*events[-1:]]
            )

        named = [mint for event in self.case.events if (mint := getattr(event, "mint", None))]
        # The run ends where the condition showed, so its last coin is often the only one that matters.
        mints = named[-1:] if enough(named[-1:]) else list(dict.fromkeys(named))
        _thin(mints, enough)

    def _simplify_header(self) -> None:
        """A checkpoint carries every coin of its day, and gates need many trades to pass."""
        if self.case.header.checkpoint:
            self._try(Excerpt(structs.replace(self.case.header, checkpoint=None), self.case.events))
        if self.case.header.memory:
            self._try(Excerpt(structs.replace(self.case.header, memory=()), self.case.events))
        header = self.case.header
        if header.strategy and header.rules().strategy.entry != Entry():
            ungated = header.strategy | {"entry": written(Entry())}
            self._try(Excerpt(structs.replace(header, strategy=ungated), self.case.events))
