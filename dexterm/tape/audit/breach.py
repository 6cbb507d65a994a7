"""How a broken guarantee is told."""

from dataclasses import dataclass
from typing import Literal

from dexterm.core.events import Line

Guarantee = Literal[
    "books",
    "caps",
    "only tighter",
    "exits never wait",
    "failure is no decision",
    "text can only veto",
    "no invented price",
]


@dataclass(frozen=True)
class Breach:
    guarantee: Guarantee
    rule: str
    what: str
    line: Line  # where it came to light
    mint: str | None

    def __str__(self) -> str:
        return f"{self.guarantee} ({self.rule}): {self.what}"


class Broken(Exception):
    def __init__(self, guarantee: Guarantee, rule: str, what: str, mint: str | None = None) -> None:
        super().__init__(what)
        self.guarantee, self.rule, self.what, self.mint = guarantee, rule, what, mint
