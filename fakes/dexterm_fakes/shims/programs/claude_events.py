"""What `claude -p` prints, in the form that its options ask for."""

import json
import re

from .link import Json, new_id, print_event
from .options import CommandLine


class Events:
    def __init__(self, line: CommandLine) -> None:
        self.line = line
        self.session_id = line.last("--session-id", new_id())

    def emit(self, kind: str, **fields: object) -> Json:
        event = {"type": kind, **fields, "session_id": self.session_id, "uuid": new_id()}
        form = self.line.last("--output-format")
        if form == "stream-json" or (form, kind) == ("json", "result"):
            print_event(event, escape_separators=True)
        elif form != "json" and kind == "result":
            print(event.get("result", "Error: Reached max turns"))
        return event

    def user(self, block: Json) -> None:
        self.emit("user", message={"role": "user", "content": [block]}, parent_tool_use_id=None)

    def assistant(self, model: str, block: Json) -> None:
        message = _message(model, block)
        self._stream("message_start", message=message | {"content": []})
        if block["type"] == "text":
            opening = block | {"text": ""}
            deltas = [
                {"type": "text_delta", "text": word} for word in re.findall(r"\S+\s*|\s+", block["text"])
            ]
        else:
            opening = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        self._stream("content_block_start", index=0, content_block=opening)
        for delta in deltas:
            self._stream("content_block_delta", index=0, delta=delta)
        self.emit("assistant", message=message, parent_tool_use_id=None)
        self._stream("content_block_stop", index=0)
        stop = {"stop_reason": "end_turn" if block["type"] == "text" else "tool_use"}
        self._stream("message_delta", delta=stop, usage={"output_tokens": len(deltas)})
        self._stream("message_stop")

    def api_error(self, error: str, prose: str) -> None:
        message = _message("<synthetic>", {"type": "text", "text": prose}) | {"stop_reason": "stop_sequence"}
        self.emit(
            "assistant", message=message, parent_tool_use_id=None, error=error, is_api_error_message=True
        )

    def _stream(self, kind: str, **fields: object) -> None:
        if "--include-partial-messages" in self.line:
            self.emit("stream_event", event={"type": kind, **fields}, parent_tool_use_id=None)


def _message(model: str, block: Json) -> Json:
    return {
        "id": f"msg_{new_id()[:8]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
