"""What a coin's missing trades could have been. A hole is read as one trade, by whoever could make it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from dexterm.core.chain import same

USUAL_SHARES_PCT = (100, 75, 50, 25)  # what the buttons of trading apps sell


class Unseen(Struct, omit_defaults=True):
    """The trades that a coin's counts leave out."""

    bought_units: int = 0  # less those that have since been seen being sold
    sold_units: int = 0
    buys: int = 0
    sales: int = 0
    creator_sales: int = 0  # the sales that the creator could have made


def seller(
    units: int, creator_units: int, others: Iterable[int], unseen_units: int
) -> Literal["creator", "another", "anyone"]:
    """Who made a missing sale, going by what each wallet held, and by what was bought unseen."""
    if creator_units and any(same(units, creator_units * pct // 100) for pct in USUAL_SHARES_PCT):
        return "creator"
    balances = list(others)
    if any(same(units, balance) for balance in balances) or not creator_units + unseen_units:
        return "another"
    if units <= creator_units + unseen_units:
        return "anyone"
    # It is more than the creator had. But a dump sets off others, and they can be lost together.
    if creator_units and any(same(units, creator_units + balance) for balance in balances):
        return "creator"
    return "another" if units <= max(balances, default=0) else "anyone"
