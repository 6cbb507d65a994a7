"""The request types of Ollama's own API, under the Go names that its errors give them."""

import math
import re
from dataclasses import replace
from typing import Any

from dexterm_fakes.ollama import gojson, templates
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.gojson import ANY, BOOL, INT, MAP, STRING, STRINGS, Shape, array, quote, struct

THINK_LEVELS = ("high", "medium", "low", "max")
_UNITS_S = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_OPTIONS = {
    "integer": "num_ctx num_batch num_gpu main_gpu num_thread num_keep seed num_predict top_k repeat_last_n",
    "float32": "top_p min_p typical_p temperature repeat_penalty presence_penalty frequency_penalty",
    "boolean": "use_mmap",
    "array": "stop",
}
_OPTION_KINDS = {name: kind for kind, names in _OPTIONS.items() for name in names.split()}
_KIND_TYPES = {"integer": (int, float), "float32": (int, float), "boolean": (bool,), "array": (list,)}


def read(body: bytes, shape: Shape, empty: str = "missing request body") -> dict[str, Any]:
    fields: dict[str, Any] = gojson.bind(gojson.parse(body, empty=empty)[0], shape)
    return fields


def checked_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options that Ollama knows. It answers a wrong type with 500, and ignores an unknown name."""
    known = {name: value for name, value in options.items() if name in _OPTION_KINDS and value is not None}
    for name, value in known.items():
        kind = _OPTION_KINDS[name]
        if type(value) not in _KIND_TYPES[kind] or value in (math.inf, -math.inf):
            raise Rejected(500, f'option "{name}" must be of type {kind}')
        if kind == "array" and not all(isinstance(each, str) for each in value):
            raise Rejected(500, f'option "{name}" must be of an array of strings')
        if kind == "integer":
            known[name] = int(value)
    return known


def template_error(template: str) -> str:
    try:
        templates.parse(template)
    except Rejected as error:
        return error.text
    return ""


def _seconds(value: Any) -> float:
    if type(value) not in (int, float, str):
        raise Rejected(400, f"Unsupported type: '{gojson.type_name(value)}'")
    seconds = _duration_s(value) if isinstance(value, str) else value
    return math.inf if seconds < 0 else seconds


def _duration_s(text: str) -> float:
    unsigned = text[1:] if text.startswith(("+", "-")) else text
    if unsigned == "0":
        return 0
    total = 0.0
    for number, unit in re.findall(r"(?=.)([0-9]*\.?[0-9]*)([^0-9.]*)", unsigned, re.S) or [("", "")]:
        if not number.strip("."):
            raise Rejected(400, f"time: invalid duration {quote(text)}")
        if unit not in _UNITS_S:
            problem = f"unknown unit {quote(unit)}" if unit else "missing unit"
            raise Rejected(400, f"time: {problem} in duration {quote(text)}")
        total += float(number) * _UNITS_S[unit]
    return -total if text.startswith("-") else total


def _think(value: Any) -> Any:
    choices = '"high", "medium", "low", "max", true, or false'
    if isinstance(value, bool) or value in THINK_LEVELS:
        return value
    if isinstance(value, str):
        raise Rejected(400, f"invalid think value: {quote(value)} (must be {choices})")
    raise Rejected(400, f"think must be a boolean or string ({choices})")


def _ordered_map(value: Any) -> Any:
    if not isinstance(value, dict):
        raise Rejected(400, "Value looks like object, but can't find closing '}' symbol")
    return value


def one_or_many(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _image(value: Any) -> Any:
    return gojson.check_base64(value) if isinstance(value, str) else value


_KEEP_ALIVE = replace(ANY, custom=True, prepare=_seconds)
_IMAGES = array(Shape("api.ImageData", (str, list), item=Shape("uint8", (int,)), prepare=_image))
_INT32 = Shape("int32", (int,))

_property_fields: dict[str, Shape] = {}
_PROPERTY = Shape("api.ToolProperty", (dict,), _property_fields)
_PROPERTIES = Shape("", (dict,), item=_PROPERTY, custom=True, prepare=_ordered_map)
_property_fields.update(
    anyOf=array(_PROPERTY),
    type=replace(STRINGS, prepare=one_or_many),
    items=ANY,
    description=STRING,
    enum=array(ANY),
    properties=_PROPERTIES,
    required=STRINGS,
)
PARAMETERS = Shape(
    "api.ToolFunctionParameters",
    (dict,),
    {"type": STRING, "$defs": ANY, "items": ANY, "required": STRINGS, "properties": _PROPERTIES},
)
TOOL = struct(
    "api.Tool",
    type=STRING,
    items=ANY,
    function=struct("api.ToolFunction", name=STRING, description=STRING, parameters=PARAMETERS),
)
ARGUMENTS = replace(ANY, custom=True, prepare=_ordered_map)
_CALLED = struct("api.ToolCallFunction", index=INT, name=STRING, arguments=ARGUMENTS)
_MESSAGE = struct(
    "api.Alias",
    role=STRING,
    content=STRING,
    thinking=STRING,
    images=_IMAGES,
    tool_calls=array(struct("api.ToolCall", id=STRING, function=_CALLED)),
    tool_name=STRING,
    tool_call_id=STRING,
)
_LOADING: dict[str, Any] = {"model": STRING, "keep_alive": _KEEP_ALIVE, "options": MAP}
_GENERATING: dict[str, Any] = {
    **_LOADING,
    **dict.fromkeys(("stream", "truncate", "shift", "logprobs", "_debug_render_only"), BOOL),
    "format": ANY,
    "think": replace(ANY, custom=True, prepare=_think),
    "top_logprobs": INT,
}
_NAMED: dict[str, Any] = {"model": STRING, "name": STRING}

CHAT = struct(
    "api.ChatRequest",
    messages=array(replace(_MESSAGE, custom=True), "[]api.Message"),
    tools=array(TOOL, "api.Tools"),
    **_GENERATING,
)
GENERATE = struct(
    "api.GenerateRequest",
    prompt=STRING,
    suffix=STRING,
    system=STRING,
    template=STRING,
    context=array(INT),
    raw=BOOL,
    images=_IMAGES,
    width=_INT32,
    height=_INT32,
    steps=_INT32,
    **_GENERATING,
)
EMBED = struct("api.EmbedRequest", input=ANY, truncate=BOOL, dimensions=INT, **_LOADING)
EMBEDDINGS = struct("api.EmbeddingRequest", prompt=STRING, **_LOADING)
SHOW = struct("api.ShowRequest", system=STRING, template=STRING, verbose=BOOL, options=MAP, **_NAMED)
COPY = struct("api.CopyRequest", source=STRING, destination=STRING)
DELETE = struct("api.DeleteRequest", **_NAMED)
PULL = struct("api.PullRequest", insecure=BOOL, stream=BOOL, **_NAMED)
PUSH = replace(PULL, go="api.PushRequest")
CREATE = struct(
    "api.CreateRequest",
    stream=BOOL,
    system=STRING,
    template=STRING,
    parser=STRING,
    remote_host=STRING,
    parameters=MAP,
    files=Shape("map[string]string", (dict,), item=STRING),
    **{"from": STRING, **_NAMED},
)
