"""Coins on their curves: their trades, the stream's gaps, and prices for watched coins that it leaves out."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Literal

from cachetools import LRUCache
from msgspec import Struct, field, structs

from dexterm.clock import now_ms
from dexterm.core.chain import Chain
from dexterm.core.events import Gap, Listing, MarketEvent, Migration, Trade, Unpriced
from dexterm.market.errors import MarketError
from dexterm.market.pace import Pace, rest
from dexterm.market.pump import PROGRAM, CurveEvent, curve_address, read_curve
from dexterm.market.rpc import MAX_ACCOUNTS, Rpc

REMEMBERED_COINS = 10_000

# `unsure` is a coin whose curve could not be read, so any venue that has a price for it is believed.
Place = Literal["unread", "curve", "elsewhere", "unsure"]


class _Curve(Struct, gc=False):
    place: Place = "unread"
    launch: Listing | None = None
    graduated: bool = False
    chain: Chain = field(default_factory=Chain)
    last: Trade | None = None
    slot: int = 0  # of its latest price
    priced_at: float | None = None  # None once a gap has made the last price stale
    to_check: bool = False  # a sale is on its way


class Curves:
    def __init__(
        self, emit: Callable[[MarketEvent], None], pace: Pace, left_curve: Callable[[str], None]
    ) -> None:
        self._emit, self._pace, self._left_curve = emit, pace, left_curve
        self._coins: LRUCache[str, _Curve] = LRUCache(REMEMBERED_COINS)
        self._watched: frozenset[str] = frozenset()
        self._wake = asyncio.Event()
        self._streaming = False
        self._gap: Gap | None = None

    def watch(self, mints: frozenset[str]) -> None:
        if mints - self._watched:
            self._wake.set()
        self._watched = mints

    def check(self, mint: str) -> None:
        self._coin(mint).to_check = True
        self._wake.set()

    def place(self, mint: str) -> Place:
        return coin.place if (coin := self._coins.get(mint)) else "unread"

    def listing(self, mint: str) -> Listing | None:
        """What its launch said, if that was seen, in a listing that can be added to and sent again."""
        coin = self._coins.get(mint)
        return structs.replace(coin.launch, launch=False, slot=None) if coin and coin.launch else None

    def has_graduated(self, mint: str) -> bool:
        return mint in self._coins and self._coins[mint].graduated

    def lose(self, cause: str, routine: bool = False) -> None:
        """A routine gap is opened again, with the new cause, if the socket cannot be renewed."""
        self._streaming = False
        if self._gap is None or self._gap.routine:
            self._gap = Gap(now_ms(), "curve", True, cause, routine)
            self._emit(self._gap)
            self._doubt_prices()

    def pause(self) -> None:
        if self._streaming:
            self.lose("the RPC node's stream paused", routine=True)

    def regain(self) -> None:
        self._streaming = True
        if self._gap:
            self._emit(Gap(now_ms(), "curve", False, routine=self._gap.routine))
            self._gap = None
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

    def hear(self, event: CurveEvent, signature: str | None = None) -> None:
        coin = self._coin(event.mint)
        if isinstance(event, Trade):
            if not coin.graduated:  # else it was delivered after the trade that completed the curve
                self._trade(coin, event, signature)
        elif isinstance(event, Listing):
            if coin.chain.tokens is None:
                coin.chain = Chain(launched=True)
            coin.place, coin.launch = "curve", event
            self._emit(event)
        elif not coin.graduated:  # one graduation is announced twice: as it completes, and as it moves
            coin.place, coin.graduated = "elsewhere", True
            self._emit(event)
            self._left_curve(event.mint)

    def _trade(self, coin: _Curve, trade: Trade, signature: str | None) -> None:
        if not (events := coin.chain.follow(trade, signature)):
            return
        coin.place, coin.last, coin.priced_at = "curve", trade, monotonic()
        coin.slot = max(coin.slot, trade.slot or 0)
        for event in events:
            self._emit(event)

    async def poll(self, rpc: Rpc) -> None:
        """Read the curve accounts of watched coins, so that an exit does not depend on others trading."""
        while True:
            due = [mint for mint in sorted(self._watched) if self._is_due(self._coin(mint))]
            for start in range(0, len(due), MAX_ACCOUNTS):
                await self._read(rpc, due[start : start + MAX_ACCOUNTS])
            await rest(self._wake, self._pace.poll_s)

    def _is_due(self, coin: _Curve) -> bool:
        return coin.place != "elsewhere" and (coin.to_check or not self._streaming or self._is_stale(coin))

    def _is_stale(self, coin: _Curve) -> bool:
        return coin.priced_at is None or monotonic() - coin.priced_at > self._pace.quiet_s

    async def _read(self, rpc: Rpc, mints: list[str]) -> None:
        before = [self._coin(mint).last for mint in mints]
        for mint in mints:
            self._coin(mint).to_check = False
        addresses = [curve_address(mint) for mint in mints]
        try:
            slot, accounts = await rpc.accounts(addresses)
        except MarketError:
            for coin in map(self._coin, mints):
                if coin.place == "unread":
                    coin.place = "unsure"
            return
        for mint, last, address in zip(mints, before, addresses, strict=True):
            coin = self._coin(mint)
            # A trade that came meanwhile is newer, and so is any from a slot that this node has not reached.
            if coin.last is last and slot >= coin.slot:
                coin.slot = slot
                self._note(mint, coin, read_curve(mint, accounts[address].owned_by(PROGRAM), now_ms()))

    def _note(self, mint: str, coin: _Curve, found: Trade | Migration | None) -> None:
        last = coin.last
        if found is None:
            if last:
                coin.last = None
                self._emit(Unpriced(now_ms(), mint, "its curve's account is gone"))
            elif not coin.launch:  # a node that lags has no account yet for a coin just launched
                coin.place = "elsewhere"
                self._left_curve(mint)
        elif isinstance(found, Migration) or last is None:
            self.hear(found)
        elif self._is_stale(coin) or (found.sol, found.tokens) != (last.sol, last.tokens):
            # An account does not hold the fee rates.
            self.hear(structs.replace(found, fee_bps=last.fee_bps, creator_fee_bps=last.creator_fee_bps))
