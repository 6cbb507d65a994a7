"""A run's asks, put to its engine. Each Ask gets one Reply, even when the core stops waiting for it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import structs

from dexterm.core.events import Comment, Usage
from dexterm.core.records import Ask, Record
from dexterm.engines.engine import EngineError
from dexterm.engines.session import Evidence, Session
from dexterm.engines.spending import usage
from dexterm.errors import DextermError
from dexterm.runner.driver import Driver
from dexterm.runner.recent import RecentLines
from dexterm.runner.tasks import Tasks
from dexterm.runner.turn import evidence_for, hear_out, reply_to, take_turn

WARM_AFTER_MS = 30_000  # anything else that uses a local model evicts the briefing from its cache
METER_EVERY_MS = 5_000


class Asking:
    def __init__(
        self, session: Session, driver: Driver, recent: RecentLines, failed: Callable[[BaseException], None]
    ) -> None:
        self.session, self._driver, self._recent = session, driver, recent
        self._tasks = Tasks(failed)
        self._open: dict[Ask, asyncio.Task[None]] = {}
        self._warm_at_ms = self._meter_at_ms = 0
        self._used: Usage | None = None

    def follow(self, records: Sequence[Record]) -> None:
        """After each step that made records: start its asks, and give up those that it dropped."""
        core, trades = self._driver.core, self._recent.trades
        for record in records:
            if type(record) is Ask:
                evidence = evidence_for(record, core, trades) if self.session.wants_evidence else None
                self._open[record] = self._tasks.spawn(self._turn(record, evidence))
        state = core.state
        awaited = {(turn.mint, turn.phase, turn.ordinal) for turn in state.asked}
        dropped = [ask for ask in self._open if (ask.mint, ask.phase, ask.ordinal) not in awaited]
        for task in [self._open.pop(ask) for ask in dropped]:
            task.cancel()
        for ask in dropped:
            why = "no answer within the decision window" if state.now_ms > ask.deadline_ms else "cancelled"
            unpaid = None if self.session.hosted else 0.0
            self._driver.step(reply_to(ask, state.now_ms - ask.t, unpaid, error=why))

    async def _turn(self, ask: Ask, evidence: Evidence | None) -> None:
        reply, comment = await take_turn(self.session, ask, evidence)
        self._meter()  # before the reply, which frees a slot for the next ask
        now_ms = self._driver.catch_up()
        self.rest()
        if self._open.pop(ask, None):
            self._driver.step(structs.replace(reply, t=now_ms, latency_ms=now_ms - ask.t))
            if comment and (text := await hear_out(comment)):
                self._driver.feed(Comment(now_ms, ask.mint, text))

    def _meter(self) -> None:
        try:
            used = usage(self.session, 0)
        except (OSError, DextermError):  # the guard meets the same fault, and refuses the next ask
            return
        if self.session.hosted and used != self._used:
            self._used = used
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
                self._meter()
        elif now_ms >= self._warm_at_ms and not self._tasks:
            self._tasks.spawn(self._warm())

    async def _warm(self) -> None:
        with suppress(EngineError):  # the next ask puts the cause on record
            await self.session.warm()
        self.rest()

    async def close(self) -> None:
        await self._tasks.close()
        await self.session.__aexit__(None, None, None)
