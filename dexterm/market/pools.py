"""Coins in DEX pools: finding them, choosing each one's pool, and keeping it priced."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from cachetools import TTLCache
from msgspec import structs

from dexterm.clock import now_ms
from dexterm.core.events import Gap, MarketEvent, Trade, Unpriced
from dexterm.market import quotes
from dexterm.market.curves import Curves
from dexterm.market.dexscreener import Pair
from dexterm.market.errors import MarketError, NotFound
from dexterm.market.followed import Followed
from dexterm.market.lookups import Lookups
from dexterm.market.pace import Pace, rest
from dexterm.market.pumpswap import graduation_pool
from dexterm.market.vaults import Vaults

MAX_DISCOVERED = 120
DISCOVERED_FOR_S = 3_600
FAILURES_IN_A_GAP = 2
SEARCHES_A_POLL = 2
_LAUNCHPADS = ("pump-fun", "meteora-dbc", "raydium-launchlab")


class Pools:
    def __init__(
        self, emit: Callable[[MarketEvent], None], pace: Pace, curves: Curves, window_s: int
    ) -> None:
        self._emit, self._pace, self._curves, self._window_s = emit, pace, curves, window_s
        self.watched: frozenset[str] = frozenset()
        self._discovered: TTLCache[str, None] = TTLCache(MAX_DISCOVERED, DISCOVERED_FOR_S)
        self.followed: dict[str, Followed] = {}
        self.vaults = Vaults(self._hear_chain, pace)
        self._wake = asyncio.Event()
        self._failures = 0
        self._discovery_failure: str | None = None

    def watch(self, mints: frozenset[str]) -> None:
        self.watched = mints
        self._follow()

    def notice(self, mint: str, candidate: bool) -> None:
        """A coin has left its curve, or never had one."""
        if candidate:
            self._discovered[mint] = None
        self._follow()
        self._wake.set()

    async def discover(self, lookups: Lookups) -> None:
        while True:
            for ask in (lookups.new_pools, lookups.trending):
                try:
                    found, self._discovery_failure = await ask(), None
                except MarketError as error:
                    found, self._discovery_failure = [], error.cause
                for pool in found:
                    if pool.in_sol and pool.dex not in _LAUNCHPADS:
                        self.notice(pool.mint, candidate=True)
            await asyncio.sleep(self._pace.discover_s)

    async def poll(self, lookups: Lookups) -> None:
        while True:
            self._forget()
            priced = {mint for mint in self.followed if self._is_priced_here(mint)}
            if priced:
                await self._price(lookups, priced)
            elif self._discovery_failure:
                self._failed(self._discovery_failure)  # or a run with no coins would never say why
            else:
                self._answered()
            self._follow()
            await rest(self._wake, self._pace.poll_s)

    def _follow(self) -> None:
        """The chain is read apart from DexScreener, so that neither waits for the other."""
        for mint in (self.watched | set(self._discovered)) - self.followed.keys():
            self.followed[mint] = Followed()
        pools = {mint: pool for mint in self.followed if (pool := self._pumpswap_pool(mint))}
        self.vaults.follow(pools, self.watched)

    def _forget(self) -> None:
        left = self.followed.keys() - self.watched - set(self._discovered)
        for mint in sorted(left):
            if self.followed.pop(mint).priced:
                self._emit(Unpriced(now_ms(), mint, "it is no longer followed"))

    def _pumpswap_pool(self, mint: str) -> str | None:
        coin = self.followed[mint]
        if coin.pair:
            return coin.pair.address if coin.pair.dex == "pumpswap" else None
        return graduation_pool(mint) if self._curves.has_graduated(mint) else None

    def _is_priced_here(self, mint: str) -> bool:
        # Anyone can open a pool at any price for a coin that is still on its curve.
        place = self._curves.place(mint)
        if place == "unread" and mint in self.watched:
            return self.followed[mint].pool is not None  # a pair just bought does not wait for the node
        return place != "curve"

    async def _price(self, lookups: Lookups, mints: set[str]) -> None:
        try:
            for group in filter(None, (mints & self.watched, mints - self.watched)):
                main_pairs = await lookups.pairs(group, fresh=True)
                self._answered()
                unpriced = [mint for mint in sorted(group) if not self._take_main(mint, main_pairs.get(mint))]
                for mint in self._worth_a_search(unpriced):
                    await self._take_other(lookups, mint)
        except MarketError as error:
            self._failed(error.cause)

    def _worth_a_search(self, mints: list[str]) -> list[str]:
        """Coins with no pool yet take turns, or a long watchlist would use up a position's requests."""
        lost = [mint for mint in mints if self.followed[mint].pool is None]
        lost.sort(key=lambda mint: self.followed[mint].searched_at)
        return [mint for mint in mints if mint not in lost] + lost[:SEARCHES_A_POLL]

    def _take_main(self, mint: str, pair: Pair | None) -> bool:
        """False if the coin's other pairs are worth a request of their own."""
        kept = self.followed[mint].pool
        if pair and quotes.is_tradable(pair) and kept in (None, pair.address):
            self._take(pair)
            return True
        if mint not in self.watched:
            self._unprice(mint, "DexScreener no longer lists its pool")
            return True
        if self.vaults.is_pricing(mint):
            return True
        if pair is None:
            return kept is None
        # For a while after a graduation, the main pair is still the finished curve.
        return pair.dex == "pumpfun" and self._curves.place(mint) != "elsewhere"

    async def _take_other(self, lookups: Lookups, mint: str) -> None:
        coin = self.followed[mint]
        coin.searched_at = monotonic()
        usable = []
        with suppress(NotFound):
            usable = [pair for pair in await lookups.all_pairs(mint, fresh=True) if quotes.is_tradable(pair)]
        if pairs := [pair for pair in usable if pair.address == coin.pool] or usable:
            if pairs[0].address == coin.pool or not self.vaults.is_pricing(mint):
                self._take(pairs[0])
        else:
            self._unprice(mint, "DexScreener no longer lists its pool")

    def _take(self, pair: Pair) -> None:
        mint, coin, quote = pair.mint, self.followed[pair.mint], quotes.quote(pair, now_ms())
        if quote is None:
            return self._unprice(mint, "DexScreener gives no reserves for its pool")
        if not self._is_priced_here(mint):
            return None
        if not (quotes.is_countable(pair) or mint in self.watched):
            return None  # its market cap would be wrong, so it is no candidate
        coin.pool, coin.pair = pair.address, pair
        self.introduce(coin, pair)
        if not self.vaults.is_pricing(mint):
            self._send_quote(coin, quote)
        return self.send_facts(mint, coin)

    def _hear_chain(self, quote: Trade, pool: str) -> None:
        coin = self.followed.get(quote.mint)
        if coin and coin.pool in (None, pool) and self._is_priced_here(quote.mint):
            coin.pool = pool
            self._send_quote(coin, quote)

    def introduce(self, coin: Followed, pair: Pair) -> None:
        if coin.listing:
            return
        listing = quotes.listing(pair, now_ms())
        if launched := self._curves.listing(pair.mint):  # its launch knows better, and its pool is younger
            listing = structs.replace(launched, t=listing.t, links=listing.links)
        coin.listing = listing
        if listing.links or not launched:
            self._emit(listing)

    def send_facts(self, mint: str, coin: Followed) -> None:
        facts = quotes.facts(mint, coin.pair, coin.report, self._window_s, now_ms())
        if self._failures < FAILURES_IN_A_GAP and coin.is_due(facts, self._pace.repeat_s):
            self._emit(facts)

    def _send_quote(self, coin: Followed, quote: Trade) -> None:
        # DexScreener caches, and the echo of an absurd quote must not confirm it.
        awaited = quote.mint in self.watched and not coin.leapt
        if coin.is_due(quote, self._pace.watched_repeat_s if awaited else self._pace.repeat_s):
            coin.priced = True
            self._emit(quote)

    def _unprice(self, mint: str, cause: str) -> None:
        coin = self.followed[mint]
        if coin.priced and not self.vaults.is_pricing(mint):
            coin.priced = False
            coin.sent.pop(Trade, None)
            self._emit(Unpriced(now_ms(), mint, cause))

    def _failed(self, cause: str) -> None:
        self._failures += 1
        if self._failures == FAILURES_IN_A_GAP:
            self._emit(Gap(now_ms(), "dex", True, cause))
            for coin in self.followed.values():
                coin.sent.clear()

    def _answered(self) -> None:
        if self._failures >= FAILURES_IN_A_GAP:
            self._emit(Gap(now_ms(), "dex", False))
        self._failures = 0
