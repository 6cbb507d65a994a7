"""Ollama as an engine. docs/local-models.md says why its request is shaped as it is."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from functools import cached_property

from dexterm.engines.engine import (
    Done,
    Json,
    ModelRequest,
    Piece,
    Said,
    TokenOdds,
    ToolCall,
    figure,
    token_odds,
)
from dexterm.engines.local import LocalEngine
from dexterm.engines.ollama_host import OllamaHost
from dexterm.engines.programs import INSTALL
from dexterm.home.ai import AiSettings

KEEP_ALIVE = "30m"


class Ollama(LocalEngine):
    name = "ollama"
    title = "Ollama (local AI)"
    install = INSTALL[name]
    _thinks_for_schema = False

    @cached_property
    def host(self) -> OllamaHost:
        host = OllamaHost(self.settings.host)
        self._opened.push_async_exit(host)
        self._opened.callback(delattr, self, "host")  # a runner opens the engine again after a failure
        return host

    def is_installed(self) -> bool:
        """A server that has been set up counts, though it may be on another machine."""
        return bool(self.model) or self.settings.host != AiSettings().host or super().is_installed()

    async def version(self) -> str:
        return f"Ollama {'.'.join(map(str, await self.host.version()))} at {self.host.address}"

    async def check(self) -> None:
        name = self.require_model()
        model = await self.host.model(name)
        self.ctx = model.ctx(self.settings.ctx)
        self.has_tools, self.may_think = "tools" in model.capabilities, "thinking" in model.capabilities
        if self.may_think and model.parser not in ("", "gemma4"):
            # Before 0.31.2, turning thinking off also drops the schema on a model with a built-in parser.
            self._thinks_for_schema = await self.host.version() < (0, 31, 2)

    async def digest(self) -> str | None:
        return await self.host.digest(self.require_model())

    async def load(self) -> int | None:
        return await self.host.load(
            self.require_model(), keep_alive=KEEP_ALIVE, options={"num_ctx": self.ctx}
        )

    def body(self, request: ModelRequest) -> Json:
        options = {"num_ctx": self.ctx, "num_predict": request.max_tokens, "temperature": request.temperature}
        body: Json = {
            "model": self.model,
            "messages": request.messages,
            "tools": request.tools or None,
            "format": request.schema,
            "stream": True,
            "think": bool(request.schema) and self._thinks_for_schema,
            "truncate": False,
            "keep_alive": KEEP_ALIVE,
            "options": _given(options),
        }
        if request.top_logprobs:
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        return _given(body)

    async def warm(self, request: ModelRequest) -> None:
        body = self.body(replace(request, max_tokens=1))
        body.pop("format", None)  # it is no part of the prompt, though the `think` that goes with it is
        async for _ in self.host.chat(body):
            pass

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Piece]:
        said: list[str] = []
        odds: list[TokenOdds] = []
        async with aclosing(self.host.chat(self.body(request))) as chunks:
            async for chunk in chunks:
                message = chunk.get("message") or {}
                odds += token_odds(chunk.get("logprobs"))
                if text := message.get("content"):
                    said.append(text)
                    yield Said(text)
                for call in message.get("tool_calls") or ():
                    yield _tool_call(call)
        read, written = figure(chunk.get("prompt_eval_count")), figure(chunk.get("eval_count"))
        yield Done("".join(said), 0.0, read, written, chunk.get("done_reason") == "length", odds)


def _given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _tool_call(call: object) -> ToolCall:
    match call:
        case {"function": dict(function), **rest}:
            return ToolCall(str(function.get("name")), function.get("arguments"), str(rest.get("id", "")))
    return ToolCall("", None)
