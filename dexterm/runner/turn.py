"""One ask put to an engine. Whatever happens, it ends as a Reply."""

import asyncio
import time
from collections.abc import Iterable, Mapping

from msgspec import structs

from dexterm.core.events import Reply, Trade
from dexterm.core.facts import facts
from dexterm.core.firewall import Untrusted
from dexterm.core.machine import Core
from dexterm.core.records import Ask
from dexterm.engines.engine import MAX_REPLY_CHARS, EngineError
from dexterm.engines.guard import guarded_turn
from dexterm.engines.session import Evidence, Session
from dexterm.errors import DextermError

COMMENT_TIMEOUT_S = 30


def reply_to(
    ask: Ask, latency_ms: int, cost_usd: float | None, text: str = "", error: str | None = None
) -> Reply:
    error = error if error is None else Untrusted(error).shown(400)
    return Reply(
        ask.t + latency_ms, ask.mint, ask.phase, ask.ordinal, latency_ms, cost_usd, Untrusted(text), error
    )


def said_again(reply: Reply, ask: Ask) -> Reply:
    """An earlier reply to the same card, which takes as long and costs nothing."""
    return structs.replace(
        reply, t=ask.t + reply.latency_ms, mint=ask.mint, ordinal=ask.ordinal, cost_usd=0.0
    )


async def take_turn(
    session: Session, ask: Ask, evidence: Evidence | None = None
) -> tuple[Reply, asyncio.Task[str] | None]:
    """The reply, timed from the ask, and the comment that may still be coming."""
    window_ms, started = ask.deadline_ms - ask.t, time.perf_counter()

    def cost(reported_usd: float | None = None) -> float | None:
        if not session.hosted:
            return reported_usd or 0.0
        return reported_usd if session.priced else None

    def elapsed_ms() -> int:
        return round((time.perf_counter() - started) * 1000)

    try:
        async with guarded_turn(
            session.purpose, hosted=session.hosted, priced=session.priced, opens_session=ask.opens_session
        ) as bill:
            async with asyncio.timeout(window_ms / 1000 if session.timed else None):
                answer = await session.decide(ask, evidence)
            bill.cost_usd = answer.cost_usd
    except TimeoutError:
        return reply_to(ask, window_ms + 1, cost(), error="no answer within the decision window"), None
    except EngineError as failure:
        return reply_to(
            ask, elapsed_ms(), cost(failure.cost_usd), error=f"{failure.cause} {failure.fix}"
        ), None
    except DextermError as refusal:
        return reply_to(ask, elapsed_ms(), 0.0, error=refusal.cause), None
    except OSError as failure:  # a full disk, or a temporary folder that the system cleared
        return reply_to(ask, elapsed_ms(), 0.0, error=f"the engine could not be run: {failure}"), None
    latency_ms = elapsed_ms() if answer.latency_ms is None else answer.latency_ms
    cost_usd = cost(answer.cost_usd)
    if len(answer.text) > MAX_REPLY_CHARS:
        return reply_to(ask, latency_ms, cost_usd, error="the reply is too long"), None
    reply = reply_to(ask, latency_ms, cost_usd, answer.text)
    return structs.replace(reply, p_yes=answer.p_yes, cut=answer.cut), answer.comment


def evidence_for(ask: Ask, core: Core, trades: Mapping[str, Iterable[Trade]]) -> Evidence:
    coin, held = core.state.coins[ask.mint], None
    if position := core.book.positions.get(ask.mint):
        held = {
            "held_s": (ask.t - position.opened_ms) / 1000,
            "gain_pct": (coin.price / position.entry_price - 1) * 100,
            "fall_pct": (1 - coin.price / position.peak_price) * 100,
        }
    return Evidence(ask.t, ask.phase, ask.mint, facts(coin, ask.t), tuple(trades.get(ask.mint, ())), held)


async def hear_out(comment: asyncio.Task[str]) -> Untrusted:
    """The comment, or nothing if it stalls or the next ask cuts it off."""
    await asyncio.wait([comment], timeout=COMMENT_TIMEOUT_S)
    comment.cancel()
    return Untrusted(comment.result() if comment.done() and not comment.cancelled() else "")
