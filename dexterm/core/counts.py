"""How each fact is counted from a coin. One that holes have left open reads as the end that is worse."""

from dexterm.core.coin import Coin
from dexterm.core.holes import Unseen
from dexterm.core.pool import CURVE_START_SOL, LAMPORTS_PER_SOL

Span = tuple[float, float]
_NOTHING = Unseen()


def age_s(coin: Coin, now_ms: int) -> float | None:
    return None if coin.born_ms is None else (now_ms - coin.born_ms) / 1000


def market_cap_sol(coin: Coin, now_ms: int) -> float | None:
    return coin.price * coin.supply / LAMPORTS_PER_SOL if coin.last else None


def liquidity_sol(coin: Coin, now_ms: int) -> float | None:
    if (last := coin.last) is None:
        return None
    if last.real_sol is not None:
        return last.real_sol / LAMPORTS_PER_SOL
    return max(0, last.sol - (CURVE_START_SOL if last.venue == "curve" else 0)) / LAMPORTS_PER_SOL


def momentum_pct(coin: Coin, now_ms: int) -> float | None:
    if coin.gap_ms is not None:
        return None
    history = coin.history
    whole_window = bool(history) and history[0][0] <= now_ms - coin.window_ms
    if not whole_window and (len(history) < 2 or "momentum_pct" in coin.looked_up):
        return coin.looked_up.get("momentum_pct")
    return (coin.price / history[coin.window_start(now_ms)][1] - 1) * 100


def buy_ratio(coin: Coin, now_ms: int) -> float | None:
    if coin.last is None or coin.last.side is None or len(coin.history) < 2 or coin.gap_ms is not None:
        return coin.looked_up.get("buy_ratio")
    _, _, buys, sells = coin.history[coin.window_start(now_ms)]
    return (coin.buys - buys) / max(1, coin.sells - sells)


def holders(coin: Coin, now_ms: int) -> float | None:
    ends = holders_span(coin, now_ms)
    return ends[0] if ends else coin.looked_up.get("holders")


def holders_span(coin: Coin, now_ms: int) -> Span | None:
    if not coin.holdings:
        return None
    holders, unseen = len(coin.ranked), coin.unseen or _NOTHING
    return max(0, holders - unseen.sales), holders + unseen.buys


def creator_sells(coin: Coin, now_ms: int) -> float | None:
    counted = coin.creator and coin.holdings and not (coin.unseen and coin.unseen.creator_sales)
    return coin.creator_sells if coin.creator_sells or counted else None


def creator_sells_span(coin: Coin, now_ms: int) -> Span | None:
    if not coin.holdings or coin.creator is None:
        return None
    return coin.creator_sells, coin.creator_sells + (coin.unseen or _NOTHING).creator_sales


def _share_span(coin: Coin, units: int) -> Span:
    unseen = coin.unseen or _NOTHING
    least, most = max(0, units - unseen.sold_units), units + unseen.bought_units
    return least * 100 / coin.supply, most * 100 / coin.supply


def creator_pct(coin: Coin, now_ms: int) -> float | None:
    ends = creator_pct_span(coin, now_ms)
    return ends[1] if ends else coin.looked_up.get("creator_pct")


def creator_pct_span(coin: Coin, now_ms: int) -> Span | None:
    if not coin.holdings or coin.creator is None:
        return None
    return _share_span(coin, coin.holdings.get(coin.creator, 0))


def top10_pct(coin: Coin, now_ms: int) -> float | None:
    ends = top10_span(coin, now_ms)
    return ends[1] if ends else coin.looked_up.get("top10_pct")


def top10_span(coin: Coin, now_ms: int) -> Span | None:
    return _share_span(coin, sum(coin.ranked[-10:])) if coin.holdings else None


def authorities(coin: Coin, now_ms: int) -> float | None:
    return coin.looked_up.get("authorities")
