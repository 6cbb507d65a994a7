"""Garbage collection that no key waits for. With many coins, one pass over everything is a visible stall."""

import gc
from time import monotonic

from dexterm.tui.typing_pauses import TypingPauses

MAX_YOUNG = 20_000  # objects that a pass looks at; a few screenfuls
AWAY_S = 30
WHOLE_EVERY_S = 300


class Collector:
    """Passes are small and frequent. What outlives them is frozen, and looked at when the user is away.

    Freezing is put off until it is needed, since it also keeps the lines on screen, which hold cycles.
    """

    def __init__(self, pauses: TypingPauses) -> None:
        self._pauses, self._whole_s, self._in_charge = pauses, monotonic(), False

    def take_over(self) -> None:
        young, middle, _ = gc.get_threshold()
        gc.set_threshold(young, middle, 10**9)
        gc.freeze()  # the imported modules
        self._in_charge = True

    async def collect(self) -> None:
        if not self._in_charge:
            return
        await self._pauses.give_way()
        if self._pauses.idle_s > AWAY_S and monotonic() - self._whole_s > WHOLE_EVERY_S:
            gc.unfreeze()
            self._whole_s = monotonic()
        gc.collect()
        if len(gc.get_objects()) > MAX_YOUNG:
            gc.freeze()
