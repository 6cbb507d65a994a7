"""The fakes, set behind the real adapters. No other module of dexterm imports them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from dexterm.core import decision
from dexterm.core.events import Reply
from dexterm.core.prompts import Briefing
from dexterm.core.strict_json import read_json
from dexterm.engines.claude import ClaudeSession
from dexterm.engines.codex import CodexSession
from dexterm.engines.ollama import OllamaSession
from dexterm.engines.process import ProgramSession
from dexterm.engines.session import Session
from dexterm.measure.parity.trading import Heard, Received
from dexterm_fakes import ClaudeShim, CodexShim, FakeOllama, Fault, Model, Request, ToolCall, Turn
from dexterm_fakes import Reply as FakeReply

# The analyst is imported only for a chat's tape, so that a run's parity does not wait for it.
if TYPE_CHECKING:
    from dexterm.analyst.turn import Chat
    from dexterm.measure.parity.chats import ChatExchange

MODEL = "fake-tools"
CHAT_MODEL, CHAT_CTX = "fake-chat", 2**20
MCP_PREFIX = "mcp__dexterm__"
FITS_THE_BUDGET_CHARS = 120


def _as_ollama_says_it(text: str) -> str:
    """The same reply under Ollama's schema. A decision that is not one JSON object is left out."""
    comment, decided = decision.split(text)
    with suppress(ValueError, RecursionError):
        if decided and len(decided) <= decision.MAX_DECISION_CHARS:
            tight = json.dumps(read_json(decided), separators=(",", ":"))
            if tight.startswith("{") and len(tight) <= FITS_THE_BUDGET_CHARS:
                return f'{{"decision":{tight},"comment":{json.dumps(comment[:FITS_THE_BUDGET_CHARS])}}}'
    return json.dumps({"comment": comment[:20]}) if text.strip() else ""


def _answer_as_scripted(exchange: "ChatExchange", request: Request) -> FakeReply:
    """Every call in one reply, then the last message, or a fault where the turn had none."""
    if exchange.calls and request.chat.tools and not any(m.role == "tool" for m in request.chat.messages):
        return FakeReply(tool_calls=[ToolCall(*call) for call in _calls(exchange)])
    if exchange.text is None:
        return FakeReply(fault=Fault.http(500, "failed"))
    return FakeReply(exchange.verdict_json if request.chat.format else exchange.text)


def _calls(exchange: "ChatExchange") -> list[tuple[str, Any]]:
    return [(call.tool.raw, call.arguments) for call, _ in exchange.calls]


class OllamaStandIn:
    def __init__(self, fake: FakeOllama) -> None:
        self.fake = fake

    def session(self, briefing: Briefing) -> Session:
        return OllamaSession(briefing, MODEL, self.fake.url)

    def will_give(self, reply: Reply) -> None:
        fault = None if reply.error is None else Fault.http(500, reply.error or "failed")
        self.fake.respond_with(lambda _: FakeReply(_as_ollama_says_it(reply.text.raw), fault=fault))

    def take_received(self) -> list[Received]:
        bodies = [request.json for request in self.fake.requests if request.path == "/api/chat"]
        self.fake.requests.clear()
        contents = [[message["content"] for message in body["messages"]] for body in bodies]
        return [Received("\n".join(each[:-1]), each[-1]) for each in contents]

    def chat(self) -> "Chat":
        from dexterm.analyst.local import OllamaChat

        # Its parser hands on a call to any tool, and its window is one that nothing is trimmed for.
        self.fake.add(Model(CHAT_MODEL, parser="builtin", context_length=CHAT_CTX))
        return OllamaChat(CHAT_MODEL, self.fake.url, CHAT_CTX)

    def will_play(self, exchange: "ChatExchange") -> None:
        self.fake.respond_with(partial(_answer_as_scripted, exchange))

    def take_heard(self) -> Heard:
        bodies = [request.json for request in self.fake.requests if request.path == "/api/chat"]
        self.fake.requests.clear()
        rules, message = (each["content"] for each in bodies[0]["messages"][:2])
        tools = [tool["function"]["name"] for tool in bodies[0].get("tools", ())]
        longest = max((body["messages"] for body in bodies), key=len)
        results = [each["content"] for each in longest if each.get("tool_name") in tools]
        return Heard(rules, message, tools, results)


class ShimStandIn:
    def __init__(self, shim: ClaudeShim | CodexShim, adapter: type[ProgramSession]) -> None:
        self.shim, self._adapter = shim, adapter

    def session(self, briefing: Briefing) -> Session:
        return self._adapter(briefing)

    def will_give(self, reply: Reply) -> None:
        turn = Turn(reply.text.raw) if reply.error is None else Turn(reply.error, fault="is_error")
        self.shim.respond_with(lambda _: turn)

    def take_received(self) -> list[Received]:
        requests, self.shim.requests = self.shim.requests, []
        return [Received(each.system or "", "\n".join([each.prompt, *each.attachments])) for each in requests]

    def chat(self) -> "Chat":
        from dexterm.analyst.hosted import ClaudeChat, CodexChat

        return ClaudeChat() if isinstance(self.shim, ClaudeShim) else CodexChat()

    def will_play(self, exchange: "ChatExchange") -> None:
        fault: Literal["is_error"] | None = "is_error" if exchange.text is None else None
        self.shim.respond_with(lambda _: Turn(exchange.text or "", _calls(exchange), fault=fault))

    def take_heard(self) -> Heard:
        [request], self.shim.requests = self.shim.requests, []
        tools = [tool.removeprefix(MCP_PREFIX) for tool in request.tools]
        results = [result.text for result in request.tool_results if result.name in request.tools]
        return Heard(request.system or "", "\n".join([request.prompt, *request.attachments]), tools, results)


@contextmanager
def _environment(**only: str) -> Iterator[None]:
    """The adapters find their programs and logins through the environment, so it holds only the shims."""
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(only)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


@contextmanager
def stand_ins() -> Iterator[dict[str, OllamaStandIn | ShimStandIn]]:
    with (
        FakeOllama() as fake,
        ClaudeShim() as claude,
        CodexShim() as codex,
        _environment(PATH=f"{claude.bin_dir}{os.pathsep}{codex.bin_dir}", HOME=str(claude.bin_dir)),
    ):
        yield {
            "ollama": OllamaStandIn(fake),
            "claude": ShimStandIn(claude, ClaudeSession),
            "codex": ShimStandIn(codex, CodexSession),
        }
