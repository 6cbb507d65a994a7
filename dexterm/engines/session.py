"""The one interface through which the runner asks any model."""

from abc import ABC, abstractmethod
from asyncio import Task
from dataclasses import dataclass
from typing import ClassVar, Self

from dexterm.core.events import Phase
from dexterm.core.prompts import Briefing
from dexterm.errors import DextermError

MAX_REPLY_CHARS = 100_000


class EngineError(DextermError):
    """The engine gave no answer. A failed turn may still have been paid for."""

    cost_usd: float | None = None


@dataclass(frozen=True)
class PlanUsage:
    """How much of a subscription's allowance is gone, and when (Unix ms) it comes back."""

    used_pct: int
    resets_ms: int | None = None


@dataclass(frozen=True)
class RawReply:
    """A model's unvalidated text, which the core parses. A cost of None is unknown."""

    text: str
    cost_usd: float | None = None
    comment: Task[str] | None = None  # words that trail a decision; the next ask cancels them
    latency_ms: int | None = None  # given only where no model thinks, so that there is nothing to measure


class Session(ABC):
    """An engine opened for one run: `async with ClaudeSession(briefing, model) as session`.

    Every ask is a fresh conversation of the briefing and one card. So one coin's text never meets
    another's, a model never rereads its own words unwrapped, and a failed turn leaves nothing behind.
    Asks may overlap, up to `slots`. The caller owns the deadline, and cancels an ask that misses it.
    """

    agent: ClassVar[str]
    slots: ClassVar[int] = 1
    hosted: ClassVar[bool] = False

    def __init__(self, briefing: Briefing, model: str | None = None) -> None:
        self.briefing = briefing
        self.model = model  # None leaves the choice to the engine
        self.plan: PlanUsage | None = None  # the latest that the engine reported, even in a failed turn

    async def __aenter__(self) -> Self:
        """Get ready, or raise an EngineError that says how to fix the set-up."""
        return self

    async def __aexit__(self, *failure: object) -> None:
        """Leave no process, connection or file behind."""
        return

    @abstractmethod
    async def ask(self, phase: Phase, card: str) -> RawReply:
        """Return as soon as the decision is complete, or raise EngineError."""

    async def warm(self) -> None:
        """Make the next ask as quick as it can be. Called when the engine is idle."""
        return
