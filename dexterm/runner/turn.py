"""One ask put to an engine. Whatever happens, it ends as a Reply."""

import asyncio
import time

from dexterm.core.events import Reply
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask
from dexterm.engines.session import MAX_REPLY_CHARS, EngineError, RawReply, Session

COMMENT_TIMEOUT_S = 30


def reply_to(
    ask: Ask, latency_ms: int, cost_usd: float | None, text: str = "", error: str | None = None
) -> Reply:
    error = error if error is None else Untrusted(error).shown(400)
    return Reply(
        ask.t + latency_ms, ask.mint, ask.phase, ask.ordinal, latency_ms, cost_usd, Untrusted(text), error
    )


async def take_turn(session: Session, ask: Ask) -> tuple[Reply, asyncio.Task[str] | None]:
    """The reply, timed from the ask, and the comment that may still be coming."""
    window_ms, started = ask.deadline_ms - ask.t, time.perf_counter()
    unpaid = None if session.hosted else 0.0

    def elapsed_ms() -> int:
        return round((time.perf_counter() - started) * 1000)

    try:
        async with asyncio.timeout(window_ms / 1000):
            answer: RawReply = await session.ask(ask.phase, ask.card)
    except TimeoutError:
        return reply_to(ask, window_ms + 1, unpaid, error="no answer within the decision window"), None
    except EngineError as failure:
        cost_usd = unpaid if failure.cost_usd is None else failure.cost_usd
        return reply_to(ask, elapsed_ms(), cost_usd, error=f"{failure.cause} {failure.fix}"), None
    except OSError as failure:  # a full disk, or a temporary folder that the system cleared
        return reply_to(ask, elapsed_ms(), 0.0, error=f"the engine could not be run: {failure}"), None
    latency_ms = elapsed_ms() if answer.latency_ms is None else answer.latency_ms
    if len(answer.text) > MAX_REPLY_CHARS:
        return reply_to(ask, latency_ms, answer.cost_usd, error="the reply is too long"), None
    return reply_to(ask, latency_ms, answer.cost_usd, answer.text), answer.comment


async def hear_out(comment: asyncio.Task[str]) -> Untrusted:
    """The comment, or nothing if it stalls or the next ask cuts it off."""
    await asyncio.wait([comment], timeout=COMMENT_TIMEOUT_S)
    comment.cancel()
    return Untrusted(comment.result() if comment.done() and not comment.cancelled() else "")
