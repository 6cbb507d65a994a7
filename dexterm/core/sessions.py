"""The queue of asks for a model, and what its replies are allowed to do."""

from decimal import Decimal

from dexterm.core import exits, orders, questions, reentry
from dexterm.core.answers import read_answer
from dexterm.core.clamp import CAPS, ceilings, clamp, is_barred_mayhem, obstacle
from dexterm.core.coin import Coin
from dexterm.core.decision import Choice, Enter, Exit, Malformed, parse
from dexterm.core.events import NO_RECORDED_REPLY, Phase, Reply
from dexterm.core.exits import Sale
from dexterm.core.facts import ALL_FACTS, facts
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import LAMPORTS_PER_SOL, lamports
from dexterm.core.records import Ask, Decision, KnownFacts, Refusal, Stage, Withdrawal
from dexterm.core.state import Context, Order, PendingAsk

LATENCIES_KEPT = 5
# Those that ask no question and end nothing: the coin goes on being watched.
_PLAIN_OBSTACLES = CAPS | {
    end + fact for end in ("min_", "max_", "unknown_") for fact in ALL_FACTS if fact != "age_s"
}
_MATTERS_OF_TIME = ("no_trades", "min_age_s", "cooldown")


def _spent(context: Context, coin: Coin) -> str | None:
    """The day cap, or the usage guard, that forbids another turn on this coin."""
    caps, today, state = context.rules.caps, context.book.today, context.state
    if not context.rules.metered or context.strategy.decision.by == "rules":
        return None
    if max(today.turns, state.hosted_turns) >= caps.max_turns_per_day:
        return "max_turns_per_day"
    if state.spent_usd >= caps.max_usd_per_day:
        return "max_usd_per_day"
    if not coin.asks and max(today.sessions, state.hosted_sessions) >= caps.max_sessions_per_day:
        return "max_sessions_per_day"
    if not coin.asks and state.plan_used_pct >= caps.max_plan_pct:
        return "usage_guard"
    return None


def _spent_for_questions(context: Context) -> str | None:
    """A question is a turn only where it is paid for, and it opens no session."""
    caps, state = context.rules.caps, context.state
    if state.hosted_turns >= caps.max_turns_per_day:
        return "max_turns_per_day"
    if state.spent_usd >= caps.max_usd_per_day:
        return "max_usd_per_day"
    return "usage_guard" if state.plan_used_pct >= caps.max_plan_pct else None


def _no_room(context: Context, coin: Coin) -> str | None:
    least = lamports(context.strategy.fills.min_trade_sol)
    _, cuts = clamp(least, ceilings(context, coin, context.rules.trader))
    return cuts[-1].rule if cuts else None


def _blocked(context: Context, coin: Coin) -> str | None:
    return _spent(context, coin) or obstacle(context, coin, context.rules.trader) or _no_room(context, coin)


def _unfit(context: Context, coin: Coin) -> str | None:
    """Why a coin is not worth a turn: a model is asked only if its `enter` could be acted on."""
    if is_barred_mayhem(context, coin):
        return "mayhem"
    if reentry.applies(context, coin.mint) and (
        reason := reentry.obstacle(context, coin.mint) or reentry.unsettled(context, coin.mint)
    ):
        return reason
    if gate := context.gates.failed(coin, context.state.now_ms):
        return gate
    reason = _blocked(context, coin) or questions.standing(context, coin.mint)
    if reason == "unanswered":
        reason = _spent_for_questions(context) or reason
    if reason in CAPS:
        context.state.held_back.setdefault(coin.mint, (reason, context.state.now_ms))
    elif reason is None or reason == "unanswered" or questions.is_veto(reason):
        context.state.held_back.pop(coin.mint, None)
    return reason


def _worth_a_question(context: Context, coin: Coin, reason: str | None) -> bool:
    """`reason` is what keeps the coin from being a candidate."""
    if reason != "min_age_s" or not context.strategy.questions:
        return reason == "unanswered"
    if context.early_gates.failed(coin, context.state.now_ms):
        return False
    if _blocked(context, coin) or _spent_for_questions(context):
        return False
    return questions.standing(context, coin.mint) == "unanswered"


def consider(context: Context, coin: Coin) -> None:
    """Make a watched coin a candidate, or note what stands in its way."""
    if not context.rules.slots:
        return
    reason = _unfit(context, coin)
    if reason in _PLAIN_OBSTACLES:  # as for nearly every trade
        coin.obstacle = reason
        return
    if _worth_a_question(context, coin, reason):
        questions.request(context, coin.mint)
    if reason is None and context.strategy.decision.by == "rules":
        context.record(Decision(context.state.now_ms, coin.mint, "enter"))
        seen = coin.price, context.state.now_ms, orders.known_facts(context, coin)
        _enter(context, coin, context.strategy.advised_pct, *seen)
    elif reason is None:
        coin.stage = "deciding"
        _enqueue(context, coin.mint, "candidate")
    elif questions.is_veto(reason):
        give_up(context, coin, reason, "question", questions.wording(context, coin.mint))
    elif reason in ("mayhem", reentry.USED_UP):
        give_up(context, coin, reason)
    elif reason != "max_age_s":
        coin.obstacle = reason
    else:
        # Growing old explains nothing if something else kept it out while it was young.
        give_up(context, coin, reason if coin.obstacle in _MATTERS_OF_TIME else coin.obstacle)


def resume(context: Context, coin: Coin) -> None:
    """After an answer or new text. Neither makes a candidate of a coin that the market has not made one."""
    if coin.stage != "watching" or coin.last is None:
        return
    if coin.obstacle in ("unanswered", "no_text"):
        consider(context, coin)
    elif _worth_a_question(context, coin, context.gates.failed(coin, context.state.now_ms)):
        questions.request(context, coin.mint)


def give_up(context: Context, coin: Coin, reason: str, stage: Stage = "gate", detail: str = "") -> None:
    """A coin that passed the gates and met a cap is refused under that cap, whatever it failed later."""
    coin.stage = "done"
    if stage == "gate" and reentry.applies(context, coin.mint):
        stage = "reentry"  # the gates let it through once, and are not to count it as kept out
        if reason == "cooldown" and not reentry.obstacle(context, coin.mint):
            reason = "no_trades"  # the cool-down is over, and nothing has traded since
    reason, since_ms = context.state.held_back.pop(coin.mint, (reason, None))
    context.record(Refusal(context.state.now_ms, coin.mint, stage, reason, detail, since_ms=since_ms))


def leave(context: Context, coin: Coin) -> None:
    """Put on record why a coin that the core is about to forget was never traded."""
    if context.rules.slots and coin.stage != "done":
        give_up(context, coin, coin.obstacle)
    context.state.held_back.pop(coin.mint, None)


def _enqueue(context: Context, mint: str, phase: Phase) -> None:
    window_ms = context.strategy.decision.window_s * 1000
    context.state.queue.append(PendingAsk(mint, phase, context.state.now_ms + window_ms))
    context.after(window_ms + 1, "window", mint)


def again(context: Context, mint: str) -> None:
    coin = context.state.coins.get(mint)
    if coin and coin.stage == "deciding":
        coin.stage = "watching"
        consider(context, coin)


def review(context: Context, mint: str) -> None:
    state = context.state
    if (
        mint not in context.book.positions
        or not context.rules.slots
        or context.strategy.decision.by == "rules"
    ):
        return
    if state.now_ms < state.review_ms.get(mint, 0):  # the timer of an earlier position in this coin
        return
    orders.plan_review(context, mint)
    deciding = {turn.mint for turn in (*state.queue, *state.asked) if turn.phase != "question"}
    if not state.killed and mint not in deciding:
        _enqueue(context, mint, "position")


def dispatch(context: Context) -> None:
    """Fill the free slots, decisions first. All get one window, so the oldest is the most urgent."""
    state = context.state
    while state.queue:
        if len(state.asked) >= context.rules.slots and not _make_way(context):
            return
        if turn := next((turn for turn in state.queue if turn.phase != "question"), None):
            state.queue.remove(turn)
            _ask_decision(context, turn)
        elif turn := questions.next_turn(context):
            state.queue.remove(turn)
            _ask_question(context, turn)
        else:
            return


def _make_way(context: Context) -> bool:
    """A stranger's text may keep a model busy, so a position's review never waits behind a question."""
    state = context.state
    question = next((turn for turn in reversed(state.asked) if turn.phase == "question"), None)
    if question is None:
        return False
    reviewed = (state.coins[turn.mint] for turn in state.queue if turn.phase == "position")
    if not any(_position_card(context, coin) for coin in reviewed):
        return False
    state.asked.remove(question)
    context.record(Withdrawal(state.now_ms, question.mint))
    state.queue.insert(0, PendingAsk(question.mint, "question", state.now_ms))
    return True


def _ask_question(context: Context, turn: PendingAsk) -> None:
    """While it queued, the coin may have failed a gate, or a copy of its text may have been answered."""
    coin = context.state.coins[turn.mint]
    questions.release(context, turn.mint)
    if coin.stage != "watching":
        return
    if _worth_a_question(context, coin, _unfit(context, coin)):
        questions.ask(context, turn)
    else:
        resume(context, coin)


def _ask_decision(context: Context, turn: PendingAsk) -> None:
    state, coin = context.state, context.state.coins[turn.mint]
    left_ms = turn.deadline_ms - state.now_ms
    # A turn with its whole window is always tried, or one slow spell would end all asking.
    hurried = left_ms < context.strategy.decision.window_s * 1000
    if hurried and left_ms < min(state.latencies_ms, default=1):
        _drop(context, turn, "queue", "no_time")
    elif card := (_candidate_card if turn.phase == "candidate" else _position_card)(context, coin):
        opens = not coin.asks
        turn.ordinal = coin.asks[turn.phase] = coin.asks.get(turn.phase, 0) + 1
        turn.asked_ms, turn.price = state.now_ms, coin.price
        if turn.phase == "candidate":
            turn.facts = orders.known_facts(context, coin)
        state.asked.append(turn)
        what = (turn.mint, turn.phase, turn.ordinal, turn.deadline_ms, card)
        context.record(Ask(state.now_ms, *what, opens, context.rules.metered))


def _candidate_card(context: Context, coin: Coin) -> str | None:
    if coin.stage == "done":  # bought by hand while it queued
        return None
    if reason := _unfit(context, coin):
        coin.stage, coin.obstacle = "watching", reason
        return None
    return context.cards.candidate(facts(coin, context.state.now_ms))


def _position_card(context: Context, coin: Coin) -> str | None:
    position = context.book.positions.get(coin.mint)
    if position is None or coin.stale or orders.closing(context, coin.mint) or _spent(context, coin):
        return None
    held_s = (context.state.now_ms - position.opened_ms) / 1000
    gain_pct = (coin.price / position.entry_price - 1) * 100
    fall_pct = (1 - coin.price / position.peak_price) * 100
    return context.cards.position(held_s, gain_pct, fall_pct, position.exits)


def _drop(context: Context, turn: PendingAsk, stage: Stage, reason: str, detail: str = "") -> None:
    coin = context.state.coins.get(turn.mint)
    if turn.phase == "question":
        questions.release(context, turn.mint)
    if coin and turn.phase == "candidate":
        give_up(context, coin, reason, stage, detail)
    elif coin and turn.ordinal and turn.phase == "question":
        context.state.held_back.pop(turn.mint, None)  # or the failure would be put down to a cap
        give_up(context, coin, reason, stage, detail)
    elif turn.ordinal:
        context.refuse(turn.mint, stage, reason, detail)


def expire(context: Context, mint: str) -> None:
    state = context.state
    for turn in (*state.asked, *state.queue):
        if turn.mint != mint or turn.deadline_ms >= state.now_ms:
            continue
        if turn.ordinal:
            state.asked.remove(turn)
            _drop(context, turn, "reply", "late_reply", "no answer within the decision window")
        elif turn.phase != "question":
            state.queue.remove(turn)
            _drop(context, turn, "queue", "no_time")


def cancel(context: Context, reason: str) -> None:
    state = context.state
    turns, state.asked, state.queue = (*state.asked, *state.queue), [], []
    for turn in turns:
        _drop(context, turn, "queue", reason)


def answer(context: Context, reply: Reply) -> None:
    """Act on a reply. One that no open turn waits for, because it is late or doubled, does nothing."""
    state, key = context.state, (reply.mint, reply.phase, reply.ordinal)
    turn = next((turn for turn in state.asked if (turn.mint, turn.phase, turn.ordinal) == key), None)
    if turn is None:
        return None
    state.asked.remove(turn)
    if state.now_ms > turn.deadline_ms:
        return _drop(context, turn, "reply", "late_reply")
    if reply.error == NO_RECORDED_REPLY:
        return _drop(context, turn, "reply", NO_RECORDED_REPLY)
    if reply.error is not None:
        return _drop(context, turn, "reply", "engine_error", Untrusted(reply.error).shown())
    if turn.phase == "question":
        return _take_answer(context, turn, reply)
    state.latencies_ms = [*state.latencies_ms, state.now_ms - turn.asked_ms][-LATENCIES_KEPT:]
    try:
        choice = parse(reply.text, turn.phase)
    except Malformed as problem:
        return _drop(context, turn, "reply", "malformed_reply", str(problem))
    return (_decide_candidate if turn.phase == "candidate" else _decide_position)(context, turn, choice)


def _take_answer(context: Context, turn: PendingAsk, reply: Reply) -> None:
    try:
        belief = read_answer(reply)
    except Malformed as problem:
        return _drop(context, turn, "reply", "malformed_reply", str(problem))
    questions.release(context, turn.mint)
    questions.take(context, turn, belief)
    return resume(context, context.state.coins[turn.mint])


def _asked_lamports(context: Context, size_pct: int) -> int:
    equity = context.book.equity_lamports
    if size_pct != context.strategy.advised_pct:
        return equity * size_pct // 100
    return lamports(context.strategy.size_of(Decimal(equity) / LAMPORTS_PER_SOL))


def _enter(
    context: Context, coin: Coin, size_pct: int, price: float, seen_ms: int, known: KnownFacts
) -> None:
    coin.stage = "done"
    asked = _asked_lamports(context, size_pct)
    order = Order(context.order_id(), coin.mint, "buy", context.rules.trader, "enter", asked)
    order.price, order.seen_ms, order.facts = price, seen_ms, known
    orders.buy(context, order)


def _decide_candidate(context: Context, turn: PendingAsk, choice: Choice) -> None:
    coin, deciding = context.state.coins[turn.mint], context.strategy.decision
    context.record(Decision(context.state.now_ms, turn.mint, choice.action))
    if isinstance(choice, Enter) and questions.cleared(context, turn.mint):
        _enter(context, coin, choice.size_pct, turn.price, turn.asked_ms, turn.facts)
    elif isinstance(choice, Enter):  # its text changed while the model decided
        again(context, turn.mint)
    elif choice.action == "skip":
        give_up(context, coin, "skip", "decision")
    elif coin.waits >= deciding.max_waits:
        give_up(context, coin, "max_waits", "decision")
    else:
        coin.waits += 1
        coin.obstacle = "wait"
        context.after(deciding.ask_again_s * 1000, "again", turn.mint)


def _decide_position(context: Context, turn: PendingAsk, choice: Choice) -> None:
    position = context.book.positions.get(turn.mint)
    stop = None
    if position and choice.action == "tighten":
        stop = exits.tightened(context.exits(position), position)
    context.record(Decision(context.state.now_ms, turn.mint, choice.action, stop))
    if position and isinstance(choice, Exit):
        orders.sell(context, turn.mint, Sale("exit", orders.share(position, choice.sell_pct)))
