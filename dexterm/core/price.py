"""Which prices to believe. A coin and a position each follow this one rule, so a book needs no coin."""

from msgspec import Struct

from dexterm.core.events import Trade

ABSURD_JUMP = 5.0  # a bare quote this many times from the last one needs a second to confirm it


class Priced(Struct, kw_only=True):
    price: float = 0.0
    suspect: bool = False
    migrating: bool = False
    mayhem: bool = False

    def believe(self, trade: Trade) -> bool:
        """Move to the trade's price, unless it is a straggler from a finished curve or one wild quote."""
        if trade.mayhem:
            self.mayhem = True
        if self.migrating:
            if trade.venue == "curve":
                return False
            self.migrating = False
        price, last = trade.sol / trade.tokens, self.price
        if self.suspect:
            self.suspect = False
        elif price > last * ABSURD_JUMP and last and trade.side is None:
            self.suspect = True
            return False
        # A collapse is believed at once, since exits never wait, but nothing is bought on it.
        if price * ABSURD_JUMP < last and trade.side is None:
            self.suspect = True
        self.price = price
        return True
