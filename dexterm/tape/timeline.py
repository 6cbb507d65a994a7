"""The virtual clock: recorded events in order, with timers and replies falling between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from dexterm.core.book import DAY_MS
from dexterm.core.events import End, Event, Line, Reply, Tick, Trade
from dexterm.core.machine import NEVER, Core
from dexterm.core.records import Record
from dexterm.errors import DextermError

MAX_SILENCE_DAYS = 100
MAX_IDLE = 1_024

Step = tuple[Event, Sequence[Record]]


class Timeline:
    def __init__(self, core: Core) -> None:
        self.core = core
        self._landing: list[tuple[int, int, Event]] = []
        self._serial = count()

    def land(self, event: Event) -> None:
        """Deliver `event` at its own time, after the trades and timers up to then."""
        heappush(self._landing, (event.t, next(self._serial), event))

    def play(
        self,
        events: Iterable[Event],
        in_place_of: Callable[[Reply], Reply | None] | None = None,
        idle: list[Line] | None = None,
    ) -> Iterator[Step]:
        """`in_place_of` may change or withhold a reply among the events, once all before it has happened.

        Most trades cause nothing and touch no position. Given `idle`, they are put there and not yielded,
        for as long as it has room.
        """
        timers, landing, step = self.core.state.timers, self._landing, self.core.step
        positions = self.core.book.positions
        for event in events:
            if (timers and timers[0][0] < event.t) or (landing and landing[0][0] < event.t):
                yield from self._wait_for(event.t)
            if idle is not None and type(event) is Trade:
                if (records := step(event)) or event.mint in positions or len(idle) >= MAX_IDLE:
                    yield event, records
                else:
                    idle.append(event)
            elif type(event) is not Reply or in_place_of is None:
                yield event, step(event)
            elif reply := in_place_of(event):
                yield reply, step(reply)

    def _wait_for(self, event_ms: int) -> Iterator[Step]:
        """An open position is reviewed every minute, so a wrong year would mean millions of steps."""
        since_ms = self.core.state.now_ms
        if (days := (event_ms - since_ms) // DAY_MS) > MAX_SILENCE_DAYS:
            yield from self._until(since_ms + DAY_MS)
            if self.core.state.timers:
                raise DextermError(
                    f"Nothing happens for {days:,} days before t={event_ms}, with a position open; "
                    f"the limit is {MAX_SILENCE_DAYS}.",
                    "Correct that time, or split the file there.",
                )
        yield from self._until(event_ms)

    def _until(self, before_ms: int) -> Iterator[Step]:
        while True:
            lands_ms = self._landing[0][0] if self._landing else NEVER
            if min(self.core.due_ms, lands_ms) >= before_ms:
                return
            event = Tick(self.core.due_ms) if self.core.due_ms <= lands_ms else heappop(self._landing)[2]
            yield event, self.core.step(event)

    def finish(self) -> Iterator[Step]:
        """End the run now. Replies still on their way decide nothing, but stay for their cost."""
        end = End(self.core.state.now_ms)
        yield end, self.core.step(end)
        yield from self._until(NEVER)
