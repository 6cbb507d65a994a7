"""An order's life: clamped, perhaps approved, then filled at the pool as it stands after the latency."""

from msgspec import structs

from dexterm.core import exits
from dexterm.core.book import Position
from dexterm.core.clamp import buying_pool, ceilings, check_losses, clamp, obstacle, unauthorised
from dexterm.core.coin import Coin
from dexterm.core.events import Request, Tap, Trader
from dexterm.core.exits import Sale
from dexterm.core.pool import lamports
from dexterm.core.records import Approval, Clamp, Fill
from dexterm.core.state import Context, Order


def buy(context: Context, order: Order, *, approved: bool = False) -> None:
    state, coin = context.state, context.state.coins[order.mint]
    if reason := obstacle(context, coin, order.by):
        return context.refuse(order.mint, "clamp", reason, order=order.id)
    asked = order.lamports
    order.lamports, cuts = clamp(asked, ceilings(context, coin, order.by))
    context.record(Clamp(state.now_ms, order.mint, order.id, asked, order.lamports, cuts))
    if order.lamports < lamports(context.strategy.fills.min_trade_sol):
        return context.refuse(order.mint, "clamp", cuts[-1].rule if cuts else "min_trade_sol", order=order.id)
    if approved or not _needs_approval(context, order.by):
        return _send(context, order)
    wait_ms = context.strategy.decision.approval_s * 1000
    state.orders[order.id] = structs.replace(order, waits_for="tap", due_ms=state.now_ms + wait_ms)
    context.record(Approval(state.now_ms, order.mint, order.id, order.lamports, state.now_ms + wait_ms))
    return context.after(wait_ms, "approval", order.id)


def _needs_approval(context: Context, by: Trader) -> bool:
    if by == "agent" and context.book.mandate and context.book.mandate.tier == "approve":
        return True
    return by != "user" and context.rules.approvals


def _send(context: Context, order: Order) -> None:
    order.waits_for, order.due_ms = "latency", context.state.now_ms + context.strategy.fills.latency_ms
    context.state.orders[order.id] = order
    context.after(context.strategy.fills.latency_ms, "fill", order.id)


def _take_due(context: Context, order_id: str, waits_for: str) -> Order | None:
    """A timer may outlive its order, and must not act on a later one with the same id."""
    order = context.state.orders.get(order_id)
    due = order and order.waits_for == waits_for and order.due_ms <= context.state.now_ms
    return context.state.orders.pop(order_id) if due else None


def tap(context: Context, answer: Tap) -> None:
    order = context.state.orders.get(answer.order)
    if order is None or order.waits_for != "tap":
        return
    del context.state.orders[order.id]
    if answer.approved:
        order.price = context.state.coins[order.mint].price
        buy(context, order, approved=True)
    else:
        context.refuse(order.mint, "approval", "declined", order=order.id)


def lapse(context: Context, order_id: str) -> None:
    if order := _take_due(context, order_id, "tap"):
        context.refuse(order.mint, "approval", "not_approved", order=order.id)


def cancel_buys(context: Context, reason: str, *, keep: Trader | None = None) -> None:
    for order in context.pending("buy"):
        if order.by != keep:
            del context.state.orders[order.id]
            context.refuse(order.mint, "fill", reason, order=order.id)


def share(position: Position, sell_pct: int) -> int | None:
    return None if sell_pct == 100 else position.units * sell_pct // 100


def closing(context: Context, mint: str) -> bool:
    return any(order.mint == mint and order.units is None for order in context.pending("sell"))


def sell(
    context: Context, mint: str, sale: Sale, by: Trader = "session", order_id: str | None = None
) -> None:
    if not closing(context, mint):
        order_id = order_id or context.order_id()
        _send(context, Order(order_id, mint, "sell", by, sale.reason, units=sale.units, rungs=sale.rungs))


def protect(context: Context, position: Position, coin: Coin) -> None:
    sale = exits.due(context.strategy.exits, position, coin, context.state.now_ms)
    if sale is None:
        return
    # A rung stays due until it fills, and must not be sold twice meanwhile.
    if sale.units is None or not any(o.mint == coin.mint and o.rungs for o in context.pending("sell")):
        sell(context, coin.mint, sale)


def request(context: Context, wanted: Request) -> None:
    state, mint = context.state, wanted.mint
    coin, position = state.coins.get(mint), context.book.positions.get(mint)
    if wanted.order in state.orders:
        return
    if wanted.by == "agent" and (reason := unauthorised(context)):
        context.refuse(mint, "clamp", reason, order=wanted.order)
    elif coin is None:
        context.refuse(mint, "clamp", "no_trades", order=wanted.order)
    elif wanted.side == "buy":
        order = Order(wanted.order, mint, "buy", wanted.by, wanted.by, wanted.lamports)
        buy(context, structs.replace(order, price=coin.price, seen_ms=state.now_ms))
    elif position is None or closing(context, mint):
        context.refuse(mint, "clamp", "already_closing" if position else "no_position", order=wanted.order)
    else:
        sell(context, mint, Sale(wanted.by, share(position, wanted.sell_pct)), wanted.by, wanted.order)


def arrive(context: Context, order_id: str) -> None:
    if order := _take_due(context, order_id, "latency"):
        _execute(context, order)


def _execute(context: Context, order: Order) -> None:
    coin = context.state.coins[order.mint]
    (_fill_buy if order.side == "buy" else _fill_sale)(context, order, coin)
    check_losses(context)
    if position := context.book.positions.get(order.mint):
        protect(context, position, coin)


def fill_waiting(context: Context, mint: str) -> None:
    """Sales that came due with no price to trust fill at the first fresh one."""
    for order in context.pending("sell"):
        if order.mint == mint and order.waits_for == "price":
            _execute(context, context.state.orders.pop(order.id))


def _fill_refusal(context: Context, order: Order, coin: Coin) -> str | None:
    strategy = context.strategy
    if reason := obstacle(context, coin, order.by):
        return reason
    if strategy.exits.creator_sell and coin.creator_sold_ms and coin.creator_sold_ms > order.seen_ms:
        return "creator_sell"
    if coin.price * 100 > order.price * (100 + strategy.fills.max_slippage_pct):
        return "slippage"
    return None


def _fill_buy(context: Context, order: Order, coin: Coin) -> None:
    state, fills = context.state, context.strategy.fills
    if reason := _fill_refusal(context, order, coin):
        return context.refuse(order.mint, "fill", reason, order=order.id)
    # The pool may have shrunk, or the mandate changed, while the order was on its way.
    size, cuts = clamp(order.lamports, ceilings(context, coin, order.by))
    if cuts:
        context.record(Clamp(state.now_ms, order.mint, order.id, order.lamports, size, cuts))
    units, fees = buying_pool(context, coin).buy(size - fills.network_fee_lamports)
    if size < lamports(fills.min_trade_sol) or not units:
        return context.refuse(order.mint, "fill", cuts[-1].rule if cuts else "min_trade_sol", order=order.id)
    opens = order.mint not in context.book.positions
    made = _fill(context, order, coin, size, units, fees + fills.network_fee_lamports)
    context.record(structs.replace(made, name=coin.label, creator=coin.creator))
    coin.stage = "done"
    return watch(context, context.book.positions[order.mint]) if opens else None


def watch(context: Context, position: Position) -> None:
    held_ms = context.state.now_ms - position.opened_ms
    context.after(context.strategy.exits.time_stop_s * 1000 - held_ms, "time_stop", position.mint)
    if context.rules.slots:
        context.after(context.strategy.decision.review_s * 1000, "review", position.mint)


def _fill_sale(context: Context, order: Order, coin: Coin) -> None:
    position = context.book.positions.get(order.mint)
    if position is None:
        return context.refuse(order.mint, "fill", "no_position", order=order.id)
    if coin.stale:
        context.state.orders[order.id] = structs.replace(order, waits_for="price")
        return None
    units = position.units if order.units is None else min(position.units, max(1, order.units))
    received, fees = position.sale(units, context.strategy.fills.network_fee_lamports)
    made = _fill(context, order, coin, received, units, fees)
    return context.record(structs.replace(made, profit_lamports=received - position.cost_of(units)))


def _fill(context: Context, order: Order, coin: Coin, amount: int, units: int, fees: int) -> Fill:
    assert coin.last, "only a coin with a fresh price is filled"
    what = (order.mint, order.id, order.side, amount, units, fees, order.reason, order.by)
    return Fill(context.state.now_ms, *what, coin.last.pool, coin.last.venue, rungs=order.rungs)
