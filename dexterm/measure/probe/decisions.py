"""Three trading questions with different right answers, put as the runner puts them."""

from itertools import islice
from typing import NamedTuple

from dexterm.core.decision import Malformed, parse
from dexterm.core.prompts import ADVICE, Cards
from dexterm.core.records import Ask
from dexterm.core.strategy import Strategy
from dexterm.engines.choose import model_session
from dexterm.engines.engine import Engine
from dexterm.engines.session import Session
from dexterm.home.documents import load
from dexterm.home.strategies import PRESETS
from dexterm.measure.cases import Case, cases
from dexterm.runner.turn import take_turn

# Longer than a usual window, so that a slow model's time is measured and not just cut off.
PATIENCE_MS = 180_000
_COINS = {right: f"a {grade} coin" for grade, right in ADVICE.items()}


class ProbedDecision(NamedTuple):
    question: str
    expected: str
    action: str | None  # None is no decision, and `error` says why
    right: bool
    latency_ms: int
    error: str | None


async def ask_three(engine: Engine) -> list[ProbedDecision]:
    """Always the shipped scalp preset, so that every model sits the same test."""
    strategy = load(Strategy, PRESETS / "scalp.toml")
    async with model_session(engine, Cards(strategy).briefing()) as session:
        session.purpose = "probe"
        await session.warm()
        return [await _ask(session, case) for case in islice(cases(strategy), 3)]


async def _ask(session: Session, case: Case) -> ProbedDecision:
    reply, _ = await take_turn(session, Ask(0, "", "candidate", 1, PATIENCE_MS, case.card))
    action, error = None, reply.error
    if error is None:
        try:
            action = parse(reply.text, "candidate").action
        except Malformed as failure:
            error = str(failure)
    return ProbedDecision(
        _COINS[case.right], case.right, action, action == case.right, reply.latency_ms, error
    )
