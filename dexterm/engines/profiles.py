"""How far a local model is trusted. Each profile may do all that those before it may."""

from dexterm.engines.ollama_host import OllamaHost, full_name
from dexterm.home.ai import PROFILES, AiSettings, Profile, load_settings

ADDS: dict[Profile, str] = {
    "observe": "read tools",
    "propose": "proposals: strategy edits, mandate drafts, watchlist",
    "paper": "autotrade sessions; paper tools under a mandate",
    "full": "starting a strategy run under an armed mandate, and pausing one",
}


def allows(profile: Profile, needed: Profile) -> bool:
    return PROFILES.index(profile) >= PROFILES.index(needed)


def lower(first: Profile, second: Profile) -> Profile:
    return second if allows(first, second) else first


def effective_profile(settings: AiSettings, digest: str | None, model: str | None = None) -> Profile:
    """`full` holds only for the model that the user confirmed. `model` defaults to the one in ai.json."""
    confirmed, name = settings.full_for, full_name(model or settings.model or "")
    is_confirmed = confirmed and (full_name(confirmed.model), confirmed.digest) == (name, digest)
    return lower(settings.restrictions, "full" if is_confirmed else "paper")


async def current_profile(model: str | None = None) -> Profile:
    """The profile at this moment. The server is asked for the digest only where `full` hangs on it."""
    settings, digest = load_settings(), None
    if settings.restrictions == "full" and settings.full_for:
        async with OllamaHost(settings.host) as host:
            digest = await host.digest(settings.full_for.model)
    return effective_profile(settings, digest, model)
