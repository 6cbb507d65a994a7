"""Ollama as an engine. docs/engines.md says why its request is shaped as it is."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from statistics import median

from dexterm.engines.engine import Done, Json, ModelRequest, ToolCall, figure, token_odds
from dexterm.engines.local import Frame, LocalEngine, given, is_exact
from dexterm.engines.ollama_host import OllamaHost
from dexterm.engines.programs import INSTALL
from dexterm.engines.thinking import Raw, Written, is_gpt_oss, opens_thought
from dexterm.home.ai import AiSettings

KEEP_ALIVE = "30m"
SUGGESTED_MODELS = "qwen3:8b (5 GB), qwen3:14b, mistral-small3.2, or the light qwen3:4b"
# A server that writes faster than this would lose more on a second request than raw prompts save.
SLOW_TOKEN_S = 0.025
_CARD = "{the card goes here}"
_NO_PENALTIES = {"repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}


class Ollama(LocalEngine):
    name = "ollama"
    title = "Ollama (local AI)"
    install = INSTALL[name]
    choose_a_model = (
        f"Suggested: {SUGGESTED_MODELS}.\n"
        "Pull one yourself, then choose it:  ollama pull qwen3:8b && dexterm ai model qwen3:8b"
    )
    # The least thinking that still gives an answer: in free text, and under a schema.
    _think: bool | str = False
    _think_for_schema: bool | str = False
    _chunk_times: Sequence[object] = ()  # of the last reply, by the server's clock, which a cassette keeps

    @cached_property
    def host(self) -> OllamaHost:
        return self.keep(OllamaHost(self.settings.host))

    def is_installed(self) -> bool:
        """A server that has been set up counts, though it may be on another machine."""
        return bool(self.model) or self.settings.host != AiSettings().host or super().is_installed()

    async def version(self) -> str:
        return f"Ollama {'.'.join(map(str, await self.host.version()))} at {self.host.address}"

    async def check(self) -> None:
        name = self.require_model()
        model = await self.host.model(name)
        self.ctx = model.ctx(self.settings.ctx)
        self.has_tools, can_think = "tools" in model.capabilities, "thinking" in model.capabilities
        always_thinks = opens_thought(model.template)
        self.may_think = can_think or always_thinks
        if can_think and is_gpt_oss(model.family):
            self._think = self._think_for_schema = "low"
            return
        # Ollama parts the thoughts from the answer only when it was asked for them.
        self._think = can_think and always_thinks
        self.starts_in_thought = always_thinks and not can_think
        if can_think and model.parser not in ("", "gemma4"):
            # Before 0.31.2, turning thinking off also drops the schema on a model with a built-in parser.
            self._think_for_schema = await self.host.version() < (0, 31, 2)

    async def digest(self) -> str | None:
        return await self.host.digest(self.require_model())

    async def load(self) -> int | None:
        return await self.host.load(
            self.require_model(), keep_alive=KEEP_ALIVE, options={"num_ctx": self.ctx}
        )

    def body(self, request: ModelRequest) -> Json:
        options: Json = {
            "num_ctx": self.ctx,
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
        }
        if request.stop:
            options["stop"] = [request.stop]
        if is_exact(request):
            options |= _NO_PENALTIES
        body: Json = {
            "model": self.model,
            "messages": request.messages,
            "tools": request.tools or None,
            "format": request.schema,
            "stream": True,
            "think": self._think_for_schema if request.schema else self._think,
            "truncate": False,
            "keep_alive": KEEP_ALIVE,
            "options": given(options),
        }
        if request.top_logprobs:
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        if request.raw:
            body |= {"messages": None, "think": None, "prompt": request.raw, "raw": True}
        return given(body)

    async def frame(self, request: ModelRequest) -> Frame | None:
        if self.may_think or seconds_a_token(self._chunk_times) < SLOW_TOKEN_S:
            return None
        marked = [*request.messages[:-1], {"role": "user", "content": _CARD}]
        parts = (await self.host.render(self.body(ModelRequest(marked, max_tokens=1)))).split(_CARD)
        return Frame(*parts) if len(parts) == len(Frame._fields) else None

    async def warm(self, request: ModelRequest) -> None:
        body = self.body(replace(request, max_tokens=1))
        body.pop("format", None)  # it is no part of the prompt, though the `think` that goes with it is
        async for _ in self.host.chat(body):
            pass

    async def generate(self, request: ModelRequest) -> AsyncGenerator[Raw]:
        times = self._chunk_times = list[object]()
        async with aclosing(self.host.chat(self.body(request))) as chunks:
            async for chunk in chunks:
                times.append(chunk.get("created_at"))
                message = chunk.get("message") or {"content": chunk.get("response")}
                odds = token_odds(chunk.get("logprobs"))
                yield Written(message.get("content") or "", odds, bool(message.get("thinking")))
                for call in message.get("tool_calls") or ():
                    yield _tool_call(call)
        read, written = figure(chunk.get("prompt_eval_count")), figure(chunk.get("eval_count"))
        yield Done("", 0.0, read, written, chunk.get("done_reason") == "length")


def seconds_a_token(chunk_times: Sequence[object]) -> float:
    """The usual gap between a reply's chunks, or 0 where their times do not tell."""
    with suppress(ValueError, TypeError):
        times = [datetime.fromisoformat(str(each)) for each in chunk_times]
        return median((later - earlier).total_seconds() for earlier, later in pairwise(times))
    return 0


def _tool_call(call: object) -> ToolCall:
    match call:
        case {"function": dict(function), **rest}:
            return ToolCall(str(function.get("name")), function.get("arguments"), str(rest.get("id", "")))
    return ToolCall("", None)
