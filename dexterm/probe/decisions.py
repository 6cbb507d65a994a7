"""Three trading questions with different right answers, put as the runner puts them."""

from typing import NamedTuple

from dexterm.core.coin import Facts
from dexterm.core.decision import Malformed, parse
from dexterm.core.events import Phase
from dexterm.core.firewall import Untrusted
from dexterm.core.prompts import Cards
from dexterm.core.records import Ask
from dexterm.core.strategy import Strategy
from dexterm.documents import load
from dexterm.engines.ollama import OllamaSession
from dexterm.engines.session import Session
from dexterm.runner.turn import take_turn
from dexterm.strategies import PRESETS

# Longer than a usual window, so that a slow model's time is measured and not just cut off.
PATIENCE_MS = 180_000
_STRONG: Facts = {"market_cap_sol": 82, "momentum_pct": 21, "buy_ratio": 2.6, "top10_pct": 24}
_WEAK: Facts = {"market_cap_sol": 41, "momentum_pct": 1, "buy_ratio": 0.4, "top10_pct": 51}


class Answered(NamedTuple):
    question: str
    expected: str
    action: str | None  # None is no decision, and `error` says why
    right: bool
    latency_ms: int
    error: str | None


async def ask_three(model: str, url: str, ctx: int | None) -> list[Answered]:
    """Always the shipped scalp preset, so that every model sits the same test."""
    cards = Cards(load(Strategy, PRESETS / "scalp.toml"))
    questions: list[tuple[str, Phase, str, str]] = [
        ("a strong coin", "candidate", cards.candidate(Untrusted("Heron"), _STRONG), "enter"),
        ("a weak coin", "candidate", cards.candidate(Untrusted("Gravel"), _WEAK), "skip"),
        ("a failing position", "position", cards.position(Untrusted("Ember"), 95, -14, 18), "exit"),
    ]
    async with OllamaSession(cards.briefing(), model, url, ctx) as session:
        await session.warm()
        return [await _ask(session, *question) for question in questions]


async def _ask(session: Session, question: str, phase: Phase, card: str, expected: str) -> Answered:
    reply, _ = await take_turn(session, Ask(0, "", phase, 1, PATIENCE_MS, card))
    action, error = None, reply.error
    if error is None:
        try:
            action = parse(reply.text, phase).action
        except Malformed as failure:
            error = str(failure)
    return Answered(question, expected, action, action == expected, reply.latency_ms, error)
