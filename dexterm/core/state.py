"""The core's state, and the few moves that all its parts share: record, refuse, set a timer."""

from heapq import heappush
from typing import Literal, NamedTuple

from msgspec import Struct

from dexterm.core.answers import Belief
from dexterm.core.book import Book, Position
from dexterm.core.coin import Coin
from dexterm.core.events import Phase, Side, Trader, Venue
from dexterm.core.gates import Gates
from dexterm.core.prompts import Cards
from dexterm.core.records import KnownFacts, Record, Refusal, Stage
from dexterm.core.strategy import Entry, Exits, RunnerCaps, Strategy
from dexterm.core.text import CoinText

Alarm = Literal["fill", "quote", "approval", "window", "again", "review", "time_stop", "sweep"]


class Rules(NamedTuple):
    """What stays fixed through a run. With no `slots` the core opens no session, and only minds the book."""

    strategy: Strategy
    caps: RunnerCaps
    slots: int = 1
    approvals: bool = False
    trader: Trader = "session"  # a run that an agent started buys as "agent", under its mandate
    metered: bool = True  # False where code answers, and no model: caps on asks and their cost do not apply


class PendingAsk(Struct):
    """An ask that is queued or, once it has an ordinal, with the model."""

    mint: str
    phase: Phase
    deadline_ms: int
    ordinal: int = 0
    asked_ms: int = 0
    price: float = 0.0
    key: str = ""  # for a question, what its answer is remembered by
    facts: KnownFacts = {}  # for a candidate, as they stood when it was asked about


class Progress(Struct, omit_defaults=True):
    """How far a coin's text has come through the strategy's questions."""

    text: CoinText = CoinText()
    texts: int = 0  # how many it has had
    passed: int = 0
    vetoed: bool = False  # by the question after those that it passed
    asking: bool = False  # one of its questions is queued, or with the model
    asks: int = 0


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
    expires_ms: int = 0  # for a buy that waits for a quote
    facts: KnownFacts = {}  # for a buy, as they stood when it was decided


class State(Struct):
    """With the book and the rules, all that a core needs to carry on: a tape's checkpoint."""

    now_ms: int = 0
    serial: int = 0
    coins: dict[str, Coin] = {}
    queue: list[PendingAsk] = []
    asked: list[PendingAsk] = []
    progress: dict[str, Progress] = {}
    answers: dict[str, Belief] = {}
    orders: dict[str, Order] = {}
    held_back: dict[str, tuple[str, int]] = {}  # the first cap that a coin met past the gates, and when
    review_ms: dict[str, int] = {}  # when each position's next review is due
    timers: list[tuple[int, int, Alarm, str]] = []
    gaps: list[Venue] = []
    latencies_ms: list[int] = []
    spent_usd: float = 0.0
    out_of_usd: bool = False
    plan_used_pct: int = 0
    hosted_turns: int = 0
    hosted_sessions: int = 0
    killed: bool = False
    paused: bool = False
    agent_paper: bool = False


def a_window_sooner(strategy: Strategy) -> Entry:
    """The gates for a question: a coin that lacks only a little age is asked about while it waits."""
    min_age_s = max(0.0, (strategy.entry.min_age_s or 0) - strategy.decision.window_s)
    return strategy.entry.model_copy(update={"min_age_s": min_age_s})


class Context:
    def __init__(self, rules: Rules, book: Book, state: State) -> None:
        self.rules = rules
        self.strategy = rules.strategy
        # These are read for most trades, and a setting is several times slower to read than an attribute.
        self.seeks = rules.slots > 0
        self.reenters = rules.strategy.reentry.times is not None
        self.has_questions = bool(rules.strategy.questions)
        self.counts_turns = rules.metered and rules.strategy.decision.by != "rules"
        self.gates = Gates(rules.strategy.entry)
        self.early_gates = Gates(a_window_sooner(rules.strategy))
        self.cards = Cards(rules.strategy)
        self.book = book
        self.state = state
        self.records: list[Record] = []
        # The orders again, so that no step has to search them all.
        self._buys: dict[str, Order] = {}
        self.orders_by_coin: dict[str, dict[str, Order]] = {}
        for order in state.orders.values():
            self.add_order(order)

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

    def exits(self, position: Position) -> Exits:
        return position.exits or self.strategy.exits

    def add_order(self, order: Order) -> None:
        self.state.orders[order.id] = order
        self.orders_by_coin.setdefault(order.mint, {})[order.id] = order
        if order.side == "buy":
            self._buys[order.id] = order

    def remove_order(self, order: Order) -> None:
        del self.state.orders[order.id], self.orders_by_coin[order.mint][order.id]
        self._buys.pop(order.id, None)
        if not self.orders_by_coin[order.mint]:
            del self.orders_by_coin[order.mint]

    def pending_buys(self) -> list[Order]:
        return list(self._buys.values()) if self._buys else []

    def orders_in(self, mint: str) -> list[Order]:
        orders = self.orders_by_coin.get(mint)
        return list(orders.values()) if orders else []
