"""The conformance table. A case is one request, or a few in order, sent unchanged to both servers.

The real server holds SmolLM2-360M under the fake's names (see `furnish`).
"""

import json
from typing import NamedTuple


class Ask(NamedTuple):
    method: str
    path: str
    body: str | bytes | None = None
    headers: tuple = ()


def post(path, body):
    return Ask("POST", path, body if isinstance(body, str) else json.dumps(body))


def message(**fields):
    return {"messages": [{"role": "user", "content": "Hi", **fields}]}


def tool(**parameters):
    function = {"name": "get", "description": "Get it", "parameters": {"type": "object", **parameters}}
    return {"tools": [{"type": "function", "function": function}]}


def options(**more):
    return {"options": {"temperature": 0, "num_predict": 2, **more}}


MODEL = {"model": "fake-tools"}
PLAIN = {"model": "fake-plain"}
THINKER = {"model": "fake-thinking"}
CALLER = {"model": "fake-caller"}
STREAM, WHOLE = {"stream": True}, {"stream": False}
LONG = "one two " * 60
OVERFLOWING = [
    {"role": "system", "content": "Rules"},
    *message(content=LONG)["messages"],
    *message()["messages"],
]
YES = {"type": "object", "properties": {"a": {"const": "yes"}}, "required": ["a"]}
CLAUDE_TOOL = {"tools": [{"name": "get", "input_schema": {"type": "object"}}]}
CODEX_TOOL = {"tools": [{"type": "function", "name": "get", "parameters": {"type": "object"}}]}

# For each route: a request that works, then changes to it.
ROUTES = {
    "/api/chat": (MODEL | message() | options() | WHOLE, [
        STREAM, {"stream": None}, {"messages": []}, {"messages": [], "keep_alive": "10m"} | STREAM,
        {"logprobs": True, "top_logprobs": 2}, {"logprobs": True} | STREAM, {"_debug_render_only": True},
        {"format": YES} | options(num_predict=40), {"format": "json"}, {"format": ""}, {"format": {}},
        THINKER, THINKER | STREAM, THINKER | {"think": False}, THINKER | {"think": "high"}, {"think": False},
        CALLER | tool() | options(num_predict=60), CALLER | tool() | options(num_predict=60) | STREAM,
        CALLER | {"tools": [{"function": {"name": "other"}}]} | options(num_predict=60),
        CALLER | {"tools": [{"function": {"name": "ge"}}]} | options(num_predict=60),
        CALLER | tool() | {"format": YES} | options(num_predict=60),
        THINKER | {"think": False, "format": YES} | options(num_predict=60),
        {"model": "FAKE-tools:LATEST"}, {"model": "library/fake-tools"}, {"model": "fake-tools:local"},
        {"model": "fake-tools:7b"}, {"model": "nope:local"}, {"model": "x:cloud:local"}, {"model": "a/b/c/d"},
        {"model": " "}, {"model": "x:120b-cloud"}, {"model": "nope", "messages": [], "keep_alive": 0},
        {"messages": "x"}, {"messages": ["x"]}, message(content=1), message(content=[]), message(role="bad"),
        message(images=["!!"]), message(images="x"), message(images=[1]), message(images=["aGk="]),
        message(tool_calls=[{"function": {"name": "a", "arguments": "{}"}}]),
        message(tool_calls=[{"function": {"name": 1}}]),
        {"stream": "yes"}, {"truncate": 1}, {"format": "xml"}, {"format": 1}, {"format": {"type": "bad"}},
        {"format": {"$ref": "#/x"}}, {"format": {"type": "string", "pattern": "a"}},
        {"keep_alive": "-1"}, {"keep_alive": "x"}, {"keep_alive": "5x"}, {"keep_alive": True},
        {"think": True}, {"think": "x"}, {"think": 1}, PLAIN | tool(), {"tools": {}}, {"tools": ["x"]},
        {"tools": [{"function": "x"}]}, tool(required="a"), tool(properties=[]), tool(properties={"a": 1}),
        tool(properties={"a": {"type": 1}}), {"options": 1}, options(num_ctx="x"), options(temperature="x"),
        options(stop="x"), options(stop=[1]), options(use_mmap=1), options(unknown=1),
        {"top_logprobs": 21}, {"top_logprobs": 1.5}, options(num_predict=1), {"format": "xml"} | STREAM,
        {"format": {"properties": {"a": {"title": "No type"}}}}, {"model": ":cloud"},
        {"shift": False} | options(num_ctx=14, num_predict=-1),
        {"messages": OVERFLOWING, "_debug_render_only": True} | options(num_ctx=64),
        message(content=LONG) | options(num_ctx=64),
        message(content=LONG) | options(num_ctx=64) | {"truncate": False},
    ]),
    "/api/generate": (MODEL | {"prompt": "Hi"} | options() | WHOLE, [
        STREAM, {"prompt": ""}, {"raw": True}, {"logprobs": True}, {"_debug_render_only": True},
        THINKER | {"think": False},
        {"prompt": 1}, {"raw": True, "system": "x"}, {"suffix": "x"}, {"think": True}, {"template": "{{"},
        {"context": ["x"]}, {"format": "x"}, {"top_logprobs": -1},
    ]),
    "/api/embed": (MODEL | {"input": "Hi", "dimensions": 2}, [
        {"input": ["a", "b"]}, {"input": []}, {"input": ""}, {"input": [""]}, {"input": 1}, {"input": [1]},
        {"dimensions": "x"}, {"input": LONG, "truncate": False} | options(num_ctx=64),
    ]),
    "/api/embeddings": (MODEL | {"prompt": "Hi"}, [{"prompt": ""}, {"prompt": ["Hi"]}]),
    "/api/show": (MODEL, [PLAIN, THINKER, {"model": "", "name": "fake-plain"}, {"verbose": 1}]),
    "/v1/chat/completions": (MODEL | message() | {"max_tokens": 2, "temperature": 0}, [
        STREAM, STREAM | {"stream_options": {"include_usage": True}}, {"logprobs": True, "top_logprobs": 1},
        {"response_format": {"type": "json_schema", "json_schema": {"schema": YES}}, "max_tokens": 40},
        THINKER, THINKER | STREAM, THINKER | {"reasoning_effort": "none"},
        CALLER | tool() | {"max_tokens": 60}, CALLER | tool() | {"max_tokens": 60} | STREAM,
        {"num_ctx": "x", "think": True, "n": 3}, message(content=[{"type": "text", "text": "Hi"}]),
        {"messages": []}, {"model": ""}, message(content=1), message(content=None), message(content=["x"]),
        message(content=[{"type": "image_url", "image_url": {"url": "http://127.0.0.1/a"}}]),
        message(content=[{"type": "image_url", "image_url": "x"}]), message(role=1),
        message(tool_calls=[{"function": {"name": "a", "arguments": "x"}}]),
        message(tool_calls=[{"function": {"name": "a", "arguments": {}}}]),
        {"max_tokens": "x"}, {"reasoning_effort": "x"}, {"reasoning_effort": "low"}, {"response_format": "x"},
        {"top_logprobs": 21}, PLAIN | tool(),
    ]),
    "/v1/completions": (MODEL | {"prompt": "Hi", "max_tokens": 2, "temperature": 0}, [
        STREAM | {"stream_options": {"include_usage": True}}, {"prompt": ""}, {"prompt": ["x"]},
        {"stop": [1]},
        {"logprobs": 1}, {"logprobs": 21}, {"temperature": "x"},
    ]),
    "/v1/embeddings": (MODEL | {"input": "Hi", "dimensions": 2}, [
        {"encoding_format": "base64"}, {"encoding_format": "x"}, {"input": []}, {"input": ""}, {"input": 1},
    ]),
    "/v1/messages": (MODEL | message() | {"max_tokens": 2, "temperature": 0}, [
        STREAM, THINKER, THINKER | STREAM, {"thinking": {"type": "enabled"}}, {"system": "Be kind."},
        CALLER | CLAUDE_TOOL | {"max_tokens": 60}, CALLER | CLAUDE_TOOL | {"max_tokens": 60} | STREAM,
        {"max_tokens": 0}, {"messages": []}, {"messages": ["x"]}, message(content=1), message(content=[]),
        message(content=[{"type": "text", "text": 1}]), message(content=[{"type": "image"}]),
        message(content=[{"type": "image", "source": {"type": "url"}}]),
        message(content=[{"type": "image", "source": {"type": "base64", "data": "!"}}]),
        message(content=[{"type": "tool_use"}]), message(content=[{"type": "tool_use", "id": "a"}]),
        {"tools": [{"name": "a", "input_schema": 1}]}, PLAIN | CLAUDE_TOOL, {"tool_choice": "auto"},
        {"model": "nope"} | STREAM, {"model": "x:cloud", "max_tokens": 0},
    ]),
    "/v1/responses": (MODEL | {"input": "Hi", "max_output_tokens": 2, "temperature": 0}, [
        STREAM, THINKER | {"reasoning": {"effort": "low"}}, THINKER | STREAM, {"instructions": "Be kind."},
        CALLER | CODEX_TOOL | {"max_output_tokens": 60},
        CALLER | CODEX_TOOL | {"max_output_tokens": 60} | STREAM,
        {"text": {"format": {"type": "json_schema", "name": "yes", "schema": YES}}, "max_output_tokens": 40},
        {"input": None}, {"input": 1}, {"input": [1]}, {"input": [{}]}, {"input": [{"type": "x"}]},
        {"input": [{"role": "user", "content": 1}]},
        {"input": [{"role": "user", "content": [{"type": "x"}]}]},
        {"input": [{"type": "function_call", "name": "a", "arguments": "x"}]},
        {"input": [{"type": "function_call_output", "output": 1}]},
        {"tools": [{"type": "function", "name": "a", "parameters": {"type": 1}}]}, PLAIN | CODEX_TOOL,
        {"reasoning": {"effort": "low"}}, {"reasoning": {"effort": "x"}},
        {"reasoning": {"effort": "none"}} | STREAM,
    ]),
}  # fmt: skip
BAD_BODIES = ["", "{", "[]", "{}"]
BAD_MODELS = [{"model": 1}, {"model": "nope"}, {"model": "a b"}, {"model": "x:cloud"}]
BAD_JSON = [
    "hello", "{'a':1}", '{"a":1,}', '{"a" 1}', '{"a":1 "b"}', '{"a":[1 2]}', '{"a":tru}', '{"a":"\n"}',
    '{"a":"\\x"}', '{"a":"\\u12"}', '{"a":01}', '{"a":-}', '{"a":1.}', '{"a":1e}', '{"a":NaN}', "\ufeff{}",
    "null", '{"model":"nope"} x', '{"MODEL":"nope"}',
]  # fmt: skip
BARE = [
    "GET /", "HEAD /", "POST /", "GET /api/version", "HEAD /api/version", "GET /api/status", "GET /api/tags",
    "HEAD /api/tags", "POST /api/tags", "GET /api/tags/", "GET /API/tags", "HEAD /api/ps", "GET /api/chat",
    "OPTIONS /api/chat", "POST /api/chat/", "GET /api/chat/", "GET /nope", "PUT /nope", "GET /v1/models",
    "GET /v1/models/fake-tools", "GET /v1/models/nope", "GET /v1/models/a%20b", "GET /v1/models/a/b",
    "GET /v1/models/x:cloud", "DELETE /v1/models/a", "POST /v1/messages/count_tokens", "GET /api/delete",
    "DELETE /api/delete", "POST /api/pull", "POST /api/push", "POST /api/copy", "POST /api/create",
    "POST /api/blobs/x", f"HEAD /api/blobs/sha256:{'0' * 64}", f"POST /api/blobs/sha256:{'0' * 64}",
    "GET /api/me", "GET /v1/images/generations",
]  # fmt: skip
RUNNING = Ask("GET", "/api/ps")


def delete(name):
    return Ask("DELETE", "/api/delete", json.dumps({"model": name}))


STORIES = {
    "the window follows num_ctx, up to the model's own": [
        post("/api/chat", MODEL | options(num_ctx=64)),
        RUNNING,
        post("/api/chat", MODEL | options(num_ctx=9000)),
        RUNNING,
        post("/api/chat", MODEL | {"num_ctx": 64}),
        RUNNING,
    ],
    "keep_alive 0 unloads": [
        post(path, PLAIN | {"keep_alive": 0}) for path in ("/api/chat", "/api/generate")
    ],
    "copy, then delete twice": [
        post("/api/copy", {"source": "fake-tools", "destination": "me/twin:1"}),
        delete("me/twin:1"),
        delete("me/twin:1"),
    ],
    "a derived model has its own window": [
        post("/api/create", {"model": "small", "from": "fake-tools", "parameters": {"num_ctx": 64}} | WHOLE),
        post("/api/chat", {"model": "small", "truncate": False} | message(content=LONG)),
        delete("small"),
    ],
    "bad names in management": [
        post("/api/copy", {"source": "nope", "destination": "b"}),
        post("/api/copy", {"source": "fake-tools", "destination": "a b"}),
        post("/api/create", {"model": "empty"} | WHOLE),
        post("/api/create", {"model": "empty", "from": "a b"}),
        post("/api/pull", {"model": "a b"}),
        post("/api/push", {}),
        delete("a b"),
        delete(""),
    ],
    "a foreign Host header": [Ask("GET", "/", headers=(("Host", "example.test"),))],
    "origins": [
        Ask(method, "/api/version", headers=(("Origin", origin),))
        for method in ("GET", "OPTIONS")
        for origin in ("http://localhost:3000", "http://example.test")
    ],
    "a bound above 2000 crashes the runner": [
        post("/api/chat", PLAIN | message() | WHOLE | {"format": {"type": "string", "maxLength": 3000}})
    ],
}


def _cases():
    for line in BARE:
        yield line, [Ask(*line.split())]
    for path, (good, changes) in ROUTES.items():
        for change in [{}, *changes, *BAD_MODELS]:
            yield f"{path} with {json.dumps(change).replace(LONG, '...')}", [post(path, good | change)]
        for body in BAD_BODIES + BAD_JSON * (path == "/api/chat"):
            yield f"{path} given {body!r}", [post(path, body)]
    yield from STORIES.items()


CASES = dict(_cases())
