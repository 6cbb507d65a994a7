"""dexterm ai status"""

import asyncio

from dexterm.cli.output.checks import say_checks, say_warnings
from dexterm.cli.output.screen import AsJson, say, say_json, say_pairs, say_table
from dexterm.engines.choose import choice_for, local_engine
from dexterm.engines.ollama_host import DEFAULT_CTX
from dexterm.home.ai import SURFACES
from dexterm.home.engine_table import HOSTED
from dexterm.measure.readiness import readiness


def status(*, parity: bool = False, as_json: AsJson = False) -> int:
    """Show each surface's engine, and check the local model without making it generate.

    Parameters
    ----------
    parity
        Also show what runs on which engine.
    """
    found = asyncio.run(readiness())
    settings, local = found.settings, found.local
    ctx = local.ctx or settings.ctx or DEFAULT_CTX
    choices = {surface: choice_for(surface) for surface in SURFACES}
    if as_json:
        surfaces = {
            surface: {"engine": found.engines.get(surface), "setting": choice.name, "source": choice.source}
            for surface, choice in choices.items()
        }
        model = {"model": settings.model, "host": settings.host, "ctx": ctx, "profile": local.profile}
        seen = {"checks": [check._asdict() for check in found.checks], "warnings": local.warnings}
        features = {"parity": found.features()} if parity else {}
        say_json({"ready": found.ready, "surfaces": surfaces} | model | seen | features)
        return int(not found.ready)
    rows: list[tuple[str, str]] = []
    for surface, choice in choices.items():
        source = f"auto, from {choice.source}" if choice.name == "auto" else f"from {choice.source}"
        rows.append((surface, f"{found.engines.get(surface, 'none')}  ({source})"))
    rows += [("model", settings.model or "not set"), ("host", settings.host), ("context", f"{ctx:,} tokens")]
    say_pairs([*rows, ("profile", local.profile)])
    say_checks(found.checks)
    say_warnings(local.warnings)
    if parity:
        say()
        table = [[feature, *row.values()] for feature, row in found.features().items()]
        say_table(["", *HOSTED, f"{local_engine(settings).name} at {local.profile}"], table, left=4)
    return int(not found.ready)
