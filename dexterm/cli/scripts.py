"""The console scripts. Imports are most of start-up, so they wait until Ctrl-C can be caught."""

import gc
import sys
from importlib import import_module

from dexterm.errors import INTERRUPTED


def _start(module: str) -> None:
    try:
        import_module(module).main()
    except (KeyboardInterrupt, RuntimeError) as error:
        # Python 3.11 wraps a Ctrl-C that comes while a class is being made.
        if not isinstance(error, KeyboardInterrupt) and not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        sys.exit(INTERRUPTED)


def dexterm() -> None:
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    _start("dexterm.cli.main")


def claude_ollama() -> None:
    _start("dexterm.cli.pipeline.launcher")
