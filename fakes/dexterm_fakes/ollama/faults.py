"""Ways for a reply to go wrong on the wire."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

Kind = Literal["stall", "cut", "error", "no_done", "http", "redirect", "garbage", "split"]
KINDS: tuple[Kind, ...] = get_args(Kind)
BUSY = "server busy, please try again.  maximum pending requests exceeded"
CRASHED = (
    "model runner has unexpectedly stopped, this may be due to resource limitations or an internal error,"
    " check ollama server logs for details"
)


@dataclass(frozen=True)
class Fault:
    """One fault, which strikes once `at` characters of the reply's text have been sent.

    stall     silence for `seconds`, then the rest
    cut       half a line, then the connection drops
    error     an error line under HTTP 200; a real `status` if nothing was sent yet
    no_done   a clean end with no final line
    garbage   a line that is not JSON, then the rest
    http      `status` and `text` in place of a reply; by default Ollama's 503
    redirect  307 to `location`; by default a path on the fake, where a follower shows in `requests`
    split     every multi-byte character, and every line, arrives in two pieces

    `at` counts from the end when negative. It defaults to the middle, and for `no_done` to the end.
    """

    kind: Kind
    at: int | None = None
    status: int | None = None
    text: str | None = None
    seconds: float = math.inf
    location: str = "/moved"

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"there is no fault {self.kind!r}; choose from {', '.join(KINDS)}")
        if not self.seconds >= 0:
            raise ValueError(f"a stall lasts 0 seconds or more, not {self.seconds}")
        if self.status is not None and not 300 <= self.status <= 599:
            raise ValueError(f"a fault's status is 300 to 599, not {self.status}")

    @classmethod
    def http(cls, status: int, text: str) -> Self:
        return cls("http", status=status, text=text)

    def place_in(self, text: str) -> int:
        if self.at is None:
            return len(text) if self.kind == "no_done" else len(text) // 2
        return len(text[: self.at])

    @property
    def error(self) -> tuple[int, str]:
        status, text = (503, BUSY) if self.kind == "http" else (500, CRASHED)
        return self.status or status, self.text or text


class Chaos:
    """Faults drawn from a seed: the same seed and replies give the same faults."""

    def __init__(self, rate: float, seed: int, kinds: Sequence[Kind], stall_s: float) -> None:
        if not 0 <= rate <= 1:
            raise ValueError(f"a fault rate is between 0 and 1, not {rate}")
        if not kinds:
            raise ValueError(f"name at least one kind of fault; choose from {', '.join(KINDS)}")
        self._rate, self._faults = rate, [Fault(kind, seconds=stall_s) for kind in kinds]
        self._dice = random.Random(seed)

    def draw(self, text: str) -> Fault | None:
        if self._dice.random() >= self._rate:
            return None
        return replace(self._dice.choice(self._faults), at=self._dice.randint(0, len(text)))
