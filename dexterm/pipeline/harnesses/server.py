"""The server behind a harness: Ollama, or anything that speaks OpenAI's chat API."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from dexterm.engines.engine import Json
from dexterm.engines.ollama_host import OllamaHost
from dexterm.errors import DextermError
from dexterm.pipeline.harnesses.api import api_of, known_window
from dexterm.pipeline.harnesses.harness import Harness
from dexterm.pipeline.harnesses.job import Job
from dexterm.pipeline.harnesses.window import is_self_hosted

WIDEN = "Or start the server with a wider window."


@dataclass(frozen=True)
class CompatibleServer:
    url: str  # what comes before /chat/completions
    window: int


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
            async with api_of(harness, env, prefix) as api:
                return harness.url + prefix, await api.models()
        except DextermError as error:
            refusal = refusal or error
    if refusal and harness.own_url:
        raise refusal
    return None


async def list_models(harness: Harness, env: Mapping[str, str]) -> list[str]:
    if harness.kind == "api":
        async with api_of(harness, env) as api:
            return sorted(await api.models())
    if not (harness.uses_ollama and harness.url):
        fix = "Use a name that the program itself takes. Local ones:  dexterm harness models ollama"
        raise DextermError(f"{harness.name} does not list its models.", fix)
    if harness.codes and (found := await compatible_models(harness, env)):
        return sorted(found[1])
    async with OllamaHost(harness.url) as host:
        pulled = await host.listed("/api/tags")
    return sorted(str(entry["name"]) for entry in pulled.values() if not entry.get("remote_host"))


async def compatible_server(job: Job) -> CompatibleServer | None:
    found = await compatible_models(job.harness, job.env)
    return CompatibleServer(found[0], await _required_window(job)) if found else None


async def window_elsewhere(job: Job) -> int | None:
    """For Claude Code or Codex, when they are given a model on the user's own server that is not Ollama."""
    is_own = job.model and job.harness.url and is_self_hosted(job.harness.url)
    return await _required_window(job) if is_own else None


async def _required_window(job: Job) -> int:
    if window := await known_window(job):
        return window
    raise DextermError(
        f"The server at {job.harness.url} does not say how wide the window of {job.model} is.",
        f"Give it:  dexterm harness add {job.harness.name} --ctx TOKENS",
    )
