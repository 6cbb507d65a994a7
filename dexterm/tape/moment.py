"""A moment on a tape, as a person types it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time

from dexterm.core.events import MAX_TIME_MS
from dexterm.core.firewall import Untrusted
from dexterm.errors import UsageError

_UNIT_MS = {"s": 1_000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_FORMS = (
    "Give +90s, +5m or +2h from the start, a UTC time such as 12:30:05 or 2026-01-01T12:30, or a line's t."
)


def _parse(text: str, start_ms: int) -> int:
    if text.isdecimal():
        return int(text)
    if offset := re.fullmatch(r"\+?(\d+(?:\.\d+)?) ?([smhd])", text):
        return start_ms + round(float(offset[1]) * _UNIT_MS[offset[2]])
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    of_day = time.fromisoformat(re.sub(r"^(\d):", r"0\1:", text))
    on_day_one = _parse(f"1970-01-01T{of_day.isoformat()}", start_ms)
    return start_ms + (on_day_one - start_ms) % _UNIT_MS["d"]


def moment_ms(text: str, start_ms: int, *, or_earlier: bool = False) -> int:
    """A time of day means its first coming after the start. `or_earlier` lets a date be before the start."""
    shown = Untrusted(text).shown()
    try:
        t = _parse(text.strip(), start_ms)
    except (ValueError, OverflowError):
        raise UsageError(f'"{shown}" is not a time.', _FORMS) from None
    if t < start_ms and (text.strip().isdecimal() or not or_earlier):
        raise UsageError(f'"{shown}" is before the tape starts, at t={start_ms}.', _FORMS)
    return min(max(t, start_ms), MAX_TIME_MS)
