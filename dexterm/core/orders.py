"""An order's life: clamped, perhaps approved, then filled at the pool as it stands after the latency."""

from msgspec import structs

from dexterm.core import exits
from dexterm.core.book import Position
from dexterm.core.clamp import buying_pool, ceilings, check_losses, clamp, obstacle, unauthorised
from dexterm.core.coin import Coin
from dexterm.core.desk import Desk, Order
from dexterm.core.events import Request, Tap, Trader
from dexterm.core.exits import Sale
from dexterm.core.pool import lamports
from dexterm.core.records import Approval, Clamp, Fill


def buy(desk: Desk, order: Order, *, approved: bool = False) -> None:
    state, coin = desk.state, desk.state.coins[order.mint]
    if reason := obstacle(desk, coin, order.by):
        return desk.refuse(order.mint, "clamp", reason, order=order.id)
    asked = order.lamports
    order.lamports, cuts = clamp(asked, ceilings(desk, coin, order.by))
    desk.record(Clamp(state.now_ms, order.mint, order.id, asked, order.lamports, cuts))
    if order.lamports < lamports(desk.strategy.fills.min_trade_sol):
        return desk.refuse(order.mint, "clamp", cuts[-1].rule if cuts else "min_trade_sol", order=order.id)
    if approved or not _needs_approval(desk, order.by):
        return _send(desk, order)
    wait_ms = desk.strategy.decision.approval_s * 1000
    state.orders[order.id] = structs.replace(order, waits_for="tap", due_ms=state.now_ms + wait_ms)
    desk.record(Approval(state.now_ms, order.mint, order.id, order.lamports, state.now_ms + wait_ms))
    return desk.after(wait_ms, "approval", order.id)


def _needs_approval(desk: Desk, by: Trader) -> bool:
    if by == "agent" and desk.book.mandate and desk.book.mandate.tier == "approve":
        return True
    return by != "user" and desk.rules.approvals


def _send(desk: Desk, order: Order) -> None:
    order.waits_for, order.due_ms = "latency", desk.state.now_ms + desk.strategy.fills.latency_ms
    desk.state.orders[order.id] = order
    desk.after(desk.strategy.fills.latency_ms, "fill", order.id)


def _take_due(desk: Desk, order_id: str, waits_for: str) -> Order | None:
    """A timer may outlive its order, and must not act on a later one with the same id."""
    order = desk.state.orders.get(order_id)
    due = order and order.waits_for == waits_for and order.due_ms <= desk.state.now_ms
    return desk.state.orders.pop(order_id) if due else None


def tap(desk: Desk, answer: Tap) -> None:
    order = desk.state.orders.get(answer.order)
    if order is None or order.waits_for != "tap":
        return
    del desk.state.orders[order.id]
    if answer.approved:
        order.price = desk.state.coins[order.mint].price
        buy(desk, order, approved=True)
    else:
        desk.refuse(order.mint, "approval", "declined", order=order.id)


def lapse(desk: Desk, order_id: str) -> None:
    if order := _take_due(desk, order_id, "tap"):
        desk.refuse(order.mint, "approval", "not_approved", order=order.id)


def cancel_buys(desk: Desk, reason: str, *, keep: Trader | None = None) -> None:
    for order in desk.pending("buy"):
        if order.by != keep:
            del desk.state.orders[order.id]
            desk.refuse(order.mint, "fill", reason, order=order.id)


def share(position: Position, sell_pct: int) -> int | None:
    return None if sell_pct == 100 else position.units * sell_pct // 100


def closing(desk: Desk, mint: str) -> bool:
    return any(order.mint == mint and order.units is None for order in desk.pending("sell"))


def sell(desk: Desk, mint: str, sale: Sale, by: Trader = "session", order_id: str | None = None) -> None:
    if not closing(desk, mint):
        order_id = order_id or desk.order_id()
        _send(desk, Order(order_id, mint, "sell", by, sale.reason, units=sale.units, rungs=sale.rungs))


def protect(desk: Desk, position: Position, coin: Coin) -> None:
    sale = exits.due(desk.strategy.exits, position, coin, desk.state.now_ms)
    if sale is None:
        return
    # A rung stays due until it fills, and must not be sold twice meanwhile.
    if sale.units is None or not any(o.mint == coin.mint and o.rungs for o in desk.pending("sell")):
        sell(desk, coin.mint, sale)


def request(desk: Desk, wanted: Request) -> None:
    state, mint = desk.state, wanted.mint
    coin, position = state.coins.get(mint), desk.book.positions.get(mint)
    if wanted.order in state.orders:
        return
    if wanted.by == "agent" and (reason := unauthorised(desk)):
        desk.refuse(mint, "clamp", reason, order=wanted.order)
    elif coin is None:
        desk.refuse(mint, "clamp", "no_trades", order=wanted.order)
    elif wanted.side == "buy":
        order = Order(wanted.order, mint, "buy", wanted.by, wanted.by, wanted.lamports)
        buy(desk, structs.replace(order, price=coin.price, seen_ms=state.now_ms))
    elif position is None or closing(desk, mint):
        desk.refuse(mint, "clamp", "already_closing" if position else "no_position", order=wanted.order)
    else:
        sell(desk, mint, Sale(wanted.by, share(position, wanted.sell_pct)), wanted.by, wanted.order)


def arrive(desk: Desk, order_id: str) -> None:
    if order := _take_due(desk, order_id, "latency"):
        _execute(desk, order)


def _execute(desk: Desk, order: Order) -> None:
    coin = desk.state.coins[order.mint]
    (_fill_buy if order.side == "buy" else _fill_sale)(desk, order, coin)
    check_losses(desk)
    if position := desk.book.positions.get(order.mint):
        protect(desk, position, coin)


def fill_waiting(desk: Desk, mint: str) -> None:
    """Sales that came due with no price to trust fill at the first fresh one."""
    for order in desk.pending("sell"):
        if order.mint == mint and order.waits_for == "price":
            _execute(desk, desk.state.orders.pop(order.id))


def _fill_refusal(desk: Desk, order: Order, coin: Coin) -> str | None:
    strategy = desk.strategy
    if reason := obstacle(desk, coin, order.by):
        return reason
    if strategy.exits.creator_sell and coin.creator_sold_ms and coin.creator_sold_ms > order.seen_ms:
        return "creator_sell"
    if coin.price * 100 > order.price * (100 + strategy.fills.max_slippage_pct):
        return "slippage"
    return None


def _fill_buy(desk: Desk, order: Order, coin: Coin) -> None:
    state, fills = desk.state, desk.strategy.fills
    if reason := _fill_refusal(desk, order, coin):
        return desk.refuse(order.mint, "fill", reason, order=order.id)
    # The pool may have shrunk, or the mandate changed, while the order was on its way.
    size, cuts = clamp(order.lamports, ceilings(desk, coin, order.by))
    if cuts:
        desk.record(Clamp(state.now_ms, order.mint, order.id, order.lamports, size, cuts))
    units, fees = buying_pool(desk, coin).buy(size - fills.network_fee_lamports)
    if size < lamports(fills.min_trade_sol) or not units:
        return desk.refuse(order.mint, "fill", cuts[-1].rule if cuts else "min_trade_sol", order=order.id)
    opens = order.mint not in desk.book.positions
    made = _fill(desk, order, coin, size, units, fees + fills.network_fee_lamports)
    desk.record(structs.replace(made, name=coin.label, creator=coin.creator))
    coin.stage = "done"
    return watch(desk, desk.book.positions[order.mint]) if opens else None


def watch(desk: Desk, position: Position) -> None:
    held_ms = desk.state.now_ms - position.opened_ms
    desk.after(desk.strategy.exits.time_stop_s * 1000 - held_ms, "time_stop", position.mint)
    if desk.rules.slots:
        desk.after(desk.strategy.decision.review_s * 1000, "review", position.mint)


def _fill_sale(desk: Desk, order: Order, coin: Coin) -> None:
    position = desk.book.positions.get(order.mint)
    if position is None:
        return desk.refuse(order.mint, "fill", "no_position", order=order.id)
    if coin.stale:
        desk.state.orders[order.id] = structs.replace(order, waits_for="price")
        return None
    units = position.units if order.units is None else min(position.units, max(1, order.units))
    received, fees = position.sale(units, desk.strategy.fills.network_fee_lamports)
    made = _fill(desk, order, coin, received, units, fees)
    return desk.record(structs.replace(made, profit_lamports=received - position.cost_of(units)))


def _fill(desk: Desk, order: Order, coin: Coin, amount: int, units: int, fees: int) -> Fill:
    assert coin.last, "only a coin with a fresh price is filled"
    what = (order.mint, order.id, order.side, amount, units, fees, order.reason, order.by)
    return Fill(desk.state.now_ms, *what, coin.last.pool, coin.last.venue, rungs=order.rungs)
