"""Why a coin was traded or not, and what led up to a difference."""

from collections import deque
from collections.abc import Iterator, Sequence
from math import inf

from msgspec import Struct

from dexterm.core.coin import Coin
from dexterm.core.events import Arm, Control, Event, Gap, Line, Listing, Tap, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.gates import Gates, ranges
from dexterm.core.machine import Core
from dexterm.core.records import Approval, Ask, Decision, Fill, Halt, Record, Refusal
from dexterm.core.strategy import Entry
from dexterm.errors import DextermError
from dexterm.tape.describe import counted
from dexterm.tape.read import Tape
from dexterm.tape.replay import RECORDS
from dexterm.tape.timeline import Step

LEAD_UP_LINES = 12
LEAD_UP_TRADES = 3
CHOICES_SHOWN = 5
_NOT_WORTH_TELLING = ("no_trades", "wait", "unanswered")
_FOR_EVERY_COIN = (Control, Gap, Arm, Halt)


class Reading(Struct, frozen=True):
    fact: str
    value: float | None
    least: float | None
    most: float | None
    passes: bool


class GateReadings(Line, frozen=True, tag="gates"):
    """A coin's facts at one moment. No tape holds this line: it is worked out again from the trades."""

    mint: str
    obstacle: str | None
    readings: tuple[Reading, ...]


def find_coin(tape: Tape, wanted: str) -> str:
    """The mint that is `wanted` in full, by its start, as abcd…wxyz, or by its symbol or name."""
    start, _, end = wanted.strip().replace("...", "…").partition("…")
    label, found = wanted.strip().removeprefix("$").casefold(), dict[str, None]()
    for line in tape:
        mint = getattr(line, "mint", "")
        if mint and mint == start:
            return mint
        named = type(line) is Listing and label in (
            line.symbol.shown().casefold(),
            line.name.shown().casefold(),
        )
        if start and mint and (named or (mint.startswith(start) and mint.endswith(end))):
            found[mint] = None
    if len(found) == 1:
        return next(iter(found))
    shown = Untrusted(wanted).shown()
    if found:
        choices = "\n".join(["Give one of them in full:", *list(found)[:CHOICES_SHOWN]])
        raise DextermError(f'"{shown}" fits {len(found):,} coins on {tape.path}.', choices)
    raise DextermError(
        f'There is no coin "{shown}" on {tape.path}.', "Give its mint, its symbol or its name."
    )


def recorded_steps(tape: Tape, core: Core) -> Iterator[Step]:
    """Each event with the records that the tape gives it, once `core` has seen it too."""
    event: Event | None = None
    records: list[Record] = []
    for line in tape.lines(Event | Record):
        if type(line) in RECORDS:
            records.append(line)
            continue
        if event:
            yield event, records
        event, records = line, []
        core.step(line)
    if event:
        yield event, records


def _how_often(fills: Sequence[Fill]) -> str:
    entries, adds = (sum(fill.reason == reason for fill in fills) for reason in ("enter", "add"))
    words = f" {entries} times" if entries > 1 else ""
    return f"{words}, with {counted(adds, 'add')}" if adds else words


def _without_ended_gaps(lines: Sequence[Line]) -> list[Line]:
    """A gap that was over before a coin appeared explains nothing about it."""
    latest = {line.venue: line for line in lines if type(line) is Gap}
    return [line for line in lines if type(line) is not Gap or (line.open and line is latest[line.venue])]


class CoinStory:
    """One coin's lines, without the trades that changed nothing, and with its facts where they mattered."""

    def __init__(self, core: Core, mint: str) -> None:
        self.mint, self.trades = mint, 0
        self.lines: list[Line] = []
        self._core = core
        self._coin: Coin | None = None  # kept, since the core lets go of a coin as it gives its reason
        self._obstacles = set(_NOT_WORTH_TELLING)
        self._orders: set[str] = set()
        self._meanwhile: deque[Line] = deque(maxlen=LEAD_UP_LINES)
        self._recent: deque[Trade] = deque()  # from the last trade before an order that would fill now

    def add(self, event: Event, records: Sequence[Record]) -> None:
        for line in (event, *records):
            if getattr(line, "mint", None) == self.mint:
                self._coin = self._core.state.coins.get(self.mint) or self._coin
                self._take(line)
            elif type(line) is Tap and line.order in self._orders:
                self._tell(line)
            elif isinstance(line, _FOR_EVERY_COIN):
                self._meanwhile.append(line)
        if (coin := self._coin) and coin.stage == "watching" and coin.obstacle not in self._obstacles:
            self._obstacles.add(coin.obstacle)
            self._tell_gates(coin.obstacle)

    def _take(self, line: Line) -> None:
        if type(line) is Trade:
            self.trades += 1
            self._recent.append(line)
            self._age_trades(line.t)
            return
        if (
            (type(line) is Ask and line.phase == "candidate")
            or (type(line) is Decision and self._core.rules.strategy.decision.by == "rules")
            or (type(line) is Refusal and line.stage == "question")
        ):
            self._tell_gates(None)
        elif type(line) is Approval:
            self._orders.add(line.order)
        elif type(line) is Refusal and line.stage in ("gate", "reentry"):
            self._tell_gates(line.reason)
        elif type(line) is Fill or (type(line) is Refusal and line.stage == "fill"):
            self._tell_prices(line.t)
            self._obstacles = set(_NOT_WORTH_TELLING)  # they are news again before a re-entry
        self._tell(line)

    def _age_trades(self, now_ms: int) -> None:
        sent_ms = now_ms - self._core.rules.strategy.fills.latency_ms
        while len(self._recent) > 1 and self._recent[1].t <= sent_ms:
            self._recent.popleft()

    def _tell_prices(self, now_ms: int) -> None:
        """The trade on which an order was sent, and the one at which it arrived."""
        self._age_trades(now_ms)
        for trade in dict.fromkeys([self._recent[0], self._recent[-1]] if self._recent else []):
            self._tell(trade)
        self._recent.clear()

    def _tell(self, line: Line) -> None:
        earlier = self._meanwhile if self.lines else _without_ended_gaps(self._meanwhile)
        self.lines += [*earlier, line]
        self._meanwhile.clear()

    def _tell_gates(self, obstacle: str | None) -> None:
        if self._coin is None:
            return
        entry, now_ms, readings = self._core.rules.strategy.entry, self._core.state.now_ms, []
        for fact, read, low, high in ranges(entry):
            # The gate is asked, since under a hole it judges more than the one value.
            alone = Entry(**entry.model_dump(include={"unknown", f"min_{fact}", f"max_{fact}"}))
            passes = Gates(alone).failed(self._coin, now_ms) is None
            least, most = (None if abs(bound) == inf else bound for bound in (low, high))
            readings.append(Reading(fact, read(self._coin, now_ms), least, most, passes))
        self._tell(GateReadings(now_ms, self.mint, obstacle, tuple(readings)))

    def finish(self) -> list[Line]:
        """The lines in time order, ending with where a coin that is still watched stands now."""
        if self._coin and self._coin.stage == "watching" and self._core.rules.slots:
            self._tell_gates(self._coin.obstacle)
        return sorted(self.lines, key=lambda line: (line.t, not isinstance(line, Listing | Trade)))

    @property
    def outcome(self) -> str:
        fills = [line for line in self.lines if type(line) is Fill]
        refusals = [line for line in self.lines if type(line) is Refusal]
        if fills:
            sales = ", ".join(dict.fromkeys(fill.reason for fill in fills if fill.side == "sell"))
            held = ""
            if position := self._core.book.positions.get(self.mint):
                held = ", still held, with no price to sell at" if position.unpriced else ", still held"
            traded = f"traded{_how_often(fills)}"
            return f"{traded}{f', sold on {sales}' if sales else ''}{held}"
        if refusals and refusals[-1].stage == "question":
            return f"not traded: {refusals[-1].reason} ({Untrusted(refusals[-1].detail).shown(300)})"
        if refusals:
            return f"not traded: {refusals[-1].reason}, at the {refusals[-1].stage}"
        if self._coin and self._coin.stage == "watching":
            return f"not traded so far: {self._coin.obstacle}"
        return "not traded so far"


def lead_up(tape: Tape, mints: set[str], until_ms: int) -> list[tuple[int, Line]]:
    """The last lines that bear on these coins up to a time, each with its number on the tape."""
    trades: deque[tuple[int, Line]] = deque(maxlen=LEAD_UP_TRADES)
    others: deque[tuple[int, Line]] = deque(maxlen=LEAD_UP_LINES - LEAD_UP_TRADES)
    for line in tape:
        if line.t > until_ms and type(line) in RECORDS:
            break
        # Another coin's fill changes the room that the caps leave.
        bears = getattr(line, "mint", None) in mints or isinstance(line, (*_FOR_EVERY_COIN, Tap, Fill))
        if bears and line.t <= until_ms:
            (trades if type(line) is Trade else others).append((tape.line_number, line))
    return sorted([*trades, *others], key=lambda numbered: numbered[0])
