"""Adding to a position at the strategy's stated gains and dips. An add is a buy like any other."""

from dexterm.core import orders
from dexterm.core.book import Position
from dexterm.core.coin import Coin
from dexterm.core.records import Add
from dexterm.core.state import Context, Order
from dexterm.core.strategy import AddStep


def _is_reached(step: AddStep, position: Position, price: float) -> bool:
    level = position.entry_pool.price * (100 + step.at_pct)
    return price * 100 >= level if step.at_pct > 0 else price * 100 <= level


def consider(context: Context, position: Position, coin: Coin) -> None:
    """Try the nearest step that the price has reached. It is tried once, whatever comes of it.

    The position and the running strategy must both have the step, so no strategy adds to another's plan.
    """
    reached = [
        step
        for step in context.strategy.adds
        if step.at_pct in position.adds and _is_reached(step, position, coin.price)
    ]
    if not reached or not context.rules.slots or coin.suspect or context.orders_in(coin.mint):
        return
    step, now_ms = min(reached, key=lambda step: abs(step.at_pct)), context.state.now_ms
    context.record(Add(now_ms, coin.mint, step.at_pct))
    asked = position.first_lamports * step.buy_pct // 100
    order = Order(context.order_id(), coin.mint, "buy", context.rules.trader, "add", asked)
    order.price, order.seen_ms = coin.price, now_ms
    orders.buy(context, order)
