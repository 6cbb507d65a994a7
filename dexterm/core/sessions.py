"""The queue of asks for a model, and what its replies are allowed to do."""

from dexterm.core import candidates, exits, orders, questions
from dexterm.core.answers import read_answer
from dexterm.core.coin import Coin
from dexterm.core.decision import Choice, Enter, Exit, Malformed, parse
from dexterm.core.events import NO_RECORDED_REPLY, Reply
from dexterm.core.exits import Sale
from dexterm.core.facts import facts
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask, Decision, Stage, Withdrawal
from dexterm.core.state import Context, PendingAsk

LATENCIES_KEPT = 5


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
        candidates.enqueue(context, mint, "position")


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
    if candidates.worth_a_question(context, coin, candidates.unfit(context, coin)):
        questions.ask(context, turn)
    else:
        candidates.resume(context, coin)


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
    if reason := candidates.unfit(context, coin):
        coin.stage, coin.obstacle = "watching", reason
        return None
    return context.cards.candidate(facts(coin, context.state.now_ms))


def _position_card(context: Context, coin: Coin) -> str | None:
    position = context.book.positions.get(coin.mint)
    if (
        position is None
        or coin.stale
        or orders.closing(context, coin.mint)
        or candidates.spent(context, coin)
    ):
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
        candidates.give_up(context, coin, reason, stage, detail)
    elif coin and turn.ordinal and turn.phase == "question":
        context.state.held_back.pop(turn.mint, None)  # or the failure would be put down to a cap
        candidates.give_up(context, coin, reason, stage, detail)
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
    return candidates.resume(context, context.state.coins[turn.mint])


def _decide_candidate(context: Context, turn: PendingAsk, choice: Choice) -> None:
    coin, deciding = context.state.coins[turn.mint], context.strategy.decision
    context.record(Decision(context.state.now_ms, turn.mint, choice.action))
    if isinstance(choice, Enter) and questions.cleared(context, turn.mint):
        candidates.enter(context, coin, choice.size_pct, turn.price, turn.asked_ms, turn.facts)
    elif isinstance(choice, Enter):  # its text changed while the model decided
        candidates.again(context, turn.mint)
    elif choice.action == "skip":
        candidates.give_up(context, coin, "skip", "decision")
    elif coin.waits >= deciding.max_waits:
        candidates.give_up(context, coin, "max_waits", "decision")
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
