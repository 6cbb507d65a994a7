"""The routes that list, describe and manage models."""

import hashlib
import re
import time
from dataclasses import replace
from typing import Any

from aiohttp import web

from dexterm_fakes.ollama import gojson, prompts, shapes
from dexterm_fakes.ollama.errors import CloudDisabled, Rejected
from dexterm_fakes.ollama.generation import Server
from dexterm_fakes.ollama.gojson import present, quote
from dexterm_fakes.ollama.models import NOT_FOUND, Model, full_name
from dexterm_fakes.ollama.openai import openai_error
from dexterm_fakes.ollama.replies import Request
from dexterm_fakes.ollama.wire import NDJSON, json_response, timestamp

_NO_DETAILS = "remote model details are unavailable"
_SIZE = 386_404_992
_DETAILS = {
    "parent_model": "",
    "format": "gguf",
    "family": "llama",
    "families": ["llama"],
    "parameter_size": "361.82M",
    "quantization_level": "Q8_0",
}
_MODEL_INFO = {
    "general.architecture": "llama",
    "general.file_type": 7,
    "general.parameter_count": 361_821_120,
    "general.quantization_version": 2,
    "llama.attention.head_count": 15,
    "llama.attention.head_count_kv": 5,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "llama.block_count": 32,
    "llama.feed_forward_length": 2560,
    "llama.rope.dimension_count": 64,
    "llama.rope.freq_base": 100_000,
    "llama.vocab_size": prompts.VOCABULARY,
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "default",
    **{f"tokenizer.ggml.add_{name}_token": False for name in ("bos", "eos", "padding", "unknown")},
    "tokenizer.ggml.bos_token_id": 1,
    "tokenizer.ggml.eos_token_id": 2,
    "tokenizer.ggml.padding_token_id": 2,
    "tokenizer.ggml.unknown_token_id": 0,
    **{f"tokenizer.ggml.{name}": None for name in ("merges", "scores", "token_type", "tokens")},
}


async def root(server: Server, request: Request) -> web.Response:
    return web.Response(text="Ollama is running")


async def version(server: Server, request: Request) -> web.Response:
    return json_response({"version": server.version})


async def status(server: Server, request: Request) -> web.Response:
    cloud = server.store.cloud
    return json_response({"cloud": {"disabled": not cloud, "source": "none" if cloud else "env"}})


async def tags(server: Server, request: Request) -> web.Response:
    models = [
        _names(model)
        | _remote(model)
        | {"modified_at": timestamp(model.modified_at)}
        | _file(model)
        | present(capabilities=server.modern and list(model.capabilities))
        for model in server.store.all()
    ]
    return json_response({"models": models})


async def running(server: Server, request: Request) -> web.Response:
    models = [
        _names(each.model)
        | _file(each.model)
        | {"expires_at": timestamp(each.expires_at), "size_vram": 0, "context_length": each.window}
        for each in server.scheduler.loaded()
        if not each.model.remote_host
    ]
    return json_response({"models": models})


async def show(server: Server, request: Request) -> web.Response:
    fields = shapes.read(request.body, shapes.SHOW)
    try:
        model = server.store.find(_name(fields))
    except CloudDisabled:
        raise CloudDisabled(_NO_DETAILS) from None
    except Rejected as error:
        raise Rejected(error.status, error.text.replace(":local' not found", "' not found")) from None
    request.left_machine = bool(model.remote_host) and server.store.get(_name(fields)) is None
    settings = [
        (name, each)
        for name, value in {"stop": ["<|im_end|>"], **model.parameters}.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    template, architecture = prompts.TEMPLATE + model.habits.opening, model.habits.architecture
    modelfile = [f"FROM {model.short_name}", f'TEMPLATE """{template}"""']
    if model.parser == "builtin":
        modelfile.append("PARSER qwen3-thinking" if "thinking" in model.capabilities else "PARSER qwen3")
    modelfile += [f"PARAMETER {name} {value}" for name, value in settings]
    sizes = {"llama.context_length": model.context_length, "llama.embedding_length": model.embedding_length}
    info = {name.replace("llama.", f"{architecture}."): each for name, each in (_MODEL_INFO | sizes).items()}
    return json_response(
        {
            "modelfile": "\n".join(modelfile) + "\n",
            "parameters": "\n".join(f"{name:<30} {quote(value)}" for name, value in settings),
            "template": template,
            **present(system=fields.get("system") or model.system),
            **_remote(model),
            "details": _details(model),
            "model_info": dict(sorted((info | {"general.architecture": architecture}).items())),
            "tensors": [
                {
                    "name": "token_embd.weight",
                    "type": "Q8_0",
                    "shape": [model.embedding_length, prompts.VOCABULARY],
                }
            ],
            "capabilities": list(model.capabilities),
            "modified_at": timestamp(model.modified_at),
        }
    )


async def list_for_openai(server: Server, request: Request) -> web.Response:
    data = [_for_openai(model, model.short_name) for model in server.store.all()]
    return json_response({"object": "list", "data": data or None}, rewritten=True)


async def show_for_openai(server: Server, request: Request) -> web.Response:
    name = request.path.rpartition("/")[2]
    try:
        return json_response(_for_openai(server.store.find(name), name), rewritten=True)
    except CloudDisabled:
        raise CloudDisabled(_NO_DETAILS) from None
    except Rejected as error:
        return json_response(openai_error(error), error.status, rewritten=True)


async def copy(server: Server, request: Request) -> web.Response:
    fields = {"source": "", "destination": ""} | shapes.read(request.body, shapes.COPY)
    for role, name in fields.items():
        if not full_name(name):
            raise Rejected(400, f"{role} {quote(name)} is invalid")
    if not (model := server.store.get(fields["source"])):
        raise Rejected(404, f"model {quote(fields['source'])} not found")
    server.store.add(replace(model, name=fields["destination"], modified_at=time.time()))
    return web.Response()


async def delete(server: Server, request: Request) -> web.Response:
    if not (name := _name(shapes.read(request.body, shapes.DELETE))):
        raise Rejected(400, "model is required")
    if not full_name(name):
        raise Rejected(400, f"name {quote(name)} is invalid")
    if not (model := server.store.get(name)):
        raise Rejected(404, NOT_FOUND.format(name))
    server.store.remove(model)
    server.scheduler.unload(model)
    return web.Response()


async def create(server: Server, request: Request) -> web.Response:
    fields = shapes.read(request.body, shapes.CREATE)
    name = _valid_name(fields)
    if problem := _creation_error(fields):
        return json_response({"error": problem}, 400, charset=False)
    base = Model(name) if fields.get("remote_host") else server.store.obtain(fields["from"])
    if base is None:
        return _not_in_registry(fields)
    server.store.add(
        replace(
            base,
            name=name,
            parameters={**base.parameters, **fields.get("parameters", {})},
            parser="builtin" if fields.get("parser") else base.parser,
            modified_at=time.time(),
            **present(system=fields.get("system"), remote_host=fields.get("remote_host")),
        )
    )
    return _progress(fields, f"using existing layer sha256:{base.digest}", "writing manifest")


async def pull(server: Server, request: Request) -> web.Response:
    """Succeeds for a model that the fake holds: its registry has no others."""
    fields = shapes.read(request.body, shapes.PULL)
    if server.store.obtain(_valid_name(fields)) is None:
        return _not_in_registry(fields)
    return _progress(fields, "pulling manifest", "verifying sha256 digest", "writing manifest")


async def push(server: Server, request: Request) -> web.Response:
    if not _name(shapes.read(request.body, shapes.PUSH)):
        raise Rejected(400, "model is required")
    return await not_imitated(server, request)


async def blob(server: Server, request: Request) -> web.Response:
    digest = request.path.rpartition("/")[2]
    if not re.fullmatch("sha256[:-][0-9a-fA-F]{64}", digest):
        raise Rejected(400, "invalid digest format")
    if request.method == "HEAD":
        raise Rejected(404, f"blob {quote(digest)} not found")
    if (actual := f"sha256:{hashlib.sha256(request.body).hexdigest()}") != digest:
        raise Rejected(400, f"digest mismatch, expected {quote(digest)}, got {quote(actual)}")
    return web.Response(status=201)


async def not_imitated(server: Server, request: Request) -> web.Response:
    raise Rejected(501, f"fake ollama: {request.path} is not imitated")


def _name(fields: dict[str, Any]) -> str:
    return str(fields.get("model") or fields.get("name", ""))


def _valid_name(fields: dict[str, Any]) -> str:
    if not full_name(name := _name(fields)):
        raise Rejected(400, "invalid model name")
    return name


def _creation_error(fields: dict[str, Any]) -> str:
    if not fields.get("from"):
        return "neither 'from' or 'files' was specified"
    if not full_name(fields["from"]):
        return "invalid model name"
    problem = shapes.template_error(fields.get("template", ""))
    return problem and f"template error: {problem}"


def _names(model: Model) -> dict[str, Any]:
    return {"name": model.short_name, "model": model.short_name}


def _file(model: Model) -> dict[str, Any]:
    return {"size": _SIZE, "digest": model.digest, "details": _details(model)}


def _details(model: Model) -> dict[str, Any]:
    return _DETAILS | {"family": model.habits.architecture, "families": [model.habits.architecture]}


def _remote(model: Model) -> dict[str, Any]:
    return present(remote_model=model.remote_host and model.name, remote_host=model.remote_host)


def _for_openai(model: Model, id: str) -> dict[str, Any]:
    owner = model.full_name.split("/")[1]
    return {"id": id, "object": "model", "created": int(model.modified_at), "owned_by": owner}


def _progress(fields: dict[str, Any], *steps: str, error: str = "") -> web.Response:
    last = {"error": error} if error else {"status": "success"}
    if not fields.get("stream", True):
        return json_response(last, 500 if error else 200, charset=False)
    lines = [*({"status": step} for step in steps), last]
    return web.Response(body="".join(gojson.dumps(line) + "\n" for line in lines).encode(), headers=NDJSON)


def _not_in_registry(fields: dict[str, Any]) -> web.Response:
    return _progress(fields, "pulling manifest", error="pull model manifest: file does not exist")
