"""One simulated coin's curve, with pump.fun's arithmetic. Each trade on it gives a tape line."""

from random import Random
from typing import Any

from based58 import b58encode

Line = dict[str, Any]

SOL = 10**9
SUPPLY = 10**15
START_SOL = 30 * SOL
START_TOKENS = 1_073 * 10**12
FOR_SALE = 793_100 * 10**9
FIRST_SLOT = 400_000_000
SLOT_MS = 400


def random_address(random: Random) -> str:
    return b58encode(random.randbytes(32)).decode()


class Curve:
    def __init__(self, mint: str, now_ms: int, mayhem: bool = False) -> None:
        self.mint, self.now_ms, self.mayhem = mint, now_ms, mayhem
        self.sol, self.tokens, self.real_sol = START_SOL, START_TOKENS, 0
        self.balances: dict[str, int] = {}

    @property
    def units_left(self) -> int:
        return FOR_SALE - (START_TOKENS - self.tokens)

    def line(self, kind: str, **fields: object) -> Line:
        return {"kind": kind, "t": self.now_ms, "mint": self.mint, **fields}

    def units_for(self, budget: int) -> int:
        return min(self.units_left, budget * self.tokens // (self.sol + budget))

    def payable(self, units: int) -> int:
        """As many of `units` as the real SOL can pay for. Only a mayhem curve runs short."""
        if units * self.sol // (self.tokens + units) <= self.real_sol:
            return units
        return self.real_sol * self.tokens // (self.sol - self.real_sol)

    def buy(self, wallet: str, budget: int) -> Line:
        units = self.units_for(budget)
        self.balances[wallet] = self.balances.get(wallet, 0) + units
        lamports = units * self.sol // (self.tokens - units) + 1
        return self._trade("buy", wallet, lamports, units)

    def sell(self, wallet: str, units: int) -> Line:
        """The caller has taken `units` from the wallet's balance."""
        units = self.payable(units)
        return self._trade("sell", wallet, units * self.sol // (self.tokens + units), units)

    def _trade(self, side: str, wallet: str, lamports: int, units: int) -> Line:
        sign = 1 if side == "buy" else -1
        self.sol += sign * lamports
        self.real_sol += sign * lamports
        self.tokens -= sign * units
        reserves = {"sol": self.sol, "tokens": self.tokens}
        line = self.line("trade", **reserves, side=side, lamports=lamports, units=units, wallet=wallet)
        if self.mayhem:
            line.update(real_sol=self.real_sol, mayhem=True)
        return line
