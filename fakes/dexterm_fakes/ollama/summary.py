"""A cassette in words, for a person to read or to compare with another."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import unified_diff
from typing import Any

from dexterm_fakes.ollama.matching import Matching
from dexterm_fakes.ollama.recording import Exchange

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LABELS = {
    **dict.fromkeys(("content", "response", "text", "delta"), "reply"),
    **dict.fromkeys(("thinking", "reasoning"), "thinking"),
    **dict.fromkeys(("done_reason", "finish_reason", "stop_reason"), "ended"),
    "partial_json": "tool call",
}
# These differ between any two recordings.
_VOLATILE = ("created", "created_at", "expires_at", "modified_at")


@dataclass
class Summary:
    """One exchange. `said` holds the model's words, tool calls and vectors, joined across chunks."""

    method: str
    path: str
    request: Any
    status: int
    ending: str
    chunks: int
    first_chunk_ms: float
    total_ms: float
    said: dict[str, str] = field(default_factory=dict)


def summarise(exchange: Exchange) -> Summary:
    times = [ms for ms, _ in exchange.chunks] or [exchange.headers_ms]
    events = _events(exchange.response)
    said: dict[str, list[str]] = {}
    if exchange.status < 400 and exchange.method == "POST" and exchange.path != "/api/show":
        for label, text in _words(events):
            said.setdefault(label, []).append(text)
    if not said:
        said["body"] = [json.dumps(_steady(each), ensure_ascii=False) for each in events] or [
            exchange.response
        ]
    return Summary(
        exchange.method,
        exchange.path,
        next(iter(_events(exchange.body)), exchange.body),
        exchange.status,
        exchange.ending,
        len(exchange.chunks),
        times[0],
        times[-1],
        {label: "".join(parts).strip() for label, parts in said.items()},
    )


def shown(exchanges: Sequence[Exchange]) -> Iterator[str]:
    for number, each in enumerate(map(summarise, exchanges), 1):
        pace = f"chunks: {each.chunks}, from {each.first_chunk_ms:,.0f} ms to {each.total_ms:,.0f} ms"
        yield printable(f"{number}. {each.method} {each.path} → {each.status}, {each.ending}; {pace}")
        yield from _labelled("  >", _asked(each.request))
        yield from _labelled("  <", list(each.said.items()))


def differences(
    old: Sequence[Exchange], new: Sequence[Exchange], names: tuple[str, str], matching: Matching
) -> list[str]:
    """A unified diff of the requests and of what was said. Ids, times and chunk boundaries do not count."""
    return list(unified_diff(_compared(old, matching), _compared(new, matching), *names, lineterm=""))


def printable(text: str) -> str:
    """A model's words must not be able to drive the terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def _compared(exchanges: Sequence[Exchange], matching: Matching) -> list[str]:
    lines = []
    for exchange in exchanges:
        lines += printable(matching.key(exchange.method, exchange.path, exchange.body)).split("\n")
        outcome = f"{exchange.status}, cut" if exchange.ending == "cut" else str(exchange.status)
        lines += _labelled("<", [("status", outcome), *summarise(exchange).said.items()])
    return lines


def _labelled(mark: str, pairs: list[tuple[str, str]]) -> Iterator[str]:
    for label, text in pairs:
        first, *rest = printable(f"{label}: {text}").split("\n")
        yield f"{mark} {first}"
        yield from (f"{mark}   {line}" for line in rest)


def _asked(request: Any) -> list[tuple[str, str]]:
    if not isinstance(request, dict):
        return [("body", _plain(request))] if request else []
    pairs = []
    for name, value in request.items():
        if name == "messages" and isinstance(value, list) and all(isinstance(each, dict) for each in value):
            pairs += [(str(each.get("role")), _plain(each.get("content") or each)) for each in value]
        elif value not in (None, [], {}):
            pairs.append((name, _plain(value)))
    return pairs


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _events(text: str) -> list[Any]:
    """The JSON values of a whole body, of JSON Lines or of server-sent events."""
    if (whole := _parsed(text)) is not None:
        return [whole]
    lines = (_parsed(line.removeprefix("data:")) for line in text.split("\n"))
    return [each for each in lines if each is not None]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _words(value: Any) -> Iterator[tuple[str, str]]:
    match value:
        case list():
            for each in value:
                yield from _words(each)
        case {"type": str(kind)} if kind.startswith("response.") and kind != "response.completed":
            return  # The Responses API says everything again in its last event.
        case {"name": str(name), "arguments": arguments} | {"name": str(name), "input": arguments}:
            yield "tool call", f"\n{name} {_plain(arguments)}"
        case dict():
            for key, each in value.items():
                yield from _words_under(key, each)


def _words_under(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if key in ("embedding", "embeddings"):
        yield "vectors", _vectors(value)
    elif key == "error" and value:
        yield "error", _plain(value)
    elif key in _LABELS and isinstance(value, str):
        if value:
            yield _LABELS[key], value
    elif key not in ("tools", "logprobs"):
        yield from _words(value)


def _vectors(value: Any) -> str:
    digest = hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]
    match value:
        case [list(first), *_]:
            return f"\n{len(value)} of width {len(first)}, digest {digest}"
        case list():
            return f"\n1 of width {len(value)}, digest {digest}"
    return f"\n1 in base64, digest {digest}"


def _steady(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _steady(each) for name, each in value.items() if name not in _VOLATILE}
    return [_steady(each) for each in value] if isinstance(value, list) else value
