"""Who got in at a coin's launch, its creator aside: in the launch's own slot, and in the first seconds."""

from msgspec import Struct, field

from dexterm.core.events import Hole, Trade
from dexterm.core.group import Group

SNIPING_MS = 5_000


class Launch(Struct, omit_defaults=True):
    t: int
    slot: int | None  # None where what was bought in it cannot be told
    bundling: bool = True  # no trade of a later slot has been seen
    bundled_units: int = 0
    unseen_bundled_units: int = 0
    sniping: bool = True  # no trade after the first seconds has been seen
    snipers: Group = field(default_factory=Group)
    unseen_snipers: int = 0
    others: Group | None = None  # kept only once one of them may be a sniper unseen

    def count(self, trade: Trade, creator: str | None, balance: int) -> None:
        """`balance` is what the trade left its wallet with."""
        wallet = trade.wallet
        if self.sniping and trade.t - self.t > SNIPING_MS:
            self.sniping = False
        if self.bundling:
            self._bundle(trade, creator)
        if wallet is None or wallet == creator:
            return
        if wallet in self.snipers.balances or (self.sniping and trade.side == "buy"):
            self.snipers.put(wallet, balance)
        elif self.others:
            self.others.put(wallet, balance)

    def _bundle(self, trade: Trade, creator: str | None) -> None:
        if self.slot is None or trade.slot is None:
            self.lose_track()
        elif trade.slot > self.slot:
            self.bundling = False
        elif trade.wallet is None or trade.units is None:
            self.lose_track()
        elif trade.side == "buy" and trade.wallet != creator:
            self.bundled_units += trade.units

    def miss(self, hole: Hole) -> None:
        """A missing buy may have come just after the last trade that was seen."""
        if hole.side == "buy" and self.sniping:
            self.unseen_snipers += 1
            self.others = self.others or Group()
        if hole.side == "buy" and self.bundling:
            self.unseen_bundled_units += hole.units

    def lose_track(self) -> None:
        if self.bundling:
            self.slot, self.bundling = None, False
