"""The wallets that a strategy follows or avoids. A coin keeps what they hold, and never the lists."""

from collections.abc import Iterable

from dexterm.core.coin import Coin
from dexterm.core.events import Trade
from dexterm.core.group import Group


class WalletLists:
    def __init__(self, follow: Iterable[str] | None, avoid: Iterable[str] | None) -> None:
        self._follow, self._avoid = frozenset(follow or ()), frozenset(avoid or ())
        self.listed = self._follow | self._avoid

    def enrol(self, coin: Coin) -> None:
        """Begin counting in a new coin, or in one that was kept under other lists."""
        coin.followed = Group() if self._follow else None
        coin.avoided = Group() if self._avoid else None
        coin.followed_sold_ms = None
        for wallet in coin.balances or ():
            self._update(coin, wallet)

    def note(self, coin: Coin, trade: Trade) -> None:
        """Follow a trade that the coin has just taken in."""
        if trade.wallet and trade.side:
            self._update(coin, trade.wallet)
            if trade.side == "sell" and trade.wallet in self._follow:
                coin.followed_sold_ms = trade.t

    def _update(self, coin: Coin, wallet: str) -> None:
        for group, wallets in ((coin.followed, self._follow), (coin.avoided, self._avoid)):
            if group and coin.balances is not None and wallet in wallets:
                group.put(wallet, coin.balances.get(wallet, 0))
