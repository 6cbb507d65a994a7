"""/v1/messages, which Claude Code speaks."""

import secrets
from dataclasses import replace
from typing import Any

from dexterm_fakes.ollama import gojson, shapes
from dexterm_fakes.ollama.errors import Rejected, prefixed
from dexterm_fakes.ollama.generation import Chunk, Server
from dexterm_fakes.ollama.gojson import ANY, BOOL, FLOAT, INT, STRING, STRINGS, array, present, struct
from dexterm_fakes.ollama.models import Model, Store
from dexterm_fakes.ollama.replies import Chat, Message, ToolCall
from dexterm_fakes.ollama.wire import NAMED_EVENTS, Dialect, named_event

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    503: "overloaded_error",
    529: "overloaded_error",
}
_BLOCK = struct(
    "anthropic.ContentBlock",
    type=STRING,
    text=STRING,
    source=struct("anthropic.ImageSource", type=STRING, media_type=STRING, data=STRING),
    id=STRING,
    name=STRING,
    input=shapes.ARGUMENTS,
    tool_use_id=STRING,
    content=ANY,
    is_error=BOOL,
    thinking=STRING,
    signature=STRING,
)


def _as_blocks(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    fields = {name.lower(): value for name, value in message.items()}  # as Go matches them
    match fields:
        case {"content": str(text)}:
            fields["content"] = [{"type": "text", "text": text}]
        case {"content": None}:
            fields["content"] = []
    return fields


_MESSAGE = struct(
    r'struct { Role string "json:\"role\""; Content json.RawMessage "json:\"content\"" }',
    role=STRING,
    content=ANY,
)
_MESSAGES = array(replace(_MESSAGE, custom=True, prepare=_as_blocks), "[]anthropic.MessageParam")
_MESSAGES_ALONE = struct("anthropic.MessagesRequest", messages=_MESSAGES)
_REQUEST = struct(
    "anthropic.MessagesRequest",
    model=STRING,
    max_tokens=INT,
    messages=_MESSAGES,
    system=ANY,
    stream=BOOL,
    temperature=FLOAT,
    top_p=FLOAT,
    top_k=INT,
    stop_sequences=STRINGS,
    tools=array(struct("anthropic.Tool", type=STRING, name=STRING, description=STRING, input_schema=ANY)),
    tool_choice=struct("anthropic.ToolChoice", type=STRING, name=STRING),
    thinking=struct("anthropic.ThinkingConfig", type=STRING, budget_tokens=INT),
    metadata=struct("anthropic.Metadata", user_id=STRING),
    output_config=struct("anthropic.OutputConfig", effort=STRING),
)


class Messages(Dialect):
    stream_headers = NAMED_EVENTS

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self.id = f"msg_{secrets.token_hex(12)}"
        self.begun = self.called = False
        self.index, self.open_block = -1, ""

    @staticmethod
    def error(error: Rejected) -> Any:
        details = {"type": _ERROR_TYPES.get(error.status, "api_error"), "message": error.text}
        return {"type": "error", "error": details, "request_id": f"req_{secrets.token_hex(12)}"}

    def read(self, body: bytes) -> Chat:
        # A message has a decoder of its own, whose errors come before any other.
        given = shapes.read(body, _MESSAGES_ALONE, empty="EOF").get("messages", [])
        turns = [(each.get("role", ""), _blocks(each)) for each in given]
        fields = shapes.read(body, _REQUEST)
        if not fields.get("model"):
            raise Rejected(400, "model is required")
        if fields.get("max_tokens", 0) <= 0:
            raise Rejected(400, "max_tokens is required and must be positive")
        if not turns:
            raise Rejected(400, "messages is required")
        messages = [Message("system", system)] if (system := _text(fields.get("system"))) else []
        messages += [each for role, blocks in turns for each in _messages(role.lower(), blocks)]
        return Chat(
            fields["model"],
            messages,
            tools=[_tool(each) for each in fields.get("tools", [])],
            options={"num_predict": fields["max_tokens"]} | present(stop=fields.get("stop_sequences")),
            think={"enabled": True, "disabled": False}.get(fields.get("thinking", {}).get("type")),
            stream=fields.get("stream", False),
        )

    def model(self, store: Store) -> Model:
        model = super().model(store)
        # Unlike the other APIs, this one lets a request for thinking lapse.
        if "thinking" not in model.capabilities:
            self.chat.think = None
        return model

    def whole(self, chunk: Chunk) -> Any:
        content = [{"type": "thinking", "thinking": chunk.thinking}] if chunk.thinking else []
        content += [{"type": "text", "text": chunk.content}] if chunk.content else []
        content += [_tool_use(id, call) for id, call in chunk.calls]
        self.called = bool(chunk.calls)
        return self.message(content or None) | self.stop(chunk) | _usage(chunk.tokens_in, chunk.tokens_out)

    def frames(self, chunk: Chunk) -> str:
        events: list[dict[str, Any]] = []
        if not self.begun:
            self.begun = True
            estimate = max(1, sum(len(each.role + each.content) for each in self.chat.messages) // 4)
            opening = self.message([]) | _usage(chunk.tokens_in or estimate, 0)
            events.append({"type": "message_start", "message": opening})
        for kind, token in (("thinking", chunk.thinking), ("text", chunk.content)):
            if token:
                events += [] if self.open_block == kind else self.open({"type": kind, kind: ""})
                events.append(self.delta({"type": f"{kind}_delta", kind: token}))
        for id, call in chunk.calls:
            self.called = True
            arguments = {"type": "input_json_delta", "partial_json": gojson.dumps(dict(call.arguments))}
            events += [*self.open(_tool_use(id, call) | {"input": {}}), self.delta(arguments), *self.close()]
        if chunk.reason:
            usage = _usage(chunk.tokens_in, chunk.tokens_out)
            events += [*self.close(), {"type": "message_delta", "delta": self.stop(chunk), **usage}]
            events.append({"type": "message_stop"})
        return "".join(map(named_event, events))

    def message(self, content: Any) -> dict[str, Any]:
        return {
            "id": self.id,
            "type": "message",
            "role": "assistant",
            "model": self.chat.model,
            "content": content,
        }

    def stop(self, chunk: Chunk) -> dict[str, Any]:
        reasons = {"": "", "stop": "end_turn", "length": "max_tokens"}
        return present(stop_reason="tool_use" if self.called else reasons.get(chunk.reason, "stop_sequence"))

    def open(self, block: dict[str, Any]) -> list[dict[str, Any]]:
        events = self.close()
        self.index, self.open_block = self.index + 1, block["type"]
        return [*events, {"type": "content_block_start", "index": self.index, "content_block": block}]

    def delta(self, delta: dict[str, Any]) -> dict[str, Any]:
        return {"type": "content_block_delta", "index": self.index, "delta": delta}

    def close(self) -> list[dict[str, Any]]:
        was_open, self.open_block = self.open_block, ""
        return [{"type": "content_block_stop", "index": self.index}] if was_open else []


def _blocks(message: dict[str, Any]) -> list[dict[str, Any]]:
    if "content" not in message:
        raise Rejected(400, "unexpected end of JSON input")
    shape = replace(array(_BLOCK), custom=True)
    return gojson.bind(message["content"], shape, "MessagesRequest", ".messages") or []


def _usage(read: int, written: int) -> dict[str, Any]:
    return {"usage": {"input_tokens": read, "output_tokens": written}}


def _tool_use(id: str, call: ToolCall) -> dict[str, Any]:
    return {"type": "tool_use", "id": id, "name": call.name, "input": dict(call.arguments)}


def _tool(fields: dict[str, Any]) -> dict[str, Any]:
    name = fields.get("name", "")
    with prefixed(f"invalid input_schema for tool {gojson.quote(name)}"):
        parameters = gojson.bind(fields.get("input_schema"), shapes.PARAMETERS)
    function = {"name": name, "description": fields.get("description", ""), "parameters": parameters}
    return {"type": "function", "function": function}


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    blocks = [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
    return "".join(str(each.get("text", "")) for each in blocks if each.get("type") == "text")


def _messages(role: str, blocks: list[dict[str, Any]]) -> list[Message]:
    calls, results, has_more = [], [], False
    for block in blocks:
        match block.get("type"):
            case "image":
                _check_image(block.get("source"))
                has_more = True
            case "thinking":
                has_more = has_more or bool(block.get("thinking"))
            case "server_tool_use":
                calls.append(ToolCall(block.get("name", ""), block.get("input", {})))
            case "tool_use":
                for needed in ("id", "name"):
                    if not block.get(needed):
                        raise Rejected(400, f"tool_use block missing required '{needed}' field")
                calls.append(ToolCall(block["name"], block.get("input", {})))
            case "tool_result":
                results.append(Message("tool", _text(block.get("content"))))
    text = _text(blocks)
    return ([Message(role, text, calls)] if text or calls or has_more else []) + results


def _check_image(source: dict[str, str] | None) -> None:
    if source is None:
        raise Rejected(400, "invalid image source")
    if (kind := source.get("type", "")) != "base64":
        raise Rejected(400, f"invalid image source type: {kind}. Only base64 images are supported.")
    with prefixed("invalid base64 image data"):
        gojson.check_base64(source.get("data", ""))
