"""Where a run's coins were lost on their way from launch to a fill. It is fed a line at a time."""

from collections import Counter, OrderedDict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from dexterm.core.clamp import CAPS
from dexterm.core.events import Line, Listing
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask, Decision, Fill, Refusal, Screening, Withdrawal

MAX_COINS = 200_000  # remembered, some days of launches. Counts outlast this, but an older coin is new again
UNDECIDED = "undecided"
_TEXT_REASONS = ("no_text", "unanswered", "text_keeps_changing")
_REQUESTS = ("user", "agent")


class Hurdle(IntEnum):
    """In the core's order. Caps are checked before a model is asked, and again on the size that it wants."""

    GATES = 0
    ROOM = 1
    QUESTIONS = 2
    MODEL = 3
    CAPS = 4
    FILLS = 5
    NONE = 6  # it was bought


class FunnelStep(NamedTuple):
    step: str
    coins: int  # that got through it
    lost: dict[str, int]  # those that did not, by reason, the commonest first


def _before_any_ask(reason: str) -> Hurdle:
    if reason in CAPS:
        return Hurdle.ROOM
    return Hurdle.QUESTIONS if reason in _TEXT_REASONS else Hurdle.GATES


class Funnel:
    """Each coin counts once, at the furthest hurdle that it came to. Orders by hand are not part of it."""

    def __init__(self) -> None:
        self._places: OrderedDict[str, tuple[Hurdle, str]] = OrderedDict()
        self._counts: Counter[tuple[Hurdle, str]] = Counter()
        self._questioned: set[str] = set()  # the coins that wait for an answer

    def add(self, line: Line) -> None:
        """Take any line of a run, in the tape's order."""
        match line:
            case Listing() if line.mint not in self._places:
                self._reach(line.mint, Hurdle.GATES)
            case Refusal():
                self._refuse(line)
            case Ask(phase="question"):
                self._questioned.add(line.mint)
            case Screening() | Withdrawal():
                self._questioned.discard(line.mint)
            case Ask(phase="candidate"):
                self._reach(line.mint, Hurdle.MODEL)
            case Decision(action="wait"):
                self._reach(line.mint, Hurdle.MODEL, "wait")
            case Decision(action="enter"):
                self._reach(line.mint, Hurdle.CAPS)
            case Fill(side="buy", reason="enter"):
                self._reach(line.mint, Hurdle.NONE)
            case Fill(side="buy") if line.reason in _REQUESTS and line.mint in self._places:
                self._reach(line.mint, self._places[line.mint][0], "bought_on_request")

    def _refuse(self, refusal: Refusal) -> None:
        if (hurdle := self._hurdle(refusal)) is not None:
            self._reach(refusal.mint, hurdle, refusal.reason)
        self._questioned.discard(refusal.mint)

    def _hurdle(self, refusal: Refusal) -> Hurdle | None:
        """None for a refusal that is about a position or a request, and not about an entry."""
        place = self._places.get(refusal.mint)
        match refusal.stage:
            case "gate":
                return _before_any_ask(refusal.reason)
            case "question":
                return Hurdle.QUESTIONS
            case "queue" | "reply" if refusal.mint in self._questioned:
                return Hurdle.QUESTIONS
            case "queue" | "decision":
                return Hurdle.MODEL
            case "reply" if place and place[0] == Hurdle.MODEL:
                return Hurdle.MODEL
            case "clamp" | "approval" | "fill" if place == (Hurdle.CAPS, UNDECIDED):
                capped = refusal.stage != "fill" or refusal.reason in CAPS
                return Hurdle.CAPS if capped else Hurdle.FILLS
        return None

    def _reach(self, mint: str, hurdle: Hurdle, reason: str = UNDECIDED) -> None:
        if place := self._places.get(mint):
            if place[0] > hurdle:
                return
            self._counts[place] -= 1
        self._places[mint] = hurdle, reason
        self._counts[hurdle, reason] += 1
        if len(self._places) > MAX_COINS:
            self._places.popitem(last=False)

    def steps(self, watched: Iterable[tuple[str, str]] = ()) -> list[FunnelStep]:
        """The launches, and then each hurdle.

        While a run goes on, `watched` gives each coin that has had no refusal yet, and what keeps it out now.
        """
        now = self._counts.copy()
        for (place, reason), count in Counter((self._places.get(m), why) for m, why in watched).items():
            if place and place[0] > _before_any_ask(reason):
                continue
            if place:
                now[place] -= count
            now[_before_any_ask(reason), reason] += count
        counts = (+now).most_common()
        steps = [FunnelStep("launches", now.total(), {})]
        for hurdle in list(Hurdle)[:-1]:
            lost: Counter[str] = Counter()
            for (at, reason), count in counts:
                if at == hurdle:
                    lost[Untrusted(reason).shown()] += count
            steps.append(FunnelStep(hurdle.name.lower(), steps[-1].coins - lost.total(), dict(lost)))
        return steps
