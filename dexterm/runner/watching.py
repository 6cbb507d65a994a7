"""Keeping prices coming for the coins held or ordered, and for the latest that clients asked for."""

from collections.abc import Iterable

from dexterm.runner.driver import Driver
from dexterm.runner.messages import MAX_WATCHED
from dexterm.runner.sources import Feed


class Watching:
    def __init__(self, feed: Feed, driver: Driver) -> None:
        self.feed, self._driver = feed, driver
        self.mints: set[str] = set()
        self._wanted: list[str] = []  # by clients, oldest first
        self._sales: set[tuple[str, str]] = set()  # each order and its coin

    def add(self, mints: Iterable[str]) -> None:
        wanted = dict.fromkeys(mints)
        earlier = [mint for mint in self._wanted if mint not in wanted]
        self._wanted = [*earlier, *wanted][-MAX_WATCHED:]
        self.refresh()

    def refresh(self) -> None:
        core = self._driver.core
        ordered = (order.mint for order in core.state.orders.values())
        if (mints := {*self._wanted, *core.book.positions, *ordered}) != self.mints:
            self.mints = mints
            self.feed.watch(mints)
        sales = {(order.id, order.mint) for order in core.state.orders.values() if order.side == "sell"}
        for _, mint in sales - self._sales:
            self.feed.check(mint)
        self._sales = sales
