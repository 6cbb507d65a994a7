"""The virtual clock: recorded events in order, with timers and replies falling between them."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from dexterm.core.events import End, Event, Tick
from dexterm.core.machine import NEVER, Core
from dexterm.core.records import Record

Step = tuple[Event, Sequence[Record]]


class Timeline:
    def __init__(self, core: Core) -> None:
        self.core = core
        self._landing: list[tuple[int, int, Event]] = []
        self._serial = count()

    def land(self, event: Event) -> None:
        """Deliver `event` at its own time, after the trades and timers up to then."""
        heappush(self._landing, (event.t, next(self._serial), event))

    def play(self, events: Iterable[Event]) -> Iterator[Step]:
        core, timers, landing = self.core, self.core.state.timers, self._landing
        step = core.step
        for event in events:
            if (timers and timers[0][0] < event.t) or (landing and landing[0][0] < event.t):
                yield from self._until(event.t)
            if type(event) is not Tick or core.due_ms <= event.t:
                yield event, step(event)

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
