"""Files as the API's callers name them."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from dexterm.errors import UsageError

GivenPaths = str | Path | Sequence[str | Path]


def given_path(path: object) -> Path:
    if not isinstance(path, str | PathLike):
        fix = 'Give a path. To use a DataFrame, save it first:  frame.to_csv("trades.csv")'
        raise UsageError(f"A file was expected, and a value of type {type(path).__name__} was given.", fix)
    return Path(path).expanduser()


def given_paths(paths: GivenPaths) -> list[Path]:
    if isinstance(paths, list | tuple | set | Iterator):  # a DataFrame would pass for its columns' names
        return [given_path(path) for path in paths]
    return [given_path(paths)]
