"""/api/chat and /api/generate."""

import time
from typing import Any

from dexterm_fakes.ollama import gojson, shapes
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.generation import Chunk
from dexterm_fakes.ollama.gojson import present
from dexterm_fakes.ollama.models import NOT_FOUND, Model, Store
from dexterm_fakes.ollama.replies import Chat, Message, ToolCall
from dexterm_fakes.ollama.wire import NDJSON, Dialect, timestamp

_SHARED = (
    "format options think stream keep_alive truncate shift logprobs top_logprobs tools raw suffix template"
)


def find_for_prompt(store: Store, name: str, missing: str = NOT_FOUND) -> Model:
    return store.find(name, missing, no_name=Rejected(404, NOT_FOUND.format(name)))


def debug_info(chunk: Chunk) -> dict[str, Any]:
    if chunk.rendered is None:
        return {}
    return {"_debug_info": {"rendered_template": chunk.rendered} | present(image_count=chunk.images)}


class NativeChat(Dialect):
    stream_headers = NDJSON
    compatible = False

    def read(self, body: bytes) -> Chat:
        fields = shapes.read(body, shapes.CHAT)
        return _chat(fields, [_message(each) for each in fields.get("messages", [])])

    def frames(self, chunk: Chunk) -> str:
        return gojson.dumps(self.whole(chunk)) + "\n"

    def broken(self, text: str) -> str:
        return gojson.dumps({"error": text}) + "\n"

    @staticmethod
    def error(error: Rejected) -> Any:
        return {"error": error.text}

    def whole(self, chunk: Chunk) -> Any:
        model = self.server.store.get(self.chat.model)
        host = model.remote_host if model else ""
        return {
            "model": self.chat.model,
            **present(remote_model=host and self.chat.model, remote_host=host),
            "created_at": timestamp(time.time()),
            **self.said(chunk),
            "done": bool(chunk.reason),
            **present(done_reason=chunk.reason, context=chunk.context, logprobs=chunk.logprobs),
            **debug_info(chunk),
            **chunk.metrics,
        }

    def said(self, chunk: Chunk) -> dict[str, Any]:
        calls = [
            {"id": id, "function": {"index": index, "name": call.name, "arguments": dict(call.arguments)}}
            for index, (id, call) in enumerate(chunk.calls)
        ]
        message = {"role": "" if chunk.rendered is not None else "assistant", "content": chunk.content}
        return {"message": message | present(thinking=chunk.thinking, tool_calls=calls)}


class NativeGenerate(NativeChat):
    verb = "generate"

    def read(self, body: bytes) -> Chat:
        self.fields = fields = shapes.read(body, shapes.GENERATE)
        turns = [Message("system", fields["system"])] if fields.get("system") else []
        turns.append(Message("user", fields.get("prompt", ""), images=len(fields.get("images", []))))
        return _chat(fields, turns if fields.get("prompt") else [])

    def model(self, store: Store) -> Model:
        model = find_for_prompt(store, self.chat.model)
        if self.chat.raw and any(map(self.fields.get, ("template", "system", "context"))):
            raise Rejected(400, "raw mode does not support template, system, or context")
        return model

    def said(self, chunk: Chunk) -> dict[str, Any]:
        return {"response": chunk.content} | present(thinking=chunk.thinking)


def _chat(fields: dict[str, Any], messages: list[Message]) -> Chat:
    given = {name: fields[name] for name in _SHARED.split() if name in fields}
    return Chat(
        fields.get("model", ""), messages, render_only=fields.get("_debug_render_only", False), **given
    )


def _message(fields: dict[str, Any]) -> Message:
    functions = [call.get("function", {}) for call in fields.get("tool_calls", [])]
    calls = [ToolCall(each.get("name", ""), each.get("arguments", {})) for each in functions]
    return Message(
        fields.get("role", "").lower(), fields.get("content", ""), calls, len(fields.get("images", []))
    )
