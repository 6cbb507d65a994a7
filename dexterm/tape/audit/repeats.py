"""Guarantee 3, for a coin that is bought more than once: no add or re-entry beyond what the strategy states.

The caps on their sizes are judged with those of every other buy.
"""

from dataclasses import dataclass

from dexterm.core.events import Line
from dexterm.core.records import Add, Clamp, Day, Fill
from dexterm.tape.audit.breach import Broken
from dexterm.tape.audit.exits import MARGIN
from dexterm.tape.audit.ledger import Ledger
from dexterm.tape.format import Header

REMEMBERED_MS = 7 * 24 * 60 * 60 * 1000


@dataclass
class _FirstBuy:
    price: float
    lamports: int
    steps: set[int]  # not tried yet
    order: str | None = None  # the add that may fill


class RepeatChecker:
    """Judges a fill on the books as they were before it."""

    def __init__(self, header: Header, ledger: Ledger) -> None:
        assert header.book
        state = ledger.checkpoint
        self._ledger, self._reentry = ledger, ledger.strategy["reentry"]
        stated = {step["gain_pct"] or -step["dip_pct"]: step["buy_pct"] for step in ledger.strategy["adds"]}
        self._buy_pct: dict[int, int] = stated if header.slots else {}
        self._closed = {mint: (past.positions, past.closed_ms) for mint, past in header.book.past.items()}
        self._firsts = {
            mint: _FirstBuy(held.entry_pool.sol / held.entry_pool.tokens, held.first_lamports, set(held.adds))
            for mint, held in header.book.positions.items()
        }
        for order in state.orders.values() if state else ():
            if order.reason == "add":
                self._firsts[order.mint].order = order.id

    def see(self, line: Line) -> None:
        match line:
            case Add():
                self._add(line)
            case Clamp() if add := self._ledger.adding:
                first = self._firsts[add.mint]
                if line.asked * 100 > first.lamports * self._buy_pct[add.at_pct]:
                    what = f"an add asked for {line.asked:,} after a first buy of {first.lamports:,}"
                    raise Broken("caps", "adds.buy_pct", what, line.mint)
                first.order = line.order
            case Fill(side="buy"):
                self._buy(line)
            case Fill():
                self._sell(line)
            case Day():
                self._closed = {
                    mint: (count, closed_ms)
                    for mint, (count, closed_ms) in self._closed.items()
                    if line.t - closed_ms <= REMEMBERED_MS or mint in self._firsts
                }

    def _add(self, add: Add) -> None:
        first = self._firsts.get(add.mint)
        if first is None or add.at_pct not in first.steps or add.at_pct not in self._buy_pct:
            raise Broken("caps", "adds", f"no step at {add.at_pct:+}% was left to add at", add.mint)
        first.steps.remove(add.at_pct)
        moved, needed = self._ledger.holdings[add.mint].price / first.price, 1 + add.at_pct / 100
        fell_short = moved * MARGIN < needed if add.at_pct > 0 else moved > needed * MARGIN
        if fell_short:
            raise Broken("caps", "adds", f"the step at {add.at_pct:+}% fired at {moved - 1:+.1%}", add.mint)

    def _buy(self, fill: Fill) -> None:
        first = self._firsts.get(fill.mint)
        if fill.reason == "add" and (first is None or first.order != fill.order):
            raise Broken("caps", "adds", "an add was filled with no step for it, or after a sale", fill.mint)
        if fill.reason == "enter" and self._reentry["times"] is not None and fill.mint in self._closed:
            self._reenter(fill, *self._closed[fill.mint])
        if first is None:
            steps = set(self._buy_pct) if fill.reason == "enter" else set()
            self._firsts[fill.mint] = _FirstBuy(fill.pool.sol / fill.pool.tokens, fill.lamports, steps)

    def _reenter(self, fill: Fill, count: int, closed_ms: int) -> None:
        if count > self._reentry["times"]:
            raise Broken("caps", "reentry.times", f"it was entered again after {count} positions", fill.mint)
        if fill.t - closed_ms < self._reentry["cooldown_s"] * 1000:
            what = f"it was entered again {fill.t - closed_ms:,} ms after its sale"
            raise Broken("caps", "reentry.cooldown_s", what, fill.mint)

    def _sell(self, fill: Fill) -> None:
        if (holding := self._ledger.holdings.get(fill.mint)) is None:
            return  # which the ledger reports
        self._firsts[fill.mint].steps, self._firsts[fill.mint].order = set(), None
        if fill.units == holding.units:
            del self._firsts[fill.mint]
            count, _ = self._closed.get(fill.mint, (0, 0))
            self._closed[fill.mint] = count + 1, fill.t
