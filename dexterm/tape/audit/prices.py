"""Guarantee 11: every fill is at a price that the market offered then, for no more SOL than the pool held."""

from dexterm.core.events import Gap, Line, Migration, Request, Trade, Unpriced
from dexterm.core.records import Clamp, Fill, Refusal
from dexterm.tape.audit.breach import Broken
from dexterm.tape.audit.ledger import Ledger, quoted_ms, reserves


def _invented(rule: str, what: str, fill: Fill) -> Broken:
    return Broken("no invented price", rule, what, fill.mint)


class PriceChecker:
    """Judges a fill on the books as they were before it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lost: dict[str, Trade] = {}  # each coin's quote, as it stood when its price was lost
        # An order that an earlier part sent has no line here, so it is dated by its arrival.
        carried = ledger.checkpoint.orders.values() if ledger.checkpoint else ()
        self._ordered_ms = {order.id: order.due_ms for order in carried if order.waits_for != "tap"}

    def see(self, line: Line) -> None:
        quotes = self._ledger.quotes
        match line:
            case Gap(open=True):
                self._lost = {mint: old for mint, old in self._lost.items() if quotes.get(mint) is old}
                self._lost |= {mint: quote for mint, quote in quotes.items() if quote.venue == line.venue}
            case Unpriced() if quote := quotes.get(line.mint):
                self._lost[line.mint] = quote
            case Migration() if (quote := quotes.get(line.mint)) and quote.venue == "curve":
                self._lost[line.mint] = quote
            case Request() | Clamp():
                self._ordered_ms.setdefault(line.order, self._ledger.now_ms)
            case Refusal(order=str(order)):
                self._ordered_ms.pop(order, None)
            case Fill():
                self._fill(line)

    def _fill(self, fill: Fill) -> None:
        holding, quote = self._ledger.holdings.get(fill.mint), self._ledger.quotes.get(fill.mint)
        if holding:
            pool, stale, shows_ms = holding.pool, holding.waiting is not None, holding.quoted_ms
        elif quote:
            pool, stale, shows_ms = reserves(quote), self._lost.get(fill.mint) is quote, quoted_ms(quote)
        else:  # its last trade is on an earlier part
            return
        if reserves(fill.pool) != pool:
            raise _invented("pool", "a fill was not priced at the coin's latest pool", fill)
        if stale:
            raise _invented("stale", "a fill took a price that had been lost, with none since", fill)
        ordered_ms = self._ordered_ms.pop(fill.order, _time_in(fill.order))
        if shows_ms is not None and shows_ms < ordered_ms:
            raise _invented("delayed", f"an order of {ordered_ms} filled on a quote as of {shows_ms}", fill)
        gross = fill.lamports + fill.fee_lamports
        if holding and fill.side == "sell" and gross > holding.payable:
            raise _invented(
                "real_sol", f"a sale took {gross:,} from a pool that held {holding.payable:,}", fill
            )


def _time_in(order: str) -> int:
    """No line marks the sending of an exit, but its order's id begins with the time."""
    time = order.partition("-")[0]
    return int(time) if time.isdecimal() and len(time) < 20 else 0
