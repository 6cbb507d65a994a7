"""A run's questions, put to its engine. Each Ask gets one Reply, even when the core stops waiting for it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import structs

from dexterm.core.events import Comment, Usage
from dexterm.core.records import Ask, Record
from dexterm.engines.session import EngineError, Session
from dexterm.engines.spending import usage
from dexterm.runner.driver import Driver
from dexterm.runner.tasks import Tasks
from dexterm.runner.turn import hear_out, reply_to, take_turn

WARM_AFTER_MS = 30_000  # anything else that uses a local model evicts the briefing from its cache
WARM_TIMEOUT_S = 300
METER_EVERY_MS = 5_000


class Asking:
    def __init__(self, session: Session, driver: Driver, failed: Callable[[BaseException], None]) -> None:
        self.session, self._driver = session, driver
        self._tasks = Tasks(failed)
        self._open: dict[Ask, asyncio.Task[None]] = {}
        self._warm_at_ms = self._meter_at_ms = 0

    def follow(self, records: Sequence[Record]) -> None:
        """After each step that made records: start its asks, and give up those that it dropped."""
        for record in records:
            if type(record) is Ask:
                self._open[record] = self._tasks.spawn(self._turn(record))
        state = self._driver.core.state
        awaited = {(turn.mint, turn.phase, turn.ordinal) for turn in state.asked}
        dropped = [ask for ask in self._open if (ask.mint, ask.phase, ask.ordinal) not in awaited]
        for task in [self._open.pop(ask) for ask in dropped]:
            task.cancel()
        for ask in dropped:
            why = "no answer within the decision window" if state.now_ms > ask.deadline_ms else "cancelled"
            unpaid = None if self.session.hosted else 0.0
            self._driver.step(reply_to(ask, state.now_ms - ask.t, unpaid, error=why))

    async def _turn(self, ask: Ask) -> None:
        reply, comment = await take_turn(self.session, ask)
        await self._meter(reply.cost_usd)  # before the reply, which frees a slot for the next ask
        now_ms = self._driver.catch_up()
        self.rest()
        if self._open.pop(ask, None):
            self._driver.step(structs.replace(reply, t=now_ms, latency_ms=now_ms - ask.t))
            if comment and (text := await hear_out(comment)):
                self._driver.feed(Comment(now_ms, ask.mint, text))

    async def _meter(self, cost_usd: float | None = None) -> None:
        if not self.session.hosted:
            return
        try:
            used = await asyncio.to_thread(usage, self.session, 0, cost_usd)
        except OSError:  # a full disk must not make a turn free
            state = self._driver.core.state
            used = Usage(0, state.spent_usd + (cost_usd or 0), state.plan_used_pct)
        state = self._driver.core.state
        if (used.spent_usd, used.plan_used_pct) != (state.spent_usd, state.plan_used_pct):
            self._driver.feed(used)

    def rest(self) -> None:
        """The engine has just been used, so it is warm."""
        self._warm_at_ms = self._driver.clock.now_ms() + WARM_AFTER_MS

    def beat(self, now_ms: int) -> None:
        if self._driver.core.state.killed:
            self._tasks.cancel()
        elif self.session.hosted:
            if now_ms >= self._meter_at_ms:  # other runs spend too, and days and plans roll over
                self._meter_at_ms = now_ms + METER_EVERY_MS
                self._tasks.spawn(self._meter())
        elif now_ms >= self._warm_at_ms and not self._tasks:
            self._tasks.spawn(self._warm())

    async def _warm(self) -> None:
        with suppress(EngineError, TimeoutError):  # the next ask puts the cause on record
            async with asyncio.timeout(WARM_TIMEOUT_S):
                await self.session.warm()
        self.rest()

    async def close(self) -> None:
        await self._tasks.close()
        await self.session.__aexit__(None, None, None)
