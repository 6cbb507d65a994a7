"""Prices of PumpSwap pools, polled from their accounts on the chain."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import inf
from time import monotonic

from msgspec import Struct

from dexterm.clock import now_ms
from dexterm.core.events import Trade
from dexterm.market import pumpswap, quotes
from dexterm.market.errors import MarketError
from dexterm.market.pace import Pace, rest
from dexterm.market.pumpswap import MintAccount, SwapPool
from dexterm.market.rpc import MAX_ACCOUNTS, Rpc

POOLS_A_CALL = MAX_ACCOUNTS // 4
SUPPLY_AGAIN_S = 300  # tokens are burnt now and then, which can change the fee tier


class _Reading(Struct):
    address: str
    pool: SwapPool | None = None
    mint: MintAccount | None = None
    mint_read_at: float = -inf
    asked_at: float = -inf
    priced_at: float = -inf
    slot: int = 0


class Vaults:
    """`hear` is given each quote, and the address of its pool."""

    def __init__(self, hear: Callable[[Trade, str], None], pace: Pace) -> None:
        self._hear, self._pace = hear, pace
        self._readings: dict[str, _Reading] = {}
        self._watched: frozenset[str] = frozenset()
        self._wake = asyncio.Event()

    def follow(self, pools: Mapping[str, str], watched: frozenset[str]) -> None:
        """Replace the coins to read, each with its pool's address."""
        known = {(mint, reading.address): reading for mint, reading in self._readings.items()}
        if pools.items() - known.keys() or (watched - self._watched) & pools.keys():
            self._wake.set()
        self._readings = {mint: known.get((mint, pool)) or _Reading(pool) for mint, pool in pools.items()}
        self._watched = watched

    def is_pricing(self, mint: str) -> bool:
        reading = self._readings.get(mint)
        return reading is not None and monotonic() - reading.priced_at < self._pace.chain_trusted_s

    async def poll(self, rpc: Rpc) -> None:
        while True:
            readings = sorted(self._readings.items(), key=lambda each: each[1].asked_at)
            since = monotonic() - self._pace.candidate_s
            watched = [each for each in readings if each[0] in self._watched]
            # One call's worth of candidates a round, so that a position never waits behind them all.
            others = [each for each in readings if each[0] not in self._watched and each[1].asked_at < since]
            due = watched + others[:POOLS_A_CALL]
            for start in range(0, len(due), POOLS_A_CALL):
                with suppress(MarketError):  # its prices age, and DexScreener's take over
                    await self._read(rpc, dict(due[start : start + POOLS_A_CALL]))
            await rest(self._wake, self._pace.poll_s / 2)

    async def _read(self, rpc: Rpc, readings: dict[str, _Reading]) -> None:
        """A pool and its vaults come in one answer, so that they are of one slot."""
        wanted = []
        for mint, reading in readings.items():
            reading.asked_at = monotonic()
            wanted.append(reading.address)
            if reading.pool:
                wanted += reading.pool.vaults
            if monotonic() - reading.mint_read_at > SUPPLY_AGAIN_S:
                wanted.append(mint)
        slot, accounts = await rpc.accounts(wanted)
        for mint, reading in readings.items():
            if slot < reading.slot:
                continue  # a node that lags behind the one that answered last
            reading.slot = slot
            if mint in accounts:
                reading.mint, reading.mint_read_at = pumpswap.read_mint(accounts[mint].data), monotonic()
            found = pumpswap.read_pool(accounts[reading.address].owned_by(pumpswap.PROGRAM))
            reading.pool = pool = found if found and found.mint == mint else None
            if pool is None or reading.mint is None:
                reading.priced_at = reading.mint_read_at = -inf
            elif not accounts.keys() >= set(pool.vaults):
                reading.asked_at = -inf  # its vaults have only now been named
                self._wake.set()
            else:
                tokens, sol = (pumpswap.read_balance(accounts[vault].data) for vault in pool.vaults)
                if tokens is not None and sol is not None:
                    reading.priced_at = monotonic()
                    self._hear(quotes.from_chain(pool, reading.mint, sol, tokens, now_ms()), reading.address)
