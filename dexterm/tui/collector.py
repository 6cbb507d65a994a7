"""Garbage collection that no key waits for. With many coins, one pass over everything is a visible stall."""

import gc
import sys

from dexterm.tui.typing_pauses import TypingPauses

MAX_YOUNG = 6_000  # objects that a pass looks at; about two screenfuls
MAX_SCANNED = 20_000  # more at once are new modules or coins, which are no garbage
AWAY_S = 30
GROWTH = 1.25  # of memory, between two passes over everything


class Collector:
    """Passes are small and frequent, and what outlives them is frozen.

    Freezing is put off until it is needed, since it also keeps the text on screen, which holds cycles. What
    is frozen is looked at only if memory has grown, and the user is away.
    """

    def __init__(self, pauses: TypingPauses) -> None:
        self._pauses, self._blocks, self._in_charge = pauses, 0, False

    def take_over(self) -> None:
        young, middle, _ = gc.get_threshold()
        gc.set_threshold(young, middle, 10**9)
        gc.freeze()  # the imported modules
        self._blocks, self._in_charge = sys.getallocatedblocks(), True

    async def collect(self) -> None:
        if not self._in_charge:
            return
        await self._pauses.give_way()
        if self._pauses.idle_s > AWAY_S and sys.getallocatedblocks() > self._blocks * GROWTH:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            self._blocks = sys.getallocatedblocks()
        young = len(gc.get_objects())
        if young > MAX_SCANNED or young - gc.collect() > MAX_YOUNG:
            gc.freeze()
