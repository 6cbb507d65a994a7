"""The one place that every way to a model passes: the kill switch, the profile, and the real day's caps."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from dexterm.engines.engine import EngineError
from dexterm.engines.profiles import allows
from dexterm.engines.spending import Spending, spending, spent_today
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.home.ai import Profile
from dexterm.home.config import load_config

Purpose = Literal["autotrade", "agent", "analyst", "pipeline", "probe", "parity"]
Result = TypeVar("Result")
KILL_CHECK_S = 0.2


class Killed(DextermError):
    pass


class Policy(NamedTuple):
    killable: bool = True
    capped: bool = True  # refused once a day's cap is reached
    counted: bool = True
    profile: Profile = "observe"  # the least that a local model needs; its tools each need their own
    reserve_usd: float = 0.0  # the least that a turn holds until its cost is known


# docs/engines.md has this table, with the reason for each exemption.
POLICIES: dict[Purpose, Policy] = {
    "autotrade": Policy(profile="paper", reserve_usd=0.02),
    "agent": Policy(reserve_usd=0.25),
    "pipeline": Policy(reserve_usd=0.50),
    "analyst": Policy(killable=False, capped=False, reserve_usd=0.05),
    "probe": Policy(killable=False),
    "parity": Policy(killable=False, capped=False, counted=False),
}


@dataclass
class Bill:
    """Set `cost_usd` once it is known. Until then, and for good if it never is, the reserve counts."""

    cost_usd: float | None = None


def admit(purpose: Purpose, profile: Profile | None = None) -> None:
    """Before anything starts. `profile` is a local model's."""
    policy = POLICIES[purpose]
    if policy.killable and kill_switch.killed():
        raise kill_switch.refusal()
    if profile and not allows(profile, policy.profile):
        cause = f'A local model at the "{profile}" profile may not run {purpose} sessions.'
        raise DextermError(cause, f"Raise it:  dexterm ai restrictions {policy.profile}")


def check_caps(today: Spending | None = None, *, opens_session: bool = False, plan_pct: int = 0) -> None:
    """Refuse another hosted turn if one of the day's caps is reached."""
    caps, today = load_config().runner, today or spent_today()
    used = {"max_usd_per_day": today.usd, "max_turns_per_day": today.turns, "max_plan_pct": plan_pct}
    if opens_session:
        used["max_sessions_per_day"] = today.sessions
    for cap, amount in used.items():
        if amount >= (limit := getattr(caps, cap)):
            raise DextermError(
                f"The cap {cap} ({limit:g}) is reached: hosted models have used up today's allowance.",
                f"Try again later, raise runner.{cap} in config.json, or use a local model.",
            )


@asynccontextmanager
async def guarded_turn(
    purpose: Purpose, *, hosted: bool, priced: bool, opens_session: bool = False
) -> AsyncIterator[Bill]:
    """Let one turn reach a model, or raise why not. A hosted one is counted first, so a crash loses none."""
    admit(purpose)
    bill = Bill()
    if not (hosted and POLICIES[purpose].counted):
        yield bill
        return
    # In threads: another process may hold the lock, and exits must not wait for it or for the disk.
    day, reserve_usd = await asyncio.to_thread(_reserve, purpose, priced, opens_session)
    try:
        yield bill
    except EngineError as error:
        bill.cost_usd = error.cost_usd
        raise
    finally:
        if bill.cost_usd is not None:
            with suppress(OSError):  # on a full disk the reserve stands, and the next turn is refused
                await asyncio.to_thread(_settle, purpose, day, reserve_usd, bill.cost_usd)


def _reserve(purpose: Purpose, priced: bool, opens_session: bool) -> tuple[int, float]:
    policy = POLICIES[purpose]
    with spending() as today:
        if policy.capped:
            check_caps(today, opens_session=opens_session)
        reserve_usd = max(policy.reserve_usd, today.dearest_usd.get(purpose, 0)) if priced else 0
        today.add_usd(reserve_usd)
        today.turns += 1
        if opens_session:
            today.sessions += 1
    return today.day, reserve_usd


def _settle(purpose: Purpose, day: int, reserve_usd: float, cost_usd: float) -> None:
    with spending() as today:
        today.add_usd(cost_usd - reserve_usd if today.day == day else cost_usd)
        today.dearest_usd[purpose] = max(cost_usd, today.dearest_usd.get(purpose, 0))


async def until_killed(purpose: Purpose, work: Coroutine[Any, Any, Result]) -> Result:
    """For work that has no book to mind, and so can simply end when the kill switch is thrown."""
    if not POLICIES[purpose].killable:
        return await work
    task = asyncio.create_task(work)
    try:
        while not task.done():
            await asyncio.wait([task], timeout=KILL_CHECK_S)
            if kill_switch.killed() and task.cancel():
                await asyncio.gather(task, return_exceptions=True)
                raise Killed("The kill switch stopped the run.", kill_switch.HOW_TO_RELEASE)
    except asyncio.CancelledError:
        if not task.cancelling():
            task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        raise
    return task.result()
