"""A market's coins, split into those that settings are ranked on and those that are held out."""

from collections.abc import Iterable
from typing import NamedTuple

from dexterm.core.events import MarketEvent, Trade
from dexterm.errors import UsageError


class Split(NamedTuple):
    """The mints that settings are ranked on, and the newer ones that are held out."""

    train: frozenset[str]
    holdout: frozenset[str]


def split(events: Iterable[MarketEvent], holdout: float) -> Split:
    mints = list({event.mint: None for event in events if type(event) is Trade})
    earlier = len(mints) - round(len(mints) * holdout)
    if holdout and earlier in (0, len(mints)):
        cause = f"A market of {len(mints):,} coins cannot be split with {holdout:.0%} held out."
        raise UsageError(cause, "Use a longer market, or:  --holdout 0")
    return Split(frozenset(mints[:earlier]), frozenset(mints[earlier:]))
