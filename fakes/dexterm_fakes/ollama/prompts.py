"""Messages into tokens, and what Ollama does when they do not fit the window."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, groupby, islice

from dexterm_fakes.ollama import gojson, rendering
from dexterm_fakes.ollama.errors import RunnerFailed
from dexterm_fakes.ollama.replies import Chat, Message, ToolCall

# Near a small model's vocabulary: a token for a short word, a digit, or up to two marks.
_TOKEN = re.compile(r"<\|im_(?:start|end)\|>| ?[A-Za-z]{1,7}| ?(?:(?!<\|im_)[!-/:-@\[-`{-~]){1,2}| +|.", re.S)
VOCABULARY = 49152
NO_INPUT = "Failed to create new sequence: no input provided"
TOO_LONG = "the input length exceeds the context length"
_SHOWN_ROLES = ("user", "assistant", "tool")
_OPENING = "<|im_start|>assistant\n"
TEMPLATE = "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}" + _OPENING


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text)


def token_id(token: str) -> int:
    return zlib.crc32(gojson.encode(token)) % VOCABULARY


def call_text(calls: Sequence[ToolCall]) -> str:
    written = gojson.dumps([{"name": call.name, "arguments": dict(call.arguments)} for call in calls])
    return f"<tool_call>{written}</tool_call>" if calls else ""


def render(chat: Chat, default_system: str, window: int) -> str:
    """The prompt. The oldest messages are dropped to fit, but never a system message or the last one."""
    if chat.raw:
        return chat.messages[-1].content
    messages = chat.messages
    if default_system and messages[0].role != "system":
        messages = [Message("system", default_system), *messages]
    if chat.template:
        return rendering.fill(chat.template, messages)
    system = "\n\n".join(each.content for each in messages if each.role == "system")
    if chat.tools:
        system += f"\nYou have access to the following tools:\n<tools>{gojson.dumps(chat.tools)}</tools>"
    head = _turn(Message("system", system)) if system else ""
    room = window - len(tokenize(head + _OPENING))
    kept: list[Message] = []
    for message in reversed(messages):
        room -= len(tokenize(_turn(message))) if message.role in _SHOWN_ROLES else 0
        if room < 0 and kept and chat.truncate:
            break
        kept.append(message)
    turns = [_turn(each) for each in _merged(kept[::-1]) if each.role in _SHOWN_ROLES]
    return head + "".join(turns) + _OPENING


def _merged(messages: Sequence[Message]) -> Iterator[Message]:
    """Neighbours of one role become one message, except for tool results. Each image leaves a tag."""
    numbers = count()
    for role, run in groupby(messages, key=lambda message: message.role):
        tagged = [
            replace(each, content="".join(f"[img-{n}]" for n in islice(numbers, each.images)) + each.content)
            for each in run
        ]
        if role == "tool":
            yield from tagged
        else:
            yield replace(tagged[0], content="\n\n".join(each.content for each in tagged))


def fit(tokens: list[str], chat: Chat, window: int, keep: int, modern: bool) -> list[str]:
    """Cut what still overflows: all but the first `keep` tokens and the tail goes, with no sign."""
    if not tokens:
        raise RunnerFailed(500, NO_INPUT)
    if len(tokens) <= window:
        return tokens
    if modern and not (chat.truncate and chat.shift):
        raise RunnerFailed(400, _llama_server_error(len(tokens), window))
    if not chat.truncate:
        raise RunnerFailed(400, TOO_LONG)
    keep = window - 1 if keep < 0 else min(keep, window - 1)
    size = window - (window - keep) // 2 if modern else window
    return tokens[:keep] + tokens[keep - size :]


def _turn(message: Message) -> str:
    return f"<|im_start|>{message.role}\n{message.content}{call_text(message.tool_calls)}<|im_end|>\n"


def _llama_server_error(size: int, window: int) -> str:
    text = f"request ({size} tokens) exceeds the available context size ({window} tokens), try increasing it"
    details = {"type": "exceed_context_size_error", "n_prompt_tokens": size, "n_ctx": window}
    return gojson.dumps({"error": {"code": 400, "message": text, **details}})
