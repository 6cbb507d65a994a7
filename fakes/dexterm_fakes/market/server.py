"""Four market services on one loopback port, playing tape lines."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from random import Random

from aiohttp import web
from aiohttp.typedefs import Handler

from dexterm_fakes.market.accounts import MAX_ACCOUNTS, Account, accounts_of
from dexterm_fakes.market.chain import SUBSCRIPTION, Chain, is_streamed
from dexterm_fakes.market.curve import Line
from dexterm_fakes.market.faults import GARBAGE, HUGE_BYTES, Fault, Faults, Service
from dexterm_fakes.market.ledger import PUMP, Ledger
from dexterm_fakes.market.quirks import NO_QUIRKS, Quirks
from dexterm_fakes.market.routes import Routes
from dexterm_fakes.market.tape import MARKET_KINDS, read_tape
from dexterm_fakes.serving import BackgroundServer

IDLE_S = 0.05  # the real stream is never silent, so a failed transaction fills each pause this long
BACKLOG = 500
SUBSCRIBER_GRACE_S = 1.0


class FakeMarket(BackgroundServer):
    """`with FakeMarket(lines) as market:` serves at `market.urls`, the `market` section of config.json.

    `lines`, or a tape's, play from the first subscription (or a second after the first request), at
    `speed` times their own pace. At an infinite speed they go as fast as subscribers read them.
    """

    def __init__(
        self,
        lines: Iterable[Line] | str | PathLike[str] = (),
        speed: float = 1,
        noise: int = 1,
        port: int = 0,
        quirks: Quirks = NO_QUIRKS,
    ) -> None:
        if not speed > 0:
            raise ValueError("The speed must be above 0.")
        self._lines = read_tape(Path(lines)) if isinstance(lines, str | PathLike) else lines
        self._speed, self._quirks, self._random = speed, quirks, Random(0)
        self._ledger, self._chain, self._faults = Ledger(), Chain(noise, quirks), Faults()
        self._subscribers: dict[asyncio.Queue[str], web.Request] = {}
        self._calls: deque[float] = deque()
        self._wanted = asyncio.Event()
        self.requests: deque[tuple[str, str]] = deque(maxlen=10_000)  # service and path, latest last
        app = web.Application(middlewares=[self._intercept])
        app.add_routes([web.get("/rpc", self._stream), web.post("/rpc", self._accounts)])
        routes = Routes(self._ledger, self._inflation, quirks.cached_s / speed)
        app.add_routes(routes.table())
        super().__init__(app, port)

    def start(self) -> None:
        super().start()
        self.played = asyncio.run_coroutine_threadsafe(self._play(), self.loop)

    def stop(self) -> None:
        super().stop()
        if self.played.done() and not self.played.cancelled():
            self.played.result()  # a line that could not be played is the caller's fault to hear of

    @property
    def urls(self) -> dict[str, str]:
        lookups = {
            f"{name}_url": f"{self.url}/{name}" for name in ("dexscreener", "geckoterminal", "rugcheck")
        }
        return {"rpc_url": self.url.replace("http", "ws") + "/rpc", **lookups}

    @property
    def subscribers(self) -> int:
        return len(self._subscribers)

    def push(self, *lines: Line) -> None:
        """Play lines now, whatever their `t`. Only those subscribed already will hear them."""
        self._on_loop(lambda: self._publish(lines))

    def send(self, *frames: str) -> None:
        """Put raw frames on the stream."""
        self._on_loop(lambda: self._broadcast(frames))

    def fault(self, service: Service, fault: Fault, times: int | None = None) -> None:
        """Spoil a service's next `times` requests, or all of them until `heal`.

        The stream's open sockets are cut, except by `stall` (silence) and `garbage` or `huge` (bad frames).
        """

        def spoil() -> None:
            self._faults.add(service, fault, times)
            if service == "stream" and fault in ("drop", "refuse", "429"):
                self._cut()

        self._on_loop(spoil)

    def drop(self) -> None:
        """Cut the stream's sockets once, and let clients come straight back."""
        self._on_loop(self._cut)

    def delist(self, mint: str) -> None:
        """Make every service forget a coin, until another of its lines is played."""

        def forget() -> None:
            self._ledger.coins.pop(mint, None)

        self._on_loop(forget)

    def heal(self, service: Service | None = None) -> None:
        self._on_loop(lambda: self._faults.heal(service))

    def _inflation(self) -> int:
        return 500 if self._faults.spend("dexscreener", "absurd") else 1

    def _on_loop(self, act: Callable[[], None]) -> None:
        async def acting() -> None:
            act()

        self.run(acting())

    def _cut(self) -> None:
        for request in self._subscribers.values():
            if request.transport:
                request.transport.abort()
        self._subscribers.clear()

    def _publish(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if line["kind"] in MARKET_KINDS:
                coin = self._ledger.apply(line)
                self._chain.advance(line)
                if self._subscribers:
                    self._broadcast(self._chain.frames(coin, line))

    def _broadcast(self, frames: Iterable[str]) -> None:
        for frame in frames:
            for backlog in self._subscribers:
                backlog.put_nowait(frame)

    async def _play(self) -> None:
        began = first_ms = None
        for line in self._lines:
            first_ms = line["t"] if first_ms is None else first_ms
            # Pairs that exist at the first instant are there for the first request to find.
            if began is None and (is_streamed(line) or line["t"] > first_ms):
                await self._wanted.wait()
                began = self.loop.time()
            if began is not None:
                await asyncio.sleep(began + (line["t"] - first_ms) / 1000 / self._speed - self.loop.time())
            while any(backlog.qsize() > BACKLOG for backlog in self._subscribers):  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            self._publish([line])

    @web.middleware
    async def _intercept(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        service = request.path.split("/")[1]
        if service == "rpc" and request.method == "GET":
            service = "stream"
        self.requests.append((service, request.path_qs))
        if not self._wanted.is_set():
            self.loop.call_later(SUBSCRIBER_GRACE_S, self._wanted.set)
        in_frames = service == "stream" and any(
            self._faults.has(service, each) for each in ("garbage", "huge")
        )
        if not in_frames and (wrong := await self._faults.spoil(service, request)) is not None:
            return wrong
        return await handler(request)

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        await asyncio.sleep(self._quirks.connect_s / self._speed)
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        with suppress(ConnectionError, TypeError, ValueError):
            match call := await socket.receive_json():
                case {"method": "logsSubscribe", "params": [{"mentions": [program]}, *_]} if program == PUMP:
                    await self._serve_subscriber(request, socket, call.get("id"))
                case _:
                    await socket.send_json(_NO_METHOD)
        return socket

    async def _serve_subscriber(
        self, request: web.Request, socket: web.WebSocketResponse, call: object
    ) -> None:
        await socket.send_json({"jsonrpc": "2.0", "result": SUBSCRIPTION, "id": call})
        backlog: asyncio.Queue[str] = asyncio.Queue()
        self._subscribers[backlog] = request
        self._wanted.set()
        sending = asyncio.create_task(self._send_backlog(socket, backlog))
        lasts = self._quirks.closes_after_s
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._random.uniform(*lasts) / self._speed if lasts else None):
                    async for _ in socket:
                        pass
        finally:
            sending.cancel()
            self._subscribers.pop(backlog, None)

    async def _send_backlog(self, socket: web.WebSocketResponse, backlog: asyncio.Queue[str]) -> None:
        frame = self._chain.failure([])
        with suppress(ConnectionError):
            while True:
                if self._faults.spend("stream", "garbage"):
                    frame = GARBAGE
                elif self._faults.spend("stream", "huge"):
                    frame = " " * HUGE_BYTES
                if not self._faults.has("stream", "stall"):
                    await socket.send_str(frame)
                try:
                    async with asyncio.timeout(IDLE_S if backlog.empty() else None):
                        frame = await backlog.get()
                except TimeoutError:
                    frame = self._chain.failure([])

    def _is_over_limit(self) -> bool:
        self._calls.append(self.loop.time())
        while self._calls[0] < self._calls[-1] - 10 / self._speed:
            self._calls.popleft()
        return len(self._calls) > self._quirks.calls_in_10_s

    async def _accounts(self, request: web.Request) -> web.Response:
        if self._is_over_limit():
            return web.Response(status=429, text="Too many requests for a specific RPC call")
        match call := await request.json():
            case {"method": "getMultipleAccounts", "params": [list(wanted), {"encoding": "base64"}]}:
                if len(wanted) > MAX_ACCOUNTS:
                    return web.json_response(_TOO_MANY)
                found: dict[str, Account] = {}
                addresses = set(wanted)
                for coin in self._ledger.coins.values():
                    found |= accounts_of(coin, addresses)
                result = {"context": self._chain.context, "value": [found.get(each) for each in wanted]}
                return web.json_response({"jsonrpc": "2.0", "result": result, "id": call.get("id")})
        return web.json_response(_NO_METHOD)


_NO_METHOD = {"jsonrpc": "2.0", "error": {"code": -32601, "message": "Method not found"}, "id": None}
_TOO_MANY = _NO_METHOD | {"error": {"code": -32602, "message": "Too many inputs provided; max 100"}}
