"""An order's life: clamped, perhaps approved, then filled at the pool as it stands after the latency."""

from msgspec import structs

from dexterm.core import exits, reentry
from dexterm.core.book import Position
from dexterm.core.clamp import buying_pool, ceilings, check_losses, clamp, obstacle, unauthorised
from dexterm.core.coin import Coin
from dexterm.core.events import Request, Tap, Trader
from dexterm.core.exits import Sale
from dexterm.core.facts import all_facts
from dexterm.core.pool import lamports
from dexterm.core.records import Approval, Clamp, Fill, KnownFacts, Trigger
from dexterm.core.state import Context, Order

QUOTE_WAIT_MS = 60_000  # how long a buy waits for a newer quote, on top of its source's delay


def known_facts(context: Context, coin: Coin) -> KnownFacts:
    """What a buy's fill keeps of the moment of its decision. Nothing is decided from this copy."""
    return {name: value for name, value in all_facts(coin, context.state.now_ms).items() if value is not None}


def _obstacle(context: Context, order: Order, coin: Coin) -> str | None:
    if order.reason == "enter" and (reason := reentry.obstacle(context, order.mint)):
        return reason
    return obstacle(context, coin, order.by)


def buy(context: Context, order: Order, *, approved: bool = False) -> None:
    state, coin = context.state, context.state.coins[order.mint]
    if reason := _obstacle(context, order, coin):
        return context.refuse(order.mint, "clamp", reason, order=order.id)
    asked = order.lamports
    order.lamports, cuts = clamp(asked, ceilings(context, coin, order.by))
    context.record(Clamp(state.now_ms, order.mint, order.id, asked, order.lamports, cuts))
    if order.lamports < lamports(context.strategy.fills.min_trade_sol):
        return context.refuse(order.mint, "clamp", cuts[-1].rule if cuts else "min_trade_sol", order=order.id)
    if approved or not _needs_approval(context, order.by):
        return _send(context, order)
    wait_ms = context.strategy.decision.approval_s * 1000
    context.add_order(structs.replace(order, waits_for="tap", due_ms=state.now_ms + wait_ms))
    context.record(Approval(state.now_ms, order.mint, order.id, order.lamports, state.now_ms + wait_ms))
    return context.after(wait_ms, "approval", order.id)


def _needs_approval(context: Context, by: Trader) -> bool:
    if by == "agent" and context.book.mandate and context.book.mandate.tier == "approve":
        return True
    return by != "user" and context.rules.approvals


def _send(context: Context, order: Order) -> None:
    order.waits_for, order.due_ms = "latency", context.state.now_ms + context.strategy.fills.latency_ms
    context.add_order(order)
    context.after(context.strategy.fills.latency_ms, "fill", order.id)


def _take_due(context: Context, order_id: str, waits_for: str) -> Order | None:
    """A timer may outlive its order, and must not act on a later one with the same id."""
    order = context.state.orders.get(order_id)
    if order is None or order.waits_for != waits_for:
        return None
    if max(order.due_ms, order.expires_ms) > context.state.now_ms:
        return None
    context.remove_order(order)
    return order


def tap(context: Context, answer: Tap) -> None:
    order = context.state.orders.get(answer.order)
    if order is None or order.waits_for != "tap":
        return
    context.remove_order(order)
    if answer.approved:
        order.price = context.state.coins[order.mint].price
        buy(context, order, approved=True)
    else:
        context.refuse(order.mint, "approval", "declined", order=order.id)


def lapse(context: Context, order_id: str) -> None:
    if order := _take_due(context, order_id, "tap"):
        context.refuse(order.mint, "approval", "not_approved", order=order.id)


def miss_quote(context: Context, order_id: str) -> None:
    order = context.state.orders.get(order_id)
    if order and order.side == "buy" and _take_due(context, order_id, "price"):
        context.refuse(order.mint, "fill", "no_fresh_quote", order=order.id)


def cancel_buys(context: Context, reason: str, *, keep: Trader | None = None) -> None:
    for order in context.pending_buys():
        if order.by != keep:
            context.remove_order(order)
            context.refuse(order.mint, "fill", reason, order=order.id)


def _cancel_add(context: Context, mint: str) -> None:
    """No add starts while a sale is on its way, so with this the two never cross."""
    for order in context.orders_in(mint):
        if order.reason == "add":
            context.remove_order(order)
            context.refuse(mint, "fill", "selling", "a sale overtook the add", order=order.id)


def share(position: Position, sell_pct: int) -> int | None:
    return None if sell_pct == 100 else position.units * sell_pct // 100


def closing(context: Context, mint: str) -> bool:
    return any(order.side == "sell" and order.units is None for order in context.orders_in(mint))


def sell(
    context: Context, mint: str, sale: Sale, by: Trader = "session", order_id: str | None = None
) -> None:
    if not closing(context, mint):
        _cancel_add(context, mint)
        order_id = order_id or context.order_id()
        _send(context, Order(order_id, mint, "sell", by, sale.reason, units=sale.units, rungs=sale.rungs))


def _trigger(context: Context, position: Position, reason: str) -> None:
    if not position.triggered:
        context.record(Trigger(context.state.now_ms, position.mint, reason))


def note_seller(context: Context, position: Position, coin: Coin) -> None:
    """After a hole. Its sale waits for the next trade's price, but a crash before that must not lose it."""
    if reason := exits.seller_since(context.exits(position), coin, position.opened_ms):
        _trigger(context, position, reason)


def protect(context: Context, position: Position, coin: Coin) -> None:
    sale = exits.due(context.exits(position), position, coin, context.state.now_ms)
    if sale is None:
        return
    if sale.reason in ("creator_sell", "followed_sell"):
        _trigger(context, position, sale.reason)
    # A rung stays due until it fills, and must not be sold twice meanwhile.
    if sale.units is None or not any(order.rungs for order in context.orders_in(coin.mint)):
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
        order.facts = known_facts(context, coin)
        buy(context, structs.replace(order, price=coin.price, seen_ms=state.now_ms))
    elif position is None or closing(context, mint):
        context.refuse(mint, "clamp", "already_closing" if position else "no_position", order=wanted.order)
    else:
        sale = Sale(wanted.finishes or wanted.by, share(position, wanted.sell_pct))
        by: Trader = wanted.by if wanted.finishes in (None, "flatten") else "session"
        sell(context, mint, sale, by, wanted.order)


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
    """Orders that arrived with no price to trust fill at the first fresh one."""
    for order in context.orders_in(mint):
        if order.waits_for == "price" and order.id in context.state.orders:
            context.remove_order(order)
            _execute(context, order)


def _quote_predates(order: Order, coin: Coin) -> bool:
    """A delayed quote may show the pool as it was before the order arrived."""
    last = coin.last
    return last is not None and last.delay_ms > 0 and last.t - last.delay_ms < order.due_ms


def _await_quote(context: Context, order: Order, coin: Coin) -> None:
    """A sale waits for as long as it takes. A buy is given up in time, since it takes up room in the caps."""
    if order.side == "buy" and order.waits_for != "price" and coin.last:
        wait_ms = coin.last.delay_ms + QUOTE_WAIT_MS
        order.expires_ms = context.state.now_ms + wait_ms
        context.after(wait_ms, "quote", order.id)
    order.waits_for = "price"
    context.add_order(order)


def _fill_refusal(context: Context, order: Order, coin: Coin) -> str | None:
    strategy = context.strategy
    if reason := _obstacle(context, order, coin):
        return reason
    if reason := exits.seller_since(strategy.exits, coin, order.seen_ms):
        return reason
    if coin.price * 100 > order.price * (100 + strategy.fills.max_slippage_pct):
        return "slippage"
    return None


def _fill_buy(context: Context, order: Order, coin: Coin) -> None:
    state, fills = context.state, context.strategy.fills
    if reason := _fill_refusal(context, order, coin):
        return context.refuse(order.mint, "fill", reason, order=order.id)
    if _quote_predates(order, coin):
        return _await_quote(context, order, coin)
    # The pool may have shrunk, or the mandate changed, while the order was on its way.
    size, cuts = clamp(order.lamports, ceilings(context, coin, order.by))
    if cuts:
        context.record(Clamp(state.now_ms, order.mint, order.id, order.lamports, size, cuts))
    units, fees = buying_pool(context, coin).buy(size - fills.network_fee_lamports)
    if size < lamports(fills.min_trade_sol) or not units:
        return context.refuse(order.mint, "fill", cuts[-1].rule if cuts else "min_trade_sol", order=order.id)
    opens = order.mint not in context.book.positions
    made = _fill(context, order, coin, size, units, fees + fills.network_fee_lamports)
    if opens and coin.followed and context.strategy.exits.followed_sell:
        holders = (wallet for wallet, units in coin.followed.balances.items() if units)
        made = structs.replace(made, followed=tuple(sorted(holders)))
    if opens and order.reason == "enter":
        made = structs.replace(made, adds=tuple(step.at_pct for step in context.strategy.adds))
    made = structs.replace(made, name=coin.label, creator=coin.creator, mayhem=coin.mayhem, facts=order.facts)
    context.record(made)
    coin.stage = "done"
    return watch(context, context.book.positions[order.mint]) if opens else None


def watch(context: Context, position: Position) -> None:
    """Take up a position that is new, or new to this core. It keeps the exits that it was opened under."""
    position.exits = context.exits(position)
    held_ms = context.state.now_ms - position.opened_ms
    if position.exits.time_stop_s != "off":
        context.after(position.exits.time_stop_s * 1000 - held_ms, "time_stop", position.mint)
    if context.rules.slots:
        plan_review(context, position.mint)


def plan_review(context: Context, mint: str) -> None:
    wait_ms = context.strategy.decision.review_s * 1000
    context.state.review_ms[mint] = context.state.now_ms + wait_ms
    context.after(wait_ms, "review", mint)


def _fill_sale(context: Context, order: Order, coin: Coin) -> None:
    position = context.book.positions.get(order.mint)
    if position is None:
        return context.refuse(order.mint, "fill", "no_position", order=order.id)
    if coin.stale or _quote_predates(order, coin):
        return _await_quote(context, order, coin)
    units = position.units if order.units is None else min(position.units, max(1, order.units))
    received, fees = position.sale(units, context.strategy.fills.network_fee_lamports)
    made = _fill(context, order, coin, received, units, fees)
    context.record(structs.replace(made, profit_lamports=received - position.cost_of(units)))
    if not position.units:
        context.state.review_ms.pop(order.mint, None)
        reentry.watch_again(context, coin)
    return None


def _fill(context: Context, order: Order, coin: Coin, amount: int, units: int, fees: int) -> Fill:
    assert coin.last, "only a coin with a fresh price is filled"
    what = (order.mint, order.id, order.side, amount, units, fees, order.reason, order.by)
    last = coin.last
    return Fill(context.state.now_ms, *what, last.pool, last.venue, rungs=order.rungs, real_sol=last.real_sol)
