"""What a request demands of a model in words, where no grammar enforces it: a tool call, or a schema.

Real Ollama ignores `tool_choice`, and a capable model calls the tool anyway. The default model acts as one.
"""

import json
import re
from itertools import islice
from typing import Any

from dexterm_fakes.ollama.replies import Request, ToolCall
from dexterm_fakes.ollama.schemas import sample

# pydantic-ai ends a run through a tool of this name, and on some models does not send `tool_choice`.
_OUTPUT_TOOL = "final_result"
_SCHEMA_START = re.compile(
    r'\{\s*"(?:\$defs|\$schema|additionalProperties|definitions|description|items|properties|required|title|type)"'
)
# A failed parse costs a pass over the prompt.
_MAX_TRIES = 100


def forced_call(request: Request) -> ToolCall | None:
    """The call that the request leaves the model no way round."""
    body = request.json
    if not request.chat.tools or not isinstance(body, dict):
        return None
    tools = _offered(body.get("tools") or [])
    name = _forced_name(body.get("tool_choice"), list(tools), request)
    if name is None or name not in tools:
        return None
    return ToolCall(name, sample({**tools[name], "type": "object"}))


def _offered(tools: list[Any]) -> dict[str, dict[str, Any]]:
    """Each tool's schema as the client wrote it. Ollama drops the bounds, which the client still checks."""
    functions = [tool.get("function") or tool for tool in tools if isinstance(tool, dict)]
    return {
        each["name"]: each.get("parameters") or each.get("input_schema") or {}
        for each in functions
        if isinstance(each.get("name"), str)
    }


def _forced_name(choice: object, names: list[str], request: Request) -> str | None:
    output = next((name for name in names if name.startswith(_OUTPUT_TOOL)), None)
    match choice:
        case "none" | {"type": "none"}:
            return None
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return name
        case "required" | "any" | {"type": "any"} if names and not output:
            # Taking each tool in turn lets a loop that waits for one of them end.
            called = {call.name for message in request.chat.messages for call in message.tool_calls}
            return next((name for name in names if name not in called), names[-1])
    return output


def prompted_json(request: Request) -> str | None:
    """A value for the last JSON schema in the prompt. An earlier one is often an example."""
    if request.chat.format not in (None, "", "json"):
        return None
    for message in reversed(request.chat.messages):
        words = message.content.lower()
        asks_for_json = request.chat.format == "json" or "json" in words or "schema" in words
        if message.role in ("system", "user") and asks_for_json:
            for schema in reversed(_schemas(message.content)):
                if (value := sample(schema)) != {}:
                    return json.dumps(value, ensure_ascii=False)
    return None


def _schemas(text: str) -> list[dict[str, Any]]:
    found, read_to, decoder = [], 0, json.JSONDecoder()
    starts = (each.start() for each in _SCHEMA_START.finditer(text) if each.start() >= read_to)
    for start in islice(starts, _MAX_TRIES):
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get("properties"), dict) or isinstance(value.get("items"), dict):
            found.append(value)
            read_to = end
    return found
