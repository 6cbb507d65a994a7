"""Results and answers on disk, so that a sweep goes on where it stopped."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from dexterm.core.events import MarketEvent
from dexterm.home import append_private, folder
from dexterm.tape.format import decoder, encode
from dexterm.tape.read import UNREADABLE

# The code that words a question, or turns a setting and a market's events into a result.
_SOURCES = ("core/**/*.py", "engines/*.py", "measure/*.py", "measure/sweep/*.py", "tape/*.py")

_DIGEST_EVENTS = 4_096

Value = TypeVar("Value")


@cache
def source_digest() -> str:
    package = Path(__file__).parents[2]
    sources = sorted(path for pattern in _SOURCES for path in package.glob(pattern))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def market_digest(events: Sequence[MarketEvent]) -> str:
    found = hashlib.sha256()
    for start in range(0, len(events), _DIGEST_EVENTS):
        found.update(encode(events[start : start + _DIGEST_EVENTS]))
    return found.hexdigest()


def name_of(about: object) -> str:
    return hashlib.sha256(encode(about)).hexdigest()[:32]


class Saved(Generic[Value]):
    """One file for each `about` and build. With no `about`, the values last only as long as this sweep."""

    def __init__(self, shape: type[Value], about: object | None, *, fresh: bool) -> None:
        self.values: dict[str, Value] = {}
        self._path = folder("sweeps") / f"{name_of([source_digest(), about])}.jsonl" if about else None
        if self._path and fresh:
            self._path.unlink(missing_ok=True)
        if self._path and self._path.exists():
            decode = decoder(dict[str, shape]).decode  # type: ignore[valid-type]
            for line in self._path.read_bytes().splitlines():
                with suppress(*UNREADABLE):  # a line that a crash tore is only work to do again
                    self.values |= decode(line)

    def keep(self, name: str, value: Value, *, on_disk: bool = True) -> None:
        self.values[name] = value
        if self._path and on_disk:
            append_private(self._path, b"\n" + encode({name: value}))
