"""Requests over the whole shape of Ollama's API: well formed, then spoiled in the body or on the wire.

Nothing here may make the real server write more than one token, change its models or leave the machine,
so pull, push and create are left to the table.
"""

import gzip
import json

from hypothesis import strategies as st

from tests.conformance.generated.schemas import SCHEMAS
from tests.conformance.table import Ask

BUDGETS = {"num_predict", "max_tokens", "max_output_tokens"}
WRONG_VALUES = [None, True, 0, -1, 7, 1.5, 2**63, "", "x", [], [1], ["x"], [None], [{}], {}, {"a": 1}]


def pick(*values):
    return st.sampled_from(values)


def weighted(*pairs):
    """Hypothesis flattens and evens out `one_of`, so a rare choice needs this."""
    return st.sampled_from([each for weight, each in pairs for _ in range(weight)]).flatmap(lambda each: each)


def record(always=None, most=3, **optional):
    """An object with its usual fields and a few of the others, since the first error hides the rest."""

    def build(names):
        fields = (always or {}) | {name: optional[name] for name in names}
        return st.fixed_dictionaries({name: _strategy(each) for name, each in fields.items()})

    if not optional:
        return build([])
    return st.lists(st.sampled_from(sorted(optional)), max_size=most, unique=True).flatmap(build)


def _strategy(value):
    return value if isinstance(value, st.SearchStrategy) else st.just(value)


def few(items, least=0):
    return st.lists(items, min_size=least, max_size=3)


FLAG = st.booleans()
TEXT = weighted((6, pick("Hi", "Name a colour.")), (1, pick("", " ", "é 🚀 <b>", "a\nb", "[img-0]", "\0")))
MODEL = weighted(
    (12, st.just("fake-tools")),
    (3, st.just("fake-plain")),
    (3, st.just("fake-thinking")),
    (1, pick("FAKE-tools:latest", "library/fake-tools", "fake-tools:local", " fake-tools", "fake-tools:")),
    (1, pick("nope", "a/b:c", "a b", "", "x:cloud", "fake-tools:7b", "a/b/c/d", "é", "-a", "x@sha256:1")),
)
ROLE = weighted(
    (6, st.just("user")), (3, pick("system", "assistant", "tool")), (1, pick("User", "developer"))
)
BASE64 = pick("aGk=", "aGk", "", "data:image/png;base64,aGk=")
IMAGE_URL = pick("data:image/png;base64,aGk=", "data:image/gif;base64,aGk=", "http://127.0.0.1/a.png", "aGk=")
ARGUMENTS = pick({}, {"a": "b"}, {"a": [1, None]})
WRITTEN_ARGUMENTS = pick("{}", '{"a": "b"}', "", "null", "[]", '{"a"', "{} x")
EFFORT = pick("low", "medium", "high", "max", "none", "minimal", "")
SHARE = pick(0, 0.5, 1, 2, -1)
STOP = pick("STOP", ["STOP"], ["STOP", "END"], [])
RIVALS = pick(0, 1, 3, 20, 21, -1)
KEEP_ALIVE = pick("5m", "1h30m", 300, -1, "-1m", 90.5, "10", "1d", "", "forever")
OPTIONS = record(
    **dict.fromkeys(["temperature", "top_p", "min_p", "typical_p", "repeat_penalty"], SHARE),
    **dict.fromkeys(["presence_penalty", "frequency_penalty", "mirostat", "tfs_z"], SHARE),
    **dict.fromkeys(["seed", "top_k", "num_keep", "repeat_last_n"], pick(0, 1, 40, -1)),
    num_predict=1,
    num_ctx=pick(512, 256),
    stop=STOP,
)
FORMAT = weighted((8, SCHEMAS), (1, pick("json", "", "JSON", "yaml", {})))
FUNCTION = record({"name": pick("get", "a b", "")}, description="Get it", parameters=SCHEMAS, strict=FLAG)
TOOLS = st.lists(record({"type": "function", "function": FUNCTION}), max_size=2)
_TEMPLATE_PIECES = pick(
    "Hi", "{{ .Prompt }}", "{{ .System }}", "{{ .Response }}", "{{- .Prompt -}}", "{{ .Missing }}",
    "{{ if .System }}a{{ else }}b{{ end }}", "{{ range .Messages }}{{ .Content }}{{ end }}", "{{/* a */}}",
    "{{ json .Prompt }}", '{{ printf "%s" .Prompt }}', "{{ $a := .Prompt }}", "{{ .Prompt | len }}",
    "{{ if .Prompt }}", "{{ end }}", "{{ else }}", "{{", "}}", "{{ }}", "{{ prompt }}", "{{ $b }}",
    "{{ .Prompt }", "{{ if }}", '{{ "a }}', "{{ (.Prompt }}", "{% if a %}", "{prompt}", "\n", "{{ .Suffix }}",
    "{{ .Prompt.Text }}", "{{ with .System }}{{ . }}{{ end }}", "{{ break }}",
)  # fmt: skip
TEMPLATE = few(_TEMPLATE_PIECES, 1).map("".join)

_NATIVE_CALL = record({"function": record({"name": "get", "arguments": ARGUMENTS}, index=0)}, id="call_1")
_NATIVE_MESSAGE = record(
    {"role": ROLE, "content": TEXT},
    most=1,
    thinking=TEXT,
    images=few(BASE64),
    tool_calls=few(_NATIVE_CALL),
    tool_name="get",
    tool_call_id="call_1",
)
_LOADING = {"options": OPTIONS, "keep_alive": KEEP_ALIVE}
_NATIVE = _LOADING | dict.fromkeys(["stream", "truncate", "shift", "logprobs", "_debug_render_only"], FLAG)
_NATIVE |= {"format": FORMAT, "think": pick(True, False, "low", "max", "none"), "top_logprobs": RIVALS}
_CHAT = {"model": MODEL, "messages": weighted((9, few(_NATIVE_MESSAGE, 1)), (1, st.just([])))}
_GENERATE = {"model": MODEL, "prompt": TEXT}
_INPUT = TEXT | few(TEXT) | pick([1, 2], [[1, 2]])

_OPENAI_PART = st.one_of(
    record({"type": "text", "text": TEXT}),
    record({"type": "image_url", "image_url": IMAGE_URL | record({"url": IMAGE_URL}, detail="low")}),
    record({"type": "input_audio", "input_audio": record({"data": BASE64, "format": "wav"})}),
    record({"type": pick("file", "refusal")}),
)
_OPENAI_CALL = record(
    {"id": "call_1", "type": "function", "function": record({"name": "get", "arguments": WRITTEN_ARGUMENTS})}
)
_OPENAI_MESSAGE = record(
    {"role": ROLE, "content": weighted((6, TEXT), (2, few(_OPENAI_PART)), (1, st.none()))},
    most=1,
    name="get",
    reasoning=TEXT,
    tool_call_id="call_1",
    tool_calls=few(_OPENAI_CALL),
)
_OPENAI = dict.fromkeys(["temperature", "top_p", "frequency_penalty", "presence_penalty"], SHARE)
_OPENAI |= {"stream": FLAG, "stream_options": record(include_usage=FLAG), "stop": STOP, "seed": 1, "n": 2}
_OPENAI |= {"max_tokens": 1, "user": "me", "_debug_render_only": FLAG}
_OPENAI_CHAT = {"model": MODEL, "messages": few(_OPENAI_MESSAGE, 1)}
_OPENAI_SCHEMA = record({"type": "json_schema", "json_schema": record({"name": "a", "schema": SCHEMAS})})

_TEXT_BLOCK = record({"type": "text", "text": TEXT}, cache_control={"type": "ephemeral"})
_SOURCE = record({"type": pick("base64", "url"), "media_type": "image/png", "data": BASE64})
_BLOCK = st.one_of(
    _TEXT_BLOCK,
    record({"type": pick("image", "document"), "source": _SOURCE}),
    record({"type": pick("tool_use", "server_tool_use"), "id": "toolu_1", "name": "get", "input": ARGUMENTS}),
    record({"type": "tool_result", "tool_use_id": "toolu_1"}, content=TEXT | few(_TEXT_BLOCK), is_error=FLAG),
    record({"type": "thinking", "thinking": TEXT}, signature="a"),
    record({"type": "redacted_thinking", "data": "a"}),
)
_ANTHROPIC = {
    "model": MODEL,
    "max_tokens": weighted((19, st.just(1)), (1, pick(0, -1))),
    "messages": few(record({"role": ROLE, "content": TEXT | few(_BLOCK)}), 1),
}

_RESPONSES_PART = st.one_of(
    record({"type": pick("input_text", "output_text", "text"), "text": TEXT}),
    record({"type": "input_image"}, image_url=IMAGE_URL, detail="auto", file_id="a"),
    record({"type": "input_file"}, filename="a.pdf"),
)
_CONTENT = TEXT | few(_RESPONSES_PART)
_RESPONSES_ITEM = st.one_of(
    record({"role": ROLE, "content": _CONTENT}, type="message"),
    record({"type": "function_call", "call_id": "call_1", "name": "get", "arguments": WRITTEN_ARGUMENTS}),
    record({"type": "function_call_output", "call_id": "call_1", "output": _CONTENT}),
    record({"type": "reasoning"}, id="rs_1", encrypted_content="a", summary=[{"type": "a", "text": "b"}]),
    record({"type": "item_reference", "id": "a"}),
)
_RESPONSES = {"model": MODEL, "input": TEXT | few(_RESPONSES_ITEM)}
_RESPONSES_TOOL = record({"type": pick("function", "custom"), "name": "get"}, parameters=SCHEMAS, strict=FLAG)
_RESPONSES_SCHEMA = record({"type": "json_schema", "name": "a", "schema": SCHEMAS}, strict=FLAG)

# A weight, a path and its bodies. Schemas and templates also have rows of their own, to be reached often.
_ROUTES = [
    (5, "/api/chat", record(_CHAT, tools=TOOLS, **_NATIVE)),
    (6, "/api/chat", record(_CHAT | {"format": SCHEMAS}, stream=FLAG)),
    (1, "/api/chat", record(_CHAT | {"tools": TOOLS}, stream=FLAG)),
    (3, "/api/generate", record(
        _GENERATE, system=TEXT, suffix=TEXT, raw=FLAG, context=few(pick(100, 200)), images=few(BASE64),
        template=TEMPLATE, **_NATIVE,
    )),
    (2, "/api/generate", record(_GENERATE | {"format": SCHEMAS}, stream=FLAG)),
    (1, "/api/generate", record(_GENERATE | {"template": TEMPLATE}, stream=FLAG, system=TEXT)),
    (1, "/api/embed", record(
        {"model": MODEL, "input": _INPUT}, truncate=FLAG, dimensions=pick(0, 2, 5000, -1), **_LOADING
    )),
    (1, "/api/embeddings", record(_GENERATE, **_LOADING)),
    (1, "/api/show", record({"model": MODEL}, name=MODEL, system=TEXT)),
    (1, "/api/copy", record({"source": pick("nope", "a b", ""), "destination": pick("b", "a b", "")})),
    (4, "/v1/chat/completions", record(
        _OPENAI_CHAT, tools=TOOLS, tool_choice=pick("auto", "none"), logprobs=FLAG, top_logprobs=RIVALS,
        reasoning_effort=EFFORT, reasoning=record(effort=EFFORT), max_completion_tokens=1,
        response_format=record({"type": pick("json_object", "text", "json_schema")}), **_OPENAI,
    )),
    (2, "/v1/chat/completions", record(_OPENAI_CHAT | {"response_format": _OPENAI_SCHEMA}, stream=FLAG)),
    (2, "/v1/completions", record(_GENERATE, suffix=TEXT, logprobs=RIVALS, echo=FLAG, **_OPENAI)),
    (1, "/v1/embeddings", record(
        {"model": MODEL, "input": _INPUT}, dimensions=pick(0, 2), encoding_format=pick("float", "base64", "x")
    )),
    (4, "/v1/messages", record(
        _ANTHROPIC, system=TEXT | few(_TEXT_BLOCK), stream=FLAG, temperature=SHARE, top_p=SHARE, top_k=1,
        stop_sequences=STOP, metadata={"user_id": "me"}, tool_choice=record({"type": pick("auto", "any")}),
        tools=few(record({"name": "get", "input_schema": SCHEMAS}, description="Get it", type="custom")),
        thinking=record({"type": pick("enabled", "disabled", "adaptive")}, budget_tokens=1024),
        output_config=record(effort=EFFORT),
    )),
    (3, "/v1/responses", record(
        _RESPONSES, instructions=TEXT, stream=FLAG, temperature=SHARE, top_p=SHARE, max_output_tokens=1,
        tools=few(_RESPONSES_TOOL), reasoning=record(effort=EFFORT, summary="auto"), store=FLAG,
        truncation=pick("auto", "disabled"), background=FLAG, include=["a"], previous_response_id="resp_1",
        text=record(format=record({"type": pick("text", "json_object")})),
    )),
    (1, "/v1/responses", record(_RESPONSES | {"text": record({"format": _RESPONSES_SCHEMA})}, stream=FLAG)),
]  # fmt: skip


def places(value, path=()):
    """The path to each part of a JSON value, outermost first."""
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield (*path, step)
            yield from places(value[step], (*path, step))


def holder(value, path):
    for step in path[:-1]:
        value = value[step]
    return value


@st.composite
def _spoiled_body(draw, body):
    """One part is dropped, given another type, or has its key in another case."""
    body = json.loads(json.dumps(body))
    path = draw(st.sampled_from(list(places(body))))
    parent, step = holder(body, path), path[-1]
    change = draw(pick("replace", "replace", "replace", "drop", "recase"))
    if change == "drop":
        del parent[step]
    elif change == "recase" and isinstance(step, str):
        parent[step.title()] = parent.pop(step)
    else:
        parent[step] = draw(pick(None, True, "x", [], {}) if step in BUDGETS else pick(*WRONG_VALUES))
    return body


_HEADERS = pick(
    ("Content-Type", "text/plain"), ("Content-Type", "application/x-www-form-urlencoded"),
    ("Content-Encoding", "gzip"), ("Content-Encoding", "br"), ("Content-Encoding", "zstd"),
    ("Accept", "text/event-stream"), ("Accept-Encoding", "gzip"), ("Authorization", "Bearer a"),
    ("Origin", "http://localhost:3000"), ("Origin", "https://example.test"), ("Origin", "null"),
    ("Host", "example.test"), ("Host", "localhost"), ("Host", "my.internal:11434"), ("Connection", "close"),
)  # fmt: skip
_PATH_SPELLINGS = pick("/{}", "{}/", "{}//", "{}?a=b", "/{}?a=b", "/v1{}", "/api{}", "/.{}", "/a/..{}", "{}x")
_METHODS = pick("GET", "HEAD", "PUT", "DELETE", "OPTIONS", "PATCH", "POST")


@st.composite
def _spoiled_wire(draw, ask):
    text = ask.body or ""
    match draw(pick("path", "path", "header", "header", "method", "gzip", "cut", "insert", "wrap")):
        case "path":
            return ask._replace(path=draw(_PATH_SPELLINGS).format(ask.path))
        case "header":
            return ask._replace(headers=(draw(_HEADERS),))
        case "method":
            return ask._replace(method=draw(_METHODS))
        case "gzip":
            return ask._replace(
                body=gzip.compress(text.encode(), mtime=0), headers=(("Content-Encoding", "gzip"),)
            )
        case "cut":
            return ask._replace(body=text[: draw(st.integers(0, len(text)))])
        case "insert":
            at = draw(st.integers(0, len(text)))
            return ask._replace(body=text[:at] + draw(pick(*"\"\\,:{}]'\né")) + text[at:])
    return ask._replace(body=draw(pick("[{}]", "{} x", "\ufeff{}", " \n{}", "{0}{0}")).format(text))


_BODIES = weighted(*((weight, st.tuples(st.just(path), bodies)) for weight, path, bodies in _ROUTES))
_READS = pick(
    "/", "/api/version", "/api/tags", "/api/status", "/v1/models", "/v1/models/fake-tools", "/v1/models/nope",
    "/v1/models/fake-plain:latest", "/v1", "/api", "/health",
)  # fmt: skip


@st.composite
def asks(draw):
    spoil = draw(pick(*["nothing"] * 11, *["body"] * 6, "wire", "wire", "read"))
    if spoil == "read":
        return draw(_spoiled_wire(Ask("GET", draw(_READS))))
    path, body = draw(_BODIES)
    ask = Ask("POST", path, json.dumps(draw(_spoiled_body(body)) if spoil == "body" else body))
    return draw(_spoiled_wire(ask)) if spoil == "wire" else ask
