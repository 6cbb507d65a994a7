"""Running a tape's events through today's core, and judging its clamps, refusals and fills."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from msgspec import structs

from dexterm.core.events import Event, Line, Tick, kind
from dexterm.core.records import Ask, Fill, Judged, Record, Refusal
from dexterm.core.revisions import changes_since
from dexterm.tape.audit import Audit, Breach
from dexterm.tape.format import briefing_for
from dexterm.tape.read import Condition, Tape
from dexterm.tape.rerun import Exchange, Key, Rerun, key
from dexterm.tape.survey import all_lines

RECORDS = frozenset(Record.__args__)
Watcher = Callable[[Event, Sequence[Record]], None]


def essence(record: Judged) -> Judged:
    """A record without its wording for people, and without the notes that older tapes lack."""
    if isinstance(record, Refusal):
        return structs.replace(record, detail="", since_ms=None)
    return structs.replace(record, real_sol=None, facts={}) if isinstance(record, Fill) else record


def events_of(tape: Tape) -> Iterator[Event]:
    return (line for line in all_lines(tape) if type(line) not in RECORDS)


@dataclass
class Difference:
    """The first judged record on which the tape and the replay disagree, or the first broken guarantee.

    None means that the record is missing on that side.
    """

    expected: Judged | None
    actual: Line | None
    breach: Breach | None = None


@dataclass
class ReplayResult:
    counts: Counter[str] = field(default_factory=Counter)
    difference: Difference | None = None
    changed_prompts: int = 0
    changed_briefing: bool = False
    changed_rules: list[str] = field(default_factory=list)  # since the tape was written
    condition: Condition = "cut"

    @property
    def matches(self) -> bool:
        return self.difference is None


class Replay:
    """`audit` checks the guarantees as well. A tape that expects only those has no records to compare."""

    def __init__(self, tape: Tape, *, audit: bool = False, until_ms: int | None = None) -> None:
        self.tape, self.verdict = tape, ReplayResult()
        self._rerun = Rerun(tape.header, tape.without_trades())
        self.core = self._rerun.core
        self.verdict.changed_rules = changes_since(tape.header.rules_number)
        self.verdict.changed_briefing = tape.header.briefing not in (None, briefing_for(self.core.rules))
        self._compares = tape.header.expects == "records"
        self._audit = Audit(tape.header) if audit or not self._compares else None
        self._until_ms = until_ms
        self.stopped_early = False
        self._expected: deque[Judged] = deque()
        self._actual: deque[Judged] = deque()
        self._cards: dict[Key, str] = {}

    def run(self, watcher: Watcher | None = None) -> ReplayResult:
        deque(self.exchanges(watcher), maxlen=0)
        return self.verdict

    def exchanges(self, watcher: Watcher | None = None) -> Iterator[Exchange]:
        """Replay up to the first difference, pausing at each ask."""
        audit = self._audit
        for event, records in self._rerun.play(self._events()):
            if watcher:
                watcher(event, records)
            if audit and (breach := audit.step(event, records)):
                self.verdict.difference = Difference(None, breach.line, breach)
                return
            if records:
                yield from self._take(records)
            if self._expected and self._differs():
                return
        self._conclude()

    def _take(self, records: Sequence[Record]) -> Iterator[Exchange]:
        for record in records:
            if type(record) is Ask:
                self.verdict.counts["ask"] += 1
                self._compare_card(record)
                yield from self._rerun.answer(record)
            elif isinstance(record, Judged):
                self._actual.append(record)
                if not self._compares:
                    self._expected.append(record)

    def _events(self) -> Iterator[Event]:
        counts, until_ms, lines = self.verdict.counts, self._until_ms, all_lines(self.tape)
        for line in lines:
            if type(line) in RECORDS:
                self._expect(line)
            elif until_ms is None or line.t <= until_ms:
                counts["event"] += 1
                yield line
            else:
                self.stopped_early = True
                # A live run's tick may come late, so records from before the stop may follow it.
                for record in takewhile(lambda each: type(each) in RECORDS and each.t <= until_ms, lines):
                    self._expect(record)
                yield Tick(until_ms)
                return

    def _expect(self, record: Record) -> None:
        if type(record) is Ask:
            self._compare_card(record)
        elif self._compares and isinstance(record, Judged):
            self._expected.append(record)

    def _compare_card(self, ask: Ask) -> None:
        """Either side may come first, since a timer's ask is made before its tick is read."""
        if (other := self._cards.pop(key(ask), None)) is None:
            self._cards[key(ask)] = ask.card
        elif self._compares:
            self.verdict.changed_prompts += other != ask.card

    def _differs(self) -> bool:
        while self._expected and self._actual:
            expected, actual = self._expected.popleft(), self._actual.popleft()
            if essence(expected) != essence(actual):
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
        elif self._actual and not self._lost_in_a_crash(self._actual[0]):
            verdict.difference = Difference(None, self._actual[0])

    def _lost_in_a_crash(self, record: Judged) -> bool:
        """A cut tape may end between its last event and that event's records."""
        cut = self.tape.condition == "cut" and not self.stopped_early
        return cut and record.t >= self.core.state.now_ms
