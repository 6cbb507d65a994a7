"""A running owner, with its socket, whose market and clock are moved by hand.

    from tests.runner.rig import MINT, rig  # noqa: F401

    async def test_something(rig):
        live = await rig()                          # idle; `await rig(engine="rules")` runs a strategy
        live.trade(MINT, sol=40)
        outcome = await live.settle(live.client.order(MINT, "buy", lamports=10**8))

`Client()` reaches the same owner over its socket. `live.lines` is all that it has reported.
"""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from dexterm.clock import now_ms
from dexterm.core.events import Mandate, Trade
from dexterm.core.prompts import Cards
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.engines.choose import trading_session
from dexterm.engines.session import RawReply, Session
from dexterm.home import folder
from dexterm.runner.clock import Clock
from dexterm.runner.live import hosting
from dexterm.runner.owner import Owner
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay

SOL = 10**9
MINT, OTHER, THIRD = (letter * 40 + "pump" for letter in "ABC")
ENTER = 'DECISION {"action": "enter", "size_pct": 3}'
CURVE_K = 30 * SOL * 1_073 * 10**12


def mandate(tier="alone", **changes):
    caps = {"total_lamports": SOL, "trade_lamports": SOL // 5, "coin_lamports": SOL // 2}
    return Mandate("m1", tier, **caps | {"daily_loss_lamports": SOL, "expires_ms": 2**60} | changes)


def configure(**sections):
    (folder() / "config.json").write_text(json.dumps(sections))


def replayed(tape):
    """How many fills a tape replays to, once it has been found to match."""
    verdict = Replay(Tape(tape)).run()
    assert verdict.difference is None
    return verdict.counts["fill"]


async def until(holds, wait_s=10):
    """For what happens in another thread or process."""
    async with asyncio.timeout(wait_s):
        while not (found := holds()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return found


class Model(Session):
    """Answers each ask with the next text put in `answers`, and hangs until there is one."""

    agent = "scripted"

    def __init__(self):
        super().__init__(Cards(Strategy()).briefing())
        self.answers, self.cancelled, self.warmed = asyncio.Queue(), 0, 0

    async def ask(self, phase, card):
        try:
            return RawReply(await self.answers.get(), cost_usd=0.75 * self.hosted)
        except asyncio.CancelledError:
            self.cancelled += 1
            raise

    async def warm(self):
        self.warmed += 1


class HandClock(Clock):
    def __init__(self):
        super().__init__()
        self.ms = now_ms()

    def now_ms(self):
        return self.ms


class Live:
    """Stands in for the market feed, and holds the owner with a client for a user and one for an agent."""

    def __init__(self):
        self.clock, self.watched, self.lines = HandClock(), set(), []
        self._stack = AsyncExitStack()

    async def open(self, rules, session, *, ready=True, **options):
        self.owner = Owner(self._connect, rules, session, clock=self.clock, **options)
        tell = self.owner.news.tell
        self.owner.news.tell = lambda lines: (self.lines.extend(lines), tell(lines))
        self.host = await self._stack.enter_async_context(hosting(self.owner))
        self.client, self.agent = self.host.client(), self.host.client("agent")
        if ready:
            await self.owner.ready()

    async def close(self):
        await self._stack.aclose()

    def _connect(self, emit):
        self.emit = emit
        return self

    async def run(self):
        await asyncio.Event().wait()

    def watch(self, mints):
        self.watched = set(mints)

    def check(self, mint):
        self.checked = mint

    def trade(self, mint=MINT, sol=40):
        """A trade that leaves a standard curve holding this much SOL."""
        reserve = round(sol * SOL)
        self.emit(Trade(self.clock.ms, mint, reserve, CURVE_K // reserve, "buy"))

    async def advance(self, ms=0):
        """Let waiting tasks run, move the clock, and let them run again."""
        await _breathe()
        self.clock.ms += ms
        self.owner.beat()
        await _breathe()

    async def settle(self, call, step_ms=100):
        """Await a call, moving the clock until it returns."""
        task = asyncio.ensure_future(call)
        while not task.done():
            await self.advance(step_ms)
            await asyncio.wait([task], timeout=0.001)
        return task.result()

    def of(self, kind):
        return [line for line in self.lines if type(line) is kind]


async def _breathe():
    for _ in range(20):
        await asyncio.sleep(0)


@pytest.fixture
async def rig():
    """`engine` is a name or a Session; `strategy` and `caps` are dicts. Owner gets the rest."""
    async with AsyncExitStack() as stack:

        async def open_owner(engine=None, strategy=None, caps=None, *, approvals=False, **options):
            chosen = Strategy(**strategy or {})
            session = trading_session(chosen, engine, None) if isinstance(engine, str) else engine
            live = Live()
            stack.push_async_callback(live.close)
            await live.open(Rules(chosen, RunnerCaps(**caps or {}), 1, approvals), session, **options)
            return live

        yield open_owner
