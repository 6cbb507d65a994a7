"""Coins in DEX pools: finding them, polling their prices, and looking up who holds them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic

from cachetools import TTLCache
from msgspec import Struct, structs

from dexterm.clock import now_ms
from dexterm.core.events import Gap, Lookup, MarketEvent, Trade
from dexterm.market import quotes
from dexterm.market.curves import Curves
from dexterm.market.dexscreener import Pair
from dexterm.market.errors import MarketError, NotFound
from dexterm.market.lookups import Lookups
from dexterm.market.pace import Pace, rest
from dexterm.market.rugcheck import Report

MAX_DISCOVERED = 120
DISCOVERED_FOR_S = 3_600
FAILURES_IN_A_GAP = 2
SEARCHES_A_POLL = 2
REPORT_AGAIN_S = 600
REPORT_RETRY_S = 45
_LAUNCHPADS = ("pump-fun", "meteora-dbc", "raydium-launchlab")


class _Followed(Struct):
    listed: bool = False
    pair: Pair | None = None  # the pool that prices it, kept so that a position never hops between pools
    searched_at: float = -inf
    report: Report | None = None
    report_due: float = 0.0
    sent: dict[type, tuple[Trade | Lookup, float]] = {}


class Pools:
    def __init__(
        self, emit: Callable[[MarketEvent], None], pace: Pace, curves: Curves, window_s: int
    ) -> None:
        self._emit, self._pace, self._curves, self._window_s = emit, pace, curves, window_s
        self._watched: frozenset[str] = frozenset()
        self._discovered: TTLCache[str, None] = TTLCache(MAX_DISCOVERED, DISCOVERED_FOR_S)
        self._followed: dict[str, _Followed] = {}
        self._wake = asyncio.Event()
        self._failures = 0
        self._discovery_failure: str | None = None

    def watch(self, mints: frozenset[str]) -> None:
        self._watched = mints

    def notice(self, mint: str, candidate: bool) -> None:
        """A coin has left its curve, or never had one."""
        if candidate:
            self._discovered[mint] = None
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
            wanted = self._watched | set(self._discovered)
            self._followed = {mint: self._followed.get(mint) or _Followed() for mint in wanted}
            priced = {mint for mint in wanted if self._is_priced_here(mint)}
            if priced:
                await self._price(lookups, priced)
            elif self._discovery_failure:
                self._failed(self._discovery_failure)  # or a run with no coins would never say why
            else:
                self._answered()
            await rest(self._wake, self._pace.poll_s)

    def _is_priced_here(self, mint: str) -> bool:
        # Anyone can open a pool at any price for a coin that is still on its curve.
        place = self._curves.place(mint)
        if place == "unread" and mint in self._watched:
            return self._followed[mint].pair is not None  # a pair just bought does not wait for the node
        return place != "curve"

    async def _price(self, lookups: Lookups, mints: set[str]) -> None:
        try:
            for group in filter(None, (mints & self._watched, mints - self._watched)):
                main_pairs = await lookups.pairs(group, fresh=True)
                self._answered()
                unpriced = [mint for mint in sorted(group) if not self._take_main(mint, main_pairs.get(mint))]
                for mint in self._worth_a_search(unpriced):
                    await self._take_other(lookups, mint)
        except MarketError as error:
            self._failed(error.cause)

    def _worth_a_search(self, mints: list[str]) -> list[str]:
        """Coins with no pool yet take turns, or a long watchlist would use up a position's requests."""
        lost = [mint for mint in mints if self._followed[mint].pair is None]
        lost.sort(key=lambda mint: self._followed[mint].searched_at)
        return [mint for mint in mints if mint not in lost] + lost[:SEARCHES_A_POLL]

    def _take_main(self, mint: str, pair: Pair | None) -> bool:
        """False if the coin's other pairs are worth a request of their own."""
        kept = self._followed[mint].pair
        if pair and quotes.is_tradable(pair) and (kept is None or kept.address == pair.address):
            self._take(pair)
            return True
        if mint not in self._watched:
            return True
        if pair is None:
            return kept is None
        # For a while after a graduation, the main pair is still the finished curve.
        return pair.dex == "pumpfun" and self._curves.place(mint) != "elsewhere"

    async def _take_other(self, lookups: Lookups, mint: str) -> None:
        self._followed[mint].searched_at = monotonic()
        with suppress(NotFound):
            usable = [pair for pair in await lookups.all_pairs(mint, fresh=True) if quotes.is_tradable(pair)]
            kept = self._followed[mint].pair
            if pairs := [pair for pair in usable if kept and pair.address == kept.address] or usable:
                self._take(pairs[0])

    def _take(self, pair: Pair) -> None:
        coin, quote = self._followed[pair.mint], quotes.quote(pair, now_ms())
        if quote is None or not self._is_priced_here(pair.mint):
            return
        if not (quotes.is_countable(pair) or pair.mint in self._watched):
            return  # its market cap would be wrong, so it is no candidate
        coin.pair = pair
        self._introduce(coin, pair)
        self._send(coin, quote)
        self._send_facts(pair.mint, coin)

    def _introduce(self, coin: _Followed, pair: Pair) -> None:
        if not coin.listed and not self._curves.launch_seen(pair.mint):
            self._emit(quotes.listing(pair, now_ms()))
        coin.listed = True

    def _send_facts(self, mint: str, coin: _Followed) -> None:
        self._send(coin, quotes.facts(mint, coin.pair, coin.report, self._window_s, now_ms()))

    def _send(self, coin: _Followed, event: Trade | Lookup) -> None:
        """Only news. The services cache, and the echo of an absurd quote must not confirm it."""
        last, sent_at = coin.sent.get(type(event), (None, -inf))
        if last != structs.replace(event, t=0) or monotonic() - sent_at > self._pace.repeat_s:
            coin.sent[type(event)] = (structs.replace(event, t=0), monotonic())
            self._emit(event)

    def _failed(self, cause: str) -> None:
        self._failures += 1
        if self._failures == FAILURES_IN_A_GAP:
            self._emit(Gap(now_ms(), "dex", True, cause))
            for coin in self._followed.values():
                coin.sent.clear()

    def _answered(self) -> None:
        if self._failures >= FAILURES_IN_A_GAP:
            self._emit(Gap(now_ms(), "dex", False))
        self._failures = 0

    async def research(self, lookups: Lookups) -> None:
        """Names and reports, one coin at a time and apart from prices, which never wait for them."""
        while True:
            await asyncio.sleep(self._pace.report_s)
            due = [
                (mint not in self._watched, coin.report_due, mint)
                for mint, coin in self._followed.items()
                if coin.report_due <= monotonic() and (coin.pair or self._missed_launch(mint))
            ]
            if due:
                await self._study(lookups, min(due)[-1])

    def _missed_launch(self, mint: str) -> bool:
        return mint in self._watched and not self._curves.launch_seen(mint)

    async def _study(self, lookups: Lookups, mint: str) -> None:
        coin = self._followed[mint]
        coin.report_due = monotonic() + REPORT_RETRY_S
        with suppress(MarketError):  # its facts stay unknown, which gates refuse
            if not coin.listed and (pair := (await lookups.pairs([mint])).get(mint)):
                self._introduce(coin, pair)
        with suppress(MarketError):
            coin.report = await lookups.report(mint)
            coin.report_due = monotonic() + REPORT_AGAIN_S
            if self._failures < FAILURES_IN_A_GAP:
                self._send_facts(mint, coin)
