"""GeckoTerminal's answers: lists of pools, candles and a pool's latest trades."""

from typing import Literal

from msgspec import Struct

from dexterm.core.events import Side
from dexterm.core.firewall import Untrusted
from dexterm.market.dexscreener import Turnover, read_flow
from dexterm.market.fields import WRAPPED_SOL, address, amount, at, rows, text, time_ms, word

Timeframe = Literal["1m", "5m", "15m", "1h", "4h", "12h", "1d"]


class ListedPool(Struct, frozen=True):
    """`name` is the pair's, such as `ABC / SOL`; `dex` is `pump-fun` for a curve."""

    address: str
    mint: str
    dex: str
    name: Untrusted
    in_sol: bool
    price_usd: float | None
    price_sol: float | None
    liquidity_usd: float | None
    fdv_usd: float | None
    market_cap_usd: float | None
    created_ms: int | None
    flow: dict[str, Turnover]


class Candle(Struct, frozen=True):
    """Prices are in US dollars."""

    start_ms: int
    open: float
    high: float
    low: float
    close: float
    volume_usd: float


class Swap(Struct, frozen=True):
    at_ms: int | None
    side: Side
    wallet: str | None
    tokens: float | None
    price_usd: float | None
    volume_usd: float | None


def _listed(answer: object, *path: str) -> list[object]:
    if not isinstance(found := at(answer, "data", *path), list):
        raise ValueError("no data")
    return found


def _token(row: object, role: str) -> str | None:
    return address(str(at(row, "relationships", role, "data", "id")).removeprefix("solana_"))


def read_pools(answer: object) -> list[ListedPool]:
    return [pool for row in _listed(answer) if (pool := _pool(row))]


def _pool(row: object) -> ListedPool | None:
    facts = at(row, "attributes")
    pool, mint = address(at(facts, "address")), _token(row, "base_token")
    if pool is None or mint is None:
        return None
    return ListedPool(
        address=pool,
        mint=mint,
        dex=word(at(row, "relationships", "dex", "data", "id")),
        name=text(at(facts, "name")),
        in_sol=_token(row, "quote_token") == WRAPPED_SOL,
        price_usd=amount(at(facts, "base_token_price_usd")),
        price_sol=amount(at(facts, "base_token_price_native_currency")),
        liquidity_usd=amount(at(facts, "reserve_in_usd")),
        fdv_usd=amount(at(facts, "fdv_usd")),
        market_cap_usd=amount(at(facts, "market_cap_usd")),
        created_ms=time_ms(at(facts, "pool_created_at")),
        flow=read_flow(
            at(facts, "price_change_percentage"), at(facts, "transactions"), at(facts, "volume_usd")
        ),
    )


def read_candles(answer: object) -> list[Candle]:
    candles = {}
    for row in _listed(answer, "attributes", "ohlcv_list"):
        figures = [figure for cell in rows(row)[:6] if (figure := amount(cell)) is not None]
        if len(figures) == 6:
            candles[figures[0]] = Candle(int(figures[0]) * 1000, *figures[1:])
    return [candles[start] for start in sorted(candles)]


def read_swaps(answer: object) -> list[Swap]:
    found = (at(row, "attributes") for row in _listed(answer))
    return [_swap(facts) for facts in found if at(facts, "kind") in ("buy", "sell")]


def _swap(facts: object) -> Swap:
    buying = at(facts, "kind") == "buy"
    coin = "to" if buying else "from"
    return Swap(
        at_ms=time_ms(at(facts, "block_timestamp")),
        side="buy" if buying else "sell",
        wallet=address(at(facts, "tx_from_address")),
        tokens=amount(at(facts, f"{coin}_token_amount")),
        price_usd=amount(at(facts, f"price_{coin}_in_usd")),
        volume_usd=amount(at(facts, "volume_in_usd")),
    )
