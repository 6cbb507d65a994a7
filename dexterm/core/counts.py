"""How each fact is counted from a coin. One that holes have left open reads as the end that is worse."""

from bisect import bisect_right

from dexterm.core.chain import ROUNDING_UNITS
from dexterm.core.coin import Coin
from dexterm.core.holes import Unseen
from dexterm.core.pool import (
    CURVE_END_TOKENS,
    CURVE_START_SOL,
    CURVE_START_TOKENS,
    CURVE_SUPPLY,
    LAMPORTS_PER_SOL,
)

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
    if history and history[0].t <= now_ms - coin.window_ms:
        return (coin.price / history[coin.window_start(now_ms)].price - 1) * 100
    if len(history) < 2 or "momentum_pct" in coin.looked_up:
        return coin.looked_up.get("momentum_pct")
    return (coin.price / history[0].price - 1) * 100


def buy_ratio(coin: Coin, now_ms: int) -> float | None:
    has_sides = coin.last is not None and (coin.last.side is not None or coin.is_counted)
    if not has_sides or len(coin.history) < 2 or coin.gap_ms is not None:
        return coin.looked_up.get("buy_ratio")
    start = coin.history[coin.window_start(now_ms)]
    return (coin.buys - start.buys) / max(1, coin.sells - start.sells)


def holders(coin: Coin, now_ms: int) -> float | None:
    ends = holders_span(coin, now_ms)
    return ends[0] if ends else coin.looked_up.get("holders")


def holders_span(coin: Coin, now_ms: int) -> Span | None:
    if coin.holdings is None:
        return None
    holders, unseen = len(coin.ranked), coin.unseen or _NOTHING
    return max(0, holders - unseen.sales), holders + unseen.buys


def creator_sells(coin: Coin, now_ms: int) -> float | None:
    """Any hole may hide a sale, since its reserves show only what its trades came to in all."""
    unseen = coin.unseen or _NOTHING
    counted = creator_sells_span(coin, now_ms) and not (unseen.buys or unseen.sales)
    return coin.creator_sells if coin.creator_sells or counted else None


def creator_sells_span(coin: Coin, now_ms: int) -> Span | None:
    if coin.holdings is None or coin.creator is None:
        return None
    return coin.creator_sells, coin.creator_sells + (coin.unseen or _NOTHING).creator_sales


def _share_span(coin: Coin, units: int) -> Span:
    if (unseen := coin.unseen) is None:
        share = units * 100 / coin.supply
        return share, share
    least, most = max(0, units - unseen.sold_units), units + unseen.bought_units
    return least * 100 / coin.supply, most * 100 / coin.supply


def creator_pct(coin: Coin, now_ms: int) -> float | None:
    ends = creator_pct_span(coin, now_ms)
    return ends[1] if ends else coin.looked_up.get("creator_pct")


def creator_pct_span(coin: Coin, now_ms: int) -> Span | None:
    if (holdings := coin.holdings) is None or coin.creator is None:
        return None
    return _share_span(coin, holdings.get(coin.creator, 0))


def top10_pct(coin: Coin, now_ms: int) -> float | None:
    ends = top10_span(coin, now_ms)
    return ends[1] if ends else coin.looked_up.get("top10_pct")


def top10_span(coin: Coin, now_ms: int) -> Span | None:
    return _share_span(coin, sum(coin.ranked[-10:])) if coin.holdings is not None else None


def authorities(coin: Coin, now_ms: int) -> float | None:
    return coin.looked_up.get("authorities")


def _least(ends: Span | None) -> float | None:
    return ends[0] if ends else None


def _most(ends: Span | None) -> float | None:
    return ends[1] if ends else None


def curve_pct(coin: Coin, now_ms: int) -> float | None:
    if coin.graduated or coin.migrating:
        return 100.0
    last = coin.last
    if last is None or last.venue == "dex" or coin.mayhem or coin.supply != CURVE_SUPPLY:
        return None
    share = (CURVE_START_TOKENS - last.tokens) * 100 / (CURVE_START_TOKENS - CURVE_END_TOKENS)
    # A rounded market cap can lie just past either end. Any further, it is not the standard curve.
    return min(100.0, max(0.0, share)) if -1 < share < 101 else None


def off_peak_pct(coin: Coin, now_ms: int) -> float | None:
    """The first price of a coin that is met in mid-life says nothing of its peak."""
    if coin.last and (coin.peak_price > coin.price or len(coin.history) > 1 or coin.holdings is not None):
        return (1 - coin.price / coin.peak_price) * 100
    return None


def volume_sol(coin: Coin, now_ms: int) -> float | None:
    return _least(volume_span(coin, now_ms))


def volume_span(coin: Coin, now_ms: int) -> Span | None:
    if coin.flow and coin.is_counted and (ends := coin.flow.volume(now_ms - coin.window_ms)):
        return ends[0] / LAMPORTS_PER_SOL, ends[1] / LAMPORTS_PER_SOL
    return None


def buyers(coin: Coin, now_ms: int) -> float | None:
    return _least(buyers_span(coin, now_ms))


def buyers_span(coin: Coin, now_ms: int) -> Span | None:
    return coin.flow.buyers(now_ms - coin.window_ms) if coin.flow and coin.is_counted else None


def snipers_pct(coin: Coin, now_ms: int) -> float | None:
    return _most(snipers_span(coin, now_ms))


def snipers_span(coin: Coin, now_ms: int) -> Span | None:
    if (launch := coin.launch) is None or coin.holdings is None:
        return None
    if not (launch.snipers.balances or launch.unseen_snipers):
        return 0.0, 0.0
    least, most = _share_span(coin, launch.snipers.units)
    if launch.others:  # each missing early buy may have made a sniper of one of the largest
        most += launch.others.largest(launch.unseen_snipers) * 100 / coin.supply
    return least, most


def bundled_pct(coin: Coin, now_ms: int) -> float | None:
    return _most(bundled_span(coin, now_ms))


def bundled_span(coin: Coin, now_ms: int) -> Span | None:
    launch = coin.launch
    if launch is None or launch.slot is None or (launch.bundling and not coin.is_counted):
        return None
    most = launch.bundled_units + launch.unseen_bundled_units
    return launch.bundled_units * 100 / coin.supply, most * 100 / coin.supply


def followed(coin: Coin, now_ms: int) -> float | None:
    return _least(followed_span(coin, now_ms))


def followed_span(coin: Coin, now_ms: int) -> Span | None:
    if coin.followed is None or coin.holdings is None:
        return None
    ranked, unseen = coin.followed.ranked, coin.unseen or _NOTHING
    may_have_left = min(unseen.sales, bisect_right(ranked, unseen.sold_units + ROUNDING_UNITS))
    return len(ranked) - may_have_left, len(ranked) + unseen.buys


def avoided_pct(coin: Coin, now_ms: int) -> float | None:
    return _most(avoided_span(coin, now_ms))


def avoided_span(coin: Coin, now_ms: int) -> Span | None:
    return _share_span(coin, coin.avoided.units) if coin.avoided and coin.holdings is not None else None


def creator_launches(coin: Coin, now_ms: int) -> float | None:
    return coin.past.launches if coin.past else None


def creator_dumps(coin: Coin, now_ms: int) -> float | None:
    return _most(creator_dumps_span(coin, now_ms))


def creator_dumps_span(coin: Coin, now_ms: int) -> Span | None:
    """A feed that cannot count this coin's balances cannot say that the creator kept its earlier ones."""
    past = coin.past
    if past is None or (past.launches and not past.dumps and coin.holdings is None):
        return None
    return past.dumps, past.dumps + past.possible_dumps


def name_copies(coin: Coin, now_ms: int) -> float | None:
    return coin.name_copies
