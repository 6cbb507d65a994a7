"""Tapes as they are named on a command line."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from dexterm.errors import DextermError, UsageError
from dexterm.tape.read import tape_files


def named_tapes(paths: Sequence[Path]) -> list[Path]:
    """Each file, and the tapes in each folder. A folder with none must not pass for a clean one."""
    if not paths:
        raise UsageError("No tape was named.", "Give a tape, or a folder of them.")
    found = {path: tape_files(path) if path.is_dir() else [path] for path in paths}
    if empty := [path for path, files in found.items() if not files]:
        raise DextermError(f"{empty[0]} holds no tape.", "A tape's name ends in .tape or .tape.gz.")
    return [file for files in found.values() for file in files]


def typed(path: Path) -> str:
    """For a command that is shown to be pasted into a shell."""
    return shlex.quote(str(path))
