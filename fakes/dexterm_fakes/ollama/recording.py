"""Recorded HTTP exchanges, and serving them again chunk for chunk."""

import asyncio
import json
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from aiohttp import web
from pydantic import TypeAdapter

from dexterm_fakes.ollama.files import checked, read_lines
from dexterm_fakes.ollama.replies import Request
from dexterm_fakes.ollama.script import Unexpected


def as_text(data: bytes) -> str:
    """Loses nothing, though a chunk may end inside a character."""
    return data.decode(errors="surrogateescape")


@dataclass
class Exchange:
    """One line of a recording. Times count from the request's arrival.

    `ending` is "complete", "cut" by the server, or "abandoned" by the client.
    """

    method: str
    path: str
    body: str
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    headers_ms: float = 0
    chunks: list[tuple[float, str]] = field(default_factory=list)
    ending: Literal["complete", "cut", "abandoned"] = "complete"


class Recording:
    def __init__(self, path: Path, timing: bool) -> None:
        self._timing = timing
        self._waiting: dict[str, deque[Exchange]] = {}
        self._repeatable: dict[str, Exchange] = {}
        adapter = TypeAdapter(Exchange)
        for place, fields in read_lines(path):
            each = checked(adapter, fields, place)
            self._waiting.setdefault(_key(each.method, each.path, each.body), deque()).append(each)

    def take(self, request: Request) -> Exchange:
        """Equal requests get their answers in order. A request that generates nothing may be repeated."""
        key = _key(request.method, request.path, as_text(request.body))
        if self._waiting.get(key):
            exchange = self._waiting[key].popleft()
            if request.method in ("GET", "HEAD") or request.path == "/api/show":
                self._repeatable[key] = exchange
            return exchange
        if key in self._repeatable:
            return self._repeatable[key]
        raise Unexpected(key, [each for each, queue in self._waiting.items() if queue])

    def unplayed(self) -> list[str]:
        left = [each for queue in self._waiting.values() for each in queue]
        return [f"the recorded {each.method} {each.path} {each.body[:200]}" for each in left]

    async def play(self, exchange: Exchange, http: web.Request) -> web.StreamResponse:
        started = time.monotonic()

        async def reach(ms: float) -> None:
            await asyncio.sleep(self._timing * (started + ms / 1000 - time.monotonic()))

        response = web.StreamResponse(status=exchange.status, headers=exchange.headers)
        await reach(exchange.headers_ms)
        await response.prepare(http)
        for ms, text in exchange.chunks:
            await reach(ms)
            await response.write(text.encode(errors="surrogateescape"))
        if exchange.ending != "complete" and http.transport:
            http.transport.close()
        return response


def _key(method: str, path: str, body: str) -> str:
    """The same for bodies that differ only in spacing or key order, and laid out for a diff."""
    try:
        body = json.dumps(json.loads(body), indent=1, sort_keys=True)
    except (ValueError, RecursionError):
        body = body.strip()
    return f"{method} {path}\n{body}"
