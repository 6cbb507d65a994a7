"""Whether a buy may happen at all, and how large it may be. Pending buys count as made."""

from collections.abc import Iterable, Iterator
from math import isqrt
from typing import NamedTuple

from dexterm.core.coin import Coin
from dexterm.core.events import Trader
from dexterm.core.pool import CURVE_END_TOKENS, Pool, lamports
from dexterm.core.records import Cut, Halt
from dexterm.core.state import Context
from dexterm.core.strategy import Caps, RunnerCaps

# The refusals that say nothing against the coin: a limit or a switch stood in the way.
CAPS = frozenset(
    [
        *Caps.model_fields,
        *RunnerCaps.model_fields,
        *("runner.max_trade_sol", "usage_guard", "cash", "killed", "paused"),
        *("mandate.trade", "mandate.coin", "mandate.total", "mandate.daily_loss"),
        *("agent_paper_off", "no_mandate", "mandate_expired"),
    ]
)


class Ceiling(NamedTuple):
    rule: str
    lamports: int


def clamp(asked: int, ceilings: Iterable[Ceiling]) -> tuple[int, tuple[Cut, ...]]:
    """Cut a size to its lowest ceiling, naming each one that bit."""
    size, cuts = asked, []
    for rule, room in ceilings:
        if (allowed := max(0, room)) < size:
            cuts.append(Cut(rule, before=size, after=allowed))
            size = allowed
    return size, tuple(cuts)


def buying_pool(context: Context, coin: Coin) -> Pool:
    position = context.book.positions.get(coin.mint)
    assert coin.last, "obstacle() stops a coin that has no price"
    return position.own_pool() if position else coin.last.pool


def pool_ceilings(context: Context, coin: Coin) -> Iterator[Ceiling]:
    pool = buying_pool(context, coin)
    # The price moves with the square of the SOL reserve.
    grown = isqrt(pool.sol**2 * (100 + context.strategy.caps.max_impact_pct) // 100)
    yield Ceiling("max_impact_pct", grown - pool.sol)
    if coin.last and coin.last.venue == "curve":
        yield Ceiling("curve_complete", pool.cost(max(0, pool.tokens - CURVE_END_TOKENS)) - 1)


def ceilings(context: Context, coin: Coin, by: Trader) -> Iterator[Ceiling]:
    book, caps, buys = context.book, context.strategy.caps, context.pending_buys()
    pending = sum(order.lamports for order in buys)
    position = book.positions.get(coin.mint)
    in_coin = sum(order.lamports for order in buys if order.mint == coin.mint)
    in_coin += position.cost_lamports if position else 0
    yield Ceiling("max_trade_sol", lamports(caps.max_trade_sol))
    yield Ceiling("runner.max_trade_sol", lamports(context.rules.caps.max_trade_sol))
    yield Ceiling("max_coin_sol", lamports(caps.max_coin_sol) - in_coin)
    yield Ceiling("max_exposure_sol", lamports(caps.max_exposure_sol) - book.exposure_lamports - pending)
    yield Ceiling("cash", book.cash_lamports - pending)
    if by == "agent" and (mandate := book.mandate):
        spent = book.mandate_spent_lamports + sum(order.lamports for order in buys if order.by == "agent")
        yield Ceiling("mandate.trade", mandate.trade_lamports)
        yield Ceiling("mandate.coin", mandate.coin_lamports - in_coin)
        yield Ceiling("mandate.total", mandate.total_lamports - spent)
    yield from pool_ceilings(context, coin)


def is_past_drawdown(context: Context) -> bool:
    book = context.book
    return book.equity_lamports * 100 <= book.peak_lamports * (100 - context.strategy.caps.max_drawdown_pct)


def check_losses(context: Context) -> str | None:
    """The loss cap that halts entries today. Once hit it holds, even if prices come back."""
    book = context.book
    if book.today.halt is None:
        caps, equity = context.strategy.caps, book.equity_lamports
        hits = {
            "max_daily_loss_sol": book.today.opening_lamports - equity >= lamports(caps.max_daily_loss_sol),
            "max_drawdown_pct": is_past_drawdown(context),
            "max_loss_streak": book.today.loss_streak >= caps.max_loss_streak,
        }
        if reason := next((reason for reason, hit in hits.items() if hit), None):
            context.record(Halt(context.state.now_ms, reason))
    return book.today.halt


def unauthorised(context: Context) -> str | None:
    """Why an agent may not trade now."""
    if context.state.killed:
        return "killed"
    if not context.state.agent_paper:
        return "agent_paper_off"
    if context.book.mandate is None:
        return "no_mandate"
    return "mandate_expired" if context.state.now_ms >= context.book.mandate.expires_ms else None


def _mandate_obstacle(context: Context) -> str | None:
    book = context.book
    lost = book.today.opening_lamports - book.equity_lamports
    over = book.mandate is not None and lost >= book.mandate.daily_loss_lamports
    return unauthorised(context) or ("mandate.daily_loss" if over else None)


def is_barred_mayhem(context: Context, coin: Coin) -> bool:
    return coin.mayhem and context.strategy.entry.mayhem == "refuse"


def obstacle(context: Context, coin: Coin, by: Trader) -> str | None:
    """What forbids a buy of any size. Checked before asking, at the clamp, and again at the fill."""
    state, book, caps = context.state, context.book, context.strategy.caps
    if state.killed:
        return "killed"
    if state.paused and by != "user":
        return "paused"
    if by == "agent" and (reason := _mandate_obstacle(context)):
        return reason
    if coin.mayhem and by != "user" and is_barred_mayhem(context, coin):
        return "mayhem"
    if coin.last is None:
        return "no_trades"
    if coin.last.venue in state.gaps:
        return "feed_gap"
    if coin.stale or coin.suspect:
        return coin.stale or "suspect_quote"
    buys = context.pending_buys()
    if book.today.entries + len(buys) >= caps.max_entries_per_day:
        return "max_entries_per_day"
    excess = len(book.positions) + (coin.mint not in book.positions) - caps.max_positions
    if buys:
        excess += len({order.mint for order in buys if order.mint not in book.positions} - {coin.mint})
    # A stranded position gives up its place, or a few dead coins would end all buying.
    if excess > 0 and excess > sum(each.is_stranded(state.now_ms) for each in book.positions.values()):
        return "max_positions"
    return check_losses(context)
