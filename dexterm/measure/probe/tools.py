"""One whole tool round trip: a call, its result, and an answer that uses the result."""

import asyncio
import json
import re
from typing import Literal, NamedTuple

from dexterm.core.firewall import Untrusted
from dexterm.engines.engine import EngineError, Json, ModelRequest, ToolCall
from dexterm.engines.local import LocalEngine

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


async def round_trip(engine: LocalEngine) -> ToolRoundTrip:
    if not engine.has_tools:
        return ToolRoundTrip("unsupported")
    try:
        return await _converse(engine)
    except EngineError as error:
        return ToolRoundTrip("error", error.cause)
    except TimeoutError:
        return ToolRoundTrip("error", f"no reply in {TURN_TIMEOUT_S} s")


async def _converse(engine: LocalEngine) -> ToolRoundTrip:
    messages: list[Json] = [{"role": "user", "content": f"How many wallets hold the coin {_SYMBOL}?"}]
    text, calls = await _turn(engine, messages)
    if not calls:
        return ToolRoundTrip("never_calls" if text.strip() else "empty_reply", text)
    call = calls[0]
    symbol = call.arguments.get("symbol") if isinstance(call.arguments, dict) else None
    function = {"name": call.name, "arguments": call.arguments}
    if call.name != _NAME or not isinstance(symbol, str) or _SYMBOL not in symbol.upper():
        return ToolRoundTrip("wrong_call", json.dumps(function))
    result = json.dumps({"holders": _HOLDERS})
    messages += [
        {"role": "assistant", "content": "", "tool_calls": [{"id": call.id, "function": function}]},
        {"role": "tool", "tool_name": _NAME, "content": result, "tool_call_id": call.id},
    ]
    text, calls = await _turn(engine, messages)
    if calls:
        return ToolRoundTrip("repeats_call")
    if leaks_template(text):
        return ToolRoundTrip("leaks_template", text)
    return ToolRoundTrip("works" if str(_HOLDERS) in text.replace(",", "") else "ignores_result", text)


async def _turn(engine: LocalEngine, messages: list[Json]) -> tuple[str, list[ToolCall]]:
    request = ModelRequest(messages, [_TOOL], max_tokens=engine.reply_tokens(REPLY_TOKENS))
    async with asyncio.timeout(TURN_TIMEOUT_S):
        done, calls = await engine.complete(request)
    return done.text, calls
