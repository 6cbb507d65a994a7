"""The real time. The core never reads it."""

import time


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def dated_name() -> str:
    """For a file that sorts by when it was made, and does not clash with one made in the same second."""
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6:06}"
