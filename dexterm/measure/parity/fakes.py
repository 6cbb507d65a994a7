"""The fakes, set behind the real adapters. No other module of dexterm imports them."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec import structs

from dexterm.core import decision
from dexterm.core.answers import read_answer
from dexterm.core.events import Reply
from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask
from dexterm.core.strict_json import read_json
from dexterm.engines.choose import engine_class, model_session
from dexterm.engines.engine import Engine, Json
from dexterm.engines.session import Session
from dexterm.home.ai import AiSettings
from dexterm.home.engine_table import ENGINES
from dexterm.home.temporary import watching
from dexterm_fakes import ClaudeShim, CodexShim, FakeOllama, Fault, Model, Request, ToolCall, Turn
from dexterm_fakes import Reply as FakeReply
from dexterm_fakes.ollama.ready_made import plain

# The analyst is imported only for a chat's tape, so that a run's parity does not wait for it.
if TYPE_CHECKING:
    from dexterm.measure.parity.chats import ChatExchange

MODEL = "fake-tools"
CHAT_MODEL, CHAT_CTX = "fake-chat", 2**20
MCP_PREFIX = "mcp__dexterm__"
FITS_THE_BUDGET_CHARS = 120
_AS_JSON = 'Answer a card with one JSON object: "decision" first, then a "comment" of a few words.'
# The fields of a request that hold text, and are either compared or never reach a model.
_ACCOUNTED_FOR = ("messages", "tools", "format", "response_format", "model", "keep_alive", "reasoning_effort")


class Received(NamedTuple):
    """All of a request that a model could read or be held to, as it reached the fake."""

    briefing: str
    card: str
    extras: str  # tools, a schema, attachments and earlier turns


class Heard(NamedTuple):
    """What reached the fake in one turn of a chat."""

    rules: str
    message: str
    tools: list[str]
    results: list[str]  # of the tools that were offered
    others: list[str]  # every other text, in any request of the turn


def _as_ollama_says_it(text: str) -> str:
    """The same reply under Ollama's schema. A decision that is not one JSON object is left out."""
    comment, decided = decision.split(text)
    with suppress(ValueError, RecursionError):
        if decided and len(decided) <= decision.MAX_DECISION_CHARS:
            tight = json.dumps(read_json(decided), separators=(",", ":"))
            if tight.startswith("{") and len(tight) <= FITS_THE_BUDGET_CHARS:
                return f'{{"decision":{tight},"comment":{json.dumps(comment[:FITS_THE_BUDGET_CHARS])}}}'
    return json.dumps({"comment": comment[:20]}) if text.strip() else ""


def _as_one_word(reply: Reply) -> FakeReply:
    """The same answer from a server that is asked for a single token. One that was not valid stays so."""
    try:
        word = "yes" if read_answer(structs.replace(reply, p_yes=None)).p_yes else "no"
    except decision.Malformed:
        return FakeReply("Perhaps" if reply.text.raw.strip() else "")
    return FakeReply(word, odds={} if reply.p_yes is None else {"yes": reply.p_yes, "no": 1 - reply.p_yes})


def _answer_as_scripted(exchange: "ChatExchange", request: Request) -> FakeReply:
    """Every call in one reply, then the last message, or a fault where the turn had none."""
    if exchange.calls and request.chat.tools and not any(m.role == "tool" for m in request.chat.messages):
        return FakeReply(tool_calls=[ToolCall(*call) for call in _calls(exchange)])
    if exchange.text is None:
        return FakeReply(fault=Fault.http(500, "failed"))
    return FakeReply(exchange.verdict_json if request.chat.format else exchange.text)


def _calls(exchange: "ChatExchange") -> list[tuple[str, Any]]:
    return [(call.tool.raw, call.arguments) for call, _ in exchange.calls]


def _transcribed(turns: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{role}: {content}" for role, content in turns)


def _unknown_fields(request: Request) -> Json:
    """Numbers and switches are each server's own settings. Any other text could be words for the model."""
    fields = request.json.items()
    return {name: value for name, value in fields if name not in _ACCOUNTED_FOR and _holds_text(value)}


def _holds_text(value: object) -> bool:
    if isinstance(value, dict):
        return _holds_text(list(value.values()))
    return any(map(_holds_text, value)) if isinstance(value, list) else isinstance(value, str)


class OllamaStandIn:
    def __init__(self, fake: FakeOllama, adapter: type[Engine]) -> None:
        self.fake, self._adapter = fake, adapter

    def session(self, briefing: Briefing) -> Session:
        return model_session(self._adapter(AiSettings(host=self.fake.url), MODEL), briefing)

    def will_give(self, reply: Reply) -> None:
        fault = None if reply.error is None else Fault.http(500, reply.error or "failed")
        is_question = reply.phase == "question"
        said = _as_one_word(reply) if is_question else FakeReply(_as_ollama_says_it(reply.text.raw))
        self.fake.respond_with(lambda _: replace(said, fault=fault))

    def will_warm(self) -> None:
        self.fake.respond_with(plain)

    def expected(self, briefing: Briefing, ask: Ask) -> Received:
        """Written apart from the session's own code, so that a change there shows."""
        turns = [("system", briefing.rules if briefing.only_questions else f"{briefing.rules}\n\n{_AS_JSON}")]
        for example in briefing.turns():
            answer = json.dumps(
                {"decision": example.decision, "comment": example.comment}, separators=(",", ":")
            )
            turns += [("user", example.card), ("assistant", answer if example.decision else example.comment)]
        if ask.question:
            return Received(_transcribed(turns), ask.card, json.dumps(["user", None, [], [], {}]))
        fields = {"decision": decision.grammar(ask.phase), "comment": {"type": "string", "maxLength": 120}}
        schema = {
            "type": "object",
            "properties": fields,
            "required": [*fields],
            "additionalProperties": False,
        }
        return Received(
            _transcribed(turns), ask.card, json.dumps(["user", schema, [], [], {}], sort_keys=True)
        )

    def _take(self) -> list[Request]:
        requests = [request for request in self.fake.requests if request.prompt]
        self.fake.requests.clear()
        return requests

    def take_received(self) -> list[Received]:
        received = []
        for request in self._take():
            chat = request.chat
            *earlier, card = chat.messages
            calls = [call.name for message in chat.messages for call in message.tool_calls]
            extras = json.dumps(
                [card.role, chat.format, chat.tools, calls, _unknown_fields(request)], sort_keys=True
            )
            received.append(
                Received(_transcribed((m.role, m.content) for m in earlier), card.content, extras)
            )
        return received

    def engine(self) -> Engine:
        # Its parser hands on a call to any tool, and its window is one that nothing is trimmed for.
        self.fake.add(Model(CHAT_MODEL, parser="builtin", context_length=CHAT_CTX))
        return self._adapter(AiSettings(host=self.fake.url, ctx=CHAT_CTX), CHAT_MODEL)

    def will_play(self, exchange: "ChatExchange") -> None:
        self.fake.respond_with(partial(_answer_as_scripted, exchange))

    def take_heard(self) -> Heard:
        requests = self._take()
        first, longest = requests[0].chat, max((request.chat.messages for request in requests), key=len)
        rules, message = (each.content for each in first.messages[:2])
        tools = [tool["function"]["name"] for tool in first.tools]
        called = (call.name for each in longest for call in each.tool_calls)
        given = (each.content for each in longest if each.role == "tool")
        results = [text for name, text in zip(called, given, strict=False) if name in tools]
        others = [each.content for request in requests for each in request.chat.messages]
        others += [json.dumps(fields) for fields in map(_unknown_fields, requests) if fields]
        return Heard(rules, message, tools, results, others)


class ShimStandIn:
    def __init__(self, shim: ClaudeShim | CodexShim, adapter: type[Engine]) -> None:
        self.shim, self._adapter = shim, adapter

    def engine(self) -> Engine:
        """It finds its program and its login through the environment, so that holds only the shim."""
        return self._adapter(AiSettings(), env=dict.fromkeys(("PATH", "HOME"), str(self.shim.bin_dir)))

    def session(self, briefing: Briefing) -> Session:
        return model_session(self.engine(), briefing)

    def will_give(self, reply: Reply) -> None:
        turn = Turn(reply.text.raw) if reply.error is None else Turn(reply.error, fault="is_error")
        self.shim.respond_with(lambda _: turn)

    def will_warm(self) -> None:
        """A program is not warmed."""

    def expected(self, briefing: Briefing, ask: Ask) -> Received:
        return Received(briefing.as_text(), ask.card, "")

    def take_received(self) -> list[Received]:
        requests, self.shim.requests = self.shim.requests, []
        return [
            Received(
                each.system or "", each.prompt, "\n".join([*each.attachments, *each.history, *each.tools])
            )
            for each in requests
        ]

    def will_play(self, exchange: "ChatExchange") -> None:
        fault: Literal["is_error"] | None = "is_error" if exchange.text is None else None
        self.shim.respond_with(lambda _: Turn(exchange.text or "", _calls(exchange), fault=fault))

    def take_heard(self) -> Heard:
        [request], self.shim.requests = self.shim.requests, []
        tools = [tool.removeprefix(MCP_PREFIX) for tool in request.tools]
        results = [result.text for result in request.tool_results if result.name in request.tools]
        return Heard(
            request.system or "", request.prompt, tools, results, [*request.attachments, *request.history]
        )


StandIn = OllamaStandIn | ShimStandIn  # a fake at the far end of one engine's real adapter


@contextmanager
def stand_ins() -> Iterator[dict[str, StandIn]]:
    """A program's fake is the shim of its name. The fake Ollama speaks each local server's API."""
    shims: dict[str, type[ClaudeShim | CodexShim]] = {"claude": ClaudeShim, "codex": CodexShim}
    found: dict[str, StandIn] = {}
    with ExitStack() as stack:
        for adapter in map(engine_class, ENGINES):
            if adapter.hosted:
                stack.enter_context(shim := shims[adapter.name]())
                stack.enter_context(watching())(str(shim.bin_dir))
                found[adapter.name] = ShimStandIn(shim, adapter)
            else:  # one each, since the engines are asked side by side
                found[adapter.name] = OllamaStandIn(stack.enter_context(FakeOllama(window=CHAT_CTX)), adapter)
        yield found
