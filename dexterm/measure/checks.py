"""One line of a health report: what was looked at, what was seen, and the fix."""

from typing import NamedTuple, Self

from dexterm.errors import DextermError


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str = ""

    @classmethod
    def failed(cls, name: str, error: DextermError) -> Self:
        return cls(name, False, error.cause, error.fix)
