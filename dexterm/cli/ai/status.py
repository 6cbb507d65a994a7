"""dexterm ai status"""

import asyncio
import shutil

from dexterm.cli.output.checks import say_checks, say_warnings
from dexterm.cli.output.screen import AsJson, say, say_json, say_pairs, say_table
from dexterm.engines.choose import NoEngine, choice_for, engine_class, engine_for, local_engine, on_engine
from dexterm.engines.ollama_host import DEFAULT_CTX
from dexterm.engines.profiles import allows, effective_profile
from dexterm.engines.programs import missing
from dexterm.home.ai import SURFACES, Profile, Surface, host_notice, load_settings
from dexterm.home.engine_table import ENGINES
from dexterm.measure.checks import Check
from dexterm.measure.probe.quick import Quick, quick_probe, unconfirmed_warning

_HOSTED = [name for name in ENGINES if engine_class(name).hosted]
# The least profile at which a local model has a feature, and what is left of it without tool calling.
_FEATURES: dict[str, tuple[Profile, str]] = {
    "analyst, skills and verdicts": ("observe", "from the dossier"),
    "agent, with read tools": ("observe", "needs tool calling"),
    "tune by chat, drafts, watchlist": ("propose", "needs tool calling"),
    "autotrade sessions": ("paper", "yes"),
    "paper trades under a mandate": ("paper", "needs tool calling"),
    "starting and pausing a run": ("full", "needs tool calling"),
}


def status(*, parity: bool = False, as_json: AsJson = False) -> int:
    """Show each surface's engine, and check the local model without making it generate.

    Parameters
    ----------
    parity
        Also show what runs on which engine.
    """
    settings = load_settings()
    engines, checks = _engines()
    in_use = [name for name in dict.fromkeys(engines.values()) if name not in _HOSTED]
    settings = on_engine(settings, next(iter(in_use), None))
    for name in in_use[1:]:
        other = asyncio.run(quick_probe(on_engine(settings, name)))
        checks += [check._replace(name=name) for check in other.checks if not check.ok]
    if in_use or settings.model:
        found = asyncio.run(quick_probe(settings))
    else:
        found = Quick(effective_profile(settings, None))
        found.warnings += filter(
            None, [host_notice(settings.host), unconfirmed_warning(settings, found.profile)]
        )
    ready = not checks and (found.model is not None or not in_use)
    checks += found.checks
    sources = {surface: choice_for(surface) for surface in SURFACES}
    ctx = found.ctx or settings.ctx or DEFAULT_CTX
    name = local_engine(settings).name
    if as_json:
        surfaces = {
            surface: {"engine": engines.get(surface), "setting": choice.name, "source": choice.source}
            for surface, choice in sources.items()
        }
        local = {"model": settings.model, "host": settings.host, "ctx": ctx, "profile": found.profile}
        seen = {"checks": [check._asdict() for check in checks], "warnings": found.warnings}
        say_json(
            {"ready": ready, "surfaces": surfaces}
            | local
            | seen
            | ({"parity": _parity(name, found)} if parity else {})
        )
        return int(not ready)
    rows = [
        (
            str(surface),
            f"{engines.get(surface, 'none')}  "
            f"({'auto, ' if choice.name == 'auto' else ''}from {choice.source})",
        )
        for surface, choice in sources.items()
    ]
    rows += [("model", settings.model or "not set"), ("host", settings.host), ("context", f"{ctx:,} tokens")]
    say_pairs([*rows, ("profile", found.profile)])
    say_checks(checks)
    say_warnings(found.warnings)
    if parity:
        say()
        table = [[feature, *row.values()] for feature, row in _parity(name, found).items()]
        say_table(["", *_HOSTED, f"{name} at {found.profile}"], table, left=4)
    return int(not ready)


def _engines() -> tuple[dict[Surface, str], list[Check]]:
    """Each surface's engine, and a failed check for any that is not there."""
    engines, failed = {}, []
    for surface in SURFACES:
        try:
            engines[surface] = engine_for(surface)
        except NoEngine as error:
            failed = [Check.failed("engine", error)]
    for name in _HOSTED:
        if name in engines.values() and not shutil.which(name):
            failed.append(Check.failed(name, missing(name)))
    return engines, failed


def _parity(local_name: str, found: Quick) -> dict[str, dict[str, str]]:
    hosted = {str(name): "yes" if shutil.which(name) else "not installed" for name in _HOSTED}

    def local(needed: Profile, without_tools: str) -> str:
        if found.model is None:
            return "not ready"
        if not allows(found.profile, needed):
            return f"needs {needed}"
        return "yes" if found.has_tools else without_tools

    return {feature: hosted | {local_name: local(*needs)} for feature, needs in _FEATURES.items()}
