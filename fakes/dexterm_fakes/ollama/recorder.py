"""A proxy that saves what a real server said, when, and in which pieces."""

import asyncio
import json
import os
import re
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import asdict
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx
from aiohttp import web

from dexterm_fakes.ollama.fake import catch_all
from dexterm_fakes.ollama.recording import Exchange, as_text
from dexterm_fakes.serving import BackgroundServer

_NOT_FORWARDED = {
    "host",
    "connection",
    "content-length",
    "transfer-encoding",
    "content-encoding",
    "keep-alive",
}
_SAVED_HEADERS = ("content-type", "content-length", "cache-control", "allow", "location", "retry-after")
_SECRET_NAME = re.compile("auth|key|token|secret|cookie|password", re.I)
# A shorter value, such as the customary key "ollama", would also match ordinary words.
_SECRET_VALUE = re.compile(r"[^\s=;,]{8,}")


class Recorder(BackgroundServer):
    """`with Recorder(upstream, path) as proxy:` forwards `proxy.url` and appends each exchange to `path`.

    Request headers and the query are forwarded and never saved. A credential from either that turns up in
    a body is starred out.
    """

    def __init__(self, upstream: str, path: str | Path, port: int = 0) -> None:
        parts = urlsplit(upstream)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the upstream must be a URL, such as http://127.0.0.1:11434")
        self._upstream, self._password = upstream.rstrip("/"), unquote(parts.password or "")
        self._path = Path(path)
        os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        app = catch_all(self._forward)
        app.cleanup_ctx.append(self._connect)
        super().__init__(app, port)

    async def _connect(self, app: web.Application) -> AsyncIterator[None]:
        async with httpx.AsyncClient(
            trust_env=False, timeout=httpx.Timeout(None, connect=10)
        ) as self._client:
            yield

    async def _forward(self, http: web.Request) -> web.StreamResponse:
        started, body = time.monotonic(), await http.read()

        def elapsed_ms() -> float:
            return round((time.monotonic() - started) * 1000, 1)

        headers = {name.lower(): value for name, value in http.headers.items()} | {
            "accept-encoding": "identity"
        }
        headers = {name: value for name, value in headers.items() if name not in _NOT_FORWARDED}
        outgoing = self._client.build_request(
            http.method, self._upstream + str(http.rel_url), content=body, headers=headers
        )
        try:
            answer = await self._client.send(outgoing, stream=True)
        except httpx.TransportError as error:
            return web.json_response({"error": f"recorder: no answer from upstream: {error!r}"}, status=502)
        saved = {name: answer.headers[name] for name in _SAVED_HEADERS if name in answer.headers}
        exchange = Exchange(http.method, http.path, as_text(body), answer.status_code, saved, elapsed_ms())
        passed = [
            pair
            for pair in answer.headers.multi_items()
            if pair[0] not in ("transfer-encoding", "connection")
        ]
        response = web.StreamResponse(status=answer.status_code, headers=passed)
        try:
            await response.prepare(http)
            async for piece in answer.aiter_raw():
                exchange.chunks.append((elapsed_ms(), as_text(piece)))
                await response.write(piece)
        except httpx.TransportError:
            exchange.ending = "cut"
            if http.transport:
                http.transport.close()
        except (asyncio.CancelledError, ConnectionError):
            # A client that has read the whole of a counted body may hang up before this loop ends.
            if saved.get("content-length") != str(answer.num_bytes_downloaded):
                exchange.ending = "abandoned"
            raise asyncio.CancelledError from None
        finally:
            self._save(exchange, {**headers, **http.query, "password": self._password})
            await answer.aclose()
        return response

    def _save(self, exchange: Exchange, sent: Mapping[str, str]) -> None:
        values = " ".join(value for name, value in sent.items() if _SECRET_NAME.search(name))
        secrets = sorted(_SECRET_VALUE.findall(values), key=len, reverse=True)

        def masked(text: str) -> str:
            for secret in secrets:
                text = text.replace(secret, "*" * len(secret))
            return text

        # Masked whole and cut again at the same places, since a credential may straddle two chunks.
        whole, at = masked("".join(text for _, text in exchange.chunks)), 0
        exchange.chunks = [(ms, whole[at : (at := at + len(text))]) for ms, text in exchange.chunks]
        exchange.body = masked(exchange.body)
        exchange.headers = {name: masked(value) for name, value in exchange.headers.items()}
        with self._path.open("a", encoding="ascii") as file:
            file.write(json.dumps(asdict(exchange)) + "\n")
