"""The one place that every way to a model passes: the kill switch, the profile, and the real day's caps."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from dexterm.engines.engine import EngineError, Purpose
from dexterm.engines.profiles import allows
from dexterm.engines.spending import RESERVES_USD, Spending, spending
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.home.ai import Profile
from dexterm.home.config import load_config

Result = TypeVar("Result")
KILL_CHECK_S = 0.2


class Killed(DextermError):
    pass


class Policy(NamedTuple):
    killable: bool = True
    capped: bool = True  # refused once a day's cap is reached
    counted: bool = True
    profile: Profile = "observe"  # the least that a local model needs; its tools each need their own


# docs/engines.md has this table, with the reason for each exemption.
POLICIES: dict[Purpose, Policy] = {
    "autotrade": Policy(profile="paper"),
    "agent": Policy(),
    "pipeline": Policy(),
    "analyst": Policy(killable=False, capped=False),
    "probe": Policy(killable=False),
    "parity": Policy(killable=False, capped=False, counted=False),
}


@dataclass
class Bill:
    """Set `cost_usd` once it is known. Until then, and for good if it never is, the reserve counts."""

    cost_usd: float | None = None
    limit_usd: float | None = None  # at which a program must stop its tool loop


def admit(purpose: Purpose, profile: Profile | None = None) -> None:
    """Before anything starts. `profile` is a local model's."""
    policy = POLICIES[purpose]
    if policy.killable and kill_switch.killed():
        raise kill_switch.refusal()
    if profile and not allows(profile, policy.profile):
        cause = f'A local model at the "{profile}" profile may not run {purpose} sessions.'
        raise DextermError(cause, f"Raise it:  dexterm ai restrictions {policy.profile}")


def check_caps(today: Spending, reserve_usd: float, **used: int) -> None:
    """Refuse if the reserve does not fit under the cap on dollars, or if any cap in `used` is reached."""
    caps = load_config().runner

    def reached(cap: str, why: str) -> DextermError:
        return DextermError(
            f"The cap {cap} ({getattr(caps, cap):g}) is reached: hosted models have {why}.",
            f"Try again later, raise runner.{cap} in config.json, or use a local model.",
        )

    if not today.has_room(reserve_usd, caps.max_usd_per_day):
        more = f", and this may cost ${reserve_usd:.2f}" if reserve_usd else ""
        raise reached("max_usd_per_day", f"cost ${today.usd:.2f} today{more}")
    for cap, amount in used.items():
        if amount >= getattr(caps, cap):
            raise reached(cap, "used up today's allowance")


def guarded_turn(
    purpose: Purpose, *, hosted: bool, priced: bool, opens_session: bool = False
) -> AbstractAsyncContextManager[Bill]:
    """Let one turn reach a model, or raise why not."""
    admit(purpose)
    if not (hosted and POLICIES[purpose].counted):
        return nullcontext(Bill())
    least_usd = RESERVES_USD.get(purpose) if priced else None
    return billing(purpose, least_usd, is_turn=True, opens_session=opens_session)


@asynccontextmanager
async def billing(
    purpose: Purpose, least_usd: float | None, *, is_turn: bool = False, opens_session: bool = False
) -> AsyncIterator[Bill]:
    """It is counted first, so a crash loses nothing. With no `least_usd`, it holds no reserve."""
    policy, bill = POLICIES[purpose], Bill()

    def reserve() -> tuple[int, float]:
        with spending() as today:
            held_usd = today.reserve_usd(purpose, least_usd) if least_usd else 0
            if policy.capped:
                check_caps(today, held_usd, **today.counts(turn=is_turn, session=opens_session))
            if policy.capped and held_usd:
                # A loop stops only after the request that passes its limit, so some room is left for that.
                left_usd = load_config().runner.max_usd_per_day - today.usd
                bill.limit_usd = left_usd - RESERVES_USD.get(purpose, 0) / 2
            today.add_usd(held_usd)
            today.turns += is_turn
            today.sessions += opens_session
        return today.day, held_usd

    # In threads: another process may hold the lock, and exits must not wait for it or for the disk.
    day, held_usd = await asyncio.to_thread(reserve)
    try:
        yield bill
    except EngineError as error:
        bill.cost_usd = error.cost_usd
        raise
    finally:
        if bill.cost_usd is not None:
            with suppress(OSError):  # on a full disk the reserve stands, and the next turn is refused
                await asyncio.to_thread(_settle, purpose, day, held_usd, bill.cost_usd)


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
