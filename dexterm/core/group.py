"""What some of a coin's wallets hold, kept up to date trade by trade."""

from bisect import bisect_left, insort

from msgspec import Struct


class Group(Struct, omit_defaults=True):
    balances: dict[str, int] = {}  # a wallet that has sold out is still one of them
    ranked: list[int] = []  # the balances above zero, smallest first
    units: int = 0

    def put(self, wallet: str, balance: int) -> None:
        if held := self.balances.get(wallet, 0):
            del self.ranked[bisect_left(self.ranked, held)]
        if balance:
            insort(self.ranked, balance)
        self.balances[wallet] = balance
        self.units += balance - held

    def largest(self, count: int) -> int:
        """The most that so many of them hold. Past the tenth, each is taken to hold as much as that one."""
        top = self.ranked[-min(count, 10) :]
        return min(self.units, sum(top) + (count - len(top)) * top[0]) if top else 0
