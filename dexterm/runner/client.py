"""Talking to the book's owner, the same way from its own process as from any other.

    Client()                  over the socket; a call raises NoOwner if nobody owns the book
    Client(by="agent")        for whatever a model drives: it can pause, but never resume, release, tap or arm
    host.client(by)           in-process (see runner.live)

A failure is a DextermError. Sending a command again under the same `id` never does it twice.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache
from typing import Any, TypeVar, cast
from uuid import uuid4

from msgspec import ValidationError
from msgspec.json import Decoder

from dexterm.clock import now_ms
from dexterm.core.book import DAY_MS, Book, Today
from dexterm.core.events import Action, Arm, Control, Mandate, Side, Trade
from dexterm.core.strategy import Strategy
from dexterm.engines.spending import spent_today
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.home.config import load_config
from dexterm.home.engine_table import RunEngine
from dexterm.runner import messages, store
from dexterm.runner.messages import (
    Caller,
    ClientCall,
    CoinDetail,
    CoinView,
    Outcome,
    Response,
    RunNotice,
    Status,
    Subject,
)
from dexterm.runner.wire import Exchange, NoOwner, over_socket
from dexterm.tape.format import RunLine, decoder, encode
from dexterm.tape.report.funnel import FunnelStep

ANSWER_S = 10
POLL_S = 0.05
FLATTEN_S = 5
STOP_S = 15
START_S = 600  # a local model may have to load

Result = TypeVar("Result")
_decoder: Callable[[Any], Decoder[Any]] = cache(decoder)


def _valid(mandate: Mandate) -> Mandate:
    """Bounds are checked only on reading, and a line that cannot be read would lock the book."""
    try:
        _decoder(Mandate).decode(encode(mandate))
    except ValidationError as error:
        raise DextermError(f"The mandate is not valid: {error}.") from None
    return mandate


class Client:
    def __init__(self, exchange: Exchange = over_socket, by: Caller = "user") -> None:
        self._exchange, self.by = exchange, by

    async def status(self) -> Status:
        return await self._call(messages.GetStatus(), Status)

    async def book_status(self) -> Status:
        """As `status`, but with no owner it reads the stored book, and `pid` is None."""
        try:
            return await self.status()
        except NoOwner:
            stored = await asyncio.to_thread(store.restore) or store.fresh(Strategy())
        if (day := now_ms() // DAY_MS) > stored.book.today.number:
            stored.book.today = Today(day, stored.book.equity_lamports)
        strategy, caps = (
            each.model_dump(mode="json") for each in (stored.strategy, load_config().runner.caps)
        )
        return Status(
            now_ms=now_ms(),
            book=stored.book,
            strategy=strategy,
            caps=caps,
            killed=kill_switch.killed(),
            paused=stored.paused,
            spent_usd=spent_today().usd,
        )

    async def mints(self) -> list[str]:
        """Of every coin that the owner watches, the most lately traded first."""
        return await self._call(messages.GetMints(), list[str])

    async def coins_among(self, mints: Iterable[str]) -> list[CoinView]:
        """Those that the owner watches."""
        return await self._call(messages.GetCoins(list(mints)), list[CoinView])

    async def coin(self, mint: str) -> CoinView | None:
        coins = await self.coins_among([mint])
        return coins[0] if coins else None

    async def detail(self, mint: str) -> CoinDetail:
        return await self._call(messages.GetDetail(mint), CoinDetail)

    async def funnel(self) -> list[FunnelStep]:
        """Of the run, or of the last one. It is empty if this owner has had none."""
        return await self._call(messages.GetFunnel(), list[FunnelStep])

    async def trades(self, mint: str) -> list[Trade]:
        """A coin's latest trades and quotes, oldest first."""
        return await self._call(messages.GetTrades(mint), list[Trade])

    @asynccontextmanager
    async def subscribe(self, *, market: bool = False) -> AsyncIterator[AsyncIterator[RunLine | RunNotice]]:
        """Tape lines from now until the owner stops. A reader who lags loses the market's lines first."""
        async with aclosing(self._send(messages.Subscribe(market), None)) as raw:
            await self._response(raw, ANSWER_S)
            decode = _decoder(RunLine | RunNotice).decode
            async with aclosing(decode(line) async for line in raw) as lines:
                yield lines

    async def watch(self, mints: Iterable[str]) -> None:
        """Have these coins priced, along with the latest that others asked for."""
        await self._call(messages.Watch(list(mints)))

    async def control(self, action: Action, *, id: str | None = None) -> None:
        """Kill, release and revoke work with no owner too. `release` and `agent_on` need consent."""
        try:
            await self._call(messages.Steer(action), id=id)
        except NoOwner:
            if action == "kill":
                kill_switch.throw()
            elif action == "release" and self.by == "user":
                kill_switch.release()
            elif action == "revoke":
                await store.amend(Control(now_ms(), action))
            else:
                raise

    async def order(
        self,
        mint: str,
        side: Side,
        *,
        lamports: int = 0,
        sell_pct: int = 100,
        wait_s: float = 120,
        id: str | None = None,
    ) -> Outcome:
        """Buy for `lamports` or sell `sell_pct`, through the clamp, and wait for the fill or the refusal."""
        place = messages.Place(mint, side, lamports, sell_pct, wait_s)
        return await self._call(place, Outcome, id, wait_s + ANSWER_S)

    async def tap(self, order: str, *, approved: bool, id: str | None = None) -> None:
        await self._call(messages.Decide(order, approved), id=id)

    async def arm(self, mandate: Mandate, *, id: str | None = None) -> None:
        """Get the person's consent first. With no owner, it goes straight into the stored book."""
        try:
            await self._call(messages.ArmMandate(mandate), id=id)
        except NoOwner:
            if self.by != "user":
                raise
            await store.amend(Arm(now_ms(), _valid(mandate)))

    async def start(
        self,
        strategy: str,
        engine: RunEngine | None = None,
        model: str | None = None,
        *,
        id: str | None = None,
    ) -> None:
        """Run a strategy in an idle owner. An agent needs a mandate, and the run then buys under it."""
        await self._call(messages.StartStrategy(strategy, engine, model), id=id, wait_s=START_S)

    async def stop(self, *, id: str | None = None) -> None:
        """End the run. An agent can end only a run that an agent started."""
        await self._call(messages.Stop(), id=id)

    async def stop_and_wait(self) -> int:
        """End the run, and give the number of positions that nothing minds now. No setting is read."""
        await self.stop()
        for _ in range(round(STOP_S / POLL_S)):
            try:
                if (await self.status()).resident:
                    return 0
            except NoOwner:
                return len((await self.book()).positions)
            except DextermError:  # it is sealing its tape
                pass
            await asyncio.sleep(POLL_S)
        raise DextermError(f"The runner has not ended after {STOP_S} s.", "Look at its terminal.")

    async def flatten(self) -> Status:
        """Sell every position, and pause. The status is from when the book is flat, or a few seconds on."""
        await self.control("flatten")
        status = await self.status()
        with suppress(TimeoutError):
            async with asyncio.timeout(FLATTEN_S + status.strategy["fills"]["latency_ms"] / 1000):
                while status.book.positions:
                    await asyncio.sleep(POLL_S)
                    status = await self.status()
        return status

    async def book(self) -> Book:
        """The owner's book, or else the stored one. No setting is read, so a bad one cannot stop this."""
        try:
            return (await self.status()).book
        except NoOwner:
            return (await asyncio.to_thread(store.restore) or store.fresh(Strategy())).book

    def _send(self, what: Subject, id: str | None) -> AsyncGenerator[bytes]:
        return self._exchange(encode(ClientCall(id or uuid4().hex, self.by, what)))

    async def _call(
        self,
        what: Subject,
        shape: type[Result] | None = None,
        id: str | None = None,
        wait_s: float = ANSWER_S,
    ) -> Result:
        async with aclosing(self._send(what, id)) as raw:
            return cast(Result, _decoder(shape).decode((await self._response(raw, wait_s)).result))

    async def _response(self, raw: AsyncGenerator[bytes], wait_s: float) -> Response:
        try:
            async with asyncio.timeout(wait_s):
                response: Response = _decoder(Response).decode(await anext(raw))
        except (TimeoutError, StopAsyncIteration):
            fix = "See whether it still runs, and what it did:  dexterm autotrade status"
            raise DextermError("The book's owner did not answer.", fix) from None
        if response.cause:
            raise DextermError(response.cause, response.fix)
        return response
