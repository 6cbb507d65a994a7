"""A coin's recent trading: the SOL that moved and the wallets that bought. No reading walks the trades."""

from bisect import bisect_left, bisect_right
from itertools import islice
from math import inf
from operator import attrgetter

from msgspec import Struct, field

from dexterm.core.events import Hole, Trade


class Running(Struct, omit_defaults=True):
    """Amounts in time order, which can be summed from any moment on."""

    times: list[int] = []
    totals_before: list[int] = []
    total: int = 0

    def add(self, t: int, amount: int) -> None:
        self.times.append(t)
        self.totals_before.append(self.total)
        self.total += amount

    def after(self, t: int) -> int:
        first = bisect_right(self.times, t)
        return self.total - self.totals_before[first] if first < len(self.times) else 0

    def forget(self, until_ms: int) -> None:
        count = bisect_right(self.times, until_ms)
        del self.times[:count], self.totals_before[:count]


class Flow(Struct, omit_defaults=True):
    """Each reading is the least and the most that came after a moment, or None if that cannot be told."""

    last_ms: int
    since_ms: int | None = None  # every later trade was seen or is a hole; None is from the launch
    waiting: list[Trade] = []  # added up only when they are read, as most never are
    unsized_ms: int | None = None  # the last trade that told no SOL
    nameless_ms: int | None = None  # the last buy that told no wallet
    lamports: Running = field(default_factory=Running)
    bought_ms: dict[str, int] = {}  # each wallet's last buy, oldest first
    buy_times: list[int] = []  # those times again, to be searched
    missed_ms: int | None = None  # the last hole, which may hide any number of trades

    def _catch_up(self) -> None:
        for trade in self.waiting:
            self._add(trade)
        self.waiting.clear()

    def _add(self, trade: Trade) -> None:
        if trade.t > self.last_ms:
            self.last_ms = trade.t
        t = self.last_ms
        if trade.lamports is None:
            self.unsized_ms = t
        else:
            self.lamports.add(t, trade.lamports)
        if trade.side != "buy":
            return
        if trade.wallet is None:
            self.nameless_ms = t
            return
        if (before_ms := self.bought_ms.pop(trade.wallet, None)) is not None:
            del self.buy_times[bisect_left(self.buy_times, before_ms)]
        self.bought_ms[trade.wallet] = t
        self.buy_times.append(t)

    def miss(self, hole: Hole, lamports: int) -> None:
        self._catch_up()
        self.lamports.add(self.last_ms, lamports)  # the earliest that it can have been
        self.missed_ms = hole.t

    def _span(self, least: int, after_ms: int) -> tuple[float, float]:
        return least, inf if self.missed_ms is not None and self.missed_ms > after_ms else least

    def _tells(self, after_ms: int, lacking_ms: int | None) -> bool:
        is_whole = self.since_ms is None or self.since_ms <= after_ms
        return is_whole and (lacking_ms is None or lacking_ms <= after_ms)

    def volume(self, after_ms: int) -> tuple[float, float] | None:
        self._catch_up()
        if not self._tells(after_ms, self.unsized_ms):
            return None
        return self._span(self.lamports.after(after_ms), after_ms)

    def buyers(self, after_ms: int) -> tuple[float, float] | None:
        self._catch_up()
        if not self._tells(after_ms, self.nameless_ms):
            return None
        return self._span(len(self.buy_times) - bisect_right(self.buy_times, after_ms), after_ms)

    @property
    def has_trades(self) -> bool:
        return bool(self.waiting) or self.since_ms is None or self.since_ms < self.last_ms

    def forget(self, until_ms: int) -> None:
        if self.since_ms is None or self.since_ms < until_ms:
            self.since_ms = until_ms
        if old := bisect_right(self.waiting, until_ms, key=attrgetter("t")):
            self.last_ms = self.waiting[old - 1].t
            del self.waiting[:old]
        self.lamports.forget(until_ms)
        count = bisect_right(self.buy_times, until_ms)
        for wallet in list(islice(self.bought_ms, count)):
            del self.bought_ms[wallet]
        del self.buy_times[:count]
