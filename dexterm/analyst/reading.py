"""The tools that read the market."""

import asyncio
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from dexterm.analyst.dossier import Dossier, flagged, pairs
from dexterm.analyst.source import Period, Source
from dexterm.analyst.tool import MAX_RESULT_CHARS, Mint, Output, Tool, World, listing
from dexterm.core.firewall import Untrusted, wrap
from dexterm.errors import DextermError
from dexterm.home import watchlist


async def dossiers(source: Source, mints: Iterable[str]) -> tuple[Dossier, ...]:
    """One for each mint. A coin that cannot be looked up is kept, with the reason."""

    async def one(mint: str) -> Dossier:
        try:
            return await source.dossier(mint)
        except DextermError as error:
            return Dossier(mint, gaps=(error.cause,))

    return tuple(await asyncio.gather(*map(one, mints)))


class CoinDossier(Tool):
    """Everything known of one coin: age, size, liquidity, flow, holders, authorities, links and hard red
    flags. Start here."""

    tool_name = "coin_dossier"
    mint: Mint

    async def run(self, world: World) -> Output:
        dossier = await world.source.dossier(self.mint)
        return Output(dossier.as_text(), flagged([dossier]))


class ListCoins(Tool):
    """List the most active coins, the newest, or the user's watchlist, each with its mint."""

    tool_name = "list_coins"
    which: Literal["trending", "new", "watchlist"] = "trending"

    async def run(self, world: World) -> Output:
        if self.which == "watchlist":
            rows = [f"{c.mint} added by {c.by}: {wrap(c.note, 'comment')}" for c in watchlist.watched()]
            return listing(rows, "The watchlist is empty.")
        coins = await world.source.coins(self.which)
        return listing([coin.as_row() for coin in coins], "No coin is listed.", coins)


class SearchCoins(Tool):
    """Find a coin's mint by its name or symbol. Copies of a name are common."""

    tool_name = "search_coins"
    words: Annotated[str, Field(min_length=1, max_length=100)]

    async def run(self, world: World) -> Output:
        coins = await world.source.search(self.words)
        return listing([coin.as_row() for coin in coins], "No coin matches.", coins)


class PriceHistory(Tool):
    """A coin's last 12 candles, oldest first."""

    tool_name = "price_history"
    mint: Mint
    period: Period = "5m"

    async def run(self, world: World) -> Output:
        candles = await world.source.candles(self.mint, self.period)
        return listing([pairs(candle) for candle in candles], "No price is known.")


class RecentTrades(Tool):
    """A coin's last 12 buys and sells, newest first."""

    tool_name = "recent_trades"
    mint: Mint

    async def run(self, world: World) -> Output:
        return listing([pairs(each) for each in await world.source.trades(self.mint)], "No trade is known.")


class TopHolders(Tool):
    """The shares of a coin's 12 largest holders, pools left out, marking its creator and insiders."""

    tool_name = "top_holders"
    mint: Mint

    async def run(self, world: World) -> Output:
        return listing([pairs(each) for each in await world.source.holders(self.mint)], "They are unknown.")


class ReadPage(Tool):
    """Read the words of a page that a coin's dossier links to. It takes no URL."""

    tool_name = "read_page"
    mint: Mint
    link: Annotated[int, Field(ge=1, description="The link's number in the dossier; 1 by default")] = 1

    async def run(self, world: World) -> Output:
        links = (await world.source.dossier(self.mint)).links
        if self.link > len(links):
            raise DextermError(f"This coin has no such link: it lists {len(links) or 'none'}.")
        words = await world.pages.read(links[self.link - 1])
        if len(text := f"The page says: {wrap(words, 'page')}") > MAX_RESULT_CHARS:
            # An escape is five characters long, and a cut after wrapping would lose the whole page.
            text = f"The page says: {wrap(Untrusted(words.shown(MAX_RESULT_CHARS // 6)), 'page')}"
        return Output(text if words else "The page shows no words.")
