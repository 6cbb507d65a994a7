"""The node's stream of pump.fun events: kept open, and cleared of frames that are not news."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import aclosing
from math import inf
from random import uniform
from time import monotonic

from cachetools import LRUCache
from msgspec import structs

from dexterm.clock import now_ms
from dexterm.market.curves import Curves
from dexterm.market.errors import HungUp, MarketError
from dexterm.market.pace import Pace
from dexterm.market.pump import CurveEvent, read_logs
from dexterm.market.rpc import Rpc

NEVER_LANDED = "1" * 64  # the signature of a transaction that the node only simulated
REMEMBERED_SIGNATURES = 5_000
CLOCK_DRIFT = 0.02  # the chain's clock may lose this many seconds a second
BUSY_FRAMES, BUSY_S = 500, 20  # a stream that brings so many in that time has no quiet moments
HUSH_CHECKS = 6


class Lateness:
    """How much later an event came than the promptest one did. So neither clock has to be right."""

    def __init__(self) -> None:
        self._least_s, self._at_s = inf, 0.0

    def of(self, chain_s: float, now_s: float) -> float:
        lag_s = now_s - chain_s
        self._least_s = min(lag_s, self._least_s + (now_s - self._at_s) * CLOCK_DRIFT)
        self._at_s = now_s
        return lag_s - self._least_s


class Stream:
    def __init__(self, hear: Callable[[CurveEvent, str], None], curves: Curves, pace: Pace) -> None:
        """`hear` is given each event and its signature, and `curves` is told of gaps."""
        self._hear, self._curves, self._pace = hear, curves, pace
        self._signatures: LRUCache[str, None] = LRUCache(REMEMBERED_SIGNATURES)
        self._lateness = Lateness()
        self._flowing_since: float | None = None
        self._heard_at: deque[float] = deque(maxlen=BUSY_FRAMES)
        self._quiet_checks = 0

    async def mind_pauses(self) -> None:
        """Stop fills as soon as a busy stream pauses, long before its socket is given up.

        Checks are counted, not seconds, so that a moment in which this process was busy is no pause.
        """
        while True:
            await asyncio.sleep(self._pace.hush_s / HUSH_CHECKS)
            self._quiet_checks += 1
            if self._quiet_checks == HUSH_CHECKS + 1 and self._was_busy():
                self._curves.pause()

    def _was_busy(self) -> bool:
        return len(self._heard_at) == BUSY_FRAMES and self._heard_at[-1] - self._heard_at[0] < BUSY_S

    async def run(self, rpc: Rpc) -> None:
        pace, wait_s = self._pace, self._pace.first_retry_s
        while True:
            self._flowing_since = None
            try:
                await self._listen(rpc)
            except MarketError as error:
                self._curves.lose(error.cause, routine=isinstance(error, HungUp) and self._has_lasted())
            # Only a connection that lasted is renewed at once, or a node that drops each would be hammered.
            if self._has_lasted():
                wait_s = pace.first_retry_s
            else:
                await asyncio.sleep(wait_s * uniform(0.75, 1))
                wait_s = min(wait_s * 2, pace.last_retry_s)

    def _has_lasted(self) -> bool:
        return self._flowing_since is not None and monotonic() - self._flowing_since >= self._pace.lasted_s

    async def _listen(self, rpc: Rpc) -> None:
        async with aclosing(rpc.transactions()) as transactions:
            async for notice in transactions:
                if notice is None:
                    self._curves.lose("the RPC node sent a frame that cannot be read")
                    continue
                sent, events = notice.value, []
                if sent.err is None and sent.signature != NEVER_LANDED:
                    events = list(read_logs(sent.logs or (), notice.context.slot))
                if events and sent.signature in self._signatures:
                    continue
                self._refuse_if_late(events)
                self._flowing_since = self._flowing_since or monotonic()
                self._heard_at.append(monotonic())
                self._quiet_checks = 0
                self._curves.regain()
                for event in events:
                    self._signatures[sent.signature] = None
                    self._hear(structs.replace(event, t=now_ms()), sent.signature)

    def _refuse_if_late(self, events: list[CurveEvent]) -> None:
        """Frames that queued up, at the node or while this process stood still, hold old prices."""
        if events and (chain_ms := max(event.t for event in events)):
            late_s = self._lateness.of(chain_ms / 1000, monotonic())
            if late_s > self._pace.late_s:
                raise MarketError(f"the RPC node's trades came {late_s:.0f} s late")
