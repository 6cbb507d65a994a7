"""The live market as the core's events, each stamped with the time at which it was received."""

import asyncio
from collections.abc import Callable, Collection, Iterable

import aiohttp
from msgspec import ValidationError

from dexterm.core.events import MarketEvent, Venue
from dexterm.home.market import MarketSettings
from dexterm.market.curves import Curves
from dexterm.market.fields import address
from dexterm.market.lookups import Lookups
from dexterm.market.pace import Pace
from dexterm.market.pools import Pools
from dexterm.market.pump import CurveEvent
from dexterm.market.research import Research
from dexterm.market.rpc import Rpc
from dexterm.market.stream import Stream
from dexterm.tape.format import check_addresses, decoder, encode

_decode = decoder(MarketEvent).decode


def _reads_back(event: MarketEvent) -> bool:
    """A tape's bounds are checked only on reading, so one line past them would lock the stored book."""
    try:
        check_addresses([event])
        return bool(_decode(encode(event)) == event)
    except ValidationError:
        return False


class MarketFeed:
    """`venues` are where new coins are sought; a watched coin is priced wherever it trades.

    `window_s` is the strategy's, for the momentum and buy ratio that are looked up.
    """

    def __init__(
        self,
        settings: MarketSettings,
        emit: Callable[[MarketEvent], None],
        venues: Collection[Venue] = ("curve", "dex"),
        window_s: int = 300,
        pace: Pace | None = None,
    ) -> None:
        self._settings, self._venues, self._pace = settings, venues, pace or Pace()
        self._emit = emit
        self._curves = Curves(self._pass_on, self._pace, self._left_curve)
        self._pools = Pools(self._pass_on, self._pace, self._curves, window_s)
        self._research = Research(self._pass_on, self._pace, self._curves, self._pools)

    @property
    def bandwidth_notice(self) -> str:
        if "curve" in self._venues:
            return "The pump.fun stream downloads about 290 KB a second, or 24 GB a day."
        return "DEX pairs are polled: the pump.fun stream, about 24 GB a day, is not opened."

    def watch(self, mints: Iterable[str]) -> None:
        """Replace the set of coins that must keep getting prices. Call it on the feed's own loop."""
        watched = frozenset(filter(address, mints))
        self._curves.watch(watched)
        self._pools.watch(watched)

    def check(self, mint: str) -> None:
        """Read a watched coin's curve now. The stream does not tell of an account that has gone."""
        self._curves.check(mint)

    async def run(self) -> None:
        """Until cancelled. No fault of a service ends it; an error raised by `emit` does."""
        async with (
            aiohttp.ClientSession() as http,
            Lookups(self._settings, self._pace.lookup_timeout_s) as lookups,
        ):
            rpc = Rpc(self._settings, http, self._pace)
            try:
                async with asyncio.TaskGroup() as group:
                    if "curve" in self._venues:
                        stream = Stream(self._hear, self._curves, self._pace)
                        group.create_task(stream.run(rpc))
                        group.create_task(stream.mind_pauses())
                    if "dex" in self._venues:
                        group.create_task(self._pools.discover(lookups))
                    group.create_task(self._curves.poll(rpc))
                    group.create_task(self._pools.poll(lookups))
                    group.create_task(self._pools.vaults.poll(rpc))
                    group.create_task(self._research.study(lookups))
                    group.create_task(self._research.read_profiles(lookups))
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None

    def _hear(self, event: CurveEvent, signature: str) -> None:
        if _reads_back(event):  # checked first, or a trade that is dropped would still move its chain
            self._curves.hear(event, signature)

    def _pass_on(self, event: MarketEvent) -> None:
        if _reads_back(event):
            self._emit(event)

    def _left_curve(self, mint: str) -> None:
        self._pools.notice(mint, candidate="dex" in self._venues)
