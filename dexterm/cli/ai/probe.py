"""dexterm ai probe"""

import asyncio

from msgspec import to_builtins

from dexterm.cli.options import Sets
from dexterm.cli.output.checks import say_checks, say_warnings
from dexterm.cli.output.screen import AsJson, console, say, say_json
from dexterm.home.ai import load_settings
from dexterm.home.strategies import load_strategy
from dexterm.home.strategies.overrides import with_flags
from dexterm.measure.probe.report import run_probe


def probe(
    *,
    model: str | None = None,
    strategy: str = "scalp",
    sets: Sets = (),
    decisions: bool = False,
    as_json: AsJson = False,
) -> int:
    """Find out what the local model can really do. Exits 1 only if the probe could not finish.

    Parameters
    ----------
    model
        Try this model in place of the one in ai.json.
    strategy
        The strategy whose decision window the model must meet.
    decisions
        Also try it on notes and on a question, and time its cache, as --json always does.
    """
    settings, window_s = load_settings(), with_flags(load_strategy(strategy), sets).decision.window_s
    with console(stderr=True).status("Loading and questioning the model"):
        report = asyncio.run(run_probe(settings, model, window_s, decisions=decisions or as_json))
    quick, reading, asks = report.quick, report.reading, report.asks
    if as_json:
        say_json(
            {
                "finished": report.finished,
                "host": settings.host,
                "model": model or settings.model,
                "digest": quick.digest,
                "profile": quick.profile,
                "context": report.ctx or None,
                "tools": report.tools.outcome if report.tools else None,
                "decisions": [each._asdict() for each in report.decisions],
                "notes": to_builtins(reading.notes) if reading else None,
                "questions": to_builtins(reading.questions) if reading else [],
                "cache": asks._asdict() | {"cached": asks.cached} if asks else None,
                "window_s": window_s,
                "fit_for": report.fit_for,
                "checks": [check._asdict() for check in quick.checks],
                "warnings": quick.warnings,
            }
        )
    else:
        say_checks(quick.checks)
        say_warnings(quick.warnings)
        if report.finished:
            say(f"Meets the bar of: {', '.join(report.fit_for) or 'no profile'}")
    return 0 if report.finished else 1
