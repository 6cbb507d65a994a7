"""The checker's own reading of an answer to a question."""

from typing import Any

from dexterm.core.events import Reply

_DRESSING = "*_`\"'"
_ENDS = (*".,;:!\n\u2013\u2014", "- ")


def said_yes(text: str) -> bool | None:
    """None unless the reply opens with yes or no, as a word that stands alone."""
    opening = text.lower()
    while opening != (bare := opening.lstrip().lstrip(_DRESSING)):
        opening = bare
    for word in ("yes", "no"):
        rest = opening.removeprefix(word).lstrip(_DRESSING + " \t\r")
        if opening.startswith(word) and (not rest or rest.startswith(_ENDS)):
            return word == "yes"
    return None


def outcome(question: dict[str, Any], reply: Reply) -> tuple[float, bool]:
    """A valid answer's confidence in the wanted word, and whether that is enough."""
    yes, cut = float(bool(said_yes(reply.text.raw))), 0.5
    if reply.p_yes is not None:
        yes = reply.p_yes
        cut = cut if reply.cut is None else reply.cut
    confidence, needed = (yes, cut) if question["want"] else (1 - yes, 1 - cut)
    if question["min_confidence"] is not None:
        needed = question["min_confidence"]
    return confidence, confidence >= needed
