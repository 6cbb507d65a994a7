"""Replies from a dexterm tape: each card is answered as it was on the recorded run."""

import json
import re
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from dexterm_fakes.ollama.faults import Fault
from dexterm_fakes.ollama.files import BadFile, checked, read_lines
from dexterm_fakes.ollama.ready_made import plain
from dexterm_fakes.ollama.replies import Reply, Request
from dexterm_fakes.ollama.script import Unexpected

_FORMAT = "dexterm.tape/1"
# Hosted models dress the line in Markdown, and dexterm takes it so.
_DRESSING = " \t*`"
_MARK = re.compile(r"[ \t*`]*DECISION\b[ \t*`:]*")


@dataclass
class _Line:
    mint: str
    phase: str
    ordinal: int
    card: str = ""
    text: str = ""
    error: str | None = None
    latency_ms: float = 0


class Tape:
    def __init__(self, path: Path, timing: bool) -> None:
        self._timing = timing
        self._replies: dict[str, deque[_Line]] = {}
        lines, adapter = read_lines(path), TypeAdapter(_Line)
        _, header = next(lines, ("", {}))
        if header.get("format") != _FORMAT:
            raise BadFile(f'{path}: not a tape, whose first line holds "format": "{_FORMAT}"')
        self.model = str(header.get("model") or "")
        cards: dict[tuple[str, str, int], str] = {}
        for place, fields in lines:
            if fields.get("kind") in ("ask", "reply"):
                line = checked(adapter, fields, place)
                key = line.mint, line.phase, line.ordinal
                if fields["kind"] == "ask":
                    cards[key] = line.card
                elif card := cards.pop(key, None):
                    self._replies.setdefault(card, deque()).append(line)

    def __call__(self, request: Request) -> Reply:
        # A client warms the cache by asking for one token, and no tape records that.
        if request.chat.options.get("num_predict") == 1:
            return plain(request)
        asked = request.text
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
        return Reply(
            _as_object(line.text) if wants_object else line.text,
            delay_s=self._timing * line.latency_ms / 1000,
            fault=Fault.http(500, line.error) if line.error else None,
        )

    def unplayed(self) -> list[str]:
        lines = [line for queue in self._replies.values() for line in queue]
        return [f"the tape's reply to {line.phase} {line.mint}, ask {line.ordinal}" for line in lines]


def _as_object(text: str) -> str:
    """The decision goes in unparsed, so that a bad one is just as bad the second time."""
    lines = text.split("\n")
    marked = [number for number, line in enumerate(lines) if _MARK.match(line)]
    if not marked:
        return text
    decision = _MARK.sub("", lines.pop(marked[-1]), count=1).rstrip(_DRESSING + "\r")
    comment = json.dumps("\n".join(lines), ensure_ascii=False)
    return f'{{"decision": {decision}, "comment": {comment}}}'
