"""A cassette's file: one recorded HTTP exchange to a line."""

import gzip
import json
import os
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from dexterm_fakes.ollama.files import BadFile, checked, read_lines


def as_text(data: bytes) -> str:
    """Loses nothing, though a chunk may end inside a character."""
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


@dataclass
class Exchange:
    """Times count from the request's arrival.

    `ending` is "complete", "cut" by the server, or "abandoned" by the client. An `optional` exchange, such
    as one from a fixture's teardown, need not be played.
    """

    method: str
    path: str
    body: str
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    headers_ms: float = 0
    chunks: list[tuple[float, str]] = field(default_factory=list)
    ending: Literal["complete", "cut", "abandoned"] = "complete"
    optional: bool = False

    def __post_init__(self) -> None:
        if self.status and not 100 <= self.status <= 999:
            raise ValueError(f"{self.status} is not an HTTP status")
        for _, text in self.chunks:
            as_bytes(text)  # so that half an emoji is refused with its line, and not in mid-play

    @property
    def response(self) -> str:
        return as_text(b"".join(as_bytes(text) for _, text in self.chunks))

    def as_line(self) -> str:
        return json.dumps(asdict(self)) + "\n"


_EXCHANGE = TypeAdapter(Exchange)


def read_exchanges(path: Path) -> list[Exchange]:
    return [checked(_EXCHANGE, fields, place) for place, fields in read_lines(path)]


def check_replaceable(path: Path) -> None:
    """A mistyped name must not cost the user some other file."""
    if not path.exists():
        return
    try:
        for place, fields in islice(read_lines(path), 1):
            checked(_EXCHANGE, fields, place)
    except BadFile:
        raise BadFile(
            f"{path} is not a cassette, so it is left as it is. Remove it, or use another name"
        ) from None


def write_exchanges(path: Path, exchanges: Iterable[Exchange]) -> None:
    """Replace the file in one step. Only its owner may read it, since it holds prompts."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".cassette-")
    with os.fdopen(handle, "wb") as file:
        file.write(encoded(path, exchanges))
    Path(draft).replace(path)


def encoded(path: Path, exchanges: Iterable[Exchange]) -> bytes:
    data = "".join(each.as_line() for each in exchanges).encode()
    return gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data
