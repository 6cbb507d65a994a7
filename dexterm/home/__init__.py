"""dexterm's private folder, and the ways to write a file so that a full disk leaves no part of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PRIVATE, AS_UMASK_ALLOWS = 0o600, 0o666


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


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, and a draft's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write under, which takes the place of `path` only if all goes well."""
    draft = path.with_name(f".{os.urandom(4).hex()}.{path.name}")
    try:
        with naming(path):
            yield draft
            with draft.open("rb") as written:
                os.fsync(written)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, content: bytes, mode: int = AS_UMASK_ALLOWS) -> None:
    """Create a whole file or none. One that exists raises FileExistsError."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with naming(path), os.fdopen(descriptor, "wb") as file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, so that a crash leaves the old text or the new."""
    with replacing(path) as draft:
        write_new(draft, text.encode(), PRIVATE)


def append_private(path: Path, content: bytes) -> None:
    """Add all of `content` to a file, or none of it."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, PRIVATE)
    size = path.stat().st_size
    try:
        with naming(path), os.fdopen(descriptor, "ab") as file:
            file.write(content)
    except OSError:
        if path.is_file():
            os.truncate(path, size)
        raise
