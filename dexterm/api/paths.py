"""Files as the API's callers name them."""

from collections.abc import Sequence
from pathlib import Path

GivenPaths = str | Path | Sequence[str | Path]


def given_paths(paths: GivenPaths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)]
