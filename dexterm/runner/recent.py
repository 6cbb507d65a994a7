"""What clients ask about that the core does not keep: recent trades, approvals, and how orders ended."""

import asyncio
from collections import deque
from collections.abc import Collection, Iterable

from cachetools import LRUCache

from dexterm.core.events import Line, Trade
from dexterm.core.records import Approval, Clamp, Fill, Refusal
from dexterm.runner.messages import Outcome

TRADES_KEPT = 100
ORDERS_KEPT = 1_000


class RecentLines:
    def __init__(self) -> None:
        self.trades: dict[str, deque[Trade]] = {}
        self.approvals: dict[str, Approval] = {}
        self.outcomes: LRUCache[str, Outcome] = LRUCache(ORDERS_KEPT)
        self.changed = asyncio.Event()  # set, and replaced, when a coin gets a first price or an order ends

    def note(self, lines: Iterable[Line]) -> None:
        for line in lines:
            match line:
                case Trade() if line.mint in self.trades:
                    self.trades[line.mint].append(line)
                case Trade():
                    self.trades[line.mint] = deque([line], TRADES_KEPT)
                    self.wake()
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

    def keep_only(self, mints: Collection[str]) -> None:
        self.trades = {mint: trades for mint, trades in self.trades.items() if mint in mints}
