"""Recorded events through today's core, with each recorded reply timed from the ask that it answers."""

import traceback
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from dexterm.core.book import ImpossibleFill
from dexterm.core.events import NO_RECORDED_REPLY, Event, Line, Phase, Reply
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask, Decision, Refusal
from dexterm.errors import DextermError
from dexterm.tape.format import Header, TapeError
from dexterm.tape.timeline import Step, Timeline

LOOK_AHEAD_MS = 2 * 3_600_000  # twice the longest decision window
_FAULTS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)

Key = tuple[str, Phase, int]


class CoreFault(DextermError):
    """A tape led to an exception: there is a bug, or its records or opening state were edited."""

    def __init__(self, error: Exception) -> None:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        self.place = f"{type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}"
        super().__init__(
            f"dexterm failed on this tape: {self.place}: {Untrusted(str(error)).shown()}",
            "If `dexterm tape verify` finds the tape intact, this is a bug in dexterm. Make a small case:\n"
            "dexterm tape shrink TAPE --keep crash",
        )


@contextmanager
def core_faults() -> Iterator[None]:
    try:
        yield
    except ImpossibleFill as fill:
        raise TapeError(
            f"The tape has {fill}.", "It was edited or damaged. Restore it from a copy."
        ) from None
    except _FAULTS as error:
        raise CoreFault(error) from error


def key(line: Ask | Reply) -> Key:
    return line.mint, line.phase, line.ordinal


@dataclass
class _Turn:
    asked_ms: int
    reply: Reply | None = None
    silent: bool = False  # the recorded run, too, heard nothing


class Replies:
    """A tape's replies by coin, phase and ordinal, read no further ahead than an ask needs."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._unread = iter(lines)
        self._read_to_ms = -1
        self._turns: dict[Key, list[_Turn]] = {}
        self._latest: dict[str, _Turn] = {}  # each coin's ask, until something comes of it

    def _note(self, line: Line) -> None:
        self._read_to_ms = line.t
        if type(line) is Ask:
            turn = self._latest[line.mint] = _Turn(line.t, silent=True)
            self._turns.setdefault(key(line), []).append(turn)
        elif type(line) is Reply:
            turns = self._turns.setdefault(key(line), [])
            if not turns or turns[-1].reply:
                turns.append(_Turn(line.t - line.latency_ms))
            turns[-1].reply = line
        elif type(line) is Decision or (type(line) is Refusal and line.stage in ("reply", "queue")):
            unheard = type(line) is Refusal and (line.stage == "queue" or line.reason == "late_reply")
            self._latest.pop(line.mint, _Turn(line.t)).silent = unheard

    def find(self, ask: Ask) -> _Turn:
        """The turn as recorded. A forgotten coin that comes back repeats its keys, so the nearest wins."""
        wanted = key(ask)
        while not any(turn.reply and turn.asked_ms == ask.t for turn in self._turns.get(wanted, ())):
            if self._read_to_ms > ask.t + LOOK_AHEAD_MS or (line := next(self._unread, None)) is None:
                break
            self._note(line)
        turns = self._turns.pop(wanted, None) or [_Turn(ask.t)]
        nearest = min(turns, key=lambda turn: abs(turn.asked_ms - ask.t))
        if later := [turn for turn in turns if turn.asked_ms > nearest.asked_ms]:
            self._turns[wanted] = later
        return nearest


@dataclass
class Exchange:
    """An ask with its recorded reply. Whoever receives it may put in the text that an engine really gave."""

    ask: Ask
    reply: Reply


class Rerun:
    def __init__(self, header: Header, lines: Iterable[Line]) -> None:
        """`lines` are searched for replies. They may leave out the trades."""
        self.core = header.core()
        self.timeline = Timeline(self.core)
        self._replies = Replies(lines)
        self._instead: dict[tuple[Key, int], Reply | None] = {}  # what takes a recorded reply's place
        self._passed: set[tuple[Key, int]] = set()  # replies that went by before any ask claimed them

    def play(self, events: Iterable[Event]) -> Iterator[Step]:
        """Each ask in a step must go through `answer` before the next step is taken."""
        with core_faults():
            yield from self.timeline.play(events, self._in_place_of)

    def _in_place_of(self, reply: Reply) -> Reply | None:
        place = key(reply), reply.t
        if place not in self._instead:
            self._passed.add(place)
        return self._instead.pop(place, reply)

    def answer(self, ask: Ask) -> Iterator[Exchange]:
        """Offer the exchange, then send its reply on its way."""
        turn = self._replies.find(ask)
        if recorded := turn.reply:
            reply = structs.replace(recorded, t=ask.t + recorded.latency_ms)
        else:
            reply = Reply(ask.deadline_ms, *key(ask), ask.deadline_ms - ask.t, None, error=NO_RECORDED_REPLY)
        exchange = Exchange(ask, reply)
        yield exchange
        if recorded:
            place = key(ask), recorded.t
            # A live run orders the events of one millisecond as they came, so a reply keeps its place.
            stays = recorded.t == reply.t and place not in self._passed
            self._instead[place] = exchange.reply if stays else None
            if not stays:
                self.timeline.land(exchange.reply)
        elif not (turn.silent and turn.asked_ms == ask.t):
            self.timeline.land(exchange.reply)


def regenerate(header: Header, events: Iterable[Event], lines: Iterable[Line]) -> Iterator[Step]:
    """The steps that today's core makes of `events`, without the replies that it no longer asks for."""
    rerun, awaited = Rerun(header, lines), set[Key]()
    for event, records in rerun.play(events):
        if type(event) is Reply:
            if key(event) not in awaited and not records:
                continue
            awaited.discard(key(event))
        for record in records:
            if type(record) is Ask:
                awaited.add(key(record))
                deque(rerun.answer(record), maxlen=0)
        yield event, records
