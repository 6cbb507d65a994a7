"""The file to which an agent's steps are added as they happen."""

from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path

from dexterm.analyst.lines import ChatLine
from dexterm.errors import UsageError
from dexterm.home import append_private
from dexterm.tape.format import MAX_LINE_BYTES, decoder, encode
from dexterm.tape.read import UNREADABLE


def _holds_something_else(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.read(MAX_LINE_BYTES).removeprefix(BOM_UTF8).lstrip().partition(b"\n")[0]
    try:
        if first:
            decoder(ChatLine).decode(first)
    except UNREADABLE:
        return True
    return False


def open_thoughts(path: Path, tape: Path | None) -> Callable[[ChatLine], None]:
    """A function that adds a line. A file of any other kind is refused, since the lines would spoil it."""
    if tape and tape.resolve() == path.resolve():
        raise UsageError("--thoughts and --out name the same file.", "Give each its own.")
    if _holds_something_else(path):
        raise UsageError(f"{path} holds something other than an agent's thoughts.", "Name a new file.")
    if path.is_fifo():  # its reader would stop at the first close
        pipe = path.open("wb", buffering=0)
        return lambda line: pipe.writelines([encode(line) + b"\n"])
    append_private(path, b"")
    return lambda line: append_private(path, encode(line) + b"\n")
