"""Reading a service's JSON. Whatever is absent, mistyped or not finite is unknown, never zero."""

import re
from datetime import datetime
from math import isfinite

from based58 import b58decode

from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.errors import UsageError

WRAPPED_SOL = "So11111111111111111111111111111111111111112"
MAX_TEXT_CHARS = 2_000
MAX_NUMBER = 1e30  # past any real figure, and small enough that products of two stay finite


def at(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def rows(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        figure = float(value)
    except (ValueError, OverflowError):
        return None
    return figure if isfinite(figure) and abs(figure) < MAX_NUMBER else None


def amount(value: object) -> float | None:
    figure = number(value)
    return None if figure is None or figure < 0 else figure


def whole(value: object) -> int | None:
    figure = amount(value)
    return None if figure is None or figure >= 2**63 else int(figure)


def time_ms(value: object) -> int | None:
    try:
        return int(datetime.fromisoformat(str(value)).timestamp() * 1000)
    except ValueError:
        return None


def text(value: object) -> Untrusted:
    return Untrusted(value[:MAX_TEXT_CHARS]) if isinstance(value, str) else NO_TEXT


def word(value: object) -> str:
    """A service's own short name for something, safe to show anywhere."""
    return value.lower() if isinstance(value, str) and re.fullmatch(r"[\w-]{1,24}", value, re.A) else "other"


def address(value: object) -> str | None:
    if isinstance(value, str) and re.match(BASE58_ADDRESS, value) and len(b58decode(value.encode())) == 32:
        return value
    return None


def checked(typed: str) -> str:
    """An address from a caller, before it goes into a URL."""
    if found := address(typed.strip()):
        return found
    raise UsageError(
        "That is not a Solana address.", "Give its 32 to 44 base58 characters, and nothing else."
    )
