"""Each surface's engine, and whether it is ready. Nothing is generated."""

import shutil
from dataclasses import dataclass

from dexterm.engines.choose import NoEngine, engine_for, local_engine, on_engine
from dexterm.engines.profiles import allows, effective_profile
from dexterm.engines.programs import missing
from dexterm.home.ai import SURFACES, AiSettings, Profile, Surface, host_notice, load_settings
from dexterm.home.engine_table import HOSTED
from dexterm.measure.checks import Check
from dexterm.measure.probe.quick import Quick, quick_probe, unconfirmed_warning

# The least profile at which a local model has a feature, and what is left of it without tool calling.
_FEATURES: dict[str, tuple[Profile, str]] = {
    "analyst, skills and verdicts": ("observe", "from the dossier"),
    "agent, with read tools": ("observe", "needs tool calling"),
    "tune by chat, drafts, watchlist": ("propose", "needs tool calling"),
    "autotrade sessions": ("paper", "yes"),
    "paper trades under a mandate": ("paper", "needs tool calling"),
    "starting and pausing a run": ("full", "needs tool calling"),
}


@dataclass
class Readiness:
    settings: AiSettings
    engines: dict[Surface, str]
    local: Quick
    checks: list[Check]
    ready: bool

    def features(self) -> dict[str, dict[str, str]]:
        """What runs on which engine."""
        hosted = {name: "yes" if shutil.which(name) else "not installed" for name in HOSTED}
        name = local_engine(self.settings).name
        return {feature: hosted | {name: self._locally(*needs)} for feature, needs in _FEATURES.items()}

    def _locally(self, needed: Profile, without_tools: str) -> str:
        if self.local.model is None:
            return "not ready"
        if not allows(self.local.profile, needed):
            return f"needs {needed}"
        return "yes" if self.local.has_tools else without_tools


async def readiness() -> Readiness:
    engines, failed = _engines()
    in_use = [name for name in dict.fromkeys(engines.values()) if name not in HOSTED]
    settings = on_engine(load_settings(), next(iter(in_use), None))
    for name in in_use[1:]:
        other = await quick_probe(on_engine(settings, name))
        failed += [check._replace(name=name) for check in other.checks if not check.ok]
    if in_use or settings.model:
        local = await quick_probe(settings)
    else:
        profile = effective_profile(settings, None)
        warnings = filter(None, [host_notice(settings.host), unconfirmed_warning(settings, profile)])
        local = Quick(profile, warnings=list(warnings))
    ready = not failed and (local.model is not None or not in_use)
    return Readiness(settings, engines, local, failed + local.checks, ready)


def _engines() -> tuple[dict[Surface, str], list[Check]]:
    """Each surface's engine, and a failed check for any that is not there."""
    engines, failed = {}, []
    for surface in SURFACES:
        try:
            engines[surface] = engine_for(surface)
        except NoEngine as error:
            failed = [Check.failed("engine", error)]
    for name in HOSTED:
        if name in engines.values() and not shutil.which(name):
            failed.append(Check.failed(name, missing(name)))
    return engines, failed
