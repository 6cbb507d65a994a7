"""Strangers' text, and the one way by which it reaches a model."""

import re
import unicodedata
from typing import Literal, NoReturn

Kind = Literal["name", "symbol", "description", "social", "page", "risk", "notes", "comment", "answer"]

MAX_CHARS: dict[Kind, int] = {
    "name": 48,
    "symbol": 16,
    "description": 400,
    "social": 120,
    "page": 3_000,
    "risk": 160,
    "notes": 600,
    "comment": 400,
    "answer": 2_000,
}
WRAPPER = re.compile(r'<untrusted kind="[a-z]+">[^<>]*</untrusted>')

# Spelled out, not taken from unicodedata's categories, which differ between Python releases.
_INVISIBLE = re.compile(
    "["
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f"  # controls, but for whitespace
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidi
    "\xad\u034f\u200b-\u200d\u2060-\u2065\u206a-\u206f\ufeff\ufff0-\ufffb"  # zero width
    "\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"  # blank fillers
    "\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2\U000110bd\U000110cd"  # format marks of scripts
    "\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\u180b-\u180f\ufe00-\ufe0f\U000e0000-\U000e0fff"  # variation selectors and tags
    "]"
)
# Chat templates act on <> and [], `claude` attaches @file, and `codex` loads $skill.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;", "@": "&#64;", "$": "&#36;"}
)


class Untrusted:
    """Text that cannot be formatted by accident: `wrap` it for a model, or use `shown` for a person."""

    __slots__ = ("raw",)

    def __init__(self, raw: str = "") -> None:
        self.raw = raw.encode(errors="replace").decode()  # a lone surrogate could not be stored or sent

    def shown(self, max_chars: int = 200) -> str:
        """One short line without hidden characters. It may still hold markup, so print it as text."""
        # The first cut bounds the work on a huge input; the last is the one that shows.
        text = unicodedata.normalize("NFKC", self.raw[: max_chars * 20])
        text = " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).split())
        return text if len(text) <= max_chars else text[: max_chars - 1] + "…"

    def __str__(self) -> NoReturn:
        raise TypeError("untrusted text must pass through wrap() or shown()")

    def __repr__(self) -> str:
        return f"Untrusted({len(self.raw)} characters)"

    def __bool__(self) -> bool:
        return bool(self.raw)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Untrusted) and self.raw == other.raw

    def __hash__(self) -> int:
        return hash(self.raw)


NO_TEXT = Untrusted()


def escape(text: Untrusted, max_chars: int) -> str:
    """Text that no chat template or program acts on. Without a wrapper it is only for the user's words."""
    return text.shown(max_chars).translate(_ESCAPES)


def wrap(text: Untrusted, kind: Kind) -> str:
    return f'<untrusted kind="{kind}">{escape(text, MAX_CHARS[kind])}</untrusted>'
