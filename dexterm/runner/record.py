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
        self._awake_ms: int | None = None

    def hear(self, event: MarketEvent) -> None:
        self._add(structs.replace(event, t=self._catch_up()))

    def _catch_up(self) -> int:
        """Give the time, once any that was lost is on the tape as a gap."""
        now_ms = self._clock.now_ms()
        if self._clock.leapt and self._awake_ms is not None:
            for gap in gap_between(self._awake_ms, now_ms, LEAP_CAUSE, self._lost):
                self._add(gap)
        self._clock.leapt, self._awake_ms = False, now_ms
        return now_ms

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
            now_ms = self._catch_up()
            self._tape.flush()
            if isinstance(self._tape, Parts) and self._tape.is_due(now_ms):
                self._tape.rotate(CARRYING_ON)
