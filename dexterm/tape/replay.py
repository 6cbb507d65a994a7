"""Running a tape's events through today's core, and judging its clamps, refusals and fills."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import structs

from dexterm.core.events import NO_RECORDED_REPLY, Event, Line, Reply
from dexterm.core.records import Ask, Clamp, Fill, Judged, Record, Refusal
from dexterm.tape.read import Condition, Tape
from dexterm.tape.timeline import Timeline

Key = tuple[str, str, int]
_RECORDS = frozenset(Record.__args__)


def key(line: Ask | Reply) -> Key:
    return line.mint, line.phase, line.ordinal


def kind(line: Line) -> str:
    return str(line.__struct_config__.tag)


def same(expected: Judged, actual: Judged) -> bool:
    if isinstance(expected, Refusal) and isinstance(actual, Refusal):
        return structs.replace(expected, detail="") == structs.replace(actual, detail="")
    return expected == actual


class Replies:
    """A tape's replies by coin, phase and ordinal. A forgotten coin that comes back repeats its keys."""

    def __init__(self, replies: Iterator[Reply]) -> None:
        self._by_key: dict[Key, deque[Reply]] = defaultdict(deque)
        for reply in replies:
            self._by_key[key(reply)].append(reply)

    def take(self, ask: Ask) -> Reply:
        """The recorded reply, at its own latency after this ask."""
        if waiting := self._by_key.get(key(ask)):
            reply = waiting.popleft()
            return structs.replace(reply, t=ask.t + reply.latency_ms)
        wait_ms = ask.deadline_ms - ask.t
        return Reply(
            ask.deadline_ms, ask.mint, ask.phase, ask.ordinal, wait_ms, None, error=NO_RECORDED_REPLY
        )


@dataclass
class Difference:
    """The first judged record on which the tape and the replay disagree. None means that it is missing."""

    expected: Judged | None
    actual: Judged | None


@dataclass
class Verdict:
    counts: Counter[str] = field(default_factory=Counter)
    difference: Difference | None = None
    changed_prompts: int = 0
    condition: Condition = "cut"


@dataclass
class Exchange:
    """An ask with its recorded reply. Whoever receives it may put in the text that an engine really gave."""

    ask: Ask
    reply: Reply


class Replay:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.verdict = Verdict()
        self._timeline = Timeline(tape.header.core())
        recorded = [line for line in tape.lines(Event | Record, containing=b'"reply"') if type(line) is Reply]
        self._replies = Replies(iter(recorded))
        self._places = {(key(reply), reply.t) for reply in recorded}
        self._placed: dict[Key, Reply] = {}
        self._expected: deque[Judged] = deque()
        self._actual: deque[Judged] = deque()
        self._cards: dict[Key, str] = {}

    def run(self) -> Verdict:
        deque(self.exchanges(), maxlen=0)
        return self.verdict

    def exchanges(self) -> Iterator[Exchange]:
        """Replay up to the first difference, pausing at each ask."""
        for _, records in self._timeline.play(self._events()):
            for record in records:
                if type(record) is Ask:
                    yield from self._answer(record)
                elif isinstance(record, Clamp | Refusal | Fill):
                    self._actual.append(record)
            if records and self._differs():
                return
        self._conclude()

    def _events(self) -> Iterator[Event]:
        counts, events = self.verdict.counts, 0
        for line in self.tape.lines(Event | Record):
            if type(line) not in _RECORDS:
                events += 1
                if type(line) is not Reply:
                    yield line
                elif placed := self._placed.pop(key(line), None):
                    yield placed
            elif type(line) is Ask:
                self.verdict.changed_prompts += self._cards.pop(key(line), line.card) != line.card
            elif isinstance(line, Clamp | Refusal | Fill):
                self._expected.append(line)
        counts["event"] = events

    def _answer(self, ask: Ask) -> Iterator[Exchange]:
        self.verdict.counts["ask"] += 1
        self._cards[key(ask)] = ask.card
        exchange = Exchange(ask, self._replies.take(ask))
        yield exchange
        # A live run orders the events of one millisecond as they came, so keep a reply's place if it has one.
        if (key(ask), exchange.reply.t) in self._places and exchange.reply.error != NO_RECORDED_REPLY:
            self._placed[key(ask)] = exchange.reply
        else:
            self._timeline.land(exchange.reply)

    def _differs(self) -> bool:
        while self._expected and self._actual:
            expected, actual = self._expected.popleft(), self._actual.popleft()
            if not same(expected, actual):
                # The earlier of the two has no partner, unless they are one moment's record gone wrong.
                self.verdict.difference = Difference(
                    expected if expected.t <= actual.t or expected.mint == actual.mint else None,
                    actual if actual.t <= expected.t or expected.mint == actual.mint else None,
                )
                return True
            self.verdict.counts[kind(actual)] += 1
        return False

    def _conclude(self) -> None:
        verdict = self.verdict
        verdict.condition = self.tape.condition
        if self._differs():
            return
        if self._expected:
            verdict.difference = Difference(self._expected[0], None)
        elif self._actual and not self._lost_in_a_crash():
            verdict.difference = Difference(None, self._actual[0])

    def _lost_in_a_crash(self) -> bool:
        """A cut tape may end between its last event and that event's records."""
        return self.tape.condition == "cut" and self._actual[0].t >= self._timeline.core.state.now_ms
