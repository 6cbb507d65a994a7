"""Paper trading of Solana memecoins, where a model can only ask and every run is a tape.

docs/python.md describes the calls. Each is imported when it is first used, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dexterm.api.questions import ask
    from dexterm.api.replays import replay
    from dexterm.api.runs import Backtest, backtest
    from dexterm.api.sweeps import sweep
    from dexterm.engines.session import Evidence
    from dexterm.errors import DextermError
    from dexterm.measure.sweep.results import Sweep

__all__ = ["Backtest", "DextermError", "Evidence", "Sweep", "ask", "backtest", "replay", "sweep"]
_MODULES = {
    "Backtest": "api.runs",
    "DextermError": "errors",
    "Evidence": "engines.session",
    "Sweep": "measure.sweep.results",
    "ask": "api.questions",
    "backtest": "api.runs",
    "replay": "api.replays",
    "sweep": "api.sweeps",
}

if not TYPE_CHECKING:  # where it would make any misspelt name pass

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'dexterm' has no attribute '{name}'")
        return getattr(import_module(f"dexterm.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
