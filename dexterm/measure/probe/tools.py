"""One whole tool round trip: a call, its result, and an answer that uses the result."""

import asyncio
import json
import re
from contextlib import aclosing
from typing import Literal, NamedTuple

from dexterm.core.firewall import Untrusted
from dexterm.engines.ollama import KEEP_ALIVE, THINKING_TOKENS
from dexterm.engines.ollama_host import Json, LocalModel, OllamaHost
from dexterm.engines.session import EngineError

Outcome = Literal[
    "works",
    "unsupported",
    "never_calls",
    "empty_reply",
    "wrong_call",
    "repeats_call",
    "leaks_template",
    "ignores_result",
    "error",
]

TURN_TIMEOUT_S = 300
REPLY_TOKENS = 128
_NAME, _SYMBOL, _HOLDERS = "get_holder_count", "DOG", 7319
_TOOL = {
    "type": "function",
    "function": {
        "name": _NAME,
        "description": "Count the wallets that hold a coin.",
        "parameters": {
            "type": "object",
            "properties": {"symbol": {"type": "string", "description": "The coin's symbol."}},
            "required": ["symbol"],
        },
    },
}
_SEEN: dict[Outcome, str] = {
    "works": "called the tool, and answered from its result",
    "unsupported": "has no tool calling, so the analyst answers from the dossier alone",
    "never_calls": "advertises tools, but answered without calling one",
    "empty_reply": "gave neither an answer nor a call that the server could read",
    "wrong_call": "called a tool that was not offered, or gave the wrong arguments",
    "repeats_call": "called the tool, then repeated the call after the result",
    "leaks_template": "called the tool, then leaked its chat template into the answer",
    "ignores_result": "called the tool, then did not use its result",
    "error": "failed",
}
_LEAK = re.compile(r"\A\s*assistant\s*(\n|:|\Z)|<\|\w+\|>|</?tool_(call|response)>|\[/?(INST|TOOL_\w+)\]")


class ToolRoundTrip(NamedTuple):
    outcome: Outcome
    said: str = ""  # the model's last words, or the server's error

    @property
    def detail(self) -> str:
        return _SEEN[self.outcome] + (f': "{Untrusted(self.said).shown(120)}"' if self.said.strip() else "")


def leaks_template(text: str) -> bool:
    """Whether a role's name or a template's marker came out as the model's own words."""
    return bool(_LEAK.search(text))


async def round_trip(host: OllamaHost, model: LocalModel, ctx: int) -> ToolRoundTrip:
    if "tools" not in model.capabilities:
        return ToolRoundTrip("unsupported")
    try:
        return await _converse(host, model, ctx)
    except EngineError as error:
        return ToolRoundTrip("error", error.cause)
    except TimeoutError:
        return ToolRoundTrip("error", f"no reply in {TURN_TIMEOUT_S} s")


async def _converse(host: OllamaHost, model: LocalModel, ctx: int) -> ToolRoundTrip:
    messages: list[Json] = [{"role": "user", "content": f"How many wallets hold the coin {_SYMBOL}?"}]
    text, calls = await _turn(host, model, ctx, messages)
    if not calls:
        return ToolRoundTrip("never_calls" if text.strip() else "empty_reply", text)
    match calls[0]:
        case {"function": {"name": name, "arguments": {"symbol": str(symbol)}}} if (
            name == _NAME and _SYMBOL in symbol.upper()
        ):
            result = {"role": "tool", "tool_name": _NAME, "content": json.dumps({"holders": _HOLDERS})}
        case call:
            return ToolRoundTrip("wrong_call", json.dumps(call))
    messages += [
        {"role": "assistant", "content": "", "tool_calls": calls[:1]},
        result | {"tool_call_id": calls[0].get("id", "")},
    ]
    text, calls = await _turn(host, model, ctx, messages)
    if calls:
        return ToolRoundTrip("repeats_call")
    if leaks_template(text):
        return ToolRoundTrip("leaks_template", text)
    return ToolRoundTrip("works" if str(_HOLDERS) in text.replace(",", "") else "ignores_result", text)


async def _turn(
    host: OllamaHost, model: LocalModel, ctx: int, messages: list[Json]
) -> tuple[str, list[Json]]:
    # Some models think even when told not to. A reply that outgrew the window would slide the question out.
    tokens = min(REPLY_TOKENS + THINKING_TOKENS * ("thinking" in model.capabilities), ctx // 2)
    body = {
        "model": model.name,
        "messages": messages,
        "tools": [_TOOL],
        "think": False,
        "truncate": False,
        "keep_alive": KEEP_ALIVE,
        "options": {"num_ctx": ctx, "num_predict": tokens, "temperature": 0},
    }
    text = ""
    calls: list[Json] = []
    async with asyncio.timeout(TURN_TIMEOUT_S), aclosing(host.chat(body)) as chunks:
        async for chunk in chunks:
            if isinstance(message := chunk.get("message"), dict):
                text += str(message.get("content") or "")
                calls += message.get("tool_calls") or []
    return text, calls
