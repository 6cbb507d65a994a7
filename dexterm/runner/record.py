"""The live market alone, saved for later backtests."""

import asyncio
from collections.abc import Callable

from msgspec import structs

from dexterm.core.events import Gap, MarketEvent, Trade, Venue
from dexterm.runner.clock import LEAP_CAUSE, Clock
from dexterm.runner.parts import Parts
from dexterm.tape.format import Header
from dexterm.tape.silence import gap_between, note_gap
from dexterm.tape.write import TapeWriter

HEADER = Header(holds="market", about="The live market, as recorded")
CARRYING_ON = structs.replace(HEADER, checkpoint={})  # tells a reader that no trade was missed
FLUSH_EVERY_S = 1


class Recorder:
    def __init__(self, tape: Parts | TapeWriter, notify: Callable[[MarketEvent], None]) -> None:
        self.trades = 0
        self._tape, self._notify, self._clock = tape, notify, Clock()
        self._lost: set[Venue] = set()
        self._heard_ms: int | None = None

    def hear(self, event: MarketEvent) -> None:
        now_ms = self._clock.now_ms()
        if self._clock.leapt and self._heard_ms is not None:
            for gap in gap_between(self._heard_ms, now_ms, LEAP_CAUSE, self._lost):
                self._add(gap)
        self._clock.leapt, self._heard_ms = False, now_ms
        self._add(structs.replace(event, t=now_ms))

    def _add(self, event: MarketEvent) -> None:
        if type(event) is Gap:
            note_gap(self._lost, event)
        self._tape.add(event)
        if type(event) is Trade:
            self.trades += 1
        else:
            self._notify(event)

    async def keep(self) -> None:
        """Store what has been heard, until cancelled."""
        while True:
            await asyncio.sleep(FLUSH_EVERY_S)
            self._tape.flush()
            now_ms = self._clock.now_ms()  # read every time, or a quiet market would look like a leap
            if isinstance(self._tape, Parts) and self._tape.is_due(now_ms):
                self._tape.rotate(CARRYING_ON)
