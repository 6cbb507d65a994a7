"""`tape record`: the live market into one tape, or into the parts under dexterm's home."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import structs

from dexterm.core.events import Gap, MarketEvent, Trade, Venue
from dexterm.errors import DextermError
from dexterm.home import folder
from dexterm.home.config import load_config
from dexterm.market.feed import MarketFeed
from dexterm.runner.clock import LEAP_CAUSE, Clock
from dexterm.runner.parts import Parts, past_budget
from dexterm.runner.tasks import first_of
from dexterm.tape.format import Header
from dexterm.tape.silence import gap_between, note_gap
from dexterm.tape.write import TapeWriter

HEADER = Header(holds="market", about="The live market, as recorded")
CARRYING_ON = structs.replace(HEADER, checkpoint={})  # tells a reader that no trade was missed
FLUSH_EVERY_S = 1
BUDGET_EVERY_S = 10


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


async def _mind_the_budget(place: Path, budget_mb: float, drop: bool, notify: Callable[[str], None]) -> None:
    over, warned = f"The recordings in {place} passed their budget of {budget_mb:,g} MB.", False
    while True:
        parts = past_budget(place, budget_mb)
        if parts and drop:
            parts[0].unlink(missing_ok=True)
            notify(f"{over} {parts[0].name} was deleted.")
            continue
        if parts and not warned:
            notify(f"{over} Nothing is deleted: move some away, or record with --drop-oldest.")
        warned = bool(parts)
        await asyncio.sleep(BUDGET_EVERY_S)


async def record_market(
    out: Path | None,
    venues: tuple[Venue, ...],
    minutes: float | None,
    *,
    drop_oldest: bool,
    notify: Callable[[str], None],
    heard: Callable[[MarketEvent], None],
) -> tuple[Path, int]:
    """Record until the time is up or this is cancelled. Gives the tape or folder, and how many trades."""
    config, place = load_config(), out or folder("recordings")
    with ExitStack() as stack:
        try:
            if not out:
                stack.enter_context(FileLock(place / ".lock", mode=0o600, blocking=False))
        except Timeout:
            raise DextermError(
                "Another recording is being made.", "Give this one a file:  --out TAPE"
            ) from None
        tape = TapeWriter(out, HEADER) if out else Parts(place, HEADER, config.tapes.part_minutes)
        recorder = Recorder(stack.enter_context(closing(tape)), heard)
        feed = MarketFeed(config.market, recorder.hear, venues)
        notify(f"Recording to {place}. Stop with Ctrl-C.\n{feed.bandwidth_notice}")
        works = [feed.run(), recorder.keep()]
        if not out:
            works.append(_mind_the_budget(place, config.tapes.budget_mb, drop_oldest, notify))
        if minutes:
            works.append(asyncio.sleep(minutes * 60))
        with suppress(asyncio.CancelledError):
            await first_of(*works)
    return place, recorder.trades
