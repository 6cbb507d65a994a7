"""How often the feed asks and how long it waits, and the clock that stamps its events."""

import asyncio
from contextlib import suppress

from msgspec import Struct


class Pace(Struct, frozen=True):
    silence_s: float = 10.0  # the real stream carries over a hundred frames a second
    hush_s: float = 0.6  # a pause that is a gap, in a busy stream: over a slot, and under the usual latency
    late_s: float = 10.0  # a trade this far behind the stream's usual pace is not a price any more
    lasted_s: float = 2.0  # a socket that flowed this long is opened again at once
    first_retry_s: float = 0.25
    last_retry_s: float = 30.0
    poll_s: float = 2.0
    quiet_s: float = 30.0  # without a trade, before a watched coin's curve is read
    candidate_s: float = 8.0  # between reads of a pool that is not watched
    chain_trusted_s: float = 15.0  # without a read of a pool, before DexScreener prices it
    repeat_s: float = 60.0  # before an unchanged quote is sent again
    watched_repeat_s: float = 4.0  # the same for a watched coin, whose order may be waiting for one
    profiles_s: float = 30.0
    discover_s: float = 60.0
    report_s: float = 2.0  # half of RugCheck's rate, which leaves the rest to the analyst
    lookup_timeout_s: float = 12.0


async def rest(wake: asyncio.Event, seconds: float) -> None:
    """Sleep, unless woken."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await wake.wait()
    wake.clear()
