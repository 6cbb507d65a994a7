"""The console scripts. Imports are most of start-up, so they wait until Ctrl-C can be caught."""

import sys
from importlib import import_module

from dexterm.errors import INTERRUPTED


def _start(module: str) -> None:
    try:
        import_module(module).main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def dexterm() -> None:
    _start("dexterm.cli.main")


def claude_ollama() -> None:
    _start("dexterm.cli.pipeline.launcher")
