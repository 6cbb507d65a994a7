"""A conversation's lines as text for a person."""

from collections.abc import Callable

from rich.text import Text

from dexterm.analyst import lines
from dexterm.analyst.asides import asides
from dexterm.tui.words import BAD, DIM, WARN, prose, stack

_STYLES = {"quiet": DIM, "warning": WARN, "alarm": BAD, "notice": WARN, "error": BAD}


def aside(line: lines.ChatLine, name: Callable[[str], str]) -> Text:
    return stack(prose(text, _STYLES[tone]) for text, tone in asides(line, name))


class ChatText:
    def __init__(self) -> None:
        self.text = Text()

    def say(self, words: Text) -> None:
        """On lines of its own."""
        if self.text and not self.text.plain.endswith("\n"):
            self.text.append("\n")
        self.text.append_text(words).append("\n")

    def tell(self, line: lines.ChatLine, name: Callable[[str], str]) -> None:
        if isinstance(line, lines.Text):
            self.text.append_text(prose(line.text.raw))
        elif isinstance(line, lines.Result) and line.status == "ok":
            self.say(Text(f"  ✓ {len(line.text):,} characters", DIM))
        elif words := aside(line, name):
            self.say(words)
