"""Messages into tokens, and what Ollama does when they do not fit the window."""

import re
import zlib
from collections.abc import Sequence

from dexterm_fakes.ollama import gojson
from dexterm_fakes.ollama.errors import RunnerFailed
from dexterm_fakes.ollama.replies import Chat, Message, ToolCall

# Near a small model's vocabulary: a token for a short word, a digit, or up to two marks.
_TOKEN = re.compile(r"<\|im_(?:start|end)\|>| ?[A-Za-z]{1,7}| ?(?:(?!<\|im_)[!-/:-@\[-`{-~]){1,2}| +|.", re.S)
VOCABULARY = 49152
TOO_LONG = "the input length exceeds the context length"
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
    system = "\n\n".join(each.content for each in messages if each.role == "system")
    if chat.tools:
        system += f"\nYou have access to the following tools:\n<tools>{gojson.dumps(chat.tools)}</tools>"
    head = _turn(Message("system", system)) if system else ""
    turns = [_turn(each) for each in messages if each.role in ("user", "assistant", "tool")]
    room = window - len(tokenize(head + _OPENING))
    kept: list[str] = []
    for turn in reversed(turns):
        room -= len(tokenize(turn))
        if room < 0 and kept and chat.truncate:
            break
        kept.append(turn)
    return head + "".join(reversed(kept)) + _OPENING


def fit(tokens: list[str], chat: Chat, window: int, keep: int, modern: bool) -> list[str]:
    """Cut what still overflows: all but the first `keep` tokens and the tail goes, with no sign."""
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
