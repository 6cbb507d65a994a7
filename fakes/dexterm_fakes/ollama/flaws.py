"""The patterns, repeats and keys that llama.cpp turns into a grammar which it cannot read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

_MAX_REPEATS = 2000
_PIECE = re.compile(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])|(?P<repeat>[*+?]|\{[^}]*\})"
    # A run of plain text. It leaves its last character to a repeat, unless that one is escaped.
    r"|(?P<text>(?:\\.|[^|.()\[\]{}*+?])(?:\\.|[^|.()\[\]{}*+?](?![*+?{]))*)|.",
    re.S,
)
_COUNT = r"\s*([+-]?[0-9]{1,10})[^,}]*+"
_COUNTS = re.compile(rf"\{{(?:{_COUNT}|(?:{_COUNT})?,(?:{_COUNT})?)\}}")
_SHORT_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_GRAMMAR_ESCAPE = r'\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[trn\\"\[\]])'
_READABLE = {
    "set": re.compile(rf"(?>{_GRAMMAR_ESCAPE}|[^\\])*+"),
    "text": re.compile(rf"(?>{_GRAMMAR_ESCAPE}|\\[\^$.()|{{}}*+?]|[^\\])*+"),
}
# The first byte of a UTF-8 character takes those after it, whatever they are.
_BYTES_AS_CHARACTER = rf"(?:{_GRAMMAR_ESCAPE}|[\xc0-\xdf].|[\xe0-\xef]..|[\xf0-\xff]...|[^\\\]\xc0-\xff])"
_KEY_SET = re.compile(rf"\[\^?(?>{_BYTES_AS_CHARACTER}(?:-(?!\]){_BYTES_AS_CHARACTER})?)*+\]", re.S)


class Stage(IntEnum):
    """How a flaw shows. Of several, the first of these wins."""

    KILLS_SERVER = 1
    REFUSED = 2
    KILLS_RUNNER = 3
    HANGS_RUNNER = 4


class Flaw(NamedTuple):
    stage: Stage
    cause: str


def repeat_flaws(least: int, most: int | None) -> Iterator[Flaw]:
    if most == 0:
        return
    if not all(0 <= count <= _MAX_REPEATS for count in (least, most or 0)):
        yield Flaw(Stage.KILLS_RUNNER, f"a length or count outside 0 to {_MAX_REPEATS}")
    elif most is not None and least > most:
        yield Flaw(Stage.HANGS_RUNNER, "a least length or count that is above the most")


@dataclass
class _Term:
    """A part of a pattern that a repeat may follow."""

    text: str
    may_be_empty: bool = False
    flaws: list[Flaw] = field(default_factory=list)


def pattern_flaws(pattern: str) -> list[Flaw]:
    if not (pattern.startswith("^") and pattern.endswith("$")):
        return [Flaw(Stage.REFUSED, f"the pattern {pattern}, which must begin with ^ and end with $")]
    flaws = _group(_PIECE.finditer(pattern[1:-1])).flaws
    return [Flaw(stage, f"{cause} in the pattern {pattern}") for stage, cause in flaws]


def _group(pieces: Iterator[re.Match[str]]) -> _Term:
    terms: list[_Term] = []
    for piece in pieces:
        text, kind = piece[0], piece.lastgroup
        if text == ")":
            break
        if text in "[{":
            return _Term("", flaws=[*_flaws_of(terms), Flaw(Stage.REFUSED, f"an unclosed {text}")])
        if text in "]}" or (kind == "repeat" and not terms):
            # Every (?: is read as a repeat of nothing.
            return _Term("", flaws=[Flaw(Stage.KILLS_SERVER, f"the {text} with nothing to apply to")])
        if kind == "repeat":
            _repeat(terms[-1], text)
        elif text == "(":
            terms.append(_group(pieces))
        elif kind and not _READABLE[kind].fullmatch(text):
            terms.append(_Term(text, flaws=[Flaw(Stage.KILLS_RUNNER, f"the escape in {text}")]))
        else:
            terms.append(_Term(text))
    choices: list[list[_Term]] = [[]]
    for term in terms:
        if term.text == "|":
            choices.append([])
        else:
            choices[-1].append(term)
    return _Term("(", any(all(term.may_be_empty for term in each) for each in choices), _flaws_of(terms))


def _flaws_of(terms: list[_Term]) -> list[Flaw]:
    return [flaw for term in terms for flaw in term.flaws]


def _repeat(term: _Term, text: str) -> None:
    if counts := _COUNTS.fullmatch(text):
        exactly, low, high = counts.groups()
        least, most = int(exactly or low or 0), int(exactly or high) if exactly or high else None
    elif text in _SHORT_REPEATS:
        least, most = _SHORT_REPEATS[text]
    else:
        term.flaws.append(Flaw(Stage.REFUSED, f"the count {text}"))
        return
    is_text = not term.text.startswith(("(", "["))
    if is_text and most == 0:
        term.flaws.clear()
    if term.text == "|" or (is_text and not term.text[-1:].isascii()):
        term.flaws.append(Flaw(Stage.KILLS_RUNNER, f"the repeat of {term.text[-1]}"))
    if term.may_be_empty and most is None:
        term.flaws.append(Flaw(Stage.KILLS_RUNNER, "an endless repeat of what may be empty"))
    term.flaws += repeat_flaws(least, most)
    term.may_be_empty |= least == 0


def key_flaws(names: list[str]) -> Iterator[Flaw]:
    """To tell further keys from the declared ones, each byte of those goes into a set, unescaped."""
    rule = _other_than(sorted({name.encode(errors="replace").decode("latin-1") for name in names}))
    rest, depth = _KEY_SET.sub("", f'["] ( {rule} )? ["]'), 0
    for mark in re.findall("[()]", rest):
        depth += 1 if mark == "(" else -1
        if depth < 0:
            break
    if depth or not re.fullmatch(r"(?>[ |()?]|char[*+])*+", rest):
        yield Flaw(Stage.KILLS_RUNNER, f"additionalProperties beside the names {', '.join(names)}")


def _other_than(names: list[str]) -> str:
    branches, firsts = [], ""
    for first, group in groupby(filter(None, names), key=lambda name: name[0]):
        rests = [name[1:] for name in group]
        branches.append(f"[{first}] ({_other_than(rests)})" if any(rests) else f"[{first}] char+")
        firsts += first
    return " | ".join([*branches, f'[^"{firsts}] char*'])
