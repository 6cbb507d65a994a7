"""Whether a coin that was bought and sold may be entered again. The book keeps the counts."""

from dexterm.core.coin import Coin
from dexterm.core.state import Context

USED_UP = "reentry.times"


def applies(context: Context, mint: str) -> bool:
    return context.reenters and mint in context.book.past


def obstacle(context: Context, mint: str) -> str | None:
    """Checked before asking, at the clamp, and again at the fill."""
    reentry, past = context.strategy.reentry, context.book.past.get(mint)
    if reentry.times is None or past is None:
        return None
    if past.positions > reentry.times:
        return USED_UP
    return "cooldown" if context.state.now_ms < past.closed_ms + reentry.cooldown_s * 1000 else None


def unready(context: Context, mint: str) -> str | None:
    """Why nothing is asked yet. An order or an ask left from the last position must not land on the next."""
    if not applies(context, mint):
        return None
    if reason := obstacle(context, mint):
        return reason
    state = context.state
    asks = (turn for turn in (*state.queue, *state.asked) if turn.phase != "question")
    return "cooldown" if context.orders_in(mint) or any(turn.mint == mint for turn in asks) else None


def watch_again(context: Context, coin: Coin) -> None:
    """Its position has just closed. It has to pass the gates, the questions and the decision afresh."""
    if applies(context, coin.mint) and obstacle(context, coin.mint) != USED_UP:
        coin.stage, coin.obstacle, coin.waits = "watching", "cooldown", 0
        context.state.held_back.pop(coin.mint, None)
