"""The fake as a test holds it."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Self

from aiohttp import web

from dexterm_fakes.ollama import routing
from dexterm_fakes.ollama.faults import KINDS, Chaos, Kind
from dexterm_fakes.ollama.generation import Server
from dexterm_fakes.ollama.models import Model, Store, default_models
from dexterm_fakes.ollama.replies import Reply, Request, Responder, as_reply
from dexterm_fakes.ollama.scheduler import Costs, Scheduler
from dexterm_fakes.ollama.script import Script
from dexterm_fakes.serving import BackgroundServer

VERSIONS = ("0.24", "0.33")
MAX_BODY_BYTES = 64 * 2**20


class FakeOllama:
    """`with FakeOllama() as fake:` serves at `fake.url`, and verifies the script on a clean exit.

    `window`, `slots` and `cloud` stand for OLLAMA_CONTEXT_LENGTH, OLLAMA_NUM_PARALLEL and the opposite of
    OLLAMA_NO_CLOUD. A cloud model's answer is simulated like any other: the fake opens no connection.
    """

    def __init__(
        self,
        *,
        models: Iterable[Model] | None = None,
        version: str = VERSIONS[0],
        window: int = 4096,
        slots: int = 1,
        costs: Costs | None = None,
        cloud: bool = False,
        port: int = 0,
    ) -> None:
        if version.removesuffix(".0") not in VERSIONS:
            raise ValueError(f"the fake imitates Ollama {' and '.join(VERSIONS)}, not {version}")
        if slots < 1:
            raise ValueError(f"a model needs at least one slot, not {slots}")
        self.requests: list[Request] = []
        store = Store(default_models() if models is None else models, cloud)
        scheduler = Scheduler(window, slots, costs or Costs())
        self._server = Server(version.removesuffix(".0") + ".0", store, scheduler)
        app = web.Application(client_max_size=MAX_BODY_BYTES)
        app.router.add_route("*", r"/{path:[\s\S]*}", self._handle)
        app.on_response_prepare.append(routing.dress)
        self._background = BackgroundServer(app, port)

    @property
    def url(self) -> str:
        return self._background.url

    def script(self, *replies: str | Reply) -> None:
        """Queue replies. From now on a chat that finds none, and no function, is unexpected."""
        self._server.script.queue.extend([as_reply(each) for each in replies])
        self._server.script.scripted = True

    def respond_with(self, responder: Responder) -> None:
        """Answer with a function, plain or async, whenever no queued reply fits."""
        self._server.script.responder = responder

    def add(self, *models: Model) -> None:
        for model in models:
            self._server.store.add(model)

    def inject_faults(
        self, rate: float, *, seed: int = 0, kinds: Sequence[Kind] = KINDS, stall_s: float = 1
    ) -> None:
        """Give this share of replies a fault drawn from `seed`. Each shows in its `request.fault`."""
        self._server.chaos = Chaos(rate, seed, kinds, stall_s)

    def advance(self, seconds: float) -> None:
        """Move on the clock by which loaded models expire."""
        self._server.scheduler.skipped_s += seconds

    def verify(self) -> None:
        """Fail if a request was unexpected or a reply is unplayed."""
        __tracebackhide__ = True
        self._server.script.verify()

    def clear(self) -> None:
        """Forget the script, the function and what went wrong with them."""
        self._server.script = Script()

    def start(self) -> None:
        self._background.start()

    def stop(self) -> None:
        """Go away as a killed server does: streams are cut, and new connections refused."""
        self._background.stop()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.stop()
        if error_type is None:
            self.verify()

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        request = Request(http.method, http.path, http.headers, await http.read(), http.query_string)
        self.requests.append(request)
        try:
            return await routing.route(self._server, http, request)
        except (asyncio.CancelledError, ConnectionError):
            request.cancelled = True
            raise asyncio.CancelledError from None
