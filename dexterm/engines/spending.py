"""What hosted models have used in this real UTC day. Every command in a home adds to the one count."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from filelock import FileLock
from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt

from dexterm.clock import now_ms
from dexterm.core.book import DAY_MS
from dexterm.core.events import Usage
from dexterm.home import folder, home, write_private
from dexterm.home.config import load_config
from dexterm.home.documents import load_or_default

if TYPE_CHECKING:
    from dexterm.engines.session import Session

# The least that a turn holds until its cost is known, by its purpose.
RESERVES_USD = {"autotrade": 0.02, "analyst": 0.05, "agent": 0.25, "pipeline": 0.50}


class Spending(BaseModel):
    day: int = 0
    usd: NonNegativeFloat = 0.0  # with the reserves of turns that are under way or were cut off
    turns: NonNegativeInt = 0
    sessions: NonNegativeInt = 0
    dearest_usd: dict[str, NonNegativeFloat] = Field(default_factory=dict)  # a turn's cost, by its purpose

    def add_usd(self, usd: float) -> None:
        self.usd = max(0.0, round(self.usd + usd, 6))

    def reserve_usd(self, purpose: str, least_usd: float = 0) -> float:
        return max(least_usd or RESERVES_USD.get(purpose, 0), self.dearest_usd.get(purpose, 0))

    def has_room(self, reserve_usd: float, cap_usd: float) -> bool:
        return self.usd < cap_usd and round(self.usd + reserve_usd, 6) <= cap_usd

    def counts(self, *, turn: bool, session: bool) -> dict[str, int]:
        """By the name of each cap that a new turn, or a new session, must be under."""
        turns = {"max_turns_per_day": self.turns} if turn else {}
        return turns | {"max_sessions_per_day": self.sessions} if session else turns


def assumed_usd(read: int | None, written: int | None) -> float | None:
    """What these tokens would cost on a dear model, for a server that may charge and does not say."""
    return None if read is None or written is None else (read * 5 + written * 25) / 10**6


def spent_today() -> Spending:
    stored, day = load_or_default(Spending, home() / "spending.json"), now_ms() // DAY_MS
    return stored if stored.day == day else Spending(day=day)


@contextmanager
def spending() -> Iterator[Spending]:
    """Today's count, to change. No other process can until the block ends."""
    with FileLock(folder() / "spending.lock", mode=0o600):
        today = spent_today()
        yield today
        write_private(home() / "spending.json", today.model_dump_json())


def usage(session: "Session", t: int) -> Usage:
    """Tell the core where the day and the plan stand."""
    if not session.hosted:
        return Usage(t)
    plan, today = session.plan, spent_today()
    plan_pct = plan.used_pct if plan and (plan.resets_ms is None or plan.resets_ms > now_ms()) else 0
    has_room = today.has_room(today.reserve_usd(session.purpose), load_config().runner.max_usd_per_day)
    return Usage(t, today.usd, plan_pct, today.turns, today.sessions, out_of_usd=not has_room)
