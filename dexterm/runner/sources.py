"""Where an owner's market comes from: the live services, or a recording played in real time."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Protocol

from msgspec import structs

from dexterm.clock import now_ms
from dexterm.core.events import Gap, Listing, MarketEvent

Emit = Callable[[MarketEvent], None]


class Feed(Protocol):
    async def run(self) -> None:
        """Emit events until cancelled. If this returns, the owner carries on with a silent market."""

    def watch(self, mints: Iterable[str]) -> None:
        """Replace the set of coins that must keep getting prices."""

    def check(self, mint: str) -> None:
        """A sale of this watched coin is on its way, so make sure of its price."""


Source = Callable[[Emit], Feed]


class Playback:
    """Recorded events at their own pace, as if they were happening now."""

    def __init__(self, events: Iterable[MarketEvent], emit: Emit) -> None:
        self._events, self._emit = events, emit

    def watch(self, mints: Iterable[str]) -> None:
        """A recording has only the prices that it has."""

    def check(self, mint: str) -> None:
        """Nor can it be asked again."""

    async def run(self) -> None:
        shift_ms = None
        for event in self._events:
            if shift_ms is None and type(event) is Gap:  # a recording may open with hours of silence
                self._emit(event)
                continue
            shift_ms = now_ms() - event.t if shift_ms is None else shift_ms
            await asyncio.sleep((event.t + shift_ms - now_ms()) / 1000)
            if type(event) is Listing and event.born_ms is not None:
                event = structs.replace(event, born_ms=event.born_ms + shift_ms)
            self._emit(event)
