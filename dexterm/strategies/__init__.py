"""Finding a strategy by name: a file's path, one of the user's own, or a preset."""

from pathlib import Path

from dexterm.core.strategy import Strategy
from dexterm.documents import load
from dexterm.errors import UsageError
from dexterm.home import home

PRESETS = Path(__file__).parent


def strategy_files() -> dict[str, Path]:
    """By name. A user's strategy hides the preset of the same name."""
    return {
        path.stem: path for place in (PRESETS, home() / "strategies") for path in sorted(place.glob("*.toml"))
    }


def find_strategy(name: str) -> Path:
    known = strategy_files()
    if name in known:
        return known[name]
    if (path := Path(name).expanduser()).is_file():
        return path
    raise UsageError(f'There is no strategy "{name}".', f"Give a TOML file, or one of: {', '.join(known)}")


def load_strategy(name: str) -> Strategy:
    return load(Strategy, find_strategy(name))
