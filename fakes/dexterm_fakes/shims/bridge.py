"""Plays a shim's script to a real `claude`, as the model behind a fake /v1/messages."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dexterm_fakes.ollama import replies
from dexterm_fakes.ollama.fake import FakeOllama
from dexterm_fakes.ollama.faults import Fault
from dexterm_fakes.ollama.replies import Reply, ToolCall
from dexterm_fakes.shims.programs.claude_tools import STRUCTURED_OUTPUT
from dexterm_fakes.shims.shim import Shim
from dexterm_fakes.shims.turns import Request, ToolResult, Turn

_STATUSES = {"rate_limit": 429, "logged_out": 401, "is_error": 500}
_REMINDER = "<system-reminder>"
_INTERRUPTED = "[Request interrupted by user"
_SESSIONS_AT_ONCE = 64


@dataclass
class _Playing:
    request: Request
    steps: Iterator[Reply]
    last_call: str = ""


class Bridge:
    """`with Bridge(shim) as url:` serves the script. One turn takes a request for each of its tool calls."""

    def __init__(self, shim: Shim) -> None:
        self._shim = shim
        self._sessions: dict[str, _Playing] = {}
        self._fake = FakeOllama(any_model=True, slots=_SESSIONS_AT_ONCE)
        self._fake.respond_with(self._reply)

    def __enter__(self) -> str:
        self._fake.start()
        return self._fake.url

    def __exit__(self, *_: object) -> None:
        self._fake.stop()

    async def _reply(self, asked: replies.Request) -> Reply:
        # Claude Code tries a new model with a request for one token, which is no turn.
        if asked.json.get("max_tokens") == 1:
            return Reply("Hi")
        session = asked.headers.get("x-claude-code-session-id", "")
        blocks = _blocks(next(each for each in reversed(asked.json["messages"]) if each["role"] == "user"))
        results = [block for block in blocks if block["type"] == "tool_result"]
        playing = self._sessions.get(session)
        if playing and results and not _prompts(blocks):
            failed = bool(results[-1].get("is_error"))
            playing.request.tool_results.append(ToolResult(playing.last_call, _text(results[-1]), failed))
        else:
            request = _request(asked, blocks, playing.request if playing else None)
            turn = await asyncio.to_thread(self._shim.answer, request)
            playing = self._sessions[session] = _Playing(request, _steps(turn, request.tools))
            await (asyncio.Event().wait() if turn.fault == "hang" else asyncio.sleep(turn.delay_s))
        reply = next(playing.steps, Reply())
        playing.last_call = reply.tool_calls[0].name if reply.tool_calls else ""
        return reply


def _steps(turn: Turn, offered: list[str]) -> Iterator[Reply]:
    for asked, arguments in turn.tool_calls:
        name = next((full for full in offered if full.split("__", 2)[2:] == [asked]), asked)
        yield Reply(tool_calls=[ToolCall(name, arguments)])
    if turn.fault in _STATUSES:
        yield Reply(fault=Fault.http(_STATUSES[turn.fault], turn.text or str(turn.fault)))
    elif turn.fault in ("cut", "crash", "garbage"):
        yield Reply(turn.text, fault="cut")
    elif STRUCTURED_OUTPUT in offered and turn.text.lstrip().startswith("{"):
        yield Reply(tool_calls=[ToolCall(STRUCTURED_OUTPUT, json.loads(turn.text))])
    yield Reply(turn.text)


def _request(asked: replies.Request, blocks: list[dict[str, Any]], earlier: Request | None) -> Request:
    """The process is not seen from here, so its fields are empty."""
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    return Request(
        argv=[],
        env={},
        cwd="",
        pid=0,
        stdin=b"",
        prompt=(_prompts(blocks) or [""])[-1],
        system=_text({"content": asked.json.get("system", "")}),
        history=[*earlier.history, earlier.prompt] if earlier else [],
        attachments=[text for text in texts if text.startswith(_REMINDER)],
        tools=[tool["name"] for tool in asked.json.get("tools", [])],
    )


def _blocks(holder: dict[str, Any]) -> list[dict[str, Any]]:
    content = holder.get("content", "")
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _text(holder: dict[str, Any]) -> str:
    return "\n".join(block["text"] for block in _blocks(holder) if block["type"] == "text")


def _prompts(blocks: list[dict[str, Any]]) -> list[str]:
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    return [text for text in texts if not text.startswith((_REMINDER, _INTERRUPTED))]
