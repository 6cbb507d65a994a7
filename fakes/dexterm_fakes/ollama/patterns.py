"""A short string that matches a schema's `pattern`."""

import re
import string

_ATOM = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\.|.", re.S)
_REPEAT = re.compile(r"(?:\{(\d{0,4})(?:,\d*)?\}|([*?])|\+)\??")
_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \n\t"


def matching(pattern: str) -> str:
    """Takes the first of each alternative, and the fewest repeats. Ollama needs both anchors."""
    if not (pattern.startswith("^") and pattern.endswith("$")):
        raise ValueError(pattern)
    re.compile(pattern)
    return _group(pattern[1:-1].replace("(?:", "("), 0)[0]


def _group(pattern: str, at: int) -> tuple[str, int]:
    alternatives = [""]
    while (atom := _ATOM.match(pattern, at)) and atom[0] != ")":
        at = atom.end()
        if atom[0] == "|":
            alternatives.append("")
            continue
        text, at = _group(pattern, at) if atom[0] == "(" else (_character(atom[0]), at)
        if repeat := _REPEAT.match(pattern, at):
            text *= 0 if repeat[2] or repeat[1] == "" else int(repeat[1] or 1)
            at = repeat.end()
        alternatives[-1] += text
        if len(alternatives[-1]) > 100_000:
            raise ValueError(pattern)
    return alternatives[0], at + 1


def _character(atom: str) -> str:
    return next((char for char in _ALPHABET + atom if re.fullmatch(atom, char)), "")
