"""Whether a watched coin is worth an ask, and what is put on record when it never was."""

from decimal import Decimal

from dexterm.core import orders, questions, reentry
from dexterm.core.clamp import CAPS, ceilings, clamp, is_barred_mayhem, obstacle
from dexterm.core.coin import Coin
from dexterm.core.events import Phase
from dexterm.core.facts import ALL_FACTS
from dexterm.core.pool import LAMPORTS_PER_SOL, lamports
from dexterm.core.records import Decision, KnownFacts, Refusal, Stage
from dexterm.core.state import Context, Order, PendingAsk

_MATTERS_OF_TIME = ("no_trades", "min_age_s", "cooldown")
# Those that ask no question and end nothing: the coin goes on being watched.
_PLAIN_OBSTACLES = CAPS | {
    end + fact for end in ("min_", "max_", "unknown_") for fact in ALL_FACTS if fact != "age_s"
}


def spent(context: Context, coin: Coin) -> str | None:
    """The day cap, or the usage guard, that forbids another turn on this coin."""
    if not context.counts_turns:
        return None
    caps, today, state = context.rules.caps, context.book.today, context.state
    if max(today.turns, state.hosted_turns) >= caps.max_turns_per_day:
        return "max_turns_per_day"
    if state.out_of_usd or state.spent_usd >= caps.max_usd_per_day:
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
    if state.out_of_usd or state.spent_usd >= caps.max_usd_per_day:
        return "max_usd_per_day"
    return "usage_guard" if state.plan_used_pct >= caps.max_plan_pct else None


def _no_room(context: Context, coin: Coin) -> str | None:
    least = lamports(context.strategy.fills.min_trade_sol)
    _, cuts = clamp(least, ceilings(context, coin, context.rules.trader))
    return cuts[-1].rule if cuts else None


def _blocked(context: Context, coin: Coin) -> str | None:
    return spent(context, coin) or obstacle(context, coin, context.rules.trader) or _no_room(context, coin)


def unfit(context: Context, coin: Coin) -> str | None:
    """Why a coin is not worth a turn: a model is asked only if its `enter` could be acted on."""
    if coin.mayhem and is_barred_mayhem(context, coin):
        return "mayhem"
    if context.reenters and (reason := reentry.unready(context, coin.mint)):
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


def worth_a_question(context: Context, coin: Coin, reason: str | None) -> bool:
    """`reason` is what keeps the coin from being a candidate."""
    if reason != "min_age_s" or not context.has_questions:
        return reason == "unanswered"
    if context.early_gates.failed(coin, context.state.now_ms):
        return False
    if reentry.unready(context, coin.mint):
        return False
    if _blocked(context, coin) or _spent_for_questions(context):
        return False
    return questions.standing(context, coin.mint) == "unanswered"


def consider(context: Context, coin: Coin) -> None:
    """Make a watched coin a candidate, or note what stands in its way."""
    if not context.seeks:
        return
    reason = unfit(context, coin)
    if reason in _PLAIN_OBSTACLES:  # as for nearly every trade
        if reason is not coin.obstacle:
            coin.obstacle = reason
        return
    if worth_a_question(context, coin, reason):
        questions.request(context, coin.mint)
    if reason is None and context.strategy.decision.by == "rules":
        context.record(Decision(context.state.now_ms, coin.mint, "enter"))
        seen = coin.price, context.state.now_ms, orders.known_facts(context, coin)
        enter(context, coin, context.strategy.advised_pct, *seen)
    elif reason is None:
        coin.stage = "deciding"
        enqueue(context, coin.mint, "candidate")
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
    elif worth_a_question(context, coin, context.gates.failed(coin, context.state.now_ms)):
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
    if context.seeks and coin.stage != "done":
        give_up(context, coin, coin.obstacle)
    context.state.held_back.pop(coin.mint, None)


def enqueue(context: Context, mint: str, phase: Phase) -> None:
    window_ms = context.strategy.decision.window_s * 1000
    context.state.queue.append(PendingAsk(mint, phase, context.state.now_ms + window_ms))
    context.after(window_ms + 1, "window", mint)


def again(context: Context, mint: str) -> None:
    coin = context.state.coins.get(mint)
    if coin and coin.stage == "deciding":
        coin.stage = "watching"
        consider(context, coin)


def _asked_lamports(context: Context, size_pct: int) -> int:
    equity = context.book.equity_lamports
    if size_pct != context.strategy.advised_pct:
        return equity * size_pct // 100
    return lamports(context.strategy.size_of(Decimal(equity) / LAMPORTS_PER_SOL))


def enter(context: Context, coin: Coin, size_pct: int, price: float, seen_ms: int, known: KnownFacts) -> None:
    coin.stage = "done"
    asked = _asked_lamports(context, size_pct)
    order = Order(context.order_id(), coin.mint, "buy", context.rules.trader, "enter", asked)
    order.price, order.seen_ms, order.facts = price, seen_ms, known
    orders.buy(context, order)
