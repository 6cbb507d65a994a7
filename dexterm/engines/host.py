"""HTTP to a model's server: that host and nothing else, with bounded answers and no key in an error."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from typing import ClassVar, NamedTuple, Self, TypeVar

import httpx
import msgspec

from dexterm.core.firewall import Untrusted
from dexterm.engines.engine import EngineError, Json, PromptTooLong
from dexterm.net import body_within, chunks_within, trusted, trusting_nobody

MAX_RESPONSE_BYTES = 2**24
# No read timeout: loading and reading a prompt are silent, and the caller owns the deadline.
GENERATING = httpx.Timeout(None, connect=5)
Shape = TypeVar("Shape")


class Fixes(NamedTuple):
    """What to tell the user, which depends on where the server was named."""

    start: str
    address: str = "Check the server's address:  dexterm ai host"
    window: str = "Raise it:  dexterm ai ctx TOKENS"
    key: str = ""


def does_not_fit(fix: str) -> PromptTooLong:
    return PromptTooLong("The prompt does not fit the model's context.", fix)


class Host(ABC):
    api: ClassVar[str]  # whose JSON it should speak

    def __init__(self, url: str, title: str, fixes: Fixes, key: str = "") -> None:
        self.url, self.fixes, self._title, self._key = url, fixes, title, key
        self.address = httpx.URL(url).netloc.decode()
        self.who = f"{title} at {self.address}"
        if not re.fullmatch(r"[ -~]*", key):
            raise EngineError(f"The key for {self.address} has a character that no header takes.", fixes.key)
        # Loading certificates takes longer than a whole local request, and plain HTTP has no use for them.
        self._http = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            trust_env=False,
            follow_redirects=False,
            verify=trusted() if url.startswith("https:") else trusting_nobody(),
            timeout=httpx.Timeout(10, connect=5),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._http.aclose()

    async def call(self, path: str, body: Json | None = None) -> Json:
        """GET, or POST if there is a body: for the routes that answer at once."""
        async with aclosing(self._read(path, body, self._http.timeout)) as chunks:
            return self._object(b"".join([chunk async for chunk in chunks]), body)

    def shown(self, text: object, limit: int = 300) -> str:
        """The server's own words, fit for a message. Some servers quote the key that they refuse."""
        hidden = str(text).replace(self._key, "[hidden]") if self._key else str(text)
        return Untrusted(hidden).shown(limit)

    @abstractmethod
    def _refusal(self, status: int, text: str, body: Json) -> EngineError:
        """What the server's error means. `text` is already fit to show."""

    async def _read(self, path: str, body: Json | None, timeout: httpx.Timeout) -> AsyncGenerator[bytes]:
        try:
            async with self._http.stream(
                "POST" if body else "GET", path, json=body, timeout=timeout
            ) as answer:
                if 300 <= answer.status_code < 400:
                    cause = f"{self.who} answered with a redirect, which dexterm never follows."
                    raise EngineError(cause, self.fixes.address)
                too_large = EngineError(f"{self.who} sent over {MAX_RESPONSE_BYTES:,} bytes.")
                if not answer.is_success:
                    failure = await body_within(answer, MAX_RESPONSE_BYTES, too_large)
                    raise self._refusal(answer.status_code, self.shown(_error_in(failure)), body or {})
                async for chunk in chunks_within(answer, MAX_RESPONSE_BYTES, too_large):
                    yield chunk
        except (httpx.ConnectError, httpx.ConnectTimeout):
            cause = f"{self._title} is not answering at {self.address}."
            raise EngineError(cause, self.fixes.start) from None
        except httpx.HTTPError as error:
            raise EngineError(f"{self.who} broke off its reply ({type(error).__name__}).") from None

    def _object(self, raw: bytes, body: Json | None) -> Json:
        """An error can come under status 200: in the middle of a stream, or for a route LM Studio lacks."""
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(raw), dict):
                if value.get("error"):
                    raise self._refusal(200, self.shown(_error_in(raw)), body or {})
                return value
        raise self._foreign()

    def _typed(self, value: object, shape: type[Shape]) -> Shape:
        try:
            return msgspec.convert(value, shape)
        except (msgspec.ValidationError, UnicodeError):
            raise self._foreign() from None

    def _foreign(self) -> EngineError:
        return EngineError(
            f"{self.address} sent something that is not {self.api}'s JSON.", self.fixes.address
        )

    def _failure(self, status: int, text: str, fix: str = "") -> EngineError:
        return EngineError(f"{self.who} failed{f' with {status}' if status != 200 else ''}: {text}", fix)


def _error_in(raw: bytes) -> object:
    with suppress(ValueError, RecursionError):
        match json.loads(raw):
            case {"error": {"message": text}} | {"error": text} | {"message": text}:
                return text
    return raw.decode(errors="replace")


async def lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Split at newlines alone: httpx's own splitter also breaks at U+2028, in the middle of a JSON string."""
    rest = b""
    async for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        for line in filter(bytes.strip, whole):
            yield line
    if rest.rstrip().endswith(b"}"):
        yield rest
