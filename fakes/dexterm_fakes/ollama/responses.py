"""/v1/responses, which Codex speaks."""

import itertools
import secrets
import time
from dataclasses import replace
from typing import Any

from dexterm_fakes.ollama import gojson, shapes
from dexterm_fakes.ollama.errors import prefixed
from dexterm_fakes.ollama.generation import Chunk, Server
from dexterm_fakes.ollama.gojson import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    MAP,
    STRING,
    STRINGS,
    array,
    present,
    struct,
)
from dexterm_fakes.ollama.openai import openai_error, think_for
from dexterm_fakes.ollama.replies import Chat, Message, ToolCall
from dexterm_fakes.ollama.responses_input import read_items, to_messages
from dexterm_fakes.ollama.wire import NAMED_EVENTS, Dialect, named_event

_TOOL = struct(
    "openai.ResponsesTool", type=STRING, name=STRING, description=STRING, strict=BOOL, parameters=MAP
)
_FORMAT = struct("openai.ResponsesTextFormat", type=STRING, name=STRING, schema=ANY, strict=BOOL)
_REQUEST = struct(
    "openai.ResponsesRequest",
    model=STRING,
    background=BOOL,
    include=STRINGS,
    input=replace(ANY, custom=True, prepare=read_items),
    instructions=STRING,
    max_output_tokens=INT,
    reasoning=struct("openai.ResponsesReasoning", effort=STRING, summary=STRING, generate_summary=STRING),
    temperature=FLOAT,
    text=struct("openai.ResponsesText", format=_FORMAT),
    top_p=FLOAT,
    truncation=STRING,
    tools=array(_TOOL),
    stream=BOOL,
)


class Responses(Dialect):
    stream_headers = NAMED_EVENTS
    error = staticmethod(openai_error)

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self.id, self.message_id, self.thought_id = (_id(kind) for kind in ("resp", "msg", "rs"))
        self.numbers = itertools.count()
        self.begun = False
        self.thought: list[str] = []
        self.text: list[str] = []
        self.output: list[dict[str, Any]] = []

    def read(self, body: bytes) -> Chat:
        self.fields = fields = shapes.read(body, _REQUEST, empty="EOF")
        messages = [Message("system", fields["instructions"])] if fields.get("instructions") else []
        messages += to_messages(fields.get("input", []))
        effort = fields.get("reasoning", {}).get("effort") or None
        wanted = fields.get("text", {}).get("format", {})
        return Chat(
            fields.get("model", ""),
            messages,
            tools=[_tool(each) for each in fields.get("tools", [])],
            format=wanted.get("schema") if wanted.get("type") == "json_schema" else None,
            options=present(num_predict=fields.get("max_output_tokens")),
            think=think_for(effort, gojson.quote(effort or "")),
            stream=fields.get("stream", False),
        )

    def whole(self, chunk: Chunk) -> Any:
        output = [self.thought_item(chunk.thinking) | {"id": f"rs_{self.id}"}] if chunk.thinking else []
        output += [_call_item(f"fc_{self.id}_{n}", *call) for n, call in enumerate(chunk.calls)]
        return self.response(output if chunk.calls else [*output, self.message_item(chunk.content)], chunk)

    def frames(self, chunk: Chunk) -> str:
        events: list[dict[str, Any]] = []
        if not self.begun:
            self.begun = True
            events += [{"type": kind, "response": self.response([])} for kind in ("created", "in_progress")]
        if chunk.thinking:
            events += self.think(chunk.thinking)
        elif self.thought:
            events += self.end_thought()
        if chunk.content:
            events += self.say(chunk.content)
        if self.text and (chunk.calls or chunk.reason):
            events += self.end_text()
        for number, call in enumerate(chunk.calls):
            events += self.call(_call_item(f"{_id('fc')}_{number}", *call))
        if chunk.reason:
            events.append({"type": "completed", "response": self.response(self.output or None, chunk)})
        numbered = (
            {"type": f"response.{each['type']}", "sequence_number": next(self.numbers)} for each in events
        )
        return "".join(
            named_event(each | head, sort_keys=True) for each, head in zip(events, numbered, strict=True)
        )

    def event(self, kind: str, **fields: Any) -> dict[str, Any]:
        return {"type": kind, "output_index": len(self.output), **fields}

    def close(self, item: dict[str, Any]) -> dict[str, Any]:
        event = self.event("output_item.done", item=item)
        self.output.append(item)
        return event

    def think(self, token: str) -> list[dict[str, Any]]:
        item = {"id": self.thought_id, "type": "reasoning", "summary": []}
        opening = [] if self.thought else [self.event("output_item.added", item=item)]
        self.thought.append(token)
        delta = self.event("reasoning_summary_text.delta", item_id=item["id"], summary_index=0, delta=token)
        return [*opening, delta]

    def end_thought(self) -> list[dict[str, Any]]:
        text, self.thought = "".join(self.thought), []
        done = self.event("reasoning_summary_text.done", item_id=self.thought_id, summary_index=0, text=text)
        return [done, self.close(self.thought_item(text))]

    def text_event(self, kind: str, **fields: Any) -> dict[str, Any]:
        return self.event(kind, item_id=self.message_id, content_index=0, **fields)

    def say(self, token: str) -> list[dict[str, Any]]:
        events = []
        if not self.text:
            item = self.message_item("") | {"status": "in_progress", "content": []}
            events.append(self.event("output_item.added", item=item))
            events.append(self.text_event("content_part.added", part=_part("")))
        self.text.append(token)
        return [*events, self.text_event("output_text.delta", delta=token, logprobs=[])]

    def end_text(self) -> list[dict[str, Any]]:
        text, self.text = "".join(self.text), []
        return [
            self.text_event("output_text.done", text=text, logprobs=[]),
            self.text_event("content_part.done", part=_part(text)),
            self.close(self.message_item(text)),
        ]

    def call(self, item: dict[str, Any]) -> list[dict[str, Any]]:
        return [
            self.event("output_item.added", item=item | {"status": "in_progress", "arguments": ""}),
            self.event("function_call_arguments.delta", item_id=item["id"], delta=item["arguments"]),
            self.event("function_call_arguments.done", item_id=item["id"], arguments=item["arguments"]),
            self.close(item),
        ]

    def thought_item(self, text: str) -> dict[str, Any]:
        summary = [{"type": "summary_text", "text": text}]
        return {"id": self.thought_id, "type": "reasoning", "summary": summary, "encrypted_content": text}

    def message_item(self, text: str) -> dict[str, Any]:
        head = {"id": self.message_id, "type": "message", "status": "completed", "role": "assistant"}
        return {**head, "content": [_part(text)]}

    def response(self, output: list[dict[str, Any]] | None, last: Chunk | None = None) -> dict[str, Any]:
        asked, now = self.fields, int(time.time())
        blank_reasoning = {"effort": None, "summary": None} if self.chat.stream else {}
        reasoning = present(**asked.get("reasoning", {}))
        blank_tool = {"type": "", "name": "", "description": None, "strict": None, "parameters": None}
        return {
            "id": self.id,
            "object": "response",
            "created_at": now,
            "completed_at": now if last else None,
            "status": "completed" if last else "in_progress",
            "incomplete_details": None,
            "model": self.chat.model,
            "previous_response_id": None,
            "instructions": asked.get("instructions") or None,
            "output": output,
            "error": None,
            "tools": [blank_tool | tool for tool in asked.get("tools", [])],
            "tool_choice": "auto",
            "truncation": asked.get("truncation", "disabled"),
            "parallel_tool_calls": True,
            "text": {"format": asked.get("text", {}).get("format", {"type": "text"})},
            "top_p": asked.get("top_p", 1),
            "presence_penalty": 0,
            "frequency_penalty": 0,
            "top_logprobs": 0,
            "temperature": asked.get("temperature", 1),
            "reasoning": blank_reasoning | reasoning if reasoning else None,
            "usage": _usage(last) if last else None,
            "max_output_tokens": asked.get("max_output_tokens"),
            "max_tool_calls": None,
            "store": False,
            "background": asked.get("background", False),
            "service_tier": "default",
            "metadata": {},
            "safety_identifier": None,
            "prompt_cache_key": None,
        }


def _id(kind: str) -> str:
    return f"{kind}_{secrets.randbelow(999999)}"


def _part(text: str) -> dict[str, Any]:
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _call_item(id: str, call_id: str, call: ToolCall) -> dict[str, Any]:
    head = {"id": id, "type": "function_call", "status": "completed", "call_id": call_id, "name": call.name}
    return head | {"arguments": gojson.dumps(dict(call.arguments))} | present(namespace=call.namespace)


def _usage(chunk: Chunk) -> dict[str, Any]:
    return {
        "input_tokens": chunk.tokens_in,
        "output_tokens": chunk.tokens_out,
        "total_tokens": chunk.tokens_in + chunk.tokens_out,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }


def _tool(fields: dict[str, Any]) -> dict[str, Any]:
    with prefixed("failed to unmarshal tool parameters"):
        parameters = gojson.bind(fields.get("parameters"), shapes.PARAMETERS)
    named = {"name": fields.get("name", ""), "description": fields.get("description", "")}
    return {"type": fields.get("type", ""), "function": {**named, "parameters": parameters}}
