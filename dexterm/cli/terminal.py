"""Consent that only a person at a real terminal can give: never a pipe, a script or a tool."""

import sys
import termios

from dexterm.cli.output.screen import say
from dexterm.errors import DextermError


def require_terminal(action: str) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise DextermError(
            f"{action} needs a person at a terminal.", "Type the command yourself, with no pipe."
        )


def confirm(action: str, words: str) -> None:
    """Go on only if `words` is typed. What was typed or pasted before the question does not count."""
    require_terminal(action)
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
    say(f"Type {words} to go on: ", "bold", end="")
    sys.stdout.flush()
    if sys.stdin.readline().strip() != words:
        raise DextermError("Not confirmed, so nothing changed.")
