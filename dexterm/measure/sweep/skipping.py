"""The events that one setting's core is shown: all but those that could not change its book."""

import pickle
from collections.abc import Container, Iterator, Sequence
from heapq import heapify, heappop, heapreplace
from typing import Any

from dexterm.core import candidates
from dexterm.core.book import DAY_MS, Book
from dexterm.core.events import Event, Listing, Lookup, MarketEvent
from dexterm.core.gates import ranges
from dexterm.core.machine import Core
from dexterm.core.state import Rules
from dexterm.measure.sweep.shortlist import Prospect, Shortlist, first_gates


def _no_news(t: int, mint: str = "") -> Lookup:
    """It moves the clock, and has the core weigh the coin if it knows it. A Tick would fire timers early."""
    return Lookup(t, mint)


class SkippingCore(Core):
    """Its rules are the core's own. It only chooses which events to take, and takes up coins in mid-life."""

    def __init__(self, rules: Rules, book: Book, market: Sequence[MarketEvent]) -> None:
        super().__init__(rules, book)
        self._market, self._gates = market, ranges(first_gates(rules.strategy))
        self.closed_by: set[str] = set()  # the caps that ended a day's entries with coins still to come

    def events(self, shortlist: Shortlist, mints: Container[str]) -> Iterator[Event]:
        """In the market's order. Each must be stepped before the next is drawn."""
        market = self._market
        followed = (each for each in shortlist.prospects if each.mint in mints)
        # A coin's next place, what comes after it, the coin, and its last pass once it is taken up.
        heap: list[list[Any]] = [[each.place, iter(each.later), each, None] for each in followed]
        heap += [[place, iter(()), None, None] for place in shortlist.gaps]
        heapify(heap)
        positions = self.book.positions
        while heap:
            place, later, prospect, last_pass = top = heap[0]
            if prospect and place in prospect.remembered:
                self.memory.adopt(prospect.mint, prospect.remembered[place])
            if prospect is None or prospect.mint in positions:
                yield market[place]
            elif last_pass is None:
                top[3] = last_pass = self._last_chance(prospect)
                if last_pass is None:
                    heappop(heap)
                    continue
                yield from self._take_up(prospect)
            elif self._is_finished_with(prospect, place, last_pass):
                heappop(heap)
                continue
            else:
                yield market[place]
            if (following := next(later, None)) is None:
                heappop(heap)
            else:
                top[0] = following
                heapreplace(heap, top)
        yield _no_news(market[-1].t)

    def _last_chance(self, prospect: Prospect) -> int | None:
        if self.closed_by and self._is_closed_until(prospect.passes[-1]) in self.closed_by:
            return None
        last_pass = prospect.last_pass(self._gates)
        if last_pass is not None and (cap := self._is_closed_until(last_pass)):
            self.closed_by.add(cap)
            return None
        return last_pass

    def _is_closed_until(self, place: int) -> str | None:
        """The cap that forbids every entry from now to that event."""
        today = self.book.today
        if self._market[place].t // DAY_MS != today.number:
            return None
        full = today.entries >= self.rules.strategy.caps.max_entries_per_day
        return today.halt or ("max_entries_per_day" if full else None)

    def _take_up(self, prospect: Prospect) -> Iterator[Event]:
        state, t = self.state, self._market[prospect.place].t
        yield _no_news(t)
        if not state.coins:
            self._context.after(prospect.sweep_ms - state.now_ms, "sweep")
        state.coins[prospect.mint], progress = pickle.loads(prospect.copy)
        if progress:
            state.progress[prospect.mint] = progress
        if type(self._market[prospect.place]) is Listing:
            candidates.resume(self._context, state.coins[prospect.mint])
            yield _no_news(t)
        else:
            yield _no_news(t, prospect.mint)

    def _is_finished_with(self, prospect: Prospect, place: int, last_pass: int) -> bool:
        """For a coin that is not held."""
        coin = self.state.coins.get(prospect.mint)
        progress = self.state.progress.get(prospect.mint)
        if prospect.returns or coin is None or (progress and progress.asking):
            return False
        if coin.stage == "watching":
            over = place > last_pass or self._is_closed_until(last_pass) is not None
        else:
            over = coin.stage == "done"
        return over and not self._context.orders_in(coin.mint)
