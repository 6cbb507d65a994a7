"""The only code that speaks Ollama's own API."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

import msgspec

from dexterm.engines.engine import EngineError, Json
from dexterm.engines.host import GENERATING, Fixes, Host, does_not_fit, lines
from dexterm.home.ai import full_name

DEFAULT_CTX = 32_768

_FIXES = Fixes(start="Start it:  ollama serve    or name another server:  dexterm ai host URL")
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
    template: str | None = None


class _Message(msgspec.Struct):
    content: str | None = None
    tool_calls: list[object] | None = None


class _Chunk(msgspec.Struct):
    message: _Message | None = None
    response: str | None = None
    done: bool = False


@dataclass(frozen=True)
class LocalModel:
    name: str
    capabilities: frozenset[str]
    max_ctx: int | None
    parser: str  # Ollama's built-in parser for this model, if it has one
    family: str
    template: str

    def ctx(self, wanted: int | None) -> int:
        """The one window used on every surface, since a change reloads the model."""
        return min(wanted or DEFAULT_CTX, self.max_ctx or 2**31)


def refuse_cloud(name: str, shown: Json | None = None) -> None:
    if _CLOUD_NAME.search(name) or (shown and (shown.get("remote_host") or shown.get("remote_model"))):
        cause = f'"{name}" runs in Ollama\'s cloud, so prompts would leave the server.'
        raise EngineError(cause, "Choose a model that is pulled and local.  See them:  ollama list")


class OllamaHost(Host):
    api = "Ollama"

    def __init__(self, url: str, key: str = "") -> None:
        super().__init__(url, "Ollama", _FIXES, key)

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
        family = str(info.get("general.architecture", ""))
        max_ctx = info.get(f"{family}.context_length")
        parser = re.search(r"^PARSER (\S+)", shown.modelfile or "", re.MULTILINE)
        return LocalModel(
            name,
            shown.capabilities or frozenset(),
            max_ctx if type(max_ctx) is int and max_ctx > 0 else None,
            shown.parser or (parser[1] if parser else ""),
            family,
            shown.template or "",
        )

    async def render(self, body: Json) -> str:
        """The prompt that a chat would become. It is empty where the server will not show it."""
        match await self.call("/api/chat", body | {"stream": False, "_debug_render_only": True}):
            case {"_debug_info": {"rendered_template": str(prompt)}}:
                return prompt
        return ""

    async def chat(self, body: Json) -> AsyncGenerator[Json]:
        """The chunks of a reply, through the one marked `done`. Closing this stops the generation."""
        path = "/api/generate" if body.get("raw") else "/api/chat"
        async with aclosing(self._read(path, body, GENERATING)) as chunks:
            async for line in lines(chunks):
                chunk = self._object(line, body)
                done = self._typed(chunk, _Chunk).done
                yield chunk
                if done:
                    return
        fix = "It does so when a model repeats itself. Ask again, or choose a larger model."
        raise EngineError(f"Ollama at {self.address} broke off its reply.", fix)

    def _refusal(self, status: int, text: str, body: Json) -> EngineError:
        model = body.get("model")
        if status == 404 and model and "model" in text:
            return ModelMissing(
                f'Ollama at {self.address} has no model "{model}".', f"Pull it:  ollama pull {model}"
            )
        if status == 404:
            cause = f"The server at {self.address} lacks one of Ollama's routes (404)."
            fix = (
                "Update Ollama, or check the server's address:  dexterm ai host\n"
                "For llama.cpp, LM Studio or vLLM:  dexterm ai engine openai"
            )
            return RouteMissing(cause, fix)
        return does_not_fit(self.fixes.window) if _OVERFLOW.search(text) else self._failure(status, text)
