"""The only code that talks to an Ollama server. It contacts that host and nothing else."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Self, TypeVar

import httpx
import msgspec

from dexterm.core.firewall import Untrusted
from dexterm.engines.engine import EngineError, Json
from dexterm.home.ai import full_name
from dexterm.net import body_within, chunks_within

DEFAULT_CTX = 32_768
MAX_RESPONSE_BYTES = 2**24
Shape = TypeVar("Shape")

_CLOUD_NAME = re.compile(r":(.*-)?cloud$", re.IGNORECASE)
_OVERFLOW = re.compile(r"exceeds the context length|exceed_context_size")


class ModelMissing(EngineError):
    pass


class RouteMissing(EngineError):
    pass


class _Shown(msgspec.Struct):
    capabilities: frozenset[str] | None = None
    model_info: Json | None = None
    modelfile: str | None = None
    parser: str | None = None


class _Message(msgspec.Struct):
    content: str | None = None
    tool_calls: list[object] | None = None


class _Chunk(msgspec.Struct):
    message: _Message | None = None
    done: bool = False


@dataclass(frozen=True)
class LocalModel:
    name: str
    capabilities: frozenset[str]
    max_ctx: int | None
    parser: str  # Ollama's built-in parser for this model, if it has one

    def ctx(self, wanted: int | None) -> int:
        """The one window used on every surface, since a change reloads the model."""
        return min(wanted or DEFAULT_CTX, self.max_ctx or 2**31)


def refuse_cloud(name: str, shown: Json | None = None) -> None:
    if _CLOUD_NAME.search(name) or (shown and (shown.get("remote_host") or shown.get("remote_model"))):
        cause = f'"{name}" runs in Ollama\'s cloud, so prompts would leave the server.'
        raise EngineError(cause, "Choose a model that is pulled and local.  See them:  ollama list")


class OllamaHost:
    def __init__(self, url: str) -> None:
        self.url = url
        self.address = httpx.URL(url).netloc.decode()
        # Loading certificates takes longer than a whole local request, and plain HTTP has no use for them.
        self._http = httpx.AsyncClient(
            base_url=url,
            trust_env=False,
            follow_redirects=False,
            verify=url.startswith("https:"),
            timeout=httpx.Timeout(10, connect=5),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._http.aclose()

    async def call(self, path: str, body: Json | None = None) -> Json:
        """GET, or POST if there is a body: for the routes that answer at once."""
        async with aclosing(self._read(path, body, self._http.timeout)) as chunks:
            return self._object(b"".join([chunk async for chunk in chunks]))

    async def version(self) -> tuple[int, ...]:
        text = str((await self.call("/api/version")).get("version"))
        return tuple(int(number) for number in re.findall(r"\d{1,6}", text)[:3])

    async def listed(self, path: str) -> dict[str, Json]:
        """The models that /api/tags (pulled) or /api/ps (loaded) lists, by full name."""
        models = (await self.call(path)).get("models")
        entries = models if isinstance(models, list) else []
        return {full_name(str(entry.get("name"))): entry for entry in entries if isinstance(entry, dict)}

    async def digest(self, name: str) -> str | None:
        """What tells these weights and this template from any others under the same name."""
        return str((await self.listed("/api/tags")).get(full_name(name), {}).get("digest") or "") or None

    async def load(self, name: str, **fields: object) -> int | None:
        """Load a model without generating, and give the window that it really got."""
        async for _ in self.chat({"model": name, "messages": [], **fields}):
            pass
        tokens = (await self.listed("/api/ps")).get(full_name(name), {}).get("context_length")
        return tokens if isinstance(tokens, int) and tokens > 0 else None

    async def model(self, name: str) -> LocalModel:
        """Describe a model that is pulled and runs on the host itself."""
        refuse_cloud(name)  # even asking about such a name is forwarded
        answer = await self.call("/api/show", {"model": name})
        refuse_cloud(name, answer)
        shown = self._typed(answer, _Shown)
        info = shown.model_info or {}
        max_ctx = info.get(f"{info.get('general.architecture')}.context_length")
        parser = re.search(r"^PARSER (\S+)", shown.modelfile or "", re.MULTILINE)
        return LocalModel(
            name,
            shown.capabilities or frozenset(),
            max_ctx if type(max_ctx) is int and max_ctx > 0 else None,
            shown.parser or (parser[1] if parser else ""),
        )

    async def chat(self, body: Json) -> AsyncGenerator[Json]:
        """The chunks of a reply, through the one marked `done`. Closing this stops the generation."""
        # No read timeout: loading and reading a prompt are silent, and the caller owns the deadline.
        async with aclosing(self._read("/api/chat", body, httpx.Timeout(None, connect=5))) as chunks:
            async for line in _lines(chunks):
                chunk = self._object(line)
                if "error" in chunk:
                    raise self._refusal(200, chunk["error"], body)
                done = self._typed(chunk, _Chunk).done
                yield chunk
                if done:
                    return
        fix = "It does so when a model repeats itself. Ask again, or choose a larger model."
        raise EngineError(f"Ollama at {self.address} broke off its reply.", fix)

    async def _read(self, path: str, body: Json | None, timeout: httpx.Timeout) -> AsyncGenerator[bytes]:
        try:
            async with self._http.stream(
                "POST" if body else "GET", path, json=body, timeout=timeout
            ) as answer:
                if 300 <= answer.status_code < 400:
                    cause = f"Ollama at {self.address} answered with a redirect, which dexterm never follows."
                    raise EngineError(cause, "Name the server itself:  dexterm ai host URL")
                too_large = EngineError(f"Ollama at {self.address} sent over {MAX_RESPONSE_BYTES:,} bytes.")
                if not answer.is_success:
                    failure = await body_within(answer, MAX_RESPONSE_BYTES, too_large)
                    raise self._refusal(answer.status_code, _error_text(failure), body or {})
                async for chunk in chunks_within(answer, MAX_RESPONSE_BYTES, too_large):
                    yield chunk
        except (httpx.ConnectError, httpx.ConnectTimeout):
            fix = "Start it:  ollama serve    or name another server:  dexterm ai host URL"
            raise EngineError(f"Ollama is not answering at {self.address}.", fix) from None
        except httpx.HTTPError as error:
            raise EngineError(
                f"Ollama at {self.address} broke off its reply ({type(error).__name__})."
            ) from None

    def _object(self, raw: bytes) -> Json:
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(raw), dict):
                return value
        raise self._foreign()

    def _typed(self, value: Json, shape: type[Shape]) -> Shape:
        try:
            return msgspec.convert(value, shape)
        except (msgspec.ValidationError, UnicodeError):
            raise self._foreign() from None

    def _foreign(self) -> EngineError:
        cause = f"{self.address} sent something that is not Ollama's JSON."
        return EngineError(cause, "Check the server's address:  dexterm ai host")

    def _refusal(self, status: int, error: object, body: Json) -> EngineError:
        text, model = Untrusted(str(error)).shown(300), body.get("model")
        if status == 404 and model and "model" in text:
            return ModelMissing(
                f'Ollama at {self.address} has no model "{model}".', f"Pull it:  ollama pull {model}"
            )
        if status == 404:
            cause = f"The server at {self.address} lacks one of Ollama's routes (404)."
            return RouteMissing(cause, "Update Ollama, or check the server's address:  dexterm ai host")
        if _OVERFLOW.search(text):
            return EngineError(
                "The prompt does not fit the model's context.", "Raise it:  dexterm ai ctx TOKENS"
            )
        return EngineError(
            f"Ollama at {self.address} failed{f' with {status}' if status != 200 else ''}: {text}"
        )


def _error_text(raw: bytes) -> str:
    try:
        return str(json.loads(raw)["error"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return raw.decode(errors="replace")


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Split at newlines alone: httpx's own splitter also breaks at U+2028, in the middle of a JSON string."""
    rest = b""
    async for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        for line in filter(bytes.strip, whole):
            yield line
    if rest.rstrip().endswith(b"}"):
        yield rest
