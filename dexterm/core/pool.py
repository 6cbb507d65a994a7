"""Constant-product pools, with pump.fun's rounding. Amounts are lamports and token units."""

from decimal import Decimal
from functools import lru_cache
from math import isqrt

from msgspec import Struct

LAMPORTS_PER_SOL = 10**9
BPS = 10_000

CURVE_SUPPLY = 10**15
CURVE_START_SOL = 30 * LAMPORTS_PER_SOL
CURVE_START_TOKENS = 1_073 * 10**12
CURVE_END_TOKENS = 279_900 * 10**9  # the virtual tokens left when the last real one is sold
CURVE_FEE_BPS = 95
CURVE_CREATOR_FEE_BPS = 30


@lru_cache(maxsize=64)  # the same few caps are converted before every buy
def lamports(sol: Decimal) -> int:
    return int(sol * LAMPORTS_PER_SOL)


def ceil_div(amount: int, by: int) -> int:
    return -(-amount // by)


class Pool(Struct, frozen=True, gc=False):
    sol: int
    tokens: int
    fee_bps: int = CURVE_FEE_BPS
    creator_fee_bps: int = CURVE_CREATOR_FEE_BPS

    @property
    def price(self) -> float:
        """Lamports a token unit. For comparing only: money never passes through a float."""
        return self.sol / self.tokens

    @property
    def depth(self) -> int:
        """Constant under trading, so a fall means that liquidity was taken out."""
        return isqrt(self.sol * self.tokens)

    def cost(self, units: int) -> int:
        """What the pool takes for `units`, before fees."""
        return units * self.sol // (self.tokens - units) + 1

    def proceeds(self, units: int) -> int:
        """What the pool pays for `units`, before fees."""
        return units * self.sol // (self.tokens + units)

    def fees(self, amount: int) -> tuple[int, int]:
        """The protocol's and the creator's fee, each rounded up by itself."""
        return ceil_div(amount * self.fee_bps, BPS), ceil_div(amount * self.creator_fee_bps, BPS)

    def buy(self, budget: int) -> tuple[int, int]:
        """Spend all of `budget`: the units bought, and the part of it that went in fees."""
        net = budget * BPS // (BPS + self.fee_bps + self.creator_fee_bps)
        net -= max(0, net + sum(self.fees(net)) - budget)
        if net < 2:
            return 0, budget
        return (net - 1) * self.tokens // (self.sol + net - 1), budget - net

    def without(self, units: int) -> "Pool":
        """The pool as it would stand had `units` been bought from it."""
        tokens = self.tokens - units
        return Pool(ceil_div(self.sol * self.tokens, tokens), tokens, self.fee_bps, self.creator_fee_bps)
