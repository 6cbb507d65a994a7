"""dexterm doctor"""

import asyncio

from dexterm.cli.output.checks import say_checks, say_warnings
from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.measure.doctor import examine


def doctor(*, offline: bool = False, as_json: AsJson = False) -> int:
    """Check the set-up, with a fix for each fault. An engine that nothing uses does not fail it.

    Parameters
    ----------
    offline
        Skip the market's data sources.
    """
    found = asyncio.run(examine(offline=offline))
    if as_json:
        checks = [check._asdict() | {"needed": check.name not in found.unused} for check in found.checks]
        say_json({"ok": not found.faults, "checks": checks, "warnings": found.warnings})
    else:
        say_checks(found.checks)
        say_warnings(found.warnings)
        if offline:
            say("The data sources were skipped.", "dim")
        say(
            f"To fix: {', '.join(found.faults)}." if found.faults else "All that your settings use works.",
            "bold",
        )
    return int(bool(found.faults))
