"""The terminal app. It shows what the book's owner says, and passes on what the user wants."""

from pathlib import Path


def step_through(path: Path) -> None:
    """Open a run's tape, to step and seek through it."""
    from dexterm.tui.frame import require_terminal
    from dexterm.tui.recording import Recording
    from dexterm.tui.stepper import Stepper

    require_terminal(f"Print the run instead:  dexterm tape show {path}")
    Stepper(Recording(path)).open()
