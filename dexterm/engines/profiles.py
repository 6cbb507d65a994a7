"""How far a local model is trusted. Each profile may do all that those before it may."""

from dexterm.home.ai import PROFILES, AiSettings, Profile, full_name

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
