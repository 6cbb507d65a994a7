"""A stretch of a recorded market, as `--from` and `--until` give it."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain
from typing import NamedTuple

from msgspec import structs

from dexterm.core.events import MAX_TIME_MS, Gap, Listing, MarketEvent, Venue
from dexterm.core.memory import Memory
from dexterm.errors import UsageError
from dexterm.tape.describe import clock
from dexterm.tape.moment import moment_ms

Moment = str | int | date


class TimeRange(NamedTuple):
    """From `since` up to, but not including, `until`. An end that is None is the market's own."""

    since: Moment | None = None
    until: Moment | None = None

    @property
    def is_whole(self) -> bool:
        return self.since is None and self.until is None

    def require_market(self, market: object) -> None:
        if not (self.is_whole or market):
            raise UsageError("--from and --until cut a recorded market.", "Add:  --market FILE")

    def bounds_ms(self, start_ms: int) -> tuple[int, int]:
        since_ms, until_ms = start_ms, MAX_TIME_MS + 1
        if self.since is not None:
            since_ms = moment_ms(str(self.since), start_ms, or_earlier=True)
        if self.until is not None:
            until_ms = moment_ms(str(self.until), start_ms)
        if since_ms >= until_ms:
            cause = f"--until ({clock(until_ms)[:19]}) is not after the start ({clock(since_ms)[:19]})."
            raise UsageError(cause, "Give a later --until. Times are in UTC.")
        return since_ms, until_ms


WHOLE = TimeRange()


def with_pasts(events: Iterable[MarketEvent]) -> Iterator[MarketEvent]:
    """Each listing with its counts of earlier coins, which then outlast the cutting away of those coins."""
    memory = Memory()
    for event in events:
        memory.apply(event)
        if type(event) is Listing and (seen := memory.coins.get(event.mint)):
            yield structs.replace(event, past=seen.past, name_copies=seen.name_copies)
        else:
            yield event


def between(events: Iterable[MarketEvent], since_ms: int, until_ms: int) -> Iterator[MarketEvent]:
    """A coin from before `since_ms` keeps its name, creator and age. Its holders cannot be counted."""
    rest = iter(events)
    earlier: dict[str, list[Listing]] = {}
    gaps: dict[Venue, Gap] = {}
    for event in rest:
        if event.t >= since_ms:
            rest = chain([event], rest)
            break
        if type(event) is Listing:
            earlier.setdefault(event.mint, []).append(event)
        elif type(event) is Gap:
            gaps[event.venue] = event
    yield from (structs.replace(gap, t=since_ms) for gap in gaps.values() if gap.open)
    for event in rest:
        if event.t >= until_ms:
            return
        if not isinstance(event, Gap) and event.mint in earlier:
            yield from (_met_later(listing, event.t) for listing in earlier.pop(event.mint))
        yield event


def _met_later(listing: Listing, now_ms: int) -> Listing:
    born_ms = listing.t if listing.launch and listing.born_ms is None else listing.born_ms
    return structs.replace(listing, t=now_ms, born_ms=born_ms, launch=False)
