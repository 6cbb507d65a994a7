"""The kill switch: a file, so that anything at all can throw it and it outlasts every process."""

import os
from pathlib import Path

from dexterm.errors import DextermError
from dexterm.home import folder, home

HOW_TO_RELEASE = "Release it, at a terminal:  dexterm kill --release"


def switch_file() -> Path:
    return home() / "trading.panic"


def killed() -> bool:
    """One system call. A file of any kind counts, even a link to nothing."""
    return os.path.lexists(switch_file())


def throw() -> None:
    folder()
    if not killed():
        switch_file().touch(mode=0o600)


def release() -> None:
    switch_file().unlink(missing_ok=True)


def refusal() -> DextermError:
    return DextermError("The kill switch is on, so no run can start.", HOW_TO_RELEASE)
