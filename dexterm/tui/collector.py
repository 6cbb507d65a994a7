"""Full garbage collections, moved to when nobody is typing. With many coins, one is a visible stall."""

import gc
from time import monotonic

IDLE_S = 2
USUALLY_S = 20
AT_LAST_S = 120


class Collector:
    def __init__(self) -> None:
        self._key_s = self._collected_s = monotonic()

    def take_over(self) -> None:
        young, middle, _ = gc.get_threshold()
        gc.set_threshold(young, middle, 10**9)
        gc.freeze()  # the imported modules

    def note_key(self) -> None:
        self._key_s = monotonic()

    def collect_if_due(self) -> None:
        now_s = monotonic()
        if now_s - self._collected_s > (USUALLY_S if now_s - self._key_s > IDLE_S else AT_LAST_S):
            gc.collect()
            self._collected_s = now_s
