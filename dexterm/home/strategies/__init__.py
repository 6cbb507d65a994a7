"""Finding a strategy by name: a file's path, one of the user's own, or a preset."""

import os
import re
import shlex
import tomllib
from pathlib import Path
from typing import Any

from dexterm.core.strategy import Strategy, Wallets
from dexterm.errors import DextermError, UsageError
from dexterm.home import folder, home, write_private
from dexterm.home.documents import check, read_text, read_values
from dexterm.home.strategies.wallets import wallet_list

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
    if (path := Path(os.path.expanduser(name))).is_file():  # noqa: PTH111 (Path raises on ~nobody)
        return path
    raise UsageError(f'There is no strategy "{name}".', f"Give a TOML file, or one of: {', '.join(known)}")


def _checked(values: Any, path: Path, called: object) -> Strategy:
    if isinstance(values, dict) and isinstance(lists := values.get("wallets"), dict):
        for name in lists.keys() & Wallets.model_fields.keys():
            lists[name] = wallet_list(lists[name], path.parent)
    return check(Strategy, values, called)


def read_strategy(path: Path) -> Strategy:
    """A file that sets nothing is an accident, and as a strategy it would let every coin through."""
    strategy = _checked(read_values(path), path, path)
    if not strategy.model_fields_set:
        fix = "A shell's > empties a file before it is read. Delete it, then:  dexterm strategy new NAME"
        raise DextermError(f"{path} is empty: it sets nothing.", fix)
    return strategy


def save_edit(source: Path, text: str) -> tuple[Path, Strategy]:
    """Write a strategy's new text, if that is valid. A preset is edited in a copy, which then hides it."""
    strategy = _checked(tomllib.loads(text), source, "The edited strategy")
    target = folder("strategies") / source.name
    write_private(target.resolve(), text)
    return target, strategy


def load_strategy(name: str) -> Strategy:
    return read_strategy(find_strategy(name))


def names_for_a_model() -> list[str]:
    """A file may have come from a stranger, so a name is given only if it is plain."""
    return [name for name in strategy_files() if re.fullmatch(r"[\w .-]{1,64}", name)]


def load_for_a_model(name: str) -> Strategy:
    """By name alone, never a path. No error quotes the name asked for, or the file's text."""
    if name not in (known := names_for_a_model()):
        raise UsageError("There is no strategy of that name.", f"Name one of: {', '.join(known)}")
    try:
        return load_strategy(name)
    except DextermError:
        fix = f"To see why:  dexterm strategy check {shlex.quote(name)}"
        raise DextermError("That strategy's file is not valid.", fix) from None


def about(path: Path) -> str:
    """The comment that opens a strategy's file."""
    try:
        read_strategy(path)
    except (DextermError, OSError):
        return f"not valid:  dexterm strategy check {path.stem}"
    first = read_text(path).partition("\n")[0]
    return first.lstrip("# ")[:200] if first.startswith("#") else ""
