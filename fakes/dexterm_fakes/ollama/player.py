"""Serves recorded exchanges again, chunk for chunk."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable

from aiohttp import web

from dexterm_fakes.ollama.masking import Secrets
from dexterm_fakes.ollama.matching import Matching, same_but_for_secrets
from dexterm_fakes.ollama.recording import Exchange, as_bytes, as_text
from dexterm_fakes.ollama.replies import Request
from dexterm_fakes.ollama.script import Unexpected


def _is_look_up(method: str, path: str) -> bool:
    """Clients cache these, so how often one is sent depends on which tests ran before."""
    return method in ("GET", "HEAD") or path == "/api/show"


class Player:
    def __init__(
        self, exchanges: Iterable[Exchange], matching: Matching, secrets: Secrets, timing: bool
    ) -> None:
        self._matching, self._secrets, self._timing = matching, secrets, timing
        self._waiting: dict[str, deque[Exchange]] = {}
        self._repeatable: dict[str, Exchange] = {}
        for each in exchanges:
            self._waiting.setdefault(matching.key(each.method, each.path, each.body), deque()).append(each)

    async def serve(self, http: web.Request, request: Request) -> web.StreamResponse:
        self._secrets.learn_credentials([*http.headers.items(), *http.query.items()])
        return await self._play(self._take(request), http)

    def unplayed(self) -> list[str]:
        left = (each for queue in self._waiting.values() for each in queue)
        needed = (each for each in left if not each.optional and not _is_look_up(each.method, each.path))
        return [f"the recorded {each.method} {each.path} {each.body[:200]}" for each in needed]

    def _take(self, request: Request) -> Exchange:
        """Equal requests get their answers in order. A look-up may be repeated."""
        key = self._key(request)
        if self._waiting.get(key):
            exchange = self._waiting[key].popleft()
            if _is_look_up(request.method, request.path):
                self._repeatable[key] = exchange
            return exchange
        if key in self._repeatable:
            return self._repeatable[key]
        if key in self._waiting:
            raise Unexpected(f"{request.method} {request.path}, which is sent more often than recorded", [])
        raise Unexpected(key, [each for each, queue in self._waiting.items() if queue])

    def _key(self, request: Request) -> str:
        body = as_text(request.body)
        # A secret that is known here may not have been known to the recorder.
        keys = [
            self._matching.key(request.method, request.path, each)
            for each in (body, self._secrets.masked(body))
        ]
        if exact := next((key for key in keys if key in self._waiting), None):
            return exact
        alike = [each for each in self._waiting if any(same_but_for_secrets(each, key) for key in keys)]
        return min(alike, key=lambda each: not self._waiting[each], default=keys[-1])

    async def _play(self, exchange: Exchange, http: web.Request) -> web.StreamResponse:
        started = time.monotonic()

        async def reach(ms: float) -> None:
            await asyncio.sleep(started + ms / 1000 - time.monotonic() if self._timing else 0)

        response = web.StreamResponse(status=exchange.status, headers=exchange.headers)
        if response.content_length and exchange.chunks and exchange.ending == "complete":
            # Starring out a secret, or an edit by hand, can change the number of bytes.
            response.content_length = len(as_bytes(exchange.response))
        await reach(exchange.headers_ms)
        await response.prepare(http)
        for ms, text in exchange.chunks:
            await reach(ms)
            await response.write(as_bytes(text))
        if exchange.ending != "complete" and http.transport:
            http.transport.close()
        return response
