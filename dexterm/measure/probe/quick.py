"""The checks that generate nothing, so that they are quick and leave a running model's cache alone."""

from dataclasses import dataclass, field

from dexterm.engines.choose import local_model
from dexterm.engines.ollama_host import LocalModel, OllamaHost, full_name
from dexterm.engines.profiles import effective_profile
from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings, Profile, host_notice
from dexterm.measure.checks import Check


@dataclass
class Quick:
    """`model` is None where a check failed, and the last of `checks` then says why."""

    profile: Profile
    checks: list[Check] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    model: LocalModel | None = None
    digest: str | None = None
    ctx: int | None = None


def model_warning(name: str | None) -> str | None:
    if full_name(name or "").startswith(("llama3.1:8b", "llama3.1:latest")):
        return "llama3.1:8b is reported to break in multi-turn tool loops; qwen3:8b is suggested."
    return None


def unconfirmed_warning(settings: AiSettings, profile: Profile) -> str | None:
    if settings.restrictions == profile:
        return None
    return f"full is not confirmed for this model, so it runs at {profile}:  dexterm ai restrictions full"


async def quick_probe(settings: AiSettings, name: str | None = None) -> Quick:
    found, step = Quick(effective_profile(settings, None)), "server"
    async with OllamaHost(settings.host) as host:
        try:
            version = ".".join(map(str, await host.version()))
            found.checks.append(Check(step, True, f"Ollama {version} at {host.address}"))
            step = "model"
            name = local_model(settings, name)
            model = await host.model(name)
            found.digest = await host.digest(name)
        except DextermError as error:
            found.checks.append(Check.failed(step, error))
        else:
            found.model, found.ctx = model, model.ctx(settings.ctx)
            found.profile = effective_profile(settings, found.digest, name)
            tools = "advertises tool calling" if "tools" in model.capabilities else "has no tool calling"
            found.checks.append(Check(step, True, f"{name} is pulled and local, and {tools}"))
    unconfirmed = unconfirmed_warning(settings, found.profile) if found.model else None
    found.warnings += filter(None, [host_notice(settings.host), model_warning(name), unconfirmed])
    return found
