"""What a coin's missing trades could have been. A hole is read as one trade, by whoever could make it."""

from bisect import bisect_left, bisect_right
from typing import Literal

from msgspec import Struct

from dexterm.core.chain import ROUNDING_UNITS, same

USUAL_SHARES_PCT = (100, 75, 50, 25)  # what the buttons of trading apps sell


class Unseen(Struct, omit_defaults=True):
    """The trades that a coin's counts leave out."""

    bought_units: int = 0  # less those that have since been seen being sold
    sold_units: int = 0
    buys: int = 0
    sales: int = 0
    creator_sales: int = 0  # the sales that the creator could have made


def count_like(units: int, ranked: list[int]) -> int:
    """How many of these balances, smallest first, are `units` but for rounding."""
    return bisect_right(ranked, units + ROUNDING_UNITS) - bisect_left(ranked, units - ROUNDING_UNITS)


def seller(
    units: int, creator_units: int, ranked: list[int], unseen_units: int
) -> Literal["creator", "another", "anyone"]:
    """Who made a missing sale, going by what was bought unseen, and by every balance, smallest first."""

    def another_held(balance: int) -> bool:
        return count_like(balance, ranked) > (creator_units > 0 and same(balance, creator_units))

    if creator_units and any(same(units, creator_units * pct // 100) for pct in USUAL_SHARES_PCT):
        return "creator"
    if another_held(units) or not creator_units + unseen_units:
        return "another"
    if units <= creator_units + unseen_units:
        return "anyone"
    # It is more than the creator had. But a dump sets off others, and they can be lost together.
    if creator_units and another_held(units - creator_units):
        return "creator"
    return "another" if ranked and units <= ranked[-1] else "anyone"
