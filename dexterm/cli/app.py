"""dexterm, with no command: the terminal app."""

from pathlib import Path

from dexterm.errors import UsageError
from dexterm.home.ai import EngineName
from dexterm.tape.market import open_market
from dexterm.tui.app import Terminal
from dexterm.tui.frame import require_terminal


def app(
    *,
    analyst_engine: EngineName | None = None,
    market: Path | None = None,
    spectate_thoughts: Path | None = None,
) -> None:
    require_terminal("For a script or a pipe, use a command:  dexterm --help")
    if spectate_thoughts and spectate_thoughts.exists() and not spectate_thoughts.is_file():
        fix = "Name the file that you gave to:  dexterm ai agent GOAL --thoughts FILE"
        raise UsageError(f"{spectate_thoughts} is not a plain file.", fix)
    Terminal(open_market(market) if market else None, analyst_engine, spectate_thoughts).open()
