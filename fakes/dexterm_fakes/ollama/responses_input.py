"""The `input` of a request to /v1/responses."""

from typing import Any

from dexterm_fakes.ollama import gojson
from dexterm_fakes.ollama.errors import Rejected, prefixed
from dexterm_fakes.ollama.gojson import ANY, STRING, Shape, array, struct
from dexterm_fakes.ollama.openai import check_image, parse_arguments
from dexterm_fakes.ollama.replies import Message, ToolCall

_RAW_LIST = Shape("[]json.RawMessage", (list,))
_ITEM_HEAD = struct(
    r'struct { Type string "json:\"type\""; Role string "json:\"role\"" }', type=STRING, role=STRING
)
_PART_HEAD = struct(r'struct { Type string "json:\"type\"" }', type=STRING)
_CALL = struct("openai.ResponsesFunctionCall", id=STRING, call_id=STRING, name=STRING, arguments=STRING)
_SUMMARY = array(struct("openai.ResponsesReasoningSummary", type=STRING, text=STRING))
_THOUGHT = struct("openai.ResponsesReasoningInput", id=STRING, summary=_SUMMARY, encrypted_content=STRING)
# For each type of item: the role that it takes, its shape, and the key of its content.
_ITEMS = {
    "message": ("", struct("struct {}", content=ANY), "content"),
    "function_call_output": ("tool", struct("struct {}", call_id=STRING, output=ANY), "output"),
    "function_call": ("assistant", _CALL, ""),
    "reasoning": ("assistant", _THOUGHT, ""),
}
_PARTS = {
    "input_text": struct("openai.ResponsesTextContent", text=STRING),
    "output_text": struct("openai.ResponsesOutputTextContent", text=STRING),
    "input_image": struct("openai.ResponsesImageContent", detail=STRING, file_id=STRING, image_url=STRING),
    "input_file": struct("openai.ResponsesFileContent", file_id=STRING, filename=STRING, file_data=STRING),
}


def _listed(value: Any, name: str) -> list[Any]:
    with prefixed(f"{name} must be a string or array"):
        return gojson.bind(value, _RAW_LIST) or []


def read_items(value: Any) -> list[dict[str, Any]]:
    if isinstance(value, str):
        value = [{"role": "user", "content": value}] if value else []
    return [_item(each, number) for number, each in enumerate(_listed(value, "input"))]


def to_messages(items: list[dict[str, Any]]) -> list[Message]:
    messages, thought = [], None
    for item in items:
        _check_attachments(item["parts"])
        if item["type"] == "reasoning":
            thought = item.get("encrypted_content")
            continue
        calls = []
        if item["type"] == "function_call":
            with prefixed("failed to parse function call arguments"):
                calls.append(ToolCall(item.get("name", ""), parse_arguments(item.get("arguments") or "{}")))
        messages.append(Message(item["role"], item.get("text", ""), calls))
        thought = None if item["role"] == "assistant" else thought
    # A thought that no turn of the assistant follows becomes a turn of its own.
    return [*messages, Message("assistant")] if thought else messages


def _item(item: Any, number: int) -> dict[str, Any]:
    with prefixed(f"input[{number}]"):
        head = gojson.bind(item, _ITEM_HEAD)
        kind = head.get("type") or ("message" if head.get("role") else "")
        if not kind:
            raise Rejected(400, "input item missing required 'type' field")
        if kind not in _ITEMS:
            raise Rejected(400, f"unknown input item type: {gojson.quote(kind)}")
        role, shape, key = _ITEMS[kind]
        fields: dict[str, Any] = gojson.bind(item, shape)
        parts = _parts(fields.get(key), key)
    text = "".join(part.get("text", "") for part in parts)
    return fields | {"type": kind, "role": role or head.get("role", "").lower(), "parts": parts, "text": text}


def _parts(content: Any, key: str) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"text": content}]
    parts = []
    for number, part in enumerate(_listed(content, key)):
        with prefixed(f"{key}[{number}]"):
            if (kind := gojson.bind(part, _PART_HEAD).get("type", "")) not in _PARTS:
                raise Rejected(400, f"unknown content type: {kind}")
            parts.append(gojson.bind(part, _PARTS[kind]) | {"type": kind})
    return parts


def _check_attachments(parts: list[dict[str, Any]]) -> None:
    for part in parts:
        if part.get("type") == "input_file":
            raise Rejected(400, "file inputs are not currently supported")
        if part.get("image_url"):
            check_image(part["image_url"])
