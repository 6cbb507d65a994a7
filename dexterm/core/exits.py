"""When a position must be sold. These rules read prices and the clock, never a model."""

from typing import NamedTuple

from dexterm.core.book import Position
from dexterm.core.coin import Coin
from dexterm.core.strategy import Exits


class Sale(NamedTuple):
    reason: str
    units: int | None = None  # None is all
    rungs: int = 0


def hard_stop(exits: Exits, position: Position) -> float:
    return max(position.stop_price, position.entry_price * (100 - exits.stop_pct) / 100)


def tightened(exits: Exits, position: Position) -> float:
    """Halfway from the stop to the price, and never lower than it was."""
    stop = hard_stop(exits, position)
    return max(stop, (stop + position.pool.price) / 2)


def due(exits: Exits, position: Position, coin: Coin, now_ms: int) -> Sale | None:
    price, entry, peak = coin.price, position.entry_price, position.peak_price
    if exits.creator_sell and coin.creator_sold_ms is not None and coin.creator_sold_ms > position.opened_ms:
        return Sale("creator_sell")
    if position.pool.sol * 100 <= position.entry_pool.sol * (100 - exits.liquidity_drop_pct):
        return Sale("liquidity_drop")
    if price <= hard_stop(exits, position):
        return Sale("stop")
    if peak * 100 >= entry * (100 + exits.trail_after_pct) and price * 100 <= peak * (100 - exits.trail_pct):
        return Sale("trail")
    if now_ms - position.opened_ms >= exits.time_stop_s * 1000:
        return Sale("time_stop")
    ladder, rungs = exits.take_profit, position.rungs
    while rungs < len(ladder) and price * 100 >= entry * (100 + ladder[rungs].gain_pct):
        rungs += 1
    if rungs == position.rungs:
        return None
    if sum(rung.sell_pct for rung in ladder[:rungs]) == 100:
        return Sale("take_profit", None, rungs)
    share = sum(rung.sell_pct for rung in ladder[position.rungs : rungs])
    return Sale("take_profit", position.bought_units * share // 100, rungs)
