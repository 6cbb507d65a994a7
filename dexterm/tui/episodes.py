"""A run as episodes: one ask or order, with all that came of it."""

from collections import deque
from dataclasses import dataclass, field
from typing import TypeVar

from cachetools import LRUCache

from dexterm.core.events import Arm, Comment, Control, Gap, Line, Reply, Request, Tap
from dexterm.core.records import (
    Add,
    Approval,
    Ask,
    Clamp,
    Decision,
    Fill,
    Halt,
    Refusal,
    Screening,
    Withdrawal,
)
from dexterm.tape.rerun import Key, key

OPEN_KEPT = 2_000
Kind = TypeVar("Kind", bound=Line)


@dataclass(eq=False)
class Episode:
    """`mint` is empty for what befalls the whole run, such as a pause."""

    mint: str
    lines: list[Line] = field(default_factory=list)

    @property
    def t(self) -> int:
        return self.lines[0].t

    def last(self, kind: type[Kind]) -> Kind | None:
        return next((line for line in reversed(self.lines) if isinstance(line, kind)), None)

    @property
    def by_agent(self) -> bool:
        return any(isinstance(line, Request | Fill) and line.by == "agent" for line in self.lines)


class Episodes:
    def __init__(self, limit: int | None = None) -> None:
        self.all: deque[Episode] = deque(maxlen=limit)
        self.fills: deque[Fill] = deque(maxlen=limit)
        self._asked: LRUCache[str, Episode] = LRUCache(OPEN_KEPT)  # the latest of each coin
        self._adding: dict[str, Episode] = {}  # until the order that comes next
        self._by_ask: LRUCache[Key, Episode] = LRUCache(OPEN_KEPT)
        self._ordered: LRUCache[str, Episode] = LRUCache(OPEN_KEPT)

    def add(self, line: Line) -> None:
        """Coins that never passed the gates are too many to list."""
        match line:
            case Ask():
                episode = self._asked[line.mint] = self._by_ask[key(line)] = self._open(line.mint)
            case Reply() if key(line) in self._by_ask:  # its coin may have been asked about again since
                episode = self._by_ask[key(line)]
            case Request():
                episode = self._ordered[line.order] = self._open(line.mint)
            case Add():
                episode = self._adding[line.mint] = self._open(line.mint)
            case Screening(reused=True):
                episode = self._asked[line.mint] = self._open(line.mint)
            case Decision() if not self._awaits_decision(line.mint):
                episode = self._asked[line.mint] = self._open(line.mint)
            case Reply() | Comment() | Decision() | Screening() | Withdrawal():
                episode = self._asked.get(line.mint) or self._open(line.mint)
            case Refusal(stage="reply" | "decision" | "question", order=None):
                episode = self._asked.get(line.mint) or self._open(line.mint)
            case Clamp() | Approval() | Fill():
                episode = self._of_order(line, line.order)
            case Refusal(order=str(order)):
                episode = self._of_order(line, order)
            case Refusal() if line.stage != "gate":
                episode = self._open(line.mint)
            case Tap() if line.order in self._ordered:
                episode = self._ordered[line.order]
            case Control() | Halt() | Gap(routine=False) | Arm():
                episode = self._open("")
            case _:
                return
        episode.lines.append(line)
        if type(line) is Fill:
            self.fills.append(line)

    def _awaits_decision(self, mint: str) -> bool:
        """An entry by rules has no ask of its own: it joins the coin's last question, or stands alone."""
        latest = self._asked.get(mint)
        return latest is not None and latest.last(Decision) is None

    def _open(self, mint: str) -> Episode:
        self.all.append(Episode(mint))
        return self.all[-1]

    def _of_order(self, line: Clamp | Approval | Fill | Refusal, order: str) -> Episode:
        if adding := self._adding.pop(line.mint, None):
            self._ordered[order] = adding
        elif order not in self._ordered:
            asked = self._asked.get(line.mint)
            self._ordered[order] = asked if asked and _led_to(asked, line) else self._open(line.mint)
        return self._ordered[order]


def _led_to(asked: Episode, line: Line) -> bool:
    """Whether an order is the model's own. A stop that fires just after a reply is not."""
    if (decision := asked.last(Decision)) is None or asked.last(Fill):
        return False
    if isinstance(line, Fill):
        return decision.action == line.reason
    return decision.action == "enter" and decision.t == line.t
