"""/api/embed, /api/embeddings and /v1/embeddings. Texts that share words get vectors that point alike."""

import asyncio
import base64
import hashlib
import math
import struct as binary
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from aiohttp import web

from dexterm_fakes.ollama import gojson, prompts, shapes
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.faults import Fault
from dexterm_fakes.ollama.generation import Server
from dexterm_fakes.ollama.gojson import ANY, INT, STRING, struct
from dexterm_fakes.ollama.models import full_name
from dexterm_fakes.ollama.native import find_for_prompt
from dexterm_fakes.ollama.openai import openai_error
from dexterm_fakes.ollama.replies import Request
from dexterm_fakes.ollama.wire import GARBAGE, json_response

PATHS = ("/api/embed", "/api/embeddings", "/v1/embeddings")
_MISSING = 'model "{}" not found, try pulling it first'
_OPENAI = struct("openai.EmbedRequest", input=ANY, model=STRING, dimensions=INT, encoding_format=STRING)


async def embed(server: Server, request: Request) -> web.Response:
    return json_response(await _embed(server, request, shapes.read(request.body, shapes.EMBED)))


async def embed_one(server: Server, request: Request) -> web.Response:
    fields = shapes.read(request.body, shapes.EMBEDDINGS)
    model = server.store.find(name := fields.get("model", ""), _MISSING)
    # Alone among the routes, this one minds the case of a name.
    if (full := full_name(name)) and full != model.full_name and full.lower() == model.full_name.lower():
        raise Rejected(404, _MISSING.format(name))
    try:
        answer = await _embed(server, request, fields | {"input": fields.get("prompt"), "truncate": False})
    except Rejected as error:
        raise Rejected(error.status if request.fault else 500, error.text) from None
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


async def spoil(http: web.Request, whole: web.Response, fault: Fault) -> web.StreamResponse:
    """Make a fault happen to an answer that is not streamed. An error is in the answer already."""
    assert isinstance(whole.body, bytes)
    match fault.kind:
        case "http" | "error":
            return whole
        case "redirect":
            return web.Response(status=fault.status or 307, headers={"Location": fault.location})
        case "garbage" | "no_done":
            return web.Response(body=GARBAGE if fault.kind == "garbage" else b"", headers=whole.headers)
        case "stall":
            await asyncio.sleep(fault.seconds)
            return whole
    response, middle = web.StreamResponse(headers=whole.headers), len(whole.body) // 2
    await response.prepare(http)
    await response.write(whole.body[:middle])
    if fault.kind == "split":
        await response.write(whole.body[middle:])
    elif http.transport:
        http.transport.close()
    return response


def _check_name(server: Server, name: str) -> None:
    """A bad name is reported before a bad input, and a missing model after it."""
    try:
        find_for_prompt(server.store, name)
    except Rejected as error:
        if error.status != 404 or not name.strip():
            raise


async def _embed(server: Server, request: Request, fields: dict[str, Any]) -> dict[str, Any]:
    texts = [] if fields.get("input") in (None, "") else shapes.one_or_many(fields["input"])
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        _check_name(server, fields.get("model", ""))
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
            raise Rejected(500, prompts.NO_INPUT)
        if not fields.get("truncate", True) and any(len(each) > runner.window for each in inputs):
            raise Rejected(400, prompts.TOO_LONG)
        inputs = [each[: runner.window] for each in inputs]
        costs, count = server.scheduler.costs, sum(map(len, inputs))
        await costs.spend(count * costs.read_s)
        scripted = await _scripted(server, request, texts)
    vectors = [
        _vector(tokens, model.embedding_length) if given is None else given
        for tokens, given in zip_longest(inputs, scripted)
    ]
    shortened = [_shortened(each, fields.get("dimensions", 0)) for each in vectors]
    answer = {"model": fields["model"], "embeddings": shortened}
    load_ns = round(costs.load_s * 1e9) if request.loaded_model else 1000
    metrics = {"total_duration": load_ns + round(count * costs.read_s * 1e9), "load_duration": load_ns}
    return answer | metrics | {"prompt_eval_count": count} if inputs else answer


async def _scripted(server: Server, request: Request, texts: list[str]) -> list[Sequence[float] | None]:
    """The script's vector for each text, as far as the first fault."""
    vectors = []
    for text in texts:
        embedding = server.script.embedding_of(text, request)
        vectors.append(embedding.vector)
        await asyncio.sleep(embedding.delay_s)
        if embedding.fault:
            request.fault = Fault(embedding.fault) if isinstance(embedding.fault, str) else embedding.fault
            if request.fault.kind in ("http", "error"):
                raise Rejected(*request.fault.error)
            break
    return vectors


def _shortened(vector: Sequence[float], dimensions: int) -> Sequence[float]:
    return _normalised(vector[:dimensions]) if 0 < dimensions < len(vector) else vector


def _vector(tokens: list[str], width: int) -> list[float]:
    words = {token.strip().lower() for token in tokens}
    rows = [hashlib.shake_128(gojson.encode(word)).digest(width) for word in words]
    return _normalised([sum(column) - 127.49 * len(rows) for column in zip(*rows, strict=True)])


def _normalised(vector: Sequence[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [round(each / length, 8) for each in vector]


def _packed(vector: Sequence[float]) -> str:
    return base64.b64encode(binary.pack(f"<{len(vector)}f", *vector)).decode()
