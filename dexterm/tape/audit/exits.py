"""Guarantees 4 and 5: a stop only rises, and an exit that is due fills as soon as a price allows."""

from dataclasses import dataclass, field
from math import inf
from typing import Any

from dexterm.core.events import Control, End, Line, Trade
from dexterm.core.records import Decision, Fill
from dexterm.tape.audit.breach import Broken
from dexterm.tape.audit.ledger import Holding, Ledger
from dexterm.tape.format import Header

MARGIN = 1 + 1e-9  # prices are floats, so one that sits on a line may be read either way
_SETTINGS = {
    "stop": "stop_pct",
    "trail": "trail_pct",
    "time_stop": "time_stop_s",
    "liquidity_drop": "liquidity_drop_pct",
}


@dataclass
class WatchedPosition:
    exits: dict[str, Any]  # those that it was opened under
    opened_ms: int
    first_sol: int
    first_price: float
    mean: float  # of the prices at which it was bought
    target: float  # the most that its ladder may be measured from
    peak: float
    stop: float = 0.0
    added_to: bool = False
    followed: tuple[str, ...] = ()  # its own wallets, whatever this run's list is
    rungs: int = 0
    due: dict[str, int] = field(default_factory=dict)  # when each exit that has come due must have filled

    def raise_stop(self, price: float) -> None:
        self.stop = max(self.stop, price * self.kept("stop_pct"))

    def kept(self, exit_name: str) -> float:
        """The share of a price at which that exit is due. No price reaches the line of one that is off."""
        return 0.0 if self.exits[exit_name] == "off" else 1 - float(self.exits[exit_name]) / 100


def _check_is_on(watch: WatchedPosition, sale: Fill) -> None:
    setting = watch.exits.get(_SETTINGS.get(sale.reason, sale.reason), True)
    tightened = sale.reason == "stop" and watch.stop > 0
    if (setting == "off" or not setting) and not tightened:
        raise Broken("exits never wait", "off", f"it was sold on {sale.reason}, which is off", sale.mint)


def _bought_more(watch: WatchedPosition, buy: Fill, held: int) -> None:
    price = buy.pool.sol / buy.pool.tokens
    watch.mean += (price - watch.mean) * buy.units / held
    if buy.reason == "add":
        watch.raise_stop(watch.mean)
        watch.target, watch.added_to = min(watch.target, watch.mean), True
    elif not watch.added_to:
        watch.target = max(watch.target, price)


class ExitChecker:
    def __init__(self, header: Header, ledger: Ledger) -> None:
        assert header.book
        self._ledger, self._exits = ledger, ledger.strategy["exits"]
        self._latency_ms: int = ledger.strategy["fills"]["latency_ms"]
        self._watches: dict[str, WatchedPosition] = {}
        self._followed = set(ledger.strategy["wallets"]["follow"] or ())
        state = ledger.checkpoint
        self._inherited = set(state.orders if state else ())  # sent on an earlier part
        self._starting = True
        self._first_due_ms: float = -inf  # until then, no exit can be late
        for mint, held in header.book.positions.items():
            exits = held.exits.model_dump() if held.exits else self._exits
            watch = self._open(mint, exits, held.opened_ms, held.entry_pool)
            watch.raise_stop(held.entry_price)
            watch.stop, watch.peak, watch.rungs = (
                max(watch.stop, held.stop_price),
                held.peak_price,
                held.rungs,
            )
            watch.mean, watch.added_to = held.mean_price or held.entry_price, held.ladder_price is not None
            watch.target, watch.followed = held.ladder_price or held.entry_price, held.followed

    def _open(self, mint: str, exits: dict[str, Any], opened_ms: int, pool: Any) -> WatchedPosition:
        price = pool.sol / pool.tokens
        watch = WatchedPosition(exits, opened_ms, pool.sol, price, price, price, price)
        watch.raise_stop(price)
        if exits["time_stop_s"] != "off":
            self._owe(watch, "time_stop", opened_ms + exits["time_stop_s"] * 1000)
        self._watches[mint] = watch
        return watch

    def _owe(self, watch: WatchedPosition, reason: str, since_ms: int) -> None:
        due_ms = watch.due.setdefault(reason, since_ms + self._latency_ms)
        self._first_due_ms = min(self._first_due_ms, due_ms)

    def check_due(self) -> None:
        now_ms = self._ledger.now_ms
        if now_ms <= self._first_due_ms:
            return
        self._first_due_ms = inf
        for mint, watch in self._watches.items():
            if self._starting and "time_stop" in watch.due:  # nothing could be sold while no core ran
                watch.due["time_stop"] = max(watch.due["time_stop"], now_ms + self._latency_ms)
            holding = self._ledger.holdings[mint]
            for reason, due_ms in watch.due.items():
                self._first_due_ms = min(self._first_due_ms, due_ms)
                quote_is_older = holding.quoted_ms is not None and holding.quoted_ms < due_ms
                if due_ms < now_ms and not (holding.waiting or quote_is_older):
                    what = f"the exit should have filled at {due_ms}, and at {now_ms} it has not"
                    raise Broken("exits never wait", reason, what, mint)
        self._starting = False

    def see(self, line: Line) -> None:
        match line:
            case Fill():
                self._fill(line)
            case Decision(stop_price=float(stop)) if watch := self._watches.get(line.mint):
                if line.action != "tighten" or stop * MARGIN < watch.stop:
                    what = f"{line.action} moved the stop from {watch.stop:.6g} to {stop:.6g}"
                    raise Broken("only tighter", "stop", what, line.mint)
                watch.stop = stop
            case Control(action="flatten"):
                for watch in self._watches.values():
                    self._owe(watch, "flatten", self._ledger.now_ms)
            case End():
                self._watches.clear()

    def priced(self, holding: Holding, trade: Trade) -> None:
        if (watch := self._watches.get(trade.mint)) is None:
            return
        exits, price = watch.exits, holding.price
        watch.peak = max(watch.peak, price)
        trailing = watch.peak > watch.first_price * (1 + exits["trail_after_pct"] / 100) * MARGIN
        creator_sold = trade.side == "sell" and trade.wallet is not None and trade.wallet == holding.creator
        followed = trade.wallet in watch.followed or (
            trade.wallet in self._followed and trade.t > watch.opened_ms
        )
        rungs, drop_pct = exits["take_profit"][watch.rungs :], exits["liquidity_drop_pct"]
        reasons = {
            "stop": price * MARGIN < watch.stop,
            "trail": trailing and price * MARGIN < watch.peak * watch.kept("trail_pct"),
            "liquidity_drop": drop_pct != "off" and trade.sol * 100 <= watch.first_sol * (100 - drop_pct),
            "creator_sell": exits["creator_sell"] and creator_sold and trade.t > watch.opened_ms,
            "followed_sell": exits["followed_sell"] and followed and trade.side == "sell",
            "take_profit": rungs and price > watch.target * (1 + rungs[0]["gain_pct"] / 100) * MARGIN,
        }
        for reason, holds in reasons.items():
            if holds:
                self._owe(watch, reason, self._ledger.now_ms)

    def _fill(self, fill: Fill) -> None:
        watch = self._watches.get(fill.mint)
        if watch and fill.side == "sell" and fill.order not in self._inherited:
            _check_is_on(watch, fill)
        if fill.mint not in self._ledger.holdings:
            self._watches.pop(fill.mint, None)
        elif watch is None:
            self._open(fill.mint, self._exits, fill.t, fill.pool).followed = fill.followed
        elif fill.side == "buy":
            _bought_more(watch, fill, self._ledger.holdings[fill.mint].units)
        elif fill.rungs:
            watch.rungs = max(watch.rungs, fill.rungs)
            watch.due.pop("take_profit", None)
