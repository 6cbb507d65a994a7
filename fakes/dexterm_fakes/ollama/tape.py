"""Replies from a dexterm tape: each card is answered as it was on the recorded run."""

import html
import json
import re
import unicodedata
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from dexterm_fakes.ollama.faults import Fault
from dexterm_fakes.ollama.files import BadFile, checked, read_lines
from dexterm_fakes.ollama.ready_made import plain, wants_yes_or_no
from dexterm_fakes.ollama.replies import Reply, Request
from dexterm_fakes.ollama.script import Unexpected

_FORMAT = "dexterm.tape/1"
# Hosted models dress the line in Markdown, and dexterm takes it so.
_DRESSING = " \t*`"
_MARK = re.compile(r"[ \t*`]*DECISION\b[ \t*`:]*")
_TAG = re.compile(r"</?untrusted[^>]*>")
_WORD = re.compile(r"""[\s*_`"']*(yes|no)[*_`"' \t\r]*(?:\Z|[.,;:!\n\u2013\u2014]|- )""", re.IGNORECASE)


@dataclass
class _Line:
    mint: str
    phase: str
    ordinal: int
    card: str = ""
    text: str = ""
    error: str | None = None
    latency_ms: float = 0
    p_yes: Annotated[float, Field(ge=0, le=1)] | None = None
    cut: Annotated[float, Field(ge=0, le=1)] | None = None


@dataclass
class _Question:
    ask: str
    yes: tuple[str, ...] = ()


@dataclass
class _Strategy:
    questions: tuple[_Question, ...] = ()


class Tape:
    def __init__(self, path: Path, timing: bool) -> None:
        self._timing = timing
        self._replies: dict[str, deque[_Line]] = {}
        self._cuts: dict[str, float] = {}  # by the first line of a question's card
        lines, adapter = read_lines(path), TypeAdapter(_Line)
        header_place, header = next(lines, ("", {}))
        if header.get("format") != _FORMAT:
            raise BadFile(f'{path}: not a tape, whose first line holds "format": "{_FORMAT}"')
        self.model = str(header.get("model") or "")
        strategy = checked(TypeAdapter(_Strategy), header.get("strategy") or {}, header_place)
        self._yes_examples = {
            _letters(question.ask + name) for question in strategy.questions for name in question.yes
        }
        cards: dict[tuple[str, str, int], str] = {}
        for place, fields in lines:
            if fields.get("kind") in ("ask", "reply"):
                line = checked(adapter, fields, place)
                key = line.mint, line.phase, line.ordinal
                if fields["kind"] == "ask":
                    cards[key] = line.card
                elif card := cards.pop(key, None):
                    self._replies.setdefault(card, deque()).append(line)
                    if line.phase == "question" and line.cut is not None:
                        self._cuts[card.partition("\n")[0]] = line.cut

    def __call__(self, request: Request) -> Reply:
        asked, is_question = request.text, wants_yes_or_no(request)
        if is_question and request.chat.logprobs and asked not in self._replies:
            return self._about_an_example(request)
        # A client warms the cache by asking for one token, and no tape records that.
        if request.chat.options.get("num_predict") == 1 and not (is_question and asked in self._replies):
            return plain(request)
        # Nor its made-up cards. With no rival word in the logprobs, it takes each recorded decision as it is.
        if request.chat.logprobs and not is_question:
            return plain(request)
        # Claude Code puts notes of its own beside the card.
        card = (
            asked if asked in self._replies else next((each for each in self._replies if each in asked), None)
        )
        if card is None:
            raise Unexpected(asked, self._replies)
        line = self._replies[card].popleft()
        if not self._replies[card]:
            del self._replies[card]
        format = request.chat.format
        wants_object = isinstance(format, dict) and "decision" in format.get("properties", {})
        reply = Reply(_as_object(line.text) if wants_object else line.text)
        if line.phase == "question" and request.chat.logprobs:
            reply = _as_one_word(line.text, line.p_yes)
        return replace(
            reply,
            delay_s=self._timing * line.latency_ms / 1000,
            fault=Fault.http(500, line.error) if line.error else None,
        )

    def _about_an_example(self, request: Request) -> Reply:
        """No tape records how a question's examples were answered. They are put either side of their cut."""
        cut = self._cuts.get(request.text.partition("\n")[0], 0.5)
        words = html.unescape(_TAG.sub("", request.text.removeprefix("Question:")))
        odds_ratio = 2 if _letters(words) in self._yes_examples else 1 / 2
        return _as_one_word("yes", cut * odds_ratio / (cut * odds_ratio + 1 - cut))

    def unplayed(self) -> list[str]:
        lines = [line for queue in self._replies.values() for line in queue]
        return [f"the tape's reply to {line.phase} {line.mint}, ask {line.ordinal}" for line in lines]


def _letters(text: str) -> str:
    """What is left of a user's words however a card cleans them."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _as_one_word(text: str, p_yes: float | None) -> Reply:
    """A client that reads logprobs may take a single token, and an answer that was none must stay none."""
    found = _WORD.match(text)
    if found is None:
        return Reply("Perhaps" if text.strip() else "")
    return Reply(found[1].lower(), odds={} if p_yes is None else {"yes": p_yes, "no": 1 - p_yes})


def _as_object(text: str) -> str:
    """The decision goes in unparsed, so that a bad one is just as bad the second time."""
    lines = text.split("\n")
    marked = [number for number, line in enumerate(lines) if _MARK.match(line)]
    if not marked:
        return text
    decision = _MARK.sub("", lines.pop(marked[-1]), count=1).rstrip(_DRESSING + "\r")
    comment = json.dumps("\n".join(lines), ensure_ascii=False)
    return f'{{"decision": {decision}, "comment": {comment}}}'
