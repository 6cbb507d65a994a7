"""Figures and names as a dense screen shows them. All is `Text`, so nothing is ever read as markup."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from rich.text import Text

from dexterm.core.book import Position
from dexterm.core.firewall import Untrusted
from dexterm.core.terminal import inert
from dexterm.tape.describe import clock, sol_figure

INK, DIM, FAINT = "#d5dae6", "#7d879e", "#39415a"
ACCENT, GOOD, BAD, WARN, MODEL = "#6cb6ff", "#63d297", "#ff7585", "#f0c069", "#c9a0ff"
GROUND, RAISED = "#0f121b", "#232a3d"
UNKNOWN = Text("–", DIM)

_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")
_TRIGRAMS = re.compile("[\u2630-\u2637\u268a-\u268f\u4dc0-\u4dff]")  # their width changed in Unicode 16


def _steady(character: str) -> str:
    category = unicodedata.category(character)
    if category.startswith("M"):
        return ""
    return "·" if category in ("Cn", "Co") or _TRIGRAMS.match(character) else character


@lru_cache(4_096)
def label(text: Untrusted, max_chars: int = 48) -> str:
    """A stranger's words for a column, without the characters on whose width terminals disagree."""
    return "".join(map(_steady, _SKIN_TONES.sub("", text.shown(max_chars))))


def prose(text: str, style: str = "") -> Text:
    """Words that may run over several lines."""
    return Text(inert(text), style)


def plain(words: str) -> str:
    """One line. A file may come from anyone, so even a reason or a strategy's name is not trusted."""
    return label(Untrusted(words), 200)


def tone(change: float) -> str:
    return GOOD if change > 0 else BAD if change < 0 else DIM


def profit(lamports: int) -> Text:
    return Text(sol_figure(lamports, signed=True), tone(lamports))


def brief(value: float) -> str:
    """At most five characters and a sign, for any figure that a market gives."""
    for unit in ("", "k", "M", "B", "T"):
        if abs(value) < 999.5:
            return f"{value:.{0 if abs(value) >= 99.95 else 1}f}{unit}"
        value /= 1000
    return "huge"


def figure(value: float | None) -> Text:
    return UNKNOWN if value is None else Text(brief(value))


def count(value: float | None) -> Text:
    return figure(value) if value is None or value >= 1000 else Text(f"{value:.0f}")


def change(pct: float | None) -> Text:
    if pct is None:
        return UNKNOWN
    pct = pct if abs(pct) >= 0.05 else 0
    return Text(f"{'+' if pct > 0 else ''}{brief(pct)}%", tone(pct))


def gain(held: Position) -> Text:
    if held.unpriced:
        return Text("no price", WARN)
    return change(held.value_lamports * 100 / max(1, held.cost_lamports) - 100)


def span(ms: float) -> str:
    seconds = max(0, int(ms // 1000))
    for unit, size in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size}{unit}"
    return f"{seconds}s"


def time_of_day(t: int) -> str:
    return clock(t)[11:19]


def stack(parts: Iterable[Text | str]) -> Text:
    return Text("\n").join(part if isinstance(part, Text) else prose(part) for part in parts)


def pairs(rows: Iterable[tuple[str, Text | str]], width: int = 11) -> Text:
    return stack(Text.assemble((f"{name:{width}}", DIM), value) for name, value in rows)


def gauge(share: float, width: int = 10) -> Text:
    filled = round(min(1, max(0, share)) * width)
    style = BAD if share >= 1 else WARN if share >= 0.75 else ACCENT
    return Text.assemble(("━" * filled, style), ("╌" * (width - filled), FAINT))
