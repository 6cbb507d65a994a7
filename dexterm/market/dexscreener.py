"""DexScreener's answers: pairs, and the profiles that coins' promoters write."""

from msgspec import Struct

from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.market.fields import WRAPPED_SOL, address, amount, at, number, rows, text, whole, word

WINDOWS_S = {"m5": 300, "h1": 3_600, "h6": 21_600, "h24": 86_400}
MAX_LINKS = 12
CACHED_MS = 30_000  # how old an answer may be, however often it is asked for


class Turnover(Struct, frozen=True):
    """What a pool did in one window."""

    change_pct: float | None
    buys: int | None
    sells: int | None
    volume_usd: float | None


class ProfileLink(Struct, frozen=True):
    label: Untrusted
    url: Untrusted


class Pair(Struct, frozen=True):
    """A pool as DexScreener sees it. Amounts are whole tokens; `dex` is `pumpfun` for a curve."""

    address: str
    mint: str
    dex: str
    labels: tuple[str, ...]
    name: Untrusted
    symbol: Untrusted
    quote_mint: str | None
    quote_symbol: Untrusted
    price_quote: float | None
    price_usd: float | None
    liquidity_usd: float | None
    liquidity_base: float | None
    liquidity_quote: float | None
    fdv_usd: float | None
    market_cap_usd: float | None
    created_ms: int | None
    flow: dict[str, Turnover]  # by the names in WINDOWS_S
    links: tuple[ProfileLink, ...]

    @property
    def in_sol(self) -> bool:
        return self.quote_mint == WRAPPED_SOL


class Profile(Struct, frozen=True):
    mint: str
    description: Untrusted = NO_TEXT
    links: tuple[ProfileLink, ...] = ()


def read_flow(change: object, trades: object, volume: object) -> dict[str, Turnover]:
    return {
        window: Turnover(
            number(at(change, window)),
            whole(at(trades, window, "buys")),
            whole(at(trades, window, "sells")),
            amount(at(volume, window)),
        )
        for window in WINDOWS_S
    }


def read_pairs(answer: object) -> list[Pair]:
    if isinstance(answer, dict) and "pairs" in answer:
        answer = answer["pairs"] or []
    return [pair for row in _on_solana(answer) if (pair := _pair(row))]


def read_profiles(answer: object) -> list[Profile]:
    return [
        Profile(mint, text(at(row, "description")), _links(rows(at(row, "links"))))
        for row in _on_solana(answer)
        if (mint := address(at(row, "tokenAddress")))
    ]


def _on_solana(answer: object) -> list[object]:
    if not isinstance(answer, list):
        raise ValueError("not a list")
    return [row for row in answer if at(row, "chainId") == "solana"]


def _links(found: list[object]) -> tuple[ProfileLink, ...]:
    links = (
        ProfileLink(text(at(row, "label") or at(row, "type")), text(at(row, "url")))
        for row in found[:MAX_LINKS]
    )
    return tuple(link for link in links if link.url)


def _pair(row: object) -> Pair | None:
    pool, mint = address(at(row, "pairAddress")), address(at(row, "baseToken", "address"))
    if pool is None or mint is None:
        return None
    return Pair(
        address=pool,
        mint=mint,
        dex=word(at(row, "dexId")),
        labels=tuple(word(label) for label in rows(at(row, "labels"))),
        name=text(at(row, "baseToken", "name")),
        symbol=text(at(row, "baseToken", "symbol")),
        quote_mint=address(at(row, "quoteToken", "address")),
        quote_symbol=text(at(row, "quoteToken", "symbol")),
        price_quote=amount(at(row, "priceNative")),
        price_usd=amount(at(row, "priceUsd")),
        liquidity_usd=amount(at(row, "liquidity", "usd")),
        liquidity_base=amount(at(row, "liquidity", "base")),
        liquidity_quote=amount(at(row, "liquidity", "quote")),
        fdv_usd=amount(at(row, "fdv")),
        market_cap_usd=amount(at(row, "marketCap")),
        created_ms=whole(at(row, "pairCreatedAt")),
        flow=read_flow(at(row, "priceChange"), at(row, "txns"), at(row, "volume")),
        links=_links(rows(at(row, "info", "websites")) + rows(at(row, "info", "socials"))),
    )
