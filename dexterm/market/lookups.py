"""What outside services know of any coin. Failures are raised as `MarketError`."""

import asyncio
from collections.abc import Iterable
from typing import Self, get_args
from urllib.parse import urlencode

import httpx
from aiolimiter import AsyncLimiter

from dexterm.errors import UsageError
from dexterm.home.market import MarketSettings
from dexterm.market.dexscreener import Pair, Profile, read_pairs, read_profiles
from dexterm.market.fields import checked
from dexterm.market.geckoterminal import (
    Candle,
    ListedPool,
    Swap,
    Timeframe,
    read_candles,
    read_pools,
    read_swaps,
)
from dexterm.market.rugcheck import Report, read_report
from dexterm.market.service import Service
from dexterm.net import trusted

BATCH = 30
MAX_CANDLES = 1_000
_PERIODS = {"m": "minute", "h": "hour", "d": "day"}


class Lookups:
    def __init__(self, settings: MarketSettings, timeout_s: float = 12.0) -> None:
        self._http = httpx.AsyncClient(
            trust_env=False, verify=trusted(), timeout=None, headers={"Accept": "application/json"}
        )
        self._services: list[Service] = []

        def service(name: str, url: str, burst: int, per_s: float, keep_s: float) -> Service:
            self._services.append(
                Service(name, url, self._http, AsyncLimiter(burst, per_s), keep_s, timeout_s)
            )
            return self._services[-1]

        # A burst and a minute's refill together stay under each limit: 300, 60, about 10 and 60 a minute.
        self._pairs = service("DexScreener", settings.dexscreener_url, 40, 10, keep_s=5)
        self._profiles = service("DexScreener", settings.dexscreener_url, 5, 10, keep_s=60)
        solana = settings.geckoterminal_url + "/api/v2/networks/solana"
        self._gecko = service("GeckoTerminal", solana, 4, 40, keep_s=45)
        self._rugcheck = service("RugCheck", settings.rugcheck_url + "/v1/tokens", 3, 3.2, keep_s=120)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(service.close() for service in self._services))
        await self._http.aclose()

    async def pairs(self, mints: Iterable[str], fresh: bool = False) -> dict[str, Pair]:
        """Each coin's main pair. A coin that DexScreener does not know is left out."""
        wanted = sorted({checked(mint) for mint in mints})
        found: list[Pair] = []
        for start in range(0, len(wanted), BATCH):
            batch = ",".join(wanted[start : start + BATCH])
            found += await self._pairs.get(f"/tokens/v1/solana/{batch}", read_pairs, fresh)
        return {pair.mint: pair for pair in reversed(_deepest_first(found)) if pair.mint in wanted}

    async def all_pairs(self, mint: str, fresh: bool = False) -> list[Pair]:
        """Every pair that prices this coin, deepest first."""
        mint = checked(mint)
        found = await self._pairs.get(f"/token-pairs/v1/solana/{mint}", read_pairs, fresh)
        return _deepest_first(pair for pair in found if pair.mint == mint)

    async def search(self, words: str) -> list[Pair]:
        query = urlencode({"q": words[:100]}, errors="replace")
        return _deepest_first(await self._pairs.get(f"/latest/dex/search?{query}", read_pairs))

    async def profiles(self) -> list[Profile]:
        """The newest paid profiles."""
        return await self._profiles.get("/token-profiles/latest/v1", read_profiles)

    async def boosts(self) -> list[Profile]:
        """The coins that have paid most to be promoted."""
        return await self._profiles.get("/token-boosts/top/v1", read_profiles)

    async def profile(self, mint: str) -> Profile:
        """A coin's links, and its description while it is among the newest profiles."""
        mint = checked(mint)
        pair = (await self.pairs([mint])).get(mint)
        own = next((each for each in await self.profiles() if each.mint == mint), Profile(mint))
        links = {link.url: link for link in (*own.links, *(pair.links if pair else ()))}
        return Profile(mint, own.description, tuple(links.values()))

    async def new_pools(self) -> list[ListedPool]:
        return await self._gecko.get("/new_pools", read_pools)

    async def trending(self) -> list[ListedPool]:
        return await self._gecko.get("/trending_pools", read_pools)

    async def candles(self, pool: str, timeframe: Timeframe = "5m", limit: int = 100) -> list[Candle]:
        """The latest candles of a pool (`Pair.address`), oldest first."""
        if timeframe not in get_args(Timeframe) or not 1 <= limit <= MAX_CANDLES:
            choices = ", ".join(get_args(Timeframe))
            raise UsageError("No such candles.", f"Ask for 1 to {MAX_CANDLES} candles of {choices}.")
        query = f"{_PERIODS[timeframe[-1]]}?aggregate={timeframe[:-1]}&limit={limit}"
        return await self._gecko.get(f"/pools/{checked(pool)}/ohlcv/{query}", read_candles)

    async def swaps(self, pool: str) -> list[Swap]:
        """A pool's latest trades, newest first."""
        return await self._gecko.get(f"/pools/{checked(pool)}/trades", read_swaps)

    async def report(self, mint: str) -> Report:
        """Raises `NotFound` for a coin too young to have one, which is unknown and not safe."""
        return await self._rugcheck.get(f"/{checked(mint)}/report", read_report)

    async def summary(self, mint: str) -> Report:
        """Only the score, the risks and the locked liquidity, in a far smaller answer."""
        return await self._rugcheck.get(f"/{checked(mint)}/report/summary", read_report)


def _deepest_first(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: -(pair.liquidity_usd or 0))
