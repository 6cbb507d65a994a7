"""The time of a live run."""

from time import monotonic_ns, time_ns

LEAP_MS = 5_000


class Clock:
    """Unix milliseconds that follow the system's clock forwards but never back, where exits would wait."""

    def __init__(self) -> None:
        self._ahead_ms = (time_ns() - monotonic_ns()) // 1_000_000
        self.leapt = False  # set when the machine has slept; whoever deals with that clears it

    def now_ms(self) -> int:
        steady_ms = monotonic_ns() // 1_000_000
        if (gain_ms := time_ns() // 1_000_000 - steady_ms - self._ahead_ms) > 0:
            self._ahead_ms += gain_ms
            self.leapt = self.leapt or gain_ms > LEAP_MS
        return steady_ms + self._ahead_ms
