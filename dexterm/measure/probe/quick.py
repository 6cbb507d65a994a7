"""The checks that generate nothing, so that they are quick and leave a running model's cache alone."""

from contextlib import aclosing
from dataclasses import dataclass, field

from dexterm.engines.choose import local_engine
from dexterm.engines.profiles import effective_profile
from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings, Profile, full_name
from dexterm.measure.checks import Check


@dataclass
class Quick:
    """`model` is None where a check failed, and the last of `checks` then says why."""

    profile: Profile
    checks: list[Check] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    model: str | None = None
    has_tools: bool = False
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
    async with aclosing(local_engine(settings, name)) as engine:
        try:
            found.checks.append(Check(step, True, await engine.version()))
            step = "model"
            await engine.check()
            found.digest = await engine.digest()
        except DextermError as error:
            found.checks.append(Check.failed(step, error))
        else:
            found.model, found.ctx, found.has_tools = engine.model, engine.ctx, engine.has_tools
            found.profile = effective_profile(settings, found.digest, engine.model)
            tools = "advertises tool calling" if engine.has_tools else "has no tool calling"
            found.checks.append(Check(step, True, f"{engine.model} is on the server itself, and {tools}"))
    unconfirmed = unconfirmed_warning(settings, found.profile) if found.model else None
    found.warnings += filter(None, [engine.notice, model_warning(engine.model), unconfirmed])
    return found
