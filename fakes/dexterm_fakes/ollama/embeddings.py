"""/api/embed, /api/embeddings and /v1/embeddings. Texts that share words get vectors that point alike."""

import base64
import hashlib
import math
import struct as binary
from typing import Any

from aiohttp import web

from dexterm_fakes.ollama import gojson, prompts, shapes
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.generation import Server
from dexterm_fakes.ollama.gojson import ANY, INT, STRING, struct
from dexterm_fakes.ollama.native import find_for_prompt
from dexterm_fakes.ollama.openai import openai_error
from dexterm_fakes.ollama.replies import Request
from dexterm_fakes.ollama.wire import json_response

WIDTH = 960
_MISSING = 'model "{}" not found, try pulling it first'
_OPENAI = struct("openai.EmbedRequest", input=ANY, model=STRING, dimensions=INT, encoding_format=STRING)


async def embed(server: Server, request: Request) -> web.Response:
    return json_response(await _embed(server, request, shapes.read(request.body, shapes.EMBED)))


async def embed_one(server: Server, request: Request) -> web.Response:
    fields = shapes.read(request.body, shapes.EMBEDDINGS)
    server.store.find(fields.get("model", ""), _MISSING)
    try:
        answer = await _embed(server, request, fields | {"input": fields.get("prompt"), "truncate": False})
    except Rejected as error:
        raise Rejected(500, error.text) from None
    return json_response({"embedding": next(iter(answer["embeddings"]), [])})


async def embed_for_openai(server: Server, request: Request) -> web.Response:
    server.store.refuse_cloud(request.json)
    try:
        fields = shapes.read(request.body, _OPENAI, empty="EOF")
        encoding = fields.get("encoding_format") or "float"
        if encoding.lower() not in ("float", "base64"):
            supported = "Supported values: ['float', 'base64']."
            raise Rejected(400, f"Invalid value for 'encoding_format' = {encoding}. {supported}")
        if fields.get("input", []) == []:
            raise Rejected(400, "invalid input")
    except Rejected as error:
        return json_response(openai_error(error), error.status)
    try:
        answer = await _embed(server, request, fields | {"input": shapes.one_or_many(fields["input"])})
    except Rejected as error:
        return json_response(openai_error(error), error.status, rewritten=True)
    data = [
        {
            "object": "embedding",
            "embedding": _packed(each) if encoding.lower() == "base64" else each,
            "index": n,
        }
        for n, each in enumerate(answer["embeddings"])
    ]
    usage = dict.fromkeys(("prompt_tokens", "total_tokens"), answer["prompt_eval_count"])
    return json_response(
        {"object": "list", "data": data, "model": answer["model"], "usage": usage}, rewritten=True
    )


async def _embed(server: Server, request: Request, fields: dict[str, Any]) -> dict[str, Any]:
    texts = [] if fields.get("input") in (None, "") else shapes.one_or_many(fields["input"])
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise Rejected(400, "invalid input type")
    model = find_for_prompt(server.store, fields.get("model", ""), _MISSING)
    options = shapes.checked_options({**model.parameters, **fields.get("options", {})})
    request.left_machine = bool(model.remote_host)
    async with server.scheduler.use(model, options, fields.get("keep_alive")) as (
        runner,
        request.loaded_model,
    ):
        inputs = [prompts.tokenize(text) for text in texts]
        if not all(inputs):
            raise Rejected(500, "Failed to create new sequence: no input provided")
        if not fields.get("truncate", True) and any(len(each) > runner.window for each in inputs):
            raise Rejected(400, prompts.TOO_LONG)
        inputs = [each[: runner.window] for each in inputs]
        costs, count = server.scheduler.costs, sum(map(len, inputs))
        await costs.spend(count * costs.read_s)
    width = asked if 0 < (asked := fields.get("dimensions", 0)) < WIDTH else WIDTH
    answer = {"model": fields["model"], "embeddings": [_vector(each, width) for each in inputs]}
    load_ns = round(costs.load_s * 1e9) if request.loaded_model else 1000
    metrics = {"total_duration": load_ns + round(count * costs.read_s * 1e9), "load_duration": load_ns}
    return answer | metrics | {"prompt_eval_count": count} if inputs else answer


def _vector(tokens: list[str], width: int) -> list[float]:
    words = {token.strip().lower() for token in tokens}
    rows = [hashlib.shake_128(gojson.encode(word)).digest(width) for word in words]
    sums = [sum(column) - 127.49 * len(rows) for column in zip(*rows, strict=True)]
    length = math.hypot(*sums) or 1
    return [round(each / length, 8) for each in sums]


def _packed(vector: list[float]) -> str:
    return base64.b64encode(binary.pack(f"<{len(vector)}f", *vector)).decode()
