"""Silence across a whole market is a gap, which began when the silence did."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import get_args

from dexterm.core.events import Gap, MarketEvent, Venue

SILENCE_MS = 10 * 60_000  # anything longer is a gap, however quiet the market
BUSY_SILENCE_MS = 60_000  # and so is this, if the market usually has MISSED_EVENTS in that time
MISSED_EVENTS = 100
EVENTS_FOR_A_PACE = 1_000
STRETCH = 64  # events that are passed on unread, if together they span too little time to hold a gap


def gap_between(start_ms: int, end_ms: int, cause: str, lost: Collection[Venue] = ()) -> list[Gap]:
    """A gap in every feed. One that is already `lost` is left for its own feed to end."""
    venues = [venue for venue in get_args(Venue) if venue not in lost]
    opening = [Gap(start_ms, venue, True, cause) for venue in venues]
    return opening + [Gap(end_ms, venue, False) for venue in venues]


def note_gap(lost: set[Venue], gap: Gap) -> None:
    if gap.open:
        lost.add(gap.venue)
    else:
        lost.discard(gap.venue)


def _is_gap(silence_ms: int, events: int, heard_ms: int) -> bool:
    if silence_ms > SILENCE_MS:
        return True
    return events >= EVENTS_FOR_A_PACE and silence_ms * events > MISSED_EVENTS * heard_ms


def with_gaps(events: Iterable[MarketEvent]) -> Iterator[MarketEvent]:
    """A whole market's events, in time order, with a gap round each silence that has none."""
    return chain.from_iterable(_stretches(iter(events)))


def _stretches(events: Iterator[MarketEvent]) -> Iterator[Sequence[MarketEvent]]:
    lost: set[Venue] = set()
    count = last_ms = unheard_ms = 0
    while stretch := list(islice(events, STRETCH)):
        if count and stretch[-1].t - last_ms <= BUSY_SILENCE_MS and Gap not in map(type, stretch):
            count, last_ms = count + len(stretch), stretch[-1].t
            yield stretch
            continue
        for event in stretch:
            silence_ms = event.t - last_ms
            # A feed takes a while to notice that it is lost, so the silence before its gap counts sooner.
            suspect = silence_ms > BUSY_SILENCE_MS or (type(event) is Gap and event.open and silence_ms > 0)
            if not count:
                unheard_ms = event.t
            elif suspect and _is_gap(silence_ms, count, last_ms - unheard_ms):
                yield gap_between(last_ms, event.t, "the whole market was silent", lost)
                unheard_ms += silence_ms
            if type(event) is Gap:
                note_gap(lost, event)
            count, last_ms = count + 1, event.t
            yield (event,)
