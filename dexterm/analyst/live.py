"""The live market, as the look-up services tell it, and the book's owner if one is running."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from dexterm.analyst.dossier import Dossier, Figures, from_core, known, merged
from dexterm.analyst.source import MAX_ROWS, Period, Ranking, Source
from dexterm.clock import now_ms
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.errors import DextermError
from dexterm.market.dexscreener import Pair
from dexterm.market.errors import MarketError, NotFound
from dexterm.market.geckoterminal import ListedPool
from dexterm.market.lookups import Lookups
from dexterm.market.rugcheck import Report
from dexterm.runner.client import Client
from dexterm.runner.messages import CoinView

MAX_LINKS = 4
MAX_RISKS = 5

T = TypeVar("T")


def _ago_s(then_ms: int | None) -> int | None:
    return None if then_ms is None else max(0, now_ms() - then_ms) // 1000


def _trading(pool: Pair | ListedPool) -> Figures:
    recent, hour, day = (pool.flow[window] for window in ("m5", "h1", "h24"))
    return {
        "age_s": _ago_s(pool.created_ms),
        "price_usd": pool.price_usd,
        "market_cap_usd": pool.market_cap_usd or pool.fdv_usd,
        "liquidity_usd": pool.liquidity_usd,
        "change_m5_pct": recent.change_pct,
        "change_h1_pct": hour.change_pct,
        "change_h24_pct": day.change_pct,
        "buys_h1": hour.buys,
        "sells_h1": hour.sells,
        "volume_h24_usd": day.volume_usd,
    }


def _safety(report: Report) -> Figures:
    return {
        "holders": report.holders,
        "top10_pct": report.top10_pct,
        "creator_pct": report.creator_pct,
        "mint_authority": report.mint_authority,
        "freeze_authority": report.freeze_authority,
        "lp_locked_pct": report.lp_locked_pct,
        "transfer_fee_pct": report.transfer_fee_pct or None,
        "rugged": report.rugged or None,
        "risk_score": report.score,
        "danger_risks": sum(risk.level == "danger" for risk in report.risks),
    }


def _rows(pools: list[Pair] | list[ListedPool]) -> list[Dossier]:
    """One row a coin, from its first pool."""
    rows: dict[str, Dossier] = {}
    for pool in pools:
        symbol = pool.symbol if isinstance(pool, Pair) else NO_TEXT
        rows.setdefault(pool.mint, Dossier(pool.mint, pool.name, symbol, known(_trading(pool))))
    return list(rows.values())[:MAX_ROWS]


async def _seen_by_the_owner(mint: str) -> CoinView | None:
    """A runner's feed has a launch minutes before the services do, and sees its creator sell."""
    try:
        return await Client(by="agent").coin(mint)
    except DextermError:
        return None


class LiveSource(Source):
    about = "The live market."

    def __init__(self, lookups: Lookups) -> None:
        self._lookups = lookups

    async def _pair(self, mint: str) -> Pair:
        if pair := (await self._lookups.pairs([mint])).get(mint):
            return pair
        raise NotFound("DexScreener does not know that address.", "A new coin can take minutes to appear.")

    async def dossier(self, mint: str) -> Dossier:
        failures: list[MarketError] = []

        async def if_any(ask: Callable[[str], Awaitable[T]]) -> T | None:
            try:
                return await ask(mint)
            except MarketError as failure:
                failures.append(failure)
                return None

        pair, report, profile = await asyncio.gather(
            if_any(self._pair), if_any(self._lookups.report), if_any(self._lookups.profile)
        )
        gaps = tuple(sorted({failure.cause for failure in failures}))
        seen = await _seen_by_the_owner(mint)
        if (named := pair or report or seen) is None:
            raise MarketError(" ".join(gaps), failures[0].fix)
        links = profile.links if profile else pair.links if pair else ()
        risks = sorted(report.risks if report else (), key=lambda risk: risk.level != "danger")
        return Dossier(
            mint,
            named.name,
            named.symbol,
            merged(
                from_core(seen.facts, seen.doubts) if seen else {},
                known(_trading(pair) if pair else {}),
                known(_safety(report) if report else {}),
            ),
            (profile and profile.description) or (report and report.description) or NO_TEXT,
            tuple(link.url for link in links[:MAX_LINKS]),
            tuple(Untrusted(f"{risk.level}: {risk.name.raw} {risk.value.raw}") for risk in risks[:MAX_RISKS]),
            gaps,
        )

    async def coins(self, ranking: Ranking) -> list[Dossier]:
        return _rows(await (self._lookups.trending() if ranking == "trending" else self._lookups.new_pools()))

    async def search(self, words: str) -> list[Dossier]:
        return _rows(await self._lookups.search(words))

    async def candles(self, mint: str, period: Period) -> list[Figures]:
        candles = await self._lookups.candles((await self._pair(mint)).address, period, MAX_ROWS)
        return [
            {
                "ago_s": _ago_s(candle.start_ms),
                "high_usd": candle.high,
                "low_usd": candle.low,
                "close_usd": candle.close,
                "volume_usd": candle.volume_usd,
            }
            for candle in candles[-MAX_ROWS:]
        ]

    async def trades(self, mint: str) -> list[Figures]:
        swaps = await self._lookups.swaps((await self._pair(mint)).address)
        return [{"ago_s": _ago_s(s.at_ms), f"{s.side}_usd": s.volume_usd} for s in swaps[:MAX_ROWS]]

    async def holders(self, mint: str) -> list[Figures]:
        report = await self._lookups.report(mint)
        return [
            known(
                {
                    "share_pct": holder.pct,
                    "is_creator": holder.wallet == report.creator or None,
                    "is_insider": holder.insider or None,
                }
            )
            for holder in report.top_holders[:MAX_ROWS]
        ]
