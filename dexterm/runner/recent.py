"""What clients ask about that the core does not keep: trades, answers, approvals, outcomes, a funnel."""

import asyncio
from collections import deque
from collections.abc import Iterable

from cachetools import LRUCache

from dexterm.core.events import Line, Trade
from dexterm.core.records import Approval, Clamp, Fill, Refusal, Screening
from dexterm.runner.messages import Outcome
from dexterm.tape.report.funnel import Funnel

TRADES_KEPT = 100
ORDERS_KEPT = 1_000


class RecentLines:
    def __init__(self) -> None:
        self.trades: dict[str, deque[Trade]] = {}
        self.answers: dict[str, dict[int, Screening]] = {}  # by coin, then by question
        self.funnel: Funnel | None = None
        self._running = False
        self.approvals: dict[str, Approval] = {}
        self.outcomes: LRUCache[str, Outcome] = LRUCache(ORDERS_KEPT)
        self.changed = asyncio.Event()  # set, and replaced, when a coin gets a first price or an order ends

    def switch(self, *, running: bool) -> None:
        """A new run starts afresh. What the last one found stays until then."""
        self._running = running
        if running:
            self.funnel, self.answers = Funnel(), {}

    def note(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if self._running and self.funnel and type(line) is not Trade:
                self.funnel.add(line)
            match line:
                case Trade() if line.mint in self.trades:
                    self.trades[line.mint].append(line)
                case Trade():
                    self.trades[line.mint] = deque([line], TRADES_KEPT)
                    self.wake()
                case Screening():
                    self.answers.setdefault(line.mint, {})[line.question] = line
                case Approval():
                    self.approvals[line.order] = line
                case Clamp():
                    self._outcome(line.order).clamps.append(line)
                case Fill():
                    self._outcome(line.order).fill = line
                    self.wake()
                case Refusal(order=str(order)):
                    self._outcome(order).refusal = line
                    self.wake()

    def _outcome(self, order: str) -> Outcome:
        self.approvals.pop(order, None)
        return self.outcomes.setdefault(order, Outcome(order))

    def wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def keep_only(self, mints: Iterable[str]) -> None:
        kept = set(mints)
        for by_coin in (self.trades, self.answers):
            for mint in by_coin.keys() - kept:
                del by_coin[mint]
