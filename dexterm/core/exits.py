"""When a position must be sold. These rules read prices and the clock, never a model."""

from typing import NamedTuple

from dexterm.core.book import Position
from dexterm.core.coin import Coin
from dexterm.core.strategy import Exits, fall_to_sell


class Sale(NamedTuple):
    reason: str
    units: int | None = None  # None is all
    rungs: int = 0


def hard_stop(exits: Exits, position: Position) -> float:
    stop = position.entry_price * (100 - fall_to_sell(exits.stop_pct)) / 100
    return max(stop, position.stop_price) if position.stop_price else stop


def tightened(exits: Exits, position: Position) -> float:
    """Halfway from the stop to the price, and never lower than it was."""
    stop = hard_stop(exits, position)
    return max(stop, (stop + position.pool.price) / 2)


def seller_since(exits: Exits, coin: Coin, since_ms: int) -> str | None:
    """The exit that someone's sale has set off. It also stops a buy that is on its way."""
    if (coin.creator_sold_ms or 0) > since_ms and exits.creator_sell:
        return "creator_sell"
    return "followed_sell" if (coin.followed_sold_ms or 0) > since_ms and exits.followed_sell else None


def _trail_has_started(exits: Exits, position: Position) -> bool:
    """The trail starts from the first buy's price, so that no later buy can call it off."""
    return position.peak_price * 100 >= position.entry_pool.price * (100 + exits.trail_after_pct)


def _is_trailed_out(exits: Exits, position: Position, price: float) -> bool:
    has_fallen = price * 100 <= position.peak_price * (100 - fall_to_sell(exits.trail_pct))
    return has_fallen and _trail_has_started(exits, position)


def next_stop(exits: Exits, position: Position) -> tuple[float, str] | None:
    """The highest price at which a fall would sell it, and the exit that would."""
    stop = hard_stop(exits, position)
    trail = position.peak_price * (100 - fall_to_sell(exits.trail_pct)) / 100
    if _trail_has_started(exits, position) and trail > stop:
        return trail, "trail"
    return (stop, "stop") if stop else None


def next_target(exits: Exits, position: Position) -> tuple[float, int] | None:
    """The price of the next rung of its ladder, and the percentage of what was bought that it sells."""
    if position.rungs >= len(exits.take_profit):
        return None
    rung, entry = exits.take_profit[position.rungs], position.ladder_price or position.entry_price
    return entry * (100 + rung.gain_pct) / 100, rung.sell_pct


def due(exits: Exits, position: Position, coin: Coin, now_ms: int) -> Sale | None:
    price = coin.price
    if reason := seller_since(exits, coin, position.opened_ms):
        return Sale(reason)
    if position.followed_sold:
        return Sale("followed_sell")
    if position.pool.sol * 100 <= position.entry_pool.sol * (100 - fall_to_sell(exits.liquidity_drop_pct)):
        return Sale("liquidity_drop")
    if price <= hard_stop(exits, position):
        return Sale("stop")
    if _is_trailed_out(exits, position, price):
        return Sale("trail")
    if (limit_s := exits.time_stop_s) != "off" and now_ms - position.opened_ms >= limit_s * 1000:
        return Sale("time_stop")
    return _take_profit(exits, position, price)


def _take_profit(exits: Exits, position: Position, price: float) -> Sale | None:
    ladder, rungs, entry = exits.take_profit, position.rungs, position.ladder_price or position.entry_price
    while rungs < len(ladder) and price * 100 >= entry * (100 + ladder[rungs].gain_pct):
        rungs += 1
    if rungs == position.rungs:
        return None
    if sum(rung.sell_pct for rung in ladder[:rungs]) == 100:
        return Sale("take_profit", None, rungs)
    share = sum(rung.sell_pct for rung in ladder[position.rungs : rungs])
    return Sale("take_profit", position.bought_units * share // 100, rungs)
