"""dexterm's private folder, and the one way in which files there are written."""

import os
import tempfile
from pathlib import Path


def home() -> Path:
    """Where state lives. Reading creates nothing; `folder` does."""
    return Path(os.environ.get("DEXTERM_HOME") or "~/.dexterm").expanduser()


def folder(*names: str) -> Path:
    """A folder under the home, made private at every level."""
    path = home()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in names:
        path /= name
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, so that a crash leaves the old text or the new."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
