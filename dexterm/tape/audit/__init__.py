"""A second opinion on the core: its events and records, judged against the guarantees.

Nothing here calls the core. It reads only the shapes of lines and the header's plain values, so that a
fault in the core cannot hide by being repeated in its judge.
"""

from collections.abc import Sequence

from dexterm.core.events import Event, Line, Trade
from dexterm.core.records import Day, Record
from dexterm.tape.audit.breach import Breach, Broken
from dexterm.tape.audit.caps import CapChecker
from dexterm.tape.audit.exits import ExitChecker
from dexterm.tape.audit.ledger import Ledger
from dexterm.tape.audit.prices import PriceChecker
from dexterm.tape.audit.repeats import RepeatChecker
from dexterm.tape.audit.replies import ReplyChecker
from dexterm.tape.audit.vetoes import VetoChecker
from dexterm.tape.format import Header

__all__ = ["Audit", "Breach"]


class Audit:
    def __init__(self, header: Header) -> None:
        self._ledger = ledger = Ledger(header)
        self._exits, self._replies = ExitChecker(header, ledger), ReplyChecker(header, ledger)
        self._caps = CapChecker(header, ledger)
        # Prices and caps judge a fill on the books as they were before it, and exits on the books after it.
        self._judges = (
            self._replies.see,
            VetoChecker(ledger, self._replies).see,
            PriceChecker(ledger).see,
            self._caps.see,
            RepeatChecker(header, ledger).see,
            ledger.see,
            self._exits.see,
        )

    def step(self, event: Event, records: Sequence[Record]) -> Breach | None:
        """Judge one step of a Timeline, where every timer has had its tick before a later event."""
        ledger = self._ledger
        line: Line = event
        try:
            if event.t > ledger.now_ms:
                ledger.now_ms = event.t
                self._exits.check_due()
                self._replies.check_due()
            if records and type(records[0]) is Day:  # a day opens on the prices from before its first event
                self._see(line := records[0])
                line, records = event, records[1:]
            if type(event) is not Trade:
                self._see(event)
            elif holding := ledger.trade(event):
                self._exits.priced(holding, event)
            if records or type(event) is not Trade:
                for line in records:
                    self._see(line)
                line = event
                self._replies.check_answered()
                self._caps.check_stopped()
        except Broken as broken:
            return Breach(broken.guarantee, broken.rule, broken.what, line, broken.mint)
        return None

    def _see(self, line: Line) -> None:
        for see in self._judges:
            see(line)
