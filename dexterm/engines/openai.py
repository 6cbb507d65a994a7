"""The engine for any local server with OpenAI's chat API, such as llama.cpp, LM Studio or vLLM."""

import hashlib
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext, suppress
from functools import cached_property

from dexterm.engines.engine import Done, EngineError, Json, ModelRequest
from dexterm.engines.guard import Bill, billing
from dexterm.engines.host import Fixes, does_not_fit
from dexterm.engines.local import LocalEngine, given, is_exact, prompt_tokens
from dexterm.engines.ollama_host import DEFAULT_CTX, OllamaHost, refuse_cloud
from dexterm.engines.openai_host import BROKEN_OFF, OpenAIHost, ServedModel
from dexterm.engines.spending import assumed_usd
from dexterm.engines.thinking import Raw, is_gpt_oss, opens_thought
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
