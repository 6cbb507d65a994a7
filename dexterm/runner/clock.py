"""The time of a live run."""

from time import monotonic_ns, time_ns

LEAP_MS = 3_000  # whoever owns a clock reads it several times in this long
LEAP_CAUSE = "the machine slept, or dexterm was stopped"


class Clock:
    """Unix milliseconds that follow the system's clock forwards but never back, where exits would wait."""

    def __init__(self) -> None:
        self._ahead_ms = (time_ns() - monotonic_ns()) // 1_000_000
        self._read_ms: int | None = None
        self.leapt = False  # the machine slept or the process stood still; whoever deals with that clears it

    def now_ms(self) -> int:
        steady_ms = monotonic_ns() // 1_000_000
        self._ahead_ms = max(self._ahead_ms, time_ns() // 1_000_000 - steady_ms)
        now_ms = steady_ms + self._ahead_ms
        if self._read_ms is not None and now_ms - self._read_ms > LEAP_MS:
            self.leapt = True
        self._read_ms = now_ms
        return now_ms
