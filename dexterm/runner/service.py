"""The owner's side of a call: who may ask for what, and doing it once."""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

import msgspec
from cachetools import LRUCache

from dexterm.core.clamp import unauthorised
from dexterm.core.events import Action, Arm, Control, Request, Tap, Tick
from dexterm.core.state import Context
from dexterm.engines.choose import rules_for, trading_session
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.home.config import load_config
from dexterm.home.strategies import load_strategy
from dexterm.runner import messages, views
from dexterm.runner.messages import ClientCall, Outcome, Response
from dexterm.runner.owner import Owner
from dexterm.tape.format import decoder, encode

AGENT_CONTROLS = frozenset({"pause", "kill", "revoke", "agent_off"})  # each only tightens
CALLS_KEPT = 1_000
FIRST_PRICE_S = 5
LAST_SALES_S = 3

_decode_call = decoder(ClientCall).decode


def _forbid_agent(call: ClientCall) -> None:
    match call.what:
        case messages.Steer(action=action) if action not in AGENT_CONTROLS:
            raise DextermError(f"An agent may not {action}.", "Only the user can.")
        case messages.Decide() | messages.ArmMandate():
            raise DextermError("An agent may not answer an approval or arm a mandate.", "Only the user can.")
        case messages.StartStrategy() as start if start.model or start.engine not in (None, "rules"):
            raise DextermError("An agent may not choose the engine or the model.", "Leave them out.")
        case messages.StartStrategy(strategy=name) if not re.fullmatch(r"[\w -]+", name):
            raise DextermError("An agent may start a strategy only by its name, never from a file.")


class CallHandler:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._commands: LRUCache[tuple[str, str], tuple[messages.Command, asyncio.Task[Response]]]
        self._commands = LRUCache(CALLS_KEPT)

    async def exchange(self, request: bytes) -> AsyncGenerator[bytes]:
        """A Response and then, for a subscription, its lines."""
        try:
            call: ClientCall = _decode_call(request)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            yield encode(Response(cause=f"The request is not valid: {error}."))
            return
        if isinstance(call.what, messages.Subscribe):
            with self._owner.news.subscribe(market=call.what.market) as lines:
                yield encode(Response())
                async for line in lines:
                    yield encode(line)
            return
        try:
            response = await self._answer(call)
        except DextermError as error:
            response = Response(cause=error.cause, fix=error.fix)
        yield encode(response)

    async def _answer(self, call: ClientCall) -> Response:
        owner, result = self._owner, object()
        if owner.closed:
            raise DextermError("The book's owner has stopped.")
        if call.by == "agent":
            _forbid_agent(call)
        match call.what:
            case messages.GetStatus():
                result = views.status(owner)
            case messages.GetCoins(mints=mints):
                result = views.coins(owner, mints)
            case messages.GetMints():
                result = views.mints(owner)
            case messages.GetDetail(mint=mint):
                result = views.detail(owner, mint)
            case messages.GetFunnel():
                result = views.funnel(owner)
            case messages.GetTrades(mint=mint):
                result = list(owner.recent.trades.get(mint, ()))
            case what:
                assert not isinstance(what, messages.Subscribe)
                response = await self._once(call, what)
                if response.cause or not isinstance(what, messages.Place):
                    return response
                result = await self._outcome(_order_id(call), what.wait_s)
        return Response(msgspec.Raw(encode(result)))

    async def _once(self, call: ClientCall, command: messages.Command) -> Response:
        """The work is the owner's own task, so that a caller who hangs up leaves nothing half done."""
        if isinstance(command, messages.Place):
            command = msgspec.structs.replace(command, wait_s=0)
        if (key := (call.by, call.id)) not in self._commands:
            self._commands[key] = command, self._owner.tasks.spawn(self._carry_out(call))
        first, task = self._commands[key]
        if first != command:
            raise DextermError(f"The id {call.id} was already used for another request.", "Use a new id.")
        await asyncio.wait([task])
        if task.cancelled():
            raise DextermError("The book's owner stopped before it could do that.")
        return task.result()

    async def _carry_out(self, call: ClientCall) -> Response:
        try:
            await self._do(call)
        except DextermError as error:
            return Response(cause=error.cause, fix=error.fix)
        except Exception as failure:  # no request may end the owner, and its exits with it
            return Response(cause=f"The request failed: {failure}.")
        return Response()

    async def _do(self, call: ClientCall) -> None:
        owner = self._owner
        match call.what:
            case messages.Watch(mints=mints):
                owner.watching.add(mints)
            case messages.Steer(action=action):
                self._steer(action)
            case messages.Place() as place:
                await self._place(call, place)
            case messages.Decide(order=order, approved=approved):
                owner.driver.catch_up()
                if order not in owner.recent.approvals:
                    raise DextermError("That order is not waiting for approval: it was answered, or expired.")
                owner.driver.feed(Tap(0, order, approved))
            case messages.ArmMandate(mandate=mandate):
                owner.driver.feed(Arm(0, mandate))
            case messages.StartStrategy() as start:
                await self._start(start, call.by)
            case messages.Stop():
                await self._stop(call.by)

    def _steer(self, action: Action) -> None:
        owner = self._owner
        if action == "release" and owner.stored:
            kill_switch.release()
        elif action == "release" and kill_switch.killed():
            raise DextermError("The kill switch of the live book is on.", kill_switch.HOW_TO_RELEASE)
        if action != "kill" or not owner.core.state.killed:
            owner.driver.feed(Control(0, action))
        if action == "kill" and owner.stored:
            kill_switch.throw()

    async def _place(self, call: ClientCall, place: messages.Place) -> None:
        owner, order = self._owner, _order_id(call)
        if order in owner.recent.outcomes:  # settled before a restart
            return
        owner.watching.add([place.mint])
        if place.side == "buy":
            await self._until(lambda: place.mint in owner.recent.trades, FIRST_PRICE_S)
        owner.beat()  # so that a kill a moment ago counts
        owner.driver.feed(Request(0, order, call.by, place.mint, place.side, place.lamports, place.sell_pct))

    async def _outcome(self, order: str, wait_s: float) -> Outcome:
        def outcome() -> Outcome:
            return self._owner.recent.outcomes.get(order) or Outcome(order)

        await self._until(lambda: bool(outcome().fill or outcome().refusal), wait_s)
        return outcome()

    async def _until(self, holds: Callable[[], bool], wait_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_s):
                while not (holds() or self._owner.closed):
                    await self._owner.recent.changed.wait()

    async def _start(self, start: messages.StartStrategy, by: messages.Caller) -> None:
        core, runner = self._owner.core, load_config().runner
        self._owner.driver.feed(Tick(0))  # a mandate expires even while the market is silent
        if by == "agent" and (reason := unauthorised(Context(core.rules, core.book, core.state))):
            raise DextermError(f"An agent may not start a run now: {reason}.")
        strategy = load_strategy(start.strategy)
        if by == "agent":  # choosing a strategy must not raise a cap
            present = core.rules.strategy.caps
            lowest = {name: min(cap, getattr(present, name)) for name, cap in strategy.caps}
            strategy = strategy.model_copy(update={"caps": present.model_copy(update=lowest)})
        session = trading_session(strategy, start.engine, start.model)
        rules = rules_for(strategy, session)._replace(
            approvals=runner.approvals or core.rules.approvals, trader="agent" if by == "agent" else "session"
        )
        await self._owner.run.start(rules, session)

    async def _stop(self, by: messages.Caller) -> None:
        owner = self._owner
        if by == "agent" and owner.core.rules.trader != "agent":
            raise DextermError("An agent may stop only a run that an agent started.", "Pause it instead.")
        if by == "agent" or owner.resident:
            await owner.run.stop()
            return
        # `flatten` and then `stop` must leave a flat book.
        await self._until(
            lambda: all(o.side == "buy" for o in owner.core.state.orders.values()), LAST_SALES_S
        )
        owner.finish()


def _order_id(call: ClientCall) -> str:
    return f"{call.by}-{call.id}"
