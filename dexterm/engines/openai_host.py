"""OpenAI's chat API, as llama.cpp, LM Studio, vLLM and hosted services speak it."""

import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import msgspec

from dexterm.engines.engine import Done, EngineError, Json, ToolCall, figure, token_odds
from dexterm.engines.host import GENERATING, Fixes, Host, does_not_fit, lines
from dexterm.engines.thinking import Raw, Written

BROKEN_OFF = ("content_filter", "error", "abort")
_Calls = dict[tuple[int | None, object], ToolCall]  # by index and id
_OVERFLOW = re.compile(r"(available|maximum|exceeds the) context|context (length|size) (of only|has been)")


class KeyRefused(EngineError):
    pass


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = None


class _Call(msgspec.Struct):
    function: _Function = msgspec.field(default_factory=_Function)
    index: int | None = None
    id: str | None = None


class _Part(msgspec.Struct):
    type: str = ""
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    tool_calls: list[_Call] | None = None


class _Choice(msgspec.Struct):
    delta: _Message | None = None
    message: _Message | None = None
    logprobs: Json | None = None
    finish_reason: str | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: Json | None = None


@dataclass(frozen=True)
class ServedModel:
    """What a server says of a model. The API has no field for any of it, so each server has its own."""

    window: int | None = None
    refuses_overflow: bool = False  # otherwise a long prompt may be cut without a word
    reserves_reply: bool = False  # whether the prompt and the whole budget must fit together
    has_tools: bool = True
    template: str | None = None
    family: str = ""
    marks: list[object] = field(default_factory=list)  # whatever tells its weights from others


class OpenAIHost(Host):
    """`prefix` stands between `url` and the API's own routes."""

    api = "OpenAI"

    def __init__(self, url: str, title: str, fixes: Fixes, key: str = "", prefix: str = "/v1") -> None:
        super().__init__(url, title, fixes, key)
        self.prefix = prefix

    async def models(self) -> dict[str, Json]:
        answer = await self.call(f"{self.prefix}/models")
        if "data" not in answer:
            raise self._foreign()
        return _by_id(answer["data"])

    async def describe(self, name: str, listed: Json) -> ServedModel:
        """`listed` is the model's entry in `models`."""
        if window := _tokens(listed.get("max_model_len")):  # vLLM
            root = str(listed.get("root") or name)
            return ServedModel(window, refuses_overflow=True, reserves_reply=True, family=root, marks=[root])
        # A llama.cpp that routes between models lists each one's status, and must be told which is meant.
        query = f"?{urlencode({'model': name})}" if "status" in listed else ""
        match await self._optional(f"/props{query}"):
            case {"default_generation_settings": {"n_ctx": n_ctx}, **props}:
                return _by_llama_cpp(n_ctx, props, listed)
        own = _by_id((await self._optional("/api/v0/models")).get("data")).get(name, {})  # LM Studio
        marks = [own[key] for key in ("publisher", "arch", "quantization") if key in own]
        return ServedModel(
            _tokens(own.get("loaded_context_length")), family=str(own.get("arch")), marks=marks
        )

    async def reply(self, body: Json) -> AsyncGenerator[Raw]:
        """One reply, streamed or whole as `body` asks. Closing this stops the generation."""
        calls: _Calls = {}
        usage: Json = {}
        reason = None
        async with aclosing(self._chunks(body)) as chunks:
            async for chunk in chunks:
                usage = chunk.usage or usage
                for choice in (chunk.choices or [])[:1]:
                    message = choice.delta or choice.message or _Message()
                    reason = choice.finish_reason or reason or ""
                    yield _written(message, choice.logprobs or {})
                    for call in message.tool_calls or ():
                        _add_to(calls, call)
        if reason is None:
            raise EngineError(f"{self.who} sent no answer.", self.fixes.address)
        if reason != "length":  # half a call is none
            for each in calls.values():
                yield each._replace(arguments=_parsed(each.arguments))
        read, written = figure(usage.get("prompt_tokens")), figure(usage.get("completion_tokens"))
        yield Done("", figure(usage.get("cost")), read, written, reason == "length", reason=reason)

    async def _chunks(self, body: Json) -> AsyncGenerator[_Chunk]:
        async with aclosing(self._read(f"{self.prefix}/chat/completions", body, GENERATING)) as raw:
            whole = []
            async for line in lines(raw):
                name, _, data = line.partition(b":")
                if name == b"data":
                    if data.strip() == b"[DONE]":
                        return
                    yield self._typed(self._object(data, body), _Chunk)
                elif name == b"error":  # as older builds of llama.cpp report one
                    raise self._refusal(200, self.shown(data.decode(errors="replace")), body)
                elif name not in (b"", b"event", b"id", b"retry"):
                    whole.append(line)
        if whole:
            yield self._typed(self._object(b"\n".join(whole), body), _Chunk)

    async def _optional(self, path: str) -> Json:
        try:
            return await self.call(path)
        except KeyRefused:
            raise
        except EngineError:
            return {}

    def _refusal(self, status: int, text: str, body: Json) -> EngineError:
        if _OVERFLOW.search(text):
            return does_not_fit(self.fixes.window)
        if status == 401:
            return KeyRefused(f"{self.who} wants a key, or another one (401): {text}", self.fixes.key)
        if status == 404 or text.startswith("Unexpected endpoint"):
            return self._failure(status, text, self.fixes.address)
        fixes = {429: "Wait for the limit to reset.", 503: "If it is loading its model, wait and try again."}
        return self._failure(status, text, fixes.get(status, ""))


def _by_id(listed: object) -> dict[str, Json]:
    entries = listed if isinstance(listed, list) else []
    return {str(entry["id"]): entry for entry in entries if isinstance(entry, dict) and "id" in entry}


def _tokens(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None


def _by_llama_cpp(n_ctx: object, props: Json, listed: Json) -> ServedModel:
    template, caps, meta = props.get("chat_template"), props.get("chat_template_caps"), listed.get("meta")
    sizes = [meta.get("n_params"), meta.get("size")] if isinstance(meta, dict) else []
    return ServedModel(
        _tokens(n_ctx),
        refuses_overflow=True,
        has_tools=not isinstance(caps, dict) or caps.get("supports_tools") is not False,
        template=template if isinstance(template, str) else None,
        family="gpt-oss" if "<|channel|>" in str(template) else "",
        marks=[props.get("model_path"), template, *sizes],
    )


def _written(message: _Message, logprobs: Json) -> Written:
    content = message.content or ""
    parts = [_Part("text", content)] if isinstance(content, str) else content
    thinking = message.reasoning_content or message.reasoning or any(p.type == "thinking" for p in parts)
    text = "".join(part.text for part in parts if part.type == "text")
    return Written(text, token_odds(logprobs.get("content")), bool(thinking))


def _add_to(calls: _Calls, piece: _Call) -> None:
    """A stream sends a call's arguments in pieces under one index. Some servers give every call index 0."""
    key: tuple[int | None, object] = (piece.index, piece.id)
    if not (piece.id or piece.function.name):
        key = next((each for each in reversed(calls) if each[0] == piece.index), key)
    elif not piece.id:
        key = (piece.index, len(calls))
    call = calls.get(key, ToolCall(piece.function.name or "", "", piece.id or ""))
    more = piece.function.arguments or ""
    calls[key] = call._replace(
        arguments=call.arguments + (more if isinstance(more, str) else json.dumps(more))
    )


def _parsed(arguments: str) -> object:
    """What is not JSON stays text, which no tool takes."""
    with suppress(ValueError, RecursionError):
        return json.loads(arguments.strip() or "{}")
    return arguments
