"""OpenAI's chat API, as llama.cpp, LM Studio and vLLM speak it, and the engine that uses it."""

import hashlib
import json
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import msgspec

from dexterm.engines.engine import Done, EngineError, Json, ModelRequest, ToolCall, figure, token_odds
from dexterm.engines.guard import Bill, billing
from dexterm.engines.host import GENERATING, Fixes, Host, does_not_fit, lines
from dexterm.engines.local import LocalEngine, given, is_exact, prompt_tokens
from dexterm.engines.ollama_host import DEFAULT_CTX, OllamaHost, refuse_cloud
from dexterm.engines.spending import assumed_usd
from dexterm.engines.thinking import Raw, Written, is_gpt_oss, opens_thought
from dexterm.home.ai import full_name, is_here

# Never OPENAI_API_KEY, which is for OpenAI and must not go to another server.
KEY_VARIABLE = "DEXTERM_LOCAL_API_KEY"
UNTOLD_CTX = 4_096
_MAY_CHARGE = "The server is sent a key, so its requests count against the day's caps, at an assumed price."
_FIXES = Fixes(
    start="Start it, or name it:  dexterm ai host http://127.0.0.1:8080   (LM Studio: 1234; vLLM: 8000)",
    window="Start the server with a wider window, then allow it:  dexterm ai ctx TOKENS",
    key=f"Put the server's key in {KEY_VARIABLE}.",
)
# llama.cpp and LM Studio know the third name, and vLLM the fourth. Each ignores the other.
_NO_PENALTIES = {"presence_penalty": 0, "frequency_penalty": 0, "repeat_penalty": 1, "repetition_penalty": 1}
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


class OpenAICompatible(LocalEngine):
    name = "openai"
    title = "OpenAI-compatible"
    install = "dexterm ai engine openai (llama.cpp, LM Studio, vLLM)"
    choose_a_model = "See what the server has:  dexterm ai status\nThen choose it:  dexterm ai model NAME"
    _served = ServedModel()
    _is_ollama = _may_be_gateway = False
    _id = ""  # the model's name as the server spells it

    @cached_property
    def host(self) -> OpenAIHost:
        return self.keep(OpenAIHost(self.settings.host.removesuffix("/v1"), "The server", _FIXES, self._key))

    @property
    def _key(self) -> str:
        return self.env.get(KEY_VARIABLE, "").strip()

    @property
    def billed(self) -> bool:
        """A key may be paying a server elsewhere, or a gateway here, which names no weights of its own."""
        return bool(self._key) and (self._may_be_gateway or not is_here(self.settings.host))

    @property
    def notice(self) -> str | None:
        return " ".join(filter(None, [super().notice, _MAY_CHARGE if self.billed else None])) or None

    def is_installed(self) -> bool:
        """No program tells that a server was meant, so `auto` never takes it."""
        return False

    async def version(self) -> str:
        await self.host.models()
        return f"A server with OpenAI's chat API at {self.host.address}"

    async def check(self) -> None:
        served = self._served = await self._describe()
        wanted = self.settings.ctx
        self.ctx = min(wanted or DEFAULT_CTX, served.window) if served.window else wanted or UNTOLD_CTX
        self.has_tools, self._may_be_gateway = served.has_tools, not served.marks
        if served.template is None:
            self.may_think, self.starts_in_thought = True, None
        else:
            self.may_think = self._is_gpt_oss or "think" in served.template.lower()
            self.starts_in_thought = opens_thought(served.template)

    @property
    def _is_gpt_oss(self) -> bool:
        return is_gpt_oss(self.require_model(), self._served.family)

    async def _describe(self) -> ServedModel:
        refuse_cloud(self.model or "")
        models = await self.host.models()
        name = next((each for each in models if full_name(each) == full_name(self.model or "")), None)
        if name is None:
            lack = f'has no model "{self.model}"' if self.model else "answers, but no model is chosen"
            has = self.host.shown(", ".join(models)) or "none"
            raise EngineError(f"{self.host.who} {lack}. It has: {has}.", "Choose one:  dexterm ai model NAME")
        self._id = name
        served = await self.host.describe(name, models[name])
        return served if served.marks else await self._described_by_ollama(name) or served

    async def _described_by_ollama(self, name: str) -> ServedModel | None:
        """Ollama has this API too, and there it hides both its cloud and its cutting of a long prompt."""
        async with OllamaHost(self.host.url, self._key) as ollama:
            with suppress(EngineError):
                self._is_ollama = bool(await ollama.version())
            if not self._is_ollama:
                return None
            model = await ollama.model(name)
            window, digest = await ollama.load(name), await ollama.digest(name)
        has_tools = "tools" in model.capabilities
        template = None if "thinking" in model.capabilities else model.template
        return ServedModel(
            window, has_tools=has_tools, template=template, family=model.family, marks=[digest]
        )

    async def digest(self) -> str | None:
        """These servers give no digest, so this is a hash of what they do say about the weights."""
        marks = (await self._describe()).marks
        return hashlib.sha256(json.dumps(marks).encode()).hexdigest() if marks else None

    async def load(self) -> int | None:
        return self._served.window

    def body(self, request: ModelRequest) -> Json:
        body = {
            "model": self._id,
            "messages": [_message(each) for each in request.messages],
            "tools": request.tools or None,
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": self._budget(request),
            "temperature": request.temperature,
            **self._least_thinking(),
        }
        if request.schema:
            schema = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.top_logprobs:
            body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
        return given(body | _NO_PENALTIES if is_exact(request) else body)

    def _budget(self, request: ModelRequest) -> int | None:
        tokens, served = prompt_tokens(request.messages, request.tools), self._served
        window = served.window or self.ctx
        if tokens > window and not served.refuses_overflow:
            raise does_not_fit(_FIXES.window)
        if served.reserves_reply and tokens + (request.max_tokens or 0) > window:
            return None  # the reply then has whatever the prompt leaves
        return request.max_tokens

    def _least_thinking(self) -> Json:
        if self._is_gpt_oss:
            return {"reasoning_effort": "low", "chat_template_kwargs": {"reasoning_effort": "low"}}
        if not self.may_think:
            return {}
        if self._is_ollama:  # older releases of vLLM refuse this value
            return {"reasoning_effort": "none"}
        return {"chat_template_kwargs": {"enable_thinking": False}}

    async def generate(self, request: ModelRequest) -> AsyncGenerator[Raw]:
        """Each request is billed by itself, so that no warm-up or tool loop gets round the day's dollars."""
        body, read = self.body(request), prompt_tokens(request.messages, request.tools)
        most_usd = assumed_usd(read, request.max_tokens or self.ctx)
        async with (
            billing(self.purpose, most_usd) if self.billed else nullcontext(Bill()) as bill,
            aclosing(self.host.reply(body)) as pieces,
        ):
            async for piece in pieces:
                if isinstance(piece, Done):
                    if not piece.reason or piece.reason in BROKEN_OFF:
                        raise EngineError(f"{self.host.who} broke off its reply.", "Ask again.")
                    bill.cost_usd = piece.cost_usd or assumed_usd(piece.input_tokens, piece.output_tokens)
                yield piece


def _message(message: Json) -> Json:
    """A conversation is kept in Ollama's form, where a call's arguments are an object."""
    sent = {name: value for name, value in message.items() if name != "tool_name"}
    if calls := message.get("tool_calls"):
        sent["tool_calls"] = [_call(each["id"], **each["function"]) for each in calls]
    return sent


def _call(id: str, name: str, arguments: object) -> Json:
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": id, "type": "function", "function": function}
