"""Coins on their curves: the stream of trades, its gaps, and prices for watched coins that it leaves out."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from random import uniform
from time import monotonic
from typing import Literal

from cachetools import LRUCache
from msgspec import Struct, structs

from dexterm.clock import now_ms
from dexterm.core.events import Gap, Listing, MarketEvent, Migration, Trade
from dexterm.market.errors import MarketError
from dexterm.market.pace import Pace, rest
from dexterm.market.pump import CurveEvent, read_curve, read_logs
from dexterm.market.rpc import MAX_ACCOUNTS, Rpc

REMEMBERED_COINS = 10_000

# `unsure` is a coin whose curve could not be read, so any venue that has a price for it is believed.
Place = Literal["unread", "curve", "elsewhere", "unsure"]


class _Curve(Struct, gc=False):
    place: Place = "unread"
    launch_seen: bool = False
    last: Trade | None = None
    priced_at: float | None = None  # None once a gap has made the last price stale


class Curves:
    def __init__(
        self, emit: Callable[[MarketEvent], None], pace: Pace, left_curve: Callable[[str], None]
    ) -> None:
        self._emit, self._pace, self._left_curve = emit, pace, left_curve
        self._coins: LRUCache[str, _Curve] = LRUCache(REMEMBERED_COINS)
        self._watched: frozenset[str] = frozenset()
        self._wake = asyncio.Event()
        self._streaming = self._in_gap = False

    def watch(self, mints: frozenset[str]) -> None:
        if mints - self._watched:
            self._wake.set()
        self._watched = mints

    def place(self, mint: str) -> Place:
        return coin.place if (coin := self._coins.get(mint)) else "unread"

    def launch_seen(self, mint: str) -> bool:
        return mint in self._coins and self._coins[mint].launch_seen

    async def stream(self, rpc: Rpc) -> None:
        pace, wait_s = self._pace, self._pace.first_retry_s
        while True:
            began = monotonic()
            try:
                await self._listen(rpc)
            except MarketError as error:
                self._lose(error.cause)
            # Only a connection that lasted resets the wait, or a node that drops each would be hammered.
            if monotonic() - began > pace.last_retry_s:
                wait_s = pace.first_retry_s
            await asyncio.sleep(wait_s * uniform(0.75, 1))
            wait_s = min(wait_s * 2, pace.last_retry_s)

    async def _listen(self, rpc: Rpc) -> None:
        async with aclosing(rpc.transactions()) as transactions:
            async for transaction in transactions:
                if transaction is None:
                    self._lose("the RPC node sent a frame that cannot be read")
                    continue
                if not self._streaming:
                    self._regain()
                if transaction.err is None:
                    for event in read_logs(transaction.logs or (), now_ms()):
                        self._hear(event)

    def _lose(self, cause: str) -> None:
        self._streaming = False
        if not self._in_gap:
            self._in_gap = True
            self._emit(Gap(now_ms(), "curve", True, cause))
            self._doubt_prices()

    def _regain(self) -> None:
        self._streaming = True
        if self._in_gap:
            self._in_gap = False
            self._emit(Gap(now_ms(), "curve", False))
            self._doubt_prices()

    def _doubt_prices(self) -> None:
        for coin in self._coins.values():
            coin.priced_at = None
            if coin.place == "curve":
                coin.place = "unread"  # it may have graduated unseen
        self._wake.set()

    def _coin(self, mint: str) -> _Curve:
        if (coin := self._coins.get(mint)) is None:
            coin = self._coins[mint] = _Curve()
        return coin

    def _hear(self, event: CurveEvent) -> None:
        coin = self._coin(event.mint)
        if isinstance(event, Trade):
            if coin.place == "elsewhere" and coin.last:
                return  # delivered after the trade that completed the curve
            coin.place, coin.last, coin.priced_at = "curve", event, monotonic()
            self._emit(event)
        elif isinstance(event, Listing):
            coin.place, coin.launch_seen = "curve", True
            self._emit(event)
        elif coin.place != "elsewhere":  # one graduation is announced twice: as it completes, and as it moves
            coin.place = "elsewhere"
            self._emit(event)
            self._left_curve(event.mint)

    async def poll(self, rpc: Rpc) -> None:
        """Read the curve accounts of watched coins, so that an exit does not depend on others trading."""
        while True:
            due = [mint for mint in sorted(self._watched) if self._is_due(self._coin(mint))]
            for start in range(0, len(due), MAX_ACCOUNTS):
                await self._read(rpc, due[start : start + MAX_ACCOUNTS])
            # However often it is woken, this stays under the node's 4 calls a second.
            await asyncio.sleep(self._pace.poll_s / 6 if due else 0)
            await rest(self._wake, self._pace.poll_s)

    def _is_due(self, coin: _Curve) -> bool:
        return coin.place != "elsewhere" and (not self._streaming or self._is_stale(coin))

    def _is_stale(self, coin: _Curve) -> bool:
        return coin.priced_at is None or monotonic() - coin.priced_at > self._pace.quiet_s

    async def _read(self, rpc: Rpc, mints: list[str]) -> None:
        before = [self._coin(mint).last for mint in mints]
        try:
            accounts = await rpc.curves(mints)
        except MarketError:
            for coin in map(self._coin, mints):
                if coin.place == "unread":
                    coin.place = "unsure"
            return
        for mint, last, account in zip(mints, before, accounts, strict=True):
            coin = self._coin(mint)
            if coin.last is last:  # else a trade came meanwhile, and is newer
                self._note(mint, coin, read_curve(mint, account, now_ms()))

    def _note(self, mint: str, coin: _Curve, found: Trade | Migration | None) -> None:
        last = coin.last
        if found is None:
            # A node that lags behind the stream has no account yet for a coin just launched.
            if not (last or coin.launch_seen):
                coin.place = "elsewhere"
                self._left_curve(mint)
        elif isinstance(found, Migration) or last is None:
            self._hear(found)
        elif self._is_stale(coin) or (found.sol, found.tokens) != (last.sol, last.tokens):
            # An account does not hold the fee rates.
            self._hear(structs.replace(found, fee_bps=last.fee_bps, creator_fee_bps=last.creator_fee_bps))
