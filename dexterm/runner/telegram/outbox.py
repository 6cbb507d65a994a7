"""Calls that wait their turn, so that a slow or absent Telegram holds nothing else up."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from aiolimiter import AsyncLimiter

from dexterm.runner.telegram.api import TelegramError, retry_waits

KEPT = 200  # through an outage, the latest
BURST = 10
SPACING_S = 1.0  # after a burst: Telegram asks for about one message a second in a chat

ApiCall = Callable[[], Awaitable[object]]


class Outbox:
    def __init__(self, trouble: Callable[[TelegramError | None], None]) -> None:
        self._trouble = trouble
        self._urgent: deque[ApiCall] = deque(maxlen=KEPT)
        self._ordinary: deque[ApiCall] = deque(maxlen=KEPT)
        self._posted = asyncio.Event()
        self.empty = asyncio.Event()
        self.empty.set()

    def post(self, call: ApiCall, *, urgent: bool = False) -> None:
        (self._urgent if urgent else self._ordinary).append(call)
        self.empty.clear()
        self._posted.set()

    async def run(self) -> None:
        waits, pace = retry_waits(), AsyncLimiter(BURST, BURST * SPACING_S)
        while True:
            if not (self._urgent or self._ordinary):
                self.empty.set()
                self._posted.clear()
                await self._posted.wait()
                continue
            await pace.acquire()  # before choosing, so that an approval posted meanwhile goes first
            queue = self._urgent or self._ordinary
            call = queue.popleft()
            try:
                await call()
            except TelegramError as error:
                self._trouble(error)
                if not error.lasting:
                    if len(queue) < KEPT:
                        queue.appendleft(call)
                    await asyncio.sleep(max(error.wait_s, next(waits)))
            else:
                waits = retry_waits()
                self._trouble(None)
