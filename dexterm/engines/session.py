"""The one interface through which a run asks for its decisions."""

from abc import ABC, abstractmethod
from asyncio import Task
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from dexterm.core.events import Phase, Trade
from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask
from dexterm.core.strategy import Question
from dexterm.engines.engine import Engine, ModelRequest, PlanUsage, Purpose, messages
from dexterm.engines.guard import admit, check_caps
from dexterm.engines.spending import spent_today, usage


@dataclass(frozen=True)
class RawReply:
    """A model's unvalidated text, which the core parses. A cost of None is unknown."""

    text: str
    cost_usd: float | None = None
    comment: Task[str] | None = None  # words that trail a decision; the next ask cancels them
    latency_ms: int | None = None  # given only where no model thinks, so that there is nothing to measure
    p_yes: float | None = None  # these two are as on a Reply
    cut: float | None = None


class Evidence(NamedTuple):
    """What a function gets in place of a card. docs/python.md describes each field."""

    t: int
    phase: Phase
    mint: str
    facts: Mapping[str, float | None]
    trades: Sequence[Trade] = ()
    position: Mapping[str, float] | None = None


class Session(ABC):
    """Whoever decides, opened for one run: `async with trading_session(strategy, "claude") as session`.

    Every ask is a fresh conversation of the briefing and one card. So one coin's text never meets
    another's, a model never rereads its own words unwrapped, and a failed turn leaves nothing behind.
    Asks may overlap, up to `slots`. The caller owns the deadline, and cancels an ask that misses it.
    """

    agent: str
    slots = 1
    hosted = False  # whether it counts as a hosted model under the day's caps
    priced = False
    metered = True  # the day's caps on asks are for models, and not for code
    reads = True  # whether it can be asked a question about a coin's text
    wants_evidence = False
    timed = True  # whether the time that it takes is market time in a backtest too
    notice: str | None = None
    purpose: Purpose = "autotrade"

    def __init__(self, briefing: Briefing, model: str | None = None) -> None:
        self.briefing = briefing
        self.model = model  # None leaves the choice to the engine

    async def __aenter__(self) -> Self:
        """Get ready, or raise an error that says how to fix the set-up."""
        return self

    async def __aexit__(self, *failure: object) -> None:
        """Leave no process, connection or file behind."""
        return

    @abstractmethod
    async def ask(self, phase: Phase, card: str) -> RawReply:
        """Return as soon as the decision is complete, or raise EngineError."""

    async def decide(self, ask: Ask, evidence: Evidence | None) -> RawReply:
        """`evidence` comes only to a session that wants it."""
        if ask.question:
            return await self.answer(self.briefing.questions[ask.question - 1], ask.card)
        return await self.ask(ask.phase, ask.card)

    async def answer(self, question: Question, card: str) -> RawReply:
        """Put one of the strategy's questions. The reply's text is yes or no."""
        return await self.ask("question", card)

    async def warm(self) -> None:
        """Make the next ask as quick as it can be. Called when the engine is idle."""
        return

    def check_allowance(self, *, opens_session: bool = False) -> None:
        """Raise what the guard would refuse the next ask with, where that must not count as a failed ask."""
        admit(self.purpose)
        if self.hosted:
            today, plan_pct = spent_today(), usage(self, 0).plan_used_pct
            counts = today.counts(turn=True, session=opens_session)
            check_caps(today, today.reserve_usd(self.purpose), max_plan_pct=plan_pct, **counts)

    async def identity(self) -> list[object] | None:
        return None

    @property
    def plan(self) -> PlanUsage | None:
        return None


class ModelSession(Session):
    """A model that is given the briefing as one text, and writes its decision line itself."""

    def __init__(self, engine: Engine, briefing: Briefing) -> None:
        super().__init__(briefing, engine.model)
        self.engine, self.agent, self.notice = engine, engine.name, engine.notice
        self.slots, self.hosted, self.priced = engine.slots, engine.billed, engine.priced

    async def __aenter__(self) -> Self:
        await self.engine.__aenter__()
        self.hosted = self.engine.billed  # which a server may only now have shown
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.engine.aclose()

    async def ask(self, phase: Phase, card: str) -> RawReply:
        done, _ = await self.engine.complete(ModelRequest(messages(self.briefing.as_text(), card)))
        return RawReply(done.text, done.cost_usd)

    async def identity(self) -> list[object] | None:
        return await self.engine.identity()

    @property
    def plan(self) -> PlanUsage | None:
        return self.engine.plan
