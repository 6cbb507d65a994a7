"""The terminal app. It shows what the book's owner says, and passes on what the user wants."""

import os
from collections.abc import Sequence
from pathlib import Path

from dexterm.errors import UsageError
from dexterm.home.engine_table import EngineSetting
from dexterm.tape.market import open_market
from dexterm.tape.time_range import WHOLE, TimeRange

# Textual reads this on import. At its usual 60, a key that came just after a frame would wait 16 ms.
os.environ.setdefault("TEXTUAL_FPS", "500")


def open_app(
    market: Sequence[Path], engine: EngineSetting | None, thoughts: Path | None, time_range: TimeRange = WHOLE
) -> None:
    from dexterm.tui.app import Terminal
    from dexterm.tui.frame import require_terminal

    require_terminal("For a script or a pipe, use a command:  dexterm --help")
    if thoughts and thoughts.exists() and not thoughts.is_file():
        fix = "Name the file that you gave to:  dexterm ai agent GOAL --thoughts FILE"
        raise UsageError(f"{thoughts} is not a plain file.", fix)
    time_range.require_market(market)
    Terminal(open_market(market, time_range=time_range) if market else None, engine, thoughts).open()


def step_through(path: Path) -> None:
    """Open a run's tape, to step and seek through it."""
    from dexterm.tui.frame import require_terminal
    from dexterm.tui.recording import Recording
    from dexterm.tui.stepper import Stepper

    require_terminal(f"Print the run instead:  dexterm tape show {path}")
    Stepper(Recording(path)).open()
