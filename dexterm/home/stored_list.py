"""A short list in one private file, to which models may add: proposals, mandate drafts, the watchlist."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated, Generic, Literal, TypeVar

from filelock import FileLock
from pydantic import Field, PlainSerializer, PlainValidator, RootModel

from dexterm.clock import now_ms
from dexterm.core.firewall import MAX_CHARS, NO_TEXT, Untrusted
from dexterm.core.strategy import Closed
from dexterm.errors import DextermError
from dexterm.home import folder, home, write_private
from dexterm.home.documents import load

Author = Literal["user", "model"]


def _words(text: object) -> Untrusted:
    if not isinstance(text, str | Untrusted):
        raise ValueError("must be text")
    return Untrusted((text if isinstance(text, str) else text.raw)[: MAX_CHARS["comment"]])


class Item(Closed):
    id: str = Field(pattern=r"^[0-9a-f]{8}$", default_factory=lambda: secrets.token_hex(4))
    made_ms: int = Field(default_factory=now_ms)
    by: Author = "model"
    note: Annotated[Untrusted, PlainValidator(_words), PlainSerializer(lambda text: text.raw)] = NO_TEXT


Kept = TypeVar("Kept", bound=Item)


class StoredList(Generic[Kept]):
    def __init__(self, file: str, kind: type[Kept], limit: int, when_full: str) -> None:
        self._file, self._kind, self._limit, self._when_full = file, kind, limit, when_full

    @cached_property
    def _shape(self) -> type[RootModel[list[Kept]]]:
        """Made at its first use, since that takes longer than a short command's own work."""
        return RootModel[list[self._kind]]  # type: ignore[name-defined]

    def read(self) -> list[Kept]:
        path = home() / self._file
        return load(self._shape, path).root if path.exists() else []

    @contextmanager
    def changing(self) -> Iterator[list[Kept]]:
        """The list, written back unless the block fails. The lock keeps two writers from losing an item."""
        with FileLock(folder("locks") / self._file, mode=0o600):
            items = self.read()
            before = len(items)
            yield items
            if len(items) > max(self._limit, before):
                raise DextermError(f"{self._file} is full, at {self._limit} entries.", self._when_full)
            write_private(home() / self._file, self._shape(items).model_dump_json(indent=2) + "\n")
