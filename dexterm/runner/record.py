"""The live market alone, saved for later backtests."""

import asyncio
from collections.abc import Callable

from msgspec import structs

from dexterm.core.events import MarketEvent, Trade
from dexterm.runner.clock import Clock
from dexterm.runner.parts import Parts
from dexterm.tape.format import Header
from dexterm.tape.write import TapeWriter

HEADER = Header(holds="market", about="The live market, as recorded")
CARRYING_ON = structs.replace(HEADER, checkpoint={})  # tells a reader that no trade was missed
FLUSH_EVERY_S = 1


class Recorder:
    def __init__(self, tape: Parts | TapeWriter, notify: Callable[[MarketEvent], None]) -> None:
        self.trades = 0
        self._tape, self._notify, self._clock = tape, notify, Clock()

    def hear(self, event: MarketEvent) -> None:
        event = structs.replace(event, t=self._clock.now_ms())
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
            if isinstance(self._tape, Parts) and self._tape.is_due(self._clock.now_ms()):
                self._tape.rotate(CARRYING_ON)
