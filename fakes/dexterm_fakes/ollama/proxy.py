"""Forwards requests to a real server, and notes what it said, when, and in which pieces."""

import asyncio
import codecs
import time
from collections.abc import AsyncIterator, Callable
from itertools import accumulate, pairwise
from urllib.parse import unquote, urlsplit

import aiohttp
from aiohttp import web
from yarl import URL

from dexterm_fakes.ollama.masking import Secrets
from dexterm_fakes.ollama.recording import Exchange, as_bytes, as_text
from dexterm_fakes.ollama.script import NoUpstream

_HOP_HEADERS = ("connection", "keep-alive", "transfer-encoding")
_NOT_FORWARDED = (*_HOP_HEADERS, "host", "content-length", "content-encoding", "accept-encoding", "expect")
_SAVED_HEADERS = ("content-type", "content-length", "cache-control", "allow", "location", "retry-after")
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=10)


class Proxy:
    """Request headers and the query are forwarded and never kept. `keep` gets each exchange as it ends."""

    def __init__(self, upstream: str, secrets: Secrets, keep: Callable[[Exchange], None]) -> None:
        parts = urlsplit(upstream)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the upstream must be a URL, such as http://127.0.0.1:11434")
        self._upstream, self._secrets, self._keep = URL(upstream), secrets, keep
        secrets.learn_credentials([("password", unquote(parts.password or ""))])

    async def forward(self, http: web.Request, *, optional: bool = False) -> web.StreamResponse:
        self._secrets.learn_credentials([*http.headers.items(), *http.query.items()])
        started, body = time.monotonic(), await http.read()
        async with aiohttp.ClientSession(timeout=_TIMEOUT, skip_auto_headers=["Content-Type"]) as session:
            answer = await self._send(session, http, body)
            saved = {name: answer.headers[name] for name in _SAVED_HEADERS if name in answer.headers}
            exchange = Exchange(http.method, http.path, as_text(body), answer.status, saved, _ms(started))
            exchange.optional = optional
            try:
                return await _relay(answer, http, exchange, started)
            finally:
                answer.close()
                self._keep(self._masked(exchange))

    async def _send(
        self, session: aiohttp.ClientSession, http: web.Request, body: bytes
    ) -> aiohttp.ClientResponse:
        headers = [pair for pair in http.headers.items() if pair[0].lower() not in _NOT_FORWARDED]
        if self._upstream.user:
            # The URL's own login takes the place of a client's dummy key.
            headers = [pair for pair in headers if pair[0].lower() != "authorization"]
        url = URL(str(self._upstream).rstrip("/") + http.raw_path, encoded=True)
        try:
            return await session.request(
                http.method,
                url,
                data=body or None,
                headers=[*headers, ("Accept-Encoding", "identity")],
                allow_redirects=False,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            place = self._upstream.origin()
            raise NoUpstream(f"no answer from the upstream at {place} ({type(error).__name__})") from None

    def _masked(self, exchange: Exchange) -> Exchange:
        exchange.body = self._secrets.masked(exchange.body)
        exchange.headers = {name: self._secrets.masked(value) for name, value in exchange.headers.items()}
        # Masked whole and cut again, since a secret may straddle two chunks.
        masked = self._secrets.masked(exchange.response, streamed=True)
        if masked != exchange.response:
            decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
            sizes = [len(decoder.decode(as_bytes(text))) for _, text in exchange.chunks[:-1]]
            cuts = pairwise([0, *accumulate(sizes), len(masked)])
            exchange.chunks = [
                (ms, masked[start:end]) for (ms, _), (start, end) in zip(exchange.chunks, cuts, strict=True)
            ]
        return exchange


async def _relay(
    answer: aiohttp.ClientResponse, http: web.Request, exchange: Exchange, started: float
) -> web.StreamResponse:
    passed = [pair for pair in answer.headers.items() if pair[0].lower() not in _HOP_HEADERS]
    response = web.StreamResponse(status=answer.status, headers=passed)
    try:
        await response.prepare(http)
        async for piece in _pieces(answer.content):
            exchange.chunks.append((_ms(started), as_text(piece)))
            await response.write(piece)
    except aiohttp.ClientPayloadError:
        exchange.ending = "cut"
        if http.transport:
            http.transport.close()
    except (asyncio.CancelledError, ConnectionError):
        # A client that has read the whole answer may hang up before this loop ends.
        if not answer.content.at_eof():
            exchange.ending = "abandoned"
        raise asyncio.CancelledError from None
    return response


async def _pieces(content: aiohttp.StreamReader) -> AsyncIterator[bytes]:
    async for piece, _ in content.iter_chunks():
        if piece:
            yield piece


def _ms(since: float) -> float:
    return round((time.monotonic() - since) * 1000, 1)
