"""What hosted models have cost today. Every run in a home, live or recorded, adds to the one figure."""

from filelock import FileLock

from dexterm.clock import now_ms
from dexterm.core.book import DAY_MS
from dexterm.core.events import Usage
from dexterm.core.strategy import Closed, Level
from dexterm.engines.session import Session
from dexterm.home import folder, write_private
from dexterm.home.documents import load_or_default


class _Spending(Closed):
    day: int = 0
    usd: Level = 0.0


def spend(usd: float) -> float:
    """Add to today's hosted spending, and give the total."""
    path, today = folder() / "spending.json", now_ms() // DAY_MS
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        stored = load_or_default(_Spending, path)
        total = round(max(0, usd) + (stored.usd if stored.day == today else 0), 6)
        if usd > 0:
            write_private(path, _Spending(day=today, usd=total).model_dump_json())
    return total


def usage(session: Session, t: int, cost_usd: float | None = None) -> Usage:
    """Charge a turn, if any, and tell the core where the day's dollars and the plan stand."""
    if not session.hosted:
        return Usage(t)
    plan = session.plan
    current = plan is not None and (plan.resets_ms is None or plan.resets_ms > now_ms())
    return Usage(t, spend(cost_usd or 0), plan.used_pct if plan and current else 0)
