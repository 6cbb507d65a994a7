"""The fake as a test holds it."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from aiohttp import web
from aiohttp.typedefs import Handler

from dexterm_fakes.ollama import control, embeddings, routing
from dexterm_fakes.ollama.faults import KINDS, Chaos, Kind
from dexterm_fakes.ollama.generation import Server
from dexterm_fakes.ollama.models import Model, Store, as_model, default_models, full_name
from dexterm_fakes.ollama.replies import (
    Embedder,
    Embedding,
    Reply,
    Request,
    Responder,
    as_embedding,
    as_reply,
)
from dexterm_fakes.ollama.scheduler import Costs, Scheduler
from dexterm_fakes.ollama.script import NoUpstream, Script, Unexpected
from dexterm_fakes.ollama.wire import json_response
from dexterm_fakes.serving import BackgroundServer

# Readers of files bring in pydantic, so they are imported by the methods that use them.
if TYPE_CHECKING:
    from dexterm_fakes.ollama.cassette import Cassette
    from dexterm_fakes.ollama.files import ScriptFile

VERSIONS = ("0.24", "0.33")
MAX_BODY_BYTES = 64 * 2**20


def catch_all(handler: Handler) -> web.Application:
    app = web.Application(client_max_size=MAX_BODY_BYTES)
    app.router.add_route("*", r"/{path:[\s\S]*}", handler)
    return app


class FakeOllama:
    """`with FakeOllama() as fake:` serves at `fake.url`, and verifies the script on a clean exit.

    `window`, `slots` and `cloud` stand for OLLAMA_CONTEXT_LENGTH, OLLAMA_NUM_PARALLEL and the opposite of
    OLLAMA_NO_CLOUD. A cloud model's answer is simulated like any other: the fake opens no connection.
    Only a cassette that is recording does, and it is saved on a clean exit.
    """

    def __init__(
        self,
        *,
        models: Iterable[str | Model] | None = None,
        any_model: bool = False,
        cassette: "Cassette | None" = None,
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
        store = Store(default_models() if models is None else map(as_model, models), cloud)
        scheduler = Scheduler(window, slots, costs or Costs())
        self._server = Server(version.removesuffix(".0") + ".0", store, scheduler)
        store.any_model = any_model
        self.cassette: Cassette | None = None
        if cassette:
            self.use_cassette(cassette)
        app = catch_all(self._handle)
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

    def script_embeddings(self, *embeddings: Sequence[float] | Embedding) -> None:
        """Queue one for each text. From now on a text that finds none, and no function, is unexpected."""
        self._server.script.embeddings.extend([as_embedding(each) for each in embeddings])
        self._server.script.embeddings_scripted = True

    def embed_with(self, embedder: Embedder) -> None:
        """Take a text's vector from a function, whenever no queued embedding fits."""
        self._server.script.embedder = embedder

    def accept_any_model(self) -> None:
        """Hold every model that is asked for, with every capability."""
        self._server.store.any_model = True

    def load_script(self, path: str | Path) -> None:
        """Queue the replies and embeddings of a JSON file, and hold its models."""
        from dexterm_fakes.ollama.files import read_script

        self.take_script(read_script(Path(path)))

    def take_script(self, file: "ScriptFile") -> None:
        self.add(*file.models)
        if file.any_model:
            self.accept_any_model()
        if file.replies:
            self.script(*file.replies)
        if file.embeddings:
            self.script_embeddings(*file.embeddings)

    def load_tape(self, path: str | Path, *, timing: bool = False) -> None:
        """Answer a dexterm tape's cards, as the tape's model. With `timing`, take as long as it did."""
        from dexterm_fakes.ollama.tape import Tape

        tape = Tape(Path(path), timing)
        if full_name(tape.model) and not self._server.store.get(tape.model):
            self.add(Model(tape.model))
        self.respond_with(tape)
        self._server.script.unplayed_in_files.append(tape.unplayed)

    def load_recording(self, path: str | Path, *, timing: bool = False) -> None:
        """Serve a Recorder's exchanges, and nothing else. With `timing`, at their recorded pace."""
        from dexterm_fakes.ollama.cassette import Cassette
        from dexterm_fakes.ollama.files import BadFile

        if not Path(path).exists():
            raise BadFile(f"{path}: cannot be read: No such file or directory")
        self.use_cassette(Cassette(path, mode="none", timing=timing))

    def use_cassette(self, cassette: "Cassette") -> None:
        """Let a cassette answer every request."""
        self.cassette = cassette
        self._server.script.unplayed_in_files.append(cassette.unplayed)

    def add(self, *models: str | Model) -> None:
        for model in models:
            self._server.store.add(as_model(model))

    def inject_faults(
        self, rate: float, *, seed: int = 0, kinds: Sequence[Kind] = KINDS, stall_s: float = 1
    ) -> None:
        """Give this share of replies a fault drawn from `seed`. Each shows in its `request.fault`."""
        self._server.chaos = Chaos(rate, seed, kinds, stall_s)

    def advance(self, seconds: float) -> None:
        """Move on the clock by which loaded models expire."""
        self._server.scheduler.skipped_s += seconds

    def problems(self) -> list[str]:
        """Each request that was unexpected, and each reply that was swallowed or never played."""
        return self._server.script.problems(self.requests)

    def verify(self) -> None:
        """Fail if there are `problems`."""
        __tracebackhide__ = True
        if problems := self.problems():
            script = self._server.script
            if self.cassette and (script.queue or script.embeddings):
                problems.append("A cassette answers every request. Use a script or a cassette, not both.")
            elif self.cassette:
                problems.append(self.cassette.advice)
            raise AssertionError("fake Ollama: " + "\n".join(problems))

    def clear(self) -> None:
        """Forget every source of replies, and what went wrong with them."""
        self._server.script, self.cassette = Script(), None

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
            if self.cassette:
                self.cassette.save()

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        if http.path.startswith(control.PREFIX):
            return await control.serve(self, http)
        request = Request(http.method, http.path, http.headers, await http.read(), http.query_string)
        self.requests.append(request)
        try:
            response = await self._answer(http, request)
        except (Unexpected, NoUpstream) as error:
            response = json_response({"error": self._server.script.complain(request, str(error)).text}, 500)
        except (asyncio.CancelledError, ConnectionError):
            request.cancelled = True
            raise asyncio.CancelledError from None
        request.status = response.status
        if response.status >= 400 and isinstance(response, web.Response) and isinstance(response.body, bytes):
            request.error = response.body.decode(errors="replace").strip()
        return response

    async def _answer(self, http: web.Request, request: Request) -> web.StreamResponse:
        if self.cassette:
            return await self.cassette.serve(http, request)
        response = await routing.route(self._server, http, request)
        if request.fault and request.path in embeddings.PATHS and isinstance(response, web.Response):
            return await embeddings.spoil(http, response, request.fault)
        return response
