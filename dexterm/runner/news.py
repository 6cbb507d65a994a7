"""Telling subscribers what happened. A slow one loses lines, and never delays the core."""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from dexterm.core.events import Line, Listing, Lookup, Tick, Trade

CHATTER = frozenset({Trade, Listing, Lookup, Tick})
CHATTER_BACKLOG = 2_000  # past this the market is dropped, which leaves room for fills
BACKLOG = 10_000


class Subscription:
    def __init__(self, *, market: bool) -> None:
        self._room_for_chatter = CHATTER_BACKLOG if market else 0
        self._lines: deque[Line] = deque(maxlen=BACKLOG)
        self._arrived = asyncio.Event()
        self._ended = False

    def offer(self, line: Line) -> None:
        if type(line) not in CHATTER or len(self._lines) < self._room_for_chatter:
            self._lines.append(line)
            self._arrived.set()

    def end(self) -> None:
        self._ended = True
        self._arrived.set()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Line:
        while not self._lines:
            if self._ended:
                raise StopAsyncIteration
            self._arrived.clear()
            await self._arrived.wait()
        return self._lines.popleft()


class News:
    def __init__(self) -> None:
        self._subscriptions: set[Subscription] = set()
        self._ended = False

    @contextmanager
    def subscribe(self, *, market: bool = False) -> Iterator[Subscription]:
        subscription = Subscription(market=market)
        if self._ended:
            subscription.end()
        self._subscriptions.add(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions.discard(subscription)

    def tell(self, lines: Iterable[Line]) -> None:
        for line in lines:
            for subscription in self._subscriptions:
                subscription.offer(line)

    def end(self) -> None:
        self._ended = True
        for subscription in self._subscriptions:
            subscription.end()
