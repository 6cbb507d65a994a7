"""/v1/chat/completions and /v1/completions."""

import re
import secrets
import time
from typing import Any

from dexterm_fakes.ollama import gojson, shapes
from dexterm_fakes.ollama.errors import Rejected, prefixed
from dexterm_fakes.ollama.generation import Chunk, Server
from dexterm_fakes.ollama.gojson import ANY, BOOL, FLOAT, INT, STRING, Shape, array, present, struct
from dexterm_fakes.ollama.models import Model, Store
from dexterm_fakes.ollama.native import debug_info, find_for_prompt
from dexterm_fakes.ollama.replies import Chat, Message, ToolCall
from dexterm_fakes.ollama.wire import EVENTS, Dialect

_SAMPLING = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
_SHARED: dict[str, Any] = {
    "model": STRING,
    "stream": BOOL,
    "stream_options": struct("openai.StreamOptions", include_usage=BOOL),
    "max_tokens": INT,
    "seed": INT,
    "stop": ANY,
    "_debug_render_only": BOOL,
}
_FUNCTION = struct(
    r'struct { Name string "json:\"name\""; Arguments string "json:\"arguments\"" }',
    name=STRING,
    arguments=STRING,
)
_MESSAGE = struct(
    "openai.Message",
    role=STRING,
    content=ANY,
    reasoning=STRING,
    name=STRING,
    tool_call_id=STRING,
    tool_calls=array(struct("openai.ToolCall", id=STRING, index=INT, type=STRING, function=_FUNCTION)),
)
_CHAT = struct(
    "openai.ChatCompletionRequest",
    messages=array(_MESSAGE),
    tools=array(shapes.TOOL),
    response_format=struct(
        "openai.ResponseFormat", type=STRING, json_schema=struct("openai.JsonSchema", schema=ANY)
    ),
    reasoning=struct("openai.Reasoning", effort=STRING),
    reasoning_effort=STRING,
    logprobs=BOOL,
    top_logprobs=INT,
    **_SHARED | dict.fromkeys(_SAMPLING, FLOAT),
)
_COMPLETION = struct(
    "openai.CompletionRequest",
    prompt=STRING,
    suffix=STRING,
    logprobs=INT,
    **_SHARED | dict.fromkeys(_SAMPLING, Shape("float32", (int, float))),
)
_IMAGE = re.compile(r"data:(?:image/(?:jpeg|jpg|png|webp))?;base64,(.*)", re.S)


def openai_error(error: Rejected) -> Any:
    kind = {400: "invalid_request_error", 404: "not_found_error"}.get(error.status, "api_error")
    return {"error": {"message": error.text, "type": kind, "param": None, "code": None}}


def think_for(effort: str | None, shown: str) -> bool | str | None:
    if effort not in (None, "none", *shapes.THINK_LEVELS):
        choices = '"high", "medium", "low", "max", or "none"'
        raise Rejected(400, f"invalid reasoning value: {shown} (must be {choices})")
    return False if effort == "none" else effort


def parse_arguments(text: str) -> dict[str, Any]:
    try:
        value, rest = gojson.parse(gojson.encode(text), empty="unexpected EOF")
    except Rejected as error:
        raise Rejected(400, error.text.replace("unexpected EOF", "unexpected end of JSON input")) from None
    if rest:
        raise Rejected(400, f"invalid character {rest[0]!r} after top-level value")
    return gojson.bind(value, shapes.ARGUMENTS) or {}


def check_image(url: str) -> None:
    if url.startswith(("http://", "https://")):
        raise Rejected(400, "image URLs are not currently supported, please use base64 encoded data instead")
    try:
        gojson.check_base64(image[1] if (image := _IMAGE.fullmatch(url)) else "?")
    except Rejected:
        raise Rejected(400, "invalid image input") from None


class ChatCompletions(Dialect):
    stream_headers = EVENTS
    error = staticmethod(openai_error)
    id_prefix, whole_object, chunk_object = "chatcmpl", "chat.completion", "chat.completion.chunk"

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self.id = f"{self.id_prefix}-{secrets.randbelow(999)}"
        self.called = self.begun = False

    def read(self, body: bytes) -> Chat:
        fields = shapes.read(body, _CHAT, empty="EOF")
        if not fields.get("messages"):
            raise Rejected(400, "[] is too short - 'messages'")
        messages: list[Message] = []
        for message in fields["messages"]:
            messages += _messages(message, is_first=not messages)
        effort = fields.get("reasoning", {"effort": fields.get("reasoning_effort")}).get("effort") or None
        wanted = fields.get("response_format", {})
        formats = {"json_object": "json", "json_schema": wanted.get("json_schema", {}).get("schema")}
        return self.chat_from(
            fields,
            messages=messages,
            tools=fields.get("tools", []),
            format=formats.get(wanted.get("type", "").strip().lower()),
            think=think_for(effort, f"'{effort}'"),
            logprobs=fields.get("logprobs", False),
            top_logprobs=fields.get("top_logprobs", 0),
        )

    def chat_from(self, fields: dict[str, Any], **more: Any) -> Chat:
        self.wants_usage = fields.get("stream_options", {}).get("include_usage", False)
        stop = shapes.one_or_many(fields.get("stop"))
        words = [word for word in stop if isinstance(word, str)] if isinstance(stop, list) else []
        options = present(num_predict=fields.get("max_tokens"), stop=words)
        more |= {
            "stream": fields.get("stream", False),
            "render_only": fields.get("_debug_render_only", False),
        }
        return Chat(fields.get("model", ""), options=options, **more)

    def whole(self, chunk: Chunk) -> Any:
        debug = debug_info(chunk) if self.verb == "chat" else {}
        return self.envelope(self.whole_object, [self.choice(chunk, "message")]) | _usage(chunk) | debug

    def frames(self, chunk: Chunk) -> str:
        events = [self.envelope(self.chunk_object, [self.choice(chunk, "delta")])]
        if self.wants_usage and self.verb == "generate":
            events[0] |= _usage(Chunk())
        if self.wants_usage and chunk.reason:
            events.append(self.envelope(self.chunk_object, []) | _usage(chunk))
        lines = [*map(gojson.dumps, events), *(["[DONE]"] if chunk.reason else [])]
        return "".join(f"data: {line}\n\n" for line in lines)

    def envelope(self, kind: str, choices: list[Any]) -> dict[str, Any]:
        head = {"id": self.id, "object": kind, "created": int(time.time()), "model": self.chat.model}
        return head | {"system_fingerprint": "fp_ollama", "choices": choices}

    def choice(self, chunk: Chunk, key: str) -> dict[str, Any]:
        calls = [
            {"id": id, "index": index, "type": "function", "function": _function(call)}
            for index, (id, call) in enumerate(chunk.calls)
        ]
        message = {"role": "assistant" if chunk.rendered is None else "", "content": chunk.content}
        message |= present(reasoning=chunk.thinking, tool_calls=calls)
        if self.server.modern and self.begun:
            message = {} if chunk.reason else {name: message[name] for name in message if name != "role"}
        self.called, self.begun = self.called or bool(calls), True
        reason = "tool_calls" if chunk.reason and self.called else chunk.reason or None
        logprobs = present(logprobs=present(content=chunk.logprobs))
        return {"index": 0, key: message, "finish_reason": reason} | logprobs


class Completions(ChatCompletions):
    verb = "generate"
    id_prefix, whole_object, chunk_object = "cmpl", "text_completion", "text_completion"

    def read(self, body: bytes) -> Chat:
        fields = shapes.read(body, _COMPLETION, empty="EOF")
        for word in fields["stop"] if isinstance(fields.get("stop"), list) else []:
            if not isinstance(word, str):
                raise Rejected(400, f"invalid type for 'stop' field: {gojson.type_name(word)}")
        messages = [Message("user", fields["prompt"])] if fields.get("prompt") else []
        rivals = max(fields.get("logprobs", 0), 0)
        return self.chat_from(fields, messages=messages, suffix=fields.get("suffix", ""), top_logprobs=rivals)

    def model(self, store: Store) -> Model:
        return find_for_prompt(store, self.chat.model)

    def choice(self, chunk: Chunk, key: str) -> dict[str, Any]:
        return {"text": chunk.content, "index": 0, "finish_reason": chunk.reason or None}


def _function(call: ToolCall) -> dict[str, str]:
    return {"name": call.name, "arguments": gojson.dumps(dict(call.arguments))}


def _usage(chunk: Chunk) -> dict[str, Any]:
    read, written = chunk.tokens_in, chunk.tokens_out
    return {"usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}}


def _messages(fields: dict[str, Any], *, is_first: bool) -> list[Message]:
    role, content = fields.get("role", "").lower(), fields.get("content")
    if not isinstance(content, str | list) and "tool_calls" not in fields:
        raise Rejected(400, f"invalid message content type: {gojson.type_name(content)}")
    parts = content if isinstance(content, list) else [{"type": "text", "text": str(content or "")}]
    texts = [_part_text(part) for part in parts]
    if is_first and not texts:  # Ollama reads the calls only if there is a message to put them on
        return []
    try:
        functions = [call.get("function", {}) for call in fields.get("tool_calls", [])]
        calls = [ToolCall(f.get("name", ""), parse_arguments(f.get("arguments", ""))) for f in functions]
    except Rejected:
        raise Rejected(400, "invalid tool call arguments") from None
    if not texts:
        return []
    return [Message(role, "\n\n".join(texts), calls, sum(part["type"] != "text" for part in parts))]


def _part_text(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "image_url", "image_url": str(url) | {"url": str(url)}}:
            check_image(url)
            return ""
        case {"type": "input_audio", "input_audio": {"data": str(data)}}:
            with prefixed("invalid input_audio base64 data"):
                gojson.check_base64(data)
            return ""
        case {"type": "input_audio"}:
            raise Rejected(400, "invalid input_audio format")
    raise Rejected(400, "invalid message format")
