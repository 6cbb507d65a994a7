"""Parting a model's thoughts from its answer, wherever a server leaves them mixed."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import accumulate
from typing import NamedTuple

from dexterm.engines.engine import MAX_REPLY_CHARS, Done, EngineError, Piece, Said, TokenOdds, ToolCall

# What opens a thought and what closes it, in each family's own markup.
_MARKS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
# At the edge of a line, so that an answer can still mention the tag.
_LONE_CLOSE = re.compile(r"^</think>|</think>[ \t\r]*$", re.MULTILINE)
_SWITCH = re.compile(r"enable_thinking|\.Think\b")
_GPT_OSS = re.compile(r"gpt[-_]?oss", re.IGNORECASE)


class Written(NamedTuple):
    """The next piece of a reply as the server sent it. `thinking` says that it sent thoughts apart."""

    text: str
    odds: Sequence[TokenOdds] = ()
    thinking: bool = False


Raw = Written | ToolCall | Done


def is_gpt_oss(*names: str) -> bool:
    """It cannot stop thinking, and takes only a level."""
    return any(map(_GPT_OSS.search, names))


def opens_thought(template: str) -> bool:
    """Whether a chat template starts every reply inside a thought, with no switch for it."""
    _, opening, rest = template.rpartition("<think>")
    return bool(opening) and "</think>" not in rest and not _SWITCH.search(template)


def _opening(text: str) -> str | None:
    return next((mark for mark in _MARKS if text.lstrip().startswith(mark)), None)


def without_thoughts(text: str) -> str:
    """A whole reply's answer. A thought that was never closed leaves none."""
    if opening := _opening(text):
        return text.partition(_MARKS[opening])[2].lstrip()
    if (close := _LONE_CLOSE.search(text)) and "<think>" not in text[: close.start()]:
        return text[close.end() :].lstrip()
    return text


def _odds_of(answer: str, odds: Sequence[TokenOdds]) -> Sequence[TokenOdds]:
    """Only the tokens that spell the answer: a yes that was merely considered is not one."""
    start = "".join(token.text for token in odds).rfind(answer.strip())
    if start < 0 or not answer.strip():
        return ()
    ends = accumulate(len(token.text) for token in odds)
    return [token for token, end in zip(odds, ends, strict=True) if end > start]


class Sieve:
    """Lets through the part of one reply that is surely the answer, as early as that can be known.

    `may_start_inside` is for a model whose template may have opened a thought, of which only the end shows.
    """

    def __init__(self, *, may_start_inside: bool = False, wants_json: bool = False) -> None:
        self._may_start_inside, self._wants_json = may_start_inside, wants_json
        self._held = self._passed = ""
        self._odds: list[TokenOdds] = []
        self._odds_said = 0
        self._is_open = self._had_thoughts = False
        self.started_inside: bool | None = None  # what this reply showed of the model, if anything

    async def sift(self, pieces: AsyncGenerator[Raw]) -> AsyncGenerator[Piece]:
        async with aclosing(pieces):
            async for piece in pieces:
                match piece:
                    case Written():
                        if text := self._take(piece):
                            yield self._said(text)
                    case ToolCall():
                        yield piece
                    case Done():
                        if text := self._release(is_cut=piece.out_of_tokens):
                            yield self._said(text)
                        yield self._finish(piece)

    def _said(self, text: str) -> Said:
        fresh, self._odds_said = self._odds[self._odds_said :], len(self._odds)
        return Said(text, _odds_of(text, fresh))

    def _take(self, piece: Written) -> str:
        if len(self._held) > MAX_REPLY_CHARS:
            raise EngineError(f"The reply is over {MAX_REPLY_CHARS:,} characters.")
        if piece.thinking:
            self._had_thoughts, self._may_start_inside = True, False
        if piece.text or not piece.thinking:
            self._odds += piece.odds
        self._held += piece.text
        if not self._is_open:
            self._leave_thought(piece.text)
        return self._pass() if self._is_open else ""

    def _leave_thought(self, added: str) -> None:
        while opening := _opening(self._held):
            if _MARKS[opening] not in self._held[-len(added) - len(_MARKS[opening]) :]:
                return
            self._held = without_thoughts(self._held)
            self._had_thoughts, self._may_start_inside = True, False
        text = self._held.lstrip()
        if any(mark.startswith(text) for mark in _MARKS):
            return
        if self._wants_json:
            self._is_open = text.startswith(("{", '"'))
        else:
            self._is_open = not self._may_start_inside
        if self._is_open and self._had_thoughts:
            self._held = self._held.lstrip()

    def _pass(self) -> str:
        text, self._held = self._held, ""
        self._passed += text
        return text

    def _release(self, *, is_cut: bool) -> str:
        """What was held back. A reply that was cut off where it may still have been thinking is none."""
        if self._is_open:
            return ""
        answer = self._answer_in(self._held)
        if is_cut and self._may_start_inside and not self._had_thoughts:
            answer, self._had_thoughts = "", True
        self._held = answer
        return self._pass()

    def _answer_in(self, text: str) -> str:
        answer = without_thoughts(text)
        if answer != text:
            self._had_thoughts = True
            if not _opening(text):
                self.started_inside = True
        return answer

    def _finish(self, done: Done) -> Done:
        text = self._passed
        if self._is_open and not (self._wants_json or self._had_thoughts):
            text = self._answer_in(text)  # a model that was not known to think
        if text.strip() and not (self._wants_json or self._had_thoughts):
            self.started_inside = False
        odds = _odds_of(text, self._odds) if self._had_thoughts else self._odds
        return done._replace(text=text, odds=odds)
