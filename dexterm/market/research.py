"""Names, descriptions, links and holders, looked up apart from prices, which never wait for them.

Only the configured services are asked. An address that a coin's maker chose is passed on as text.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from msgspec import structs

from dexterm.clock import now_ms
from dexterm.core.events import MarketEvent
from dexterm.market.curves import Curves
from dexterm.market.dexscreener import MAX_LINKS, Profile
from dexterm.market.errors import MarketError
from dexterm.market.lookups import Lookups
from dexterm.market.pace import Pace
from dexterm.market.pools import Pools

REPORT_AGAIN_S = 600
REPORT_RETRY_S = 45


class Research:
    def __init__(self, emit: Callable[[MarketEvent], None], pace: Pace, curves: Curves, pools: Pools) -> None:
        self._emit, self._pace, self._curves, self._pools = emit, pace, curves, pools

    async def study(self, lookups: Lookups) -> None:
        """One followed coin at a time, the watched ones first."""
        while True:
            await asyncio.sleep(self._pace.report_s)
            due = [
                (mint not in self._pools.watched, coin.report_due, mint)
                for mint, coin in self._pools.followed.items()
                if coin.report_due <= monotonic() and (coin.pool or self._missed_launch(mint))
            ]
            if due:
                await self._report(lookups, min(due)[-1])

    def _missed_launch(self, mint: str) -> bool:
        return mint in self._pools.watched and not self._curves.listing(mint)

    async def _report(self, lookups: Lookups, mint: str) -> None:
        coin = self._pools.followed[mint]
        coin.report_due = monotonic() + REPORT_RETRY_S
        with suppress(MarketError):  # its facts stay unknown, which gates refuse
            if not coin.listing and (pair := (await lookups.pairs([mint])).get(mint)):
                self._pools.introduce(coin, pair)
        with suppress(MarketError):
            coin.report = await lookups.report(mint)
            coin.report_due = monotonic() + REPORT_AGAIN_S
            # Before the facts, which may make it a candidate.
            self._describe(Profile(mint, coin.report.description))
            self._pools.send_facts(mint, coin)

    async def read_profiles(self, lookups: Lookups) -> None:
        """One request describes the latest promoted coins, among them those still on their curves."""
        told: set[Profile] = set()
        while True:
            await asyncio.sleep(self._pace.profiles_s)
            with suppress(MarketError):
                told = {each for each in await lookups.profiles() if each in told or self._describe(each)}

    def _describe(self, profile: Profile) -> bool:
        """Add to what its listing said. False for a coin that has had no listing."""
        coin = self._pools.followed.get(profile.mint)
        known = coin.listing if coin and coin.listing else self._curves.listing(profile.mint)
        if known is None:
            return False
        links = tuple(dict.fromkeys([*known.links, *(link.url for link in profile.links)]))[:MAX_LINKS]
        listing = structs.replace(known, description=known.description or profile.description, links=links)
        if listing != known:
            self._emit(structs.replace(listing, t=now_ms()))
            if coin and coin.listing:
                coin.listing = listing
        return True
