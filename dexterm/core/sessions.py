"""The queue of questions for a model, and what its replies are allowed to do."""

from dexterm.core import exits, orders
from dexterm.core.clamp import ceilings, clamp, obstacle
from dexterm.core.coin import Coin, facts
from dexterm.core.decision import Choice, Enter, Exit, Malformed, parse
from dexterm.core.desk import Desk, Order, Turn
from dexterm.core.events import NO_RECORDED_REPLY, Phase, Reply
from dexterm.core.exits import Sale
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import lamports
from dexterm.core.records import Ask, Decision, Stage

LATENCIES_KEPT = 5


def _spent(desk: Desk, coin: Coin) -> str | None:
    """The day cap, or the usage guard, that forbids another turn on this coin."""
    caps, today, state = desk.rules.caps, desk.book.today, desk.state
    if today.turns >= caps.max_turns_per_day:
        return "max_turns_per_day"
    if state.spent_usd >= caps.max_usd_per_day:
        return "max_usd_per_day"
    if not coin.asks and today.sessions >= caps.max_sessions_per_day:
        return "max_sessions_per_day"
    if not coin.asks and state.plan_used_pct >= caps.max_plan_pct:
        return "usage_guard"
    return None


def _no_room(desk: Desk, coin: Coin) -> str | None:
    least = lamports(desk.strategy.fills.min_trade_sol)
    _, cuts = clamp(least, ceilings(desk, coin, desk.rules.trader))
    return cuts[-1].rule if cuts else None


def _unfit(desk: Desk, coin: Coin) -> str | None:
    """Why a coin is not worth a turn: a model is asked only if its `enter` could be acted on."""
    return (
        desk.gates.failed(coin, desk.state.now_ms)
        or _spent(desk, coin)
        or obstacle(desk, coin, desk.rules.trader)
        or _no_room(desk, coin)
    )


def consider(desk: Desk, coin: Coin) -> None:
    """Make a watched coin a candidate, or note what stands in its way."""
    if not desk.rules.slots:
        return
    reason = _unfit(desk, coin)
    if reason is None:
        coin.stage = "deciding"
        _enqueue(desk, coin.mint, "candidate")
    elif reason != "max_age_s":
        coin.obstacle = reason
    else:
        # Growing old explains nothing if something else kept it out while it was young.
        give_up(desk, coin, reason if coin.obstacle in ("no_trades", "min_age_s") else coin.obstacle)


def give_up(desk: Desk, coin: Coin, reason: str, stage: Stage = "gate", detail: str = "") -> None:
    coin.stage = "done"
    desk.refuse(coin.mint, stage, reason, detail)


def leave(desk: Desk, coin: Coin) -> None:
    """Put on record why a coin that the core is about to forget was never traded."""
    if desk.rules.slots and coin.stage != "done":
        give_up(desk, coin, coin.obstacle)


def _enqueue(desk: Desk, mint: str, phase: Phase) -> None:
    window_ms = desk.strategy.decision.window_s * 1000
    desk.state.queue.append(Turn(mint, phase, desk.state.now_ms + window_ms))
    desk.after(window_ms + 1, "window", mint)


def again(desk: Desk, mint: str) -> None:
    coin = desk.state.coins.get(mint)
    if coin and coin.stage == "deciding":
        coin.stage = "watching"
        consider(desk, coin)


def review(desk: Desk, mint: str) -> None:
    state = desk.state
    if mint not in desk.book.positions or not desk.rules.slots:
        return
    desk.after(desk.strategy.decision.review_s * 1000, "review", mint)
    if not state.killed and all(turn.mint != mint for turn in (*state.queue, *state.asked)):
        _enqueue(desk, mint, "position")


def dispatch(desk: Desk) -> None:
    """Fill the free slots. Every turn gets the same window, so the oldest is the most urgent."""
    state = desk.state
    while state.queue and len(state.asked) < desk.rules.slots:
        turn = state.queue.pop(0)
        coin = state.coins[turn.mint]
        left_ms = turn.deadline_ms - state.now_ms
        # A turn with its whole window is always tried, or one slow spell would end all asking.
        hurried = left_ms < desk.strategy.decision.window_s * 1000
        if hurried and left_ms < min(state.latencies_ms, default=1):
            _drop(desk, turn, "queue", "no_time")
        elif card := (_candidate_card if turn.phase == "candidate" else _position_card)(desk, coin):
            opens = not coin.asks
            turn.ordinal = coin.asks[turn.phase] = coin.asks.get(turn.phase, 0) + 1
            turn.asked_ms, turn.price = state.now_ms, coin.price
            state.asked.append(turn)
            desk.record(Ask(state.now_ms, turn.mint, turn.phase, turn.ordinal, turn.deadline_ms, card, opens))


def _candidate_card(desk: Desk, coin: Coin) -> str | None:
    if coin.stage == "done":  # bought by hand while it queued
        return None
    if reason := _unfit(desk, coin):
        coin.stage, coin.obstacle = "watching", reason
        return None
    return desk.cards.candidate(coin.label, facts(coin, desk.state.now_ms))


def _position_card(desk: Desk, coin: Coin) -> str | None:
    position = desk.book.positions.get(coin.mint)
    if position is None or coin.stale or orders.closing(desk, coin.mint) or _spent(desk, coin):
        return None
    held_s = (desk.state.now_ms - position.opened_ms) / 1000
    gain_pct = (coin.price / position.entry_price - 1) * 100
    return desk.cards.position(coin.label, held_s, gain_pct, (1 - coin.price / position.peak_price) * 100)


def _drop(desk: Desk, turn: Turn, stage: Stage, reason: str, detail: str = "") -> None:
    if turn.phase == "candidate":
        give_up(desk, desk.state.coins[turn.mint], reason, stage, detail)
    elif turn.ordinal:
        desk.refuse(turn.mint, stage, reason, detail)


def expire(desk: Desk, mint: str) -> None:
    state = desk.state
    for turns in (state.asked, state.queue):
        for turn in [turn for turn in turns if turn.mint == mint and turn.deadline_ms < state.now_ms]:
            turns.remove(turn)
            if turn.ordinal:
                _drop(desk, turn, "reply", "late_reply", "no answer within the decision window")
            else:
                _drop(desk, turn, "queue", "no_time")


def cancel(desk: Desk, reason: str) -> None:
    state = desk.state
    turns, state.asked, state.queue = (*state.asked, *state.queue), [], []
    for turn in turns:
        _drop(desk, turn, "queue", reason)


def answer(desk: Desk, reply: Reply) -> None:
    """Act on a reply. One that no open turn waits for, because it is late or doubled, does nothing."""
    state, key = desk.state, (reply.mint, reply.phase, reply.ordinal)
    turn = next((turn for turn in state.asked if (turn.mint, turn.phase, turn.ordinal) == key), None)
    if turn is None:
        return None
    state.asked.remove(turn)
    if state.now_ms > turn.deadline_ms:
        return _drop(desk, turn, "reply", "late_reply")
    if reply.error == NO_RECORDED_REPLY:
        return _drop(desk, turn, "reply", NO_RECORDED_REPLY)
    if reply.error is not None:
        return _drop(desk, turn, "reply", "engine_error", Untrusted(reply.error).shown())
    state.latencies_ms = [*state.latencies_ms, state.now_ms - turn.asked_ms][-LATENCIES_KEPT:]
    try:
        choice = parse(reply.text, turn.phase)
    except Malformed as problem:
        return _drop(desk, turn, "reply", "malformed_reply", str(problem))
    return (_decide_candidate if turn.phase == "candidate" else _decide_position)(desk, turn, choice)


def _decide_candidate(desk: Desk, turn: Turn, choice: Choice) -> None:
    coin, deciding = desk.state.coins[turn.mint], desk.strategy.decision
    desk.record(Decision(desk.state.now_ms, turn.mint, choice.action))
    if isinstance(choice, Enter):
        coin.stage = "done"
        asked = desk.book.equity_lamports * choice.size_pct // 100
        order = Order(desk.order_id(), turn.mint, "buy", desk.rules.trader, "enter", asked)
        order.price, order.seen_ms = turn.price, turn.asked_ms
        orders.buy(desk, order)
    elif choice.action == "skip":
        give_up(desk, coin, "skip", "decision")
    elif coin.waits >= deciding.max_waits:
        give_up(desk, coin, "max_waits", "decision")
    else:
        coin.waits += 1
        coin.obstacle = "wait"
        desk.after(deciding.ask_again_s * 1000, "again", turn.mint)


def _decide_position(desk: Desk, turn: Turn, choice: Choice) -> None:
    position = desk.book.positions.get(turn.mint)
    stop = exits.tightened(desk.strategy.exits, position) if position and choice.action == "tighten" else None
    desk.record(Decision(desk.state.now_ms, turn.mint, choice.action, stop))
    if position and isinstance(choice, Exit):
        orders.sell(desk, turn.mint, Sale("exit", orders.share(position, choice.sell_pct)))
