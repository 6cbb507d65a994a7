"""A curve's reserves prove its history: each trade must begin where the one before it ended.

Only the token reserve is compared. It moves by exactly a trade's units, while some sources work the SOL out.
"""

from collections import deque
from typing import NamedTuple

from dexterm.core.events import Hole, Trade
from dexterm.core.pool import CURVE_START_TOKENS

ROUNDING_UNITS = 2 * 10**6  # sources round to whole tokens, in the reserves and in the amount
REMEMBERED = 64  # trades and holes of one coin


def same(tokens: int, other: int) -> bool:
    return abs(tokens - other) <= ROUNDING_UNITS


def tokens_before(trade: Trade) -> int | None:
    """The token reserve that a trade began at. A quote, or a trade with no size, does not tell."""
    if trade.side is None or trade.units is None:
        return None
    return trade.tokens + trade.units if trade.side == "buy" else trade.tokens - trade.units


def is_first(trade: Trade) -> bool:
    """Whether undoing this trade leaves the curve as it was launched."""
    before = tokens_before(trade)
    return trade.side == "buy" and before is not None and same(before, CURVE_START_TOKENS)


def hole_before(trade: Trade, tokens: int | None) -> Hole | None:
    """What was missed between a curve that stood at `tokens` and this trade."""
    before = tokens_before(trade)
    if tokens is None or before is None or trade.venue != "curve" or same(before, tokens):
        return None
    return Hole(trade.t, trade.mint, "buy" if before < tokens else "sell", abs(tokens - before))


class _Break(NamedTuple):
    start: int
    end: int
    slot: int | None


class Chain:
    """One coin's trades, taken one at a time. `launched` says that none has been made yet."""

    __slots__ = ("_breaks", "_recent", "_slot", "tokens")

    def __init__(self, *, launched: bool = False) -> None:
        self.tokens = CURVE_START_TOKENS if launched else None  # where the next trade should begin
        self._slot = 0
        self._recent: deque[object] = deque(maxlen=REMEMBERED)
        self._breaks: list[_Break] = []

    def follow(self, trade: Trade, signature: str | None = None) -> list[Hole | Trade]:
        """The events for a trade as it arrives: none if it is a repeat, or older than one already taken."""
        if tokens_before(trade) is None:
            return [trade]
        key = (signature, trade.slot, trade.wallet, trade.side, trade.units, trade.tokens)
        hole = hole_before(trade, self.tokens)
        # A wallet can buy, sell and buy the same again, so with no signature only a misfit is a repeat.
        if key in self._recent and (signature or hole):
            return []
        if hole and self._is_late(trade):
            return []
        self._recent.append(key)
        if hole and self.tokens is not None:
            end = trade.tokens if (before := tokens_before(trade)) is None else before
            self._breaks = [*self._breaks, _Break(self.tokens, end, trade.slot)][-REMEMBERED:]
        self.tokens, self._slot = trade.tokens, max(self._slot, trade.slot or 0)
        return [hole, trade] if hole else [trade]

    def _is_late(self, trade: Trade) -> bool:
        """Whether it is from an earlier slot, or is one of the trades that a hole already stands for."""
        if trade.slot is not None and trade.slot != self._slot:
            return trade.slot < self._slot
        before = tokens_before(trade) or 0
        return any(
            each.slot == trade.slot and (same(each.start, before) or same(each.end, trade.tokens))
            for each in self._breaks
        )
