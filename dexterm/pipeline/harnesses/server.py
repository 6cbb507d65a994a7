"""The server behind a harness: Ollama, or anything that speaks OpenAI's chat API."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dexterm.engines.engine import Json
from dexterm.engines.ollama_host import OllamaHost
from dexterm.errors import DextermError
from dexterm.pipeline.harnesses.api import call_api
from dexterm.pipeline.harnesses.harness import Harness
from dexterm.pipeline.harnesses.job import Job

WIDEN = "Or start the server with a wider window."


@dataclass(frozen=True)
class CompatibleServer:
    url: str  # what comes before /chat/completions
    window: int


def _by_id(listed: Any) -> dict[str, Json]:
    entries = listed if isinstance(listed, list) else []
    return {str(entry["id"]): entry for entry in entries if isinstance(entry, dict) and "id" in entry}


async def compatible_models(harness: Harness, env: Mapping[str, str]) -> tuple[str, dict[str, Json]] | None:
    """The API's address and its models. None if the server is Ollama, or is meant to be."""
    assert harness.url
    with suppress(DextermError):
        async with OllamaHost(harness.url) as host:
            if await host.version():
                return None
    refusal = None
    for prefix in ("/v1", ""):
        try:
            listed = (await call_api(harness, env, f"{prefix}/models")).get("data")
        except DextermError as error:
            refusal = refusal or error
            continue
        if isinstance(listed, list):
            return harness.url + prefix, _by_id(listed)
    if refusal and harness.own_url:
        raise refusal
    return None


async def list_models(harness: Harness, env: Mapping[str, str]) -> list[str]:
    if harness.kind == "api":
        return sorted(_by_id((await call_api(harness, env, "/models")).get("data")))
    if not (harness.uses_ollama and harness.url):
        fix = "Use a name that the program itself takes. Local ones:  dexterm harness models ollama"
        raise DextermError(f"{harness.name} does not list its models.", fix)
    if harness.codes and (found := await compatible_models(harness, env)):
        return sorted(found[1])
    async with OllamaHost(harness.url) as host:
        pulled = await host.listed("/api/tags")
    return sorted(str(entry["name"]) for entry in pulled.values() if not entry.get("remote_host"))


async def compatible_server(job: Job) -> CompatibleServer | None:
    if not (found := await compatible_models(job.harness, job.env)):
        return None
    url, models = found
    told = await _told_window(job, models)
    if windows := [tokens for tokens in (told, job.harness.ctx) if type(tokens) is int and tokens > 0]:
        return CompatibleServer(url, min(windows))
    raise DextermError(
        f"The server at {url} does not say how wide the window of {job.model} is.",
        f"Give it:  dexterm harness add {job.harness.name} --ctx TOKENS",
    )


async def _told_window(job: Job, models: dict[str, Json]) -> Any:
    """vLLM gives it with the model, llama.cpp at /props, and LM Studio in a list of its own."""
    if tokens := models.get(job.model, {}).get("max_model_len"):
        return tokens
    with suppress(DextermError):
        match await call_api(job.harness, job.env, "/props"):
            case {"default_generation_settings": {"n_ctx": tokens}}:
                return tokens
    with suppress(DextermError):
        own = _by_id((await call_api(job.harness, job.env, "/api/v0/models")).get("data"))
        return own.get(job.model, {}).get("loaded_context_length")
    return None
