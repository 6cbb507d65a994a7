"""Sends a generation in one API's words, and makes its faults happen."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any, ClassVar

from aiohttp import web

from dexterm_fakes.ollama import gojson
from dexterm_fakes.ollama.errors import Rejected, RunnerFailed
from dexterm_fakes.ollama.faults import Fault
from dexterm_fakes.ollama.generation import Chunk, Server, add_up, generate
from dexterm_fakes.ollama.models import Model, Store
from dexterm_fakes.ollama.replies import Chat, Request

GARBAGE = b"\xff\xfe<html>502 Bad Gateway</html>"
NDJSON = {"Content-Type": "application/x-ndjson"}
EVENTS = {"Content-Type": "text/event-stream"}
NAMED_EVENTS = {**EVENTS, "Cache-Control": "no-cache", "Connection": "keep-alive"}
# Long enough for a client to read one piece before the next arrives.
_SPLIT_PAUSE_S = 0.001


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%f") + "001Z"


def json_response(
    value: Any, status: int = 200, *, rewritten: bool = False, charset: bool = True
) -> web.Response:
    """What a compatible API has `rewritten` from Ollama's own answer has no charset, and ends a line."""
    kind = "application/json; charset=utf-8" if charset and not rewritten else "application/json"
    body = gojson.encode(gojson.dumps(value) + ("\n" if rewritten else ""))
    return web.Response(body=body, status=status, headers={"Content-Type": kind})


def named_event(value: Mapping[str, Any], *, sort_keys: bool = False) -> str:
    return f"event: {value['type']}\ndata: {gojson.dumps(value, sort_keys=sort_keys)}\n\n"


class Dialect(ABC):
    """One API's way to ask for a generation and to hear it. An instance serves one request."""

    stream_headers: ClassVar[Mapping[str, str]]
    verb: ClassVar[str] = "chat"
    compatible: ClassVar[bool] = True
    chat: Chat

    def __init__(self, server: Server) -> None:
        self.server = server

    @abstractmethod
    def read(self, body: bytes) -> Chat: ...

    @abstractmethod
    def frames(self, chunk: Chunk) -> str: ...

    @abstractmethod
    def whole(self, chunk: Chunk) -> Any: ...

    @staticmethod
    @abstractmethod
    def error(error: Rejected) -> Any: ...

    def model(self, store: Store) -> Model:
        return store.find(self.chat.model)

    def broken(self, text: str) -> str:
        """The compatible APIs read an error in mid-stream as an empty chunk, so its text is lost."""
        return self.frames(Chunk())

    async def serve(self, http: web.Request, request: Request) -> web.StreamResponse:
        if self.compatible:
            self.server.store.refuse_cloud(request.json)
        try:
            request.chat = self.chat = self.read(request.body)
        except Rejected as error:
            return json_response(self.error(error), error.status)
        try:
            if not 0 <= self.chat.top_logprobs <= 20:
                raise Rejected(400, "top_logprobs must be between 0 and 20")
            steps = generate(self.server, request, self.model(self.server.store), self.verb)
            async with aclosing(steps):
                return await _Sender(self, http).send(steps)
        except Rejected as error:
            late = isinstance(error, RunnerFailed) and self.chat.stream
            answer = json_response(
                self.error(error), error.status, rewritten=self.compatible, charset=not late
            )
            if self.chat.stream:
                answer.headers.update({**self.stream_headers, **answer.headers})
            return answer


class _Sender:
    """Sends nothing, not even a status line, until there is a first chunk."""

    def __init__(self, dialect: Dialect, http: web.Request) -> None:
        self.dialect, self.http = dialect, http
        self.streaming = dialect.chat.stream
        self.response = web.StreamResponse(headers=dialect.stream_headers)
        self.held: list[Chunk] = []
        self.splitting = False

    async def send(self, steps: AsyncGenerator[Chunk | Fault]) -> web.StreamResponse:
        try:
            return await self.relay(steps)
        except RunnerFailed as error:
            if not self.response.prepared:
                raise
            await self.write(gojson.encode(self.dialect.broken(error.text)))
            return self.response

    async def relay(self, steps: AsyncGenerator[Chunk | Fault]) -> web.StreamResponse:
        async for step in steps:
            if isinstance(step, Fault):
                if (ending := await self.strike(step)) is not None:
                    return ending
                continue
            if not self.dialect.compatible and (
                step.reason in ("load", "unload") or step.rendered is not None
            ):
                self.streaming = False
            if self.streaming:
                await self.write(gojson.encode(self.dialect.frames(step)))
            else:
                self.held.append(step)
        return await self.finish()

    async def strike(self, fault: Fault) -> web.StreamResponse | None:
        match fault.kind:
            case "split":
                self.splitting = True
            case "stall":
                await asyncio.sleep(fault.seconds)
            case "redirect":
                return web.Response(status=fault.status or 307, headers={"Location": fault.location})
            case "no_done":
                return await self.finish()
            case "error":
                raise RunnerFailed(*fault.error)
            case "http":
                raise Rejected(*fault.error)
            case "garbage" if self.streaming:
                events = self.dialect.compatible
                await self.write(b"data: " + GARBAGE + b"\n\n" if events else GARBAGE + b"\n")
            case "garbage":
                return web.Response(body=GARBAGE, content_type="application/json")
            case "cut":
                return await self.cut()
        return None

    async def cut(self) -> web.StreamResponse:
        data = gojson.encode(self.dialect.frames(Chunk("…"))) if self.streaming else self.whole()
        await self.write(data[: len(data) // 2 if not self.streaming else data.rindex("…".encode())])
        if self.http.transport:
            self.http.transport.close()
        return self.response

    async def finish(self) -> web.StreamResponse:
        await self.write(b"" if self.streaming else self.whole())
        return self.response

    def whole(self) -> bytes:
        answer = json_response(self.dialect.whole(add_up(self.held)), rewritten=self.dialect.compatible)
        assert isinstance(answer.body, bytes)
        self.response = web.StreamResponse(headers=answer.headers)
        self.response.content_length = len(answer.body)
        return answer.body

    async def write(self, data: bytes) -> None:
        if not self.response.prepared:
            await self.response.prepare(self.http)
        if not self.splitting:
            await self.response.write(data)
            return
        for piece in re.split(rb"(?<=[\xc0-\xff])|(?=\}\n)", data):
            await self.response.write(piece)
            await asyncio.sleep(_SPLIT_PAUSE_S)
