"""Telling subscribers what happened. A slow one loses lines, and never delays the core."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager

from dexterm.core.events import Hole, Line, Listing, Lookup, Tick, Trade
from dexterm.errors import DextermError
from dexterm.runner.clock import Clock
from dexterm.runner.messages import RunNotice

MARKET_LINES = frozenset({Trade, Hole, Listing, Lookup, Tick})
MARKET_BACKLOG = 2_000  # past this the market is dropped, which leaves room for fills
BACKLOG = 10_000


def as_error(failure: BaseException) -> DextermError:
    return failure if isinstance(failure, DextermError) else DextermError(f"Unexpected fault: {failure!r}")


class News:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._queues: dict[asyncio.Queue[Line | None], bool] = {}  # and whether each wants the market
        self._ended = False

    @contextmanager
    def subscribe(self, *, market: bool = False) -> Iterator[AsyncIterator[Line]]:
        queue: asyncio.Queue[Line | None] = asyncio.Queue()

        async def lines() -> AsyncIterator[Line]:
            while not (self._ended and queue.empty()) and (line := await queue.get()):
                yield line

        self._queues[queue] = market
        try:
            yield lines()
        finally:
            del self._queues[queue]

    def tell(self, lines: Iterable[Line]) -> None:
        for line in lines:
            for queue, market in self._queues.items():
                if type(line) not in MARKET_LINES or (market and queue.qsize() < MARKET_BACKLOG):
                    queue.put_nowait(line)
                if queue.qsize() > BACKLOG:
                    queue.get_nowait()

    def notify(self, text: str) -> None:
        self.tell([RunNotice(self._clock.now_ms(), text)])

    def complain(self, failure: BaseException) -> None:
        self.notify(as_error(failure).cause)

    def end(self) -> None:
        self._ended = True
        for queue in self._queues:
            queue.put_nowait(None)
