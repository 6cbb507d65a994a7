"""What dexterm says between a model's words, the same on the command line and in the app."""

from collections.abc import Callable, Iterator
from typing import Literal

from dexterm.analyst.dossier import in_words
from dexterm.analyst.lines import Answer, Call, ChatLine, Notice, Result, describe
from dexterm.tape.describe import short

CALL_CHARS = 160
Tone = Literal["quiet", "warning", "alarm", "notice", "error"]


def _unknown(answer: Answer, name: Callable[[str], str]) -> Iterator[str]:
    """Coins that lack the same facts share a line."""
    lacking: dict[tuple[str, ...], list[str]] = {}
    for mint, facts in answer.unknown.items():
        lacking.setdefault(facts, []).append(mint)
    for facts, mints in lacking.items():
        coins = ", ".join(map(name, mints)) if len(mints) <= 2 else f"{len(mints)} of the coins"
        yield f"? Unknown for {coins}, whatever the answer says: {', '.join(map(in_words, facts))}."


def asides(line: ChatLine, name: Callable[[str], str] = short) -> Iterator[tuple[str, Tone]]:
    """`name` says what to call a coin, given its mint."""
    match line:
        case Call():
            yield f"→ {describe(line)[:CALL_CHARS]}", "quiet"
        case Result() if line.status != "ok":
            yield f"  {describe(line)}", "warning"
        case Notice():
            yield line.text, "notice"
        case Answer():
            for mint, flags in line.red_flags.items():
                yield f"⚑ Hard red flags on {name(mint)}: {'; '.join(flags)}.", "alarm"
            yield from ((words, "warning") for words in _unknown(line, name))
            if line.unverified:
                yield f"? Not found in dexterm's data: {', '.join(line.unverified)}", "warning"
            if line.failure:
                yield "\n  ".join([f"✗ {line.cause}", *line.fix.splitlines()]), "error"
            yield line.caption, "quiet"
