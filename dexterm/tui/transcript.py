"""A conversation's lines as text for a person."""

from rich.text import Text

from dexterm.analyst import lines
from dexterm.errors import DextermError
from dexterm.tape.describe import short
from dexterm.tui.dialogs import trouble
from dexterm.tui.words import BAD, DIM, MODEL, WARN, prose, stack

CALL_CHARS = 160


def aside(line: lines.ChatLine) -> Text | None:
    """What dexterm says between the model's words."""
    match line:
        case lines.Call():
            return Text(f"→ {lines.describe(line)[:CALL_CHARS]}", MODEL)
        case lines.Result(status="ok"):
            return Text(f"  ✓ {len(line.text):,} characters", DIM)
        case lines.Result():
            return Text(f"  ✗ {lines.describe(line)}", WARN)
        case lines.Notice():
            return prose(line.text, WARN)
        case lines.Answer():
            return _conclusion(line)
    return None


def _conclusion(answer: lines.Answer) -> Text:
    parts = [prose(f"⚑ {short(mint)}: {'; '.join(flags)}", BAD) for mint, flags in answer.red_flags.items()]
    if answer.unverified:
        parts.append(prose(f"? Not found in dexterm's data: {', '.join(answer.unverified)}", WARN))
    if answer.failure:
        parts.append(trouble(DextermError(answer.cause, answer.fix)))
    return stack([*parts, prose(answer.caption, DIM)])


class Transcript:
    def __init__(self) -> None:
        self.text = Text()

    def say(self, words: Text) -> None:
        """On lines of its own."""
        if self.text and not self.text.plain.endswith("\n"):
            self.text.append("\n")
        self.text.append_text(words).append("\n")

    def tell(self, line: lines.ChatLine) -> None:
        if isinstance(line, lines.Text):
            self.text.append_text(prose(line.text.raw))
        elif words := aside(line):
            self.say(words)
