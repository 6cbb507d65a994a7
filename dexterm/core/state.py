"""The core's state, and the few moves that all its parts share: record, refuse, set a timer."""

from heapq import heappush
from typing import Literal, NamedTuple

from msgspec import Struct

from dexterm.core.book import Book
from dexterm.core.coin import Coin
from dexterm.core.events import Phase, Side, Trader, Venue
from dexterm.core.gates import Gates
from dexterm.core.prompts import Cards
from dexterm.core.records import Record, Refusal, Stage
from dexterm.core.strategy import RunnerCaps, Strategy

Alarm = Literal["fill", "approval", "window", "again", "review", "time_stop", "sweep"]


class Rules(NamedTuple):
    """What stays fixed through a run. With no `slots` the core opens no session, and only minds the book."""

    strategy: Strategy
    caps: RunnerCaps
    slots: int = 1
    approvals: bool = False
    trader: Trader = "session"  # a run that an agent started buys as "agent", under its mandate
    metered: bool = True  # False where code answers, and no model: caps on asks and their cost do not apply


class PendingAsk(Struct):
    """A question that is queued or, once it has an ordinal, with the model."""

    mint: str
    phase: Phase
    deadline_ms: int
    ordinal: int = 0
    asked_ms: int = 0
    price: float = 0.0


class Order(Struct):
    id: str
    mint: str
    side: Side
    by: Trader
    reason: str
    lamports: int = 0  # a buy's budget
    units: int | None = None  # a sale's size; None is all that is left
    rungs: int = 0
    price: float = 0.0  # what the buyer saw, and when
    seen_ms: int = 0
    waits_for: Literal["latency", "tap", "price"] = "latency"
    due_ms: int = 0


class State(Struct):
    """With the book and the rules, all that a core needs to carry on: a tape's checkpoint."""

    now_ms: int = 0
    serial: int = 0
    coins: dict[str, Coin] = {}
    queue: list[PendingAsk] = []
    asked: list[PendingAsk] = []
    orders: dict[str, Order] = {}
    timers: list[tuple[int, int, Alarm, str]] = []
    gaps: list[Venue] = []
    latencies_ms: list[int] = []
    spent_usd: float = 0.0
    plan_used_pct: int = 0
    hosted_turns: int = 0
    hosted_sessions: int = 0
    killed: bool = False
    paused: bool = False
    agent_paper: bool = False


class Context:
    def __init__(self, rules: Rules, book: Book, state: State) -> None:
        self.rules = rules
        self.strategy = rules.strategy
        self.gates = Gates(rules.strategy.entry)
        self.cards = Cards(rules.strategy)
        self.book = book
        self.state = state
        self.records: list[Record] = []

    def record(self, record: Record) -> None:
        self.book.apply(record)
        self.records.append(record)

    def refuse(
        self, mint: str, stage: Stage, reason: str, detail: str = "", order: str | None = None
    ) -> None:
        self.record(Refusal(self.state.now_ms, mint, stage, reason, detail, order))

    def next_serial(self) -> int:
        self.state.serial += 1
        return self.state.serial

    def order_id(self) -> str:
        return f"{self.state.now_ms}-{self.next_serial()}"

    def after(self, delay_ms: int, alarm: Alarm, key: str = "") -> None:
        """Timers are never cancelled: one that has lost its point does nothing."""
        heappush(self.state.timers, (self.state.now_ms + max(0, delay_ms), self.next_serial(), alarm, key))

    def pending(self, side: Side) -> list[Order]:
        return [order for order in self.state.orders.values() if order.side == side]
