"""The core in real time, driven just as a replay will drive it: times never fall, and Ticks fire timers."""

import asyncio
from collections.abc import Callable, Sequence
from typing import get_args

from msgspec import structs

from dexterm.core.events import Event, Gap, MarketEvent, Tick, Venue
from dexterm.core.machine import NEVER, Core
from dexterm.core.records import Record
from dexterm.runner.clock import LEAP_CAUSE, Clock
from dexterm.runner.journal import TapeJournal
from dexterm.tape.silence import note_gap

VENUES: tuple[Venue, ...] = get_args(Venue)


class Driver:
    def __init__(
        self, core: Core, clock: Clock, journal: TapeJournal, caused: Callable[[Sequence[Record]], None]
    ) -> None:
        self.core, self.clock = core, clock
        self.blind = False  # to all but the coins held, while the tape has no room for the market
        self.journal, self._caused = journal, caused
        self._feed_gaps: set[Venue] = set()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_ms = NEVER
        self.stopped = False

    def hear(self, event: MarketEvent) -> None:
        if isinstance(event, Gap):
            note_gap(self._feed_gaps, event)
            if event.open or not self.blind:
                self.feed(event)
        elif not self.blind or event.mint in self.core.book.positions:
            self.feed(event)

    def feed(self, event: Event) -> None:
        """Give the core an event, as of now."""
        now_ms = self.catch_up()
        self.step(event if event.t == now_ms else structs.replace(event, t=now_ms))

    def catch_up(self) -> int:
        """Fire the timers of earlier milliseconds, and give the time."""
        now_ms = self.clock.now_ms()
        leapt, self.clock.leapt = self.clock.leapt, False
        if leapt and self.core.state.now_ms:  # before its first event, a core has missed nothing
            self._lose_sight(LEAP_CAUSE)  # first, or a timer would sell at the old price
            self._fire(now_ms - 1)
            self._regain_sight(now_ms)
        self._fire(now_ms - 1)
        return now_ms

    def step(self, event: Event) -> None:
        if self.stopped:
            return
        orders = len(self.core.state.orders)
        records = self.core.step(event)
        self.journal.write((event, *records))
        if records or len(self.core.state.orders) != orders:  # a sale is sent with no record
            self._caused(records)
        if self.core.due_ms != self._alarm_ms:
            self._set_alarm()

    def _fire(self, until_ms: int) -> None:
        while self.core.due_ms <= until_ms and not self.stopped:
            self.step(Tick(self.core.due_ms))

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm_ms = self.core.due_ms
        if self._alarm_ms != NEVER:
            wait_s = (self._alarm_ms - self.clock.now_ms()) / 1000
            self._alarm = asyncio.get_running_loop().call_later(wait_s, self.ring)

    def ring(self) -> None:
        self._fire(self.catch_up())
        if not self.stopped:
            self._set_alarm()

    def set_blind(self, cause: str | None) -> None:
        """To the core this is a gap in every feed: no entry, and no trust in what it has not seen."""
        self.blind = cause is not None
        if cause is None:
            self._regain_sight(self.core.state.now_ms)
            return
        held = (self.core.state.coins[mint] for mint in self.core.book.positions)
        prices = [coin.last for coin in held if coin.last and not (coin.stale or coin.suspect)]
        self._lose_sight(cause)
        # The coins held are still followed, so their exits need not wait for another trade.
        for last in prices:
            if not last.delay_ms:  # given again, a delayed quote would pass for a newer one
                self.feed(structs.replace(last, side=None, lamports=None, units=None, wallet=None))

    def _lose_sight(self, cause: str) -> None:
        for venue in VENUES:
            self.step(Gap(self.core.state.now_ms, venue, True, cause))

    def _regain_sight(self, now_ms: int) -> None:
        for venue in VENUES:
            if venue not in self._feed_gaps and not self.blind:
                self.step(Gap(now_ms, venue, False))

    def stop(self) -> None:
        self.stopped = True
        if self._alarm:
            self._alarm.cancel()
