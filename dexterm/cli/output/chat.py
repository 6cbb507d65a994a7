"""A conversation on the screen, as it happens or from its tape."""

import asyncio
import sys
from pathlib import Path
from typing import Any

from dexterm.analyst.asides import asides
from dexterm.analyst.lines import Answer, ChatLine, ChatQuestion, Result, Text, describe
from dexterm.cli.output.screen import say, say_json
from dexterm.tape.describe import counted
from dexterm.tape.format import plain
from dexterm.tape.read import Tape

_STYLES = {"quiet": "dim", "warning": "yellow", "alarm": "bold red", "notice": "yellow", "error": "red"}
_NOUNS = {"ask": "question", "call": "tool call", "refusal": "refusal"}


class Narrator:
    """The model's words go to standard output as they come, with dexterm's own between them."""

    def __init__(self) -> None:
        self._mid_line = False

    def tell(self, line: ChatLine) -> None:
        if isinstance(line, Text):
            say(line.text.raw, end="")
            self._mid_line = not line.text.raw.endswith("\n")
        elif not isinstance(line, ChatQuestion):
            say(end=("\n" if self._mid_line else ""))
            self._mid_line = False
        for text, tone in asides(line):
            sys.stdout.flush()
            say(text, _STYLES[tone], stderr=tone in ("notice", "error"))
        sys.stdout.flush()


def answer_json(answer: Answer) -> dict[str, Any]:
    return {
        **(plain(answer.verdict) if answer.verdict else {"verdict": None}),
        "red_flags": answer.red_flags,
        "unverified": answer.unverified,
        "unknown": answer.unknown,
        "caption": answer.caption,
        "cost_usd": answer.cost_usd,
        "failure": answer.failure,
        "cause": answer.cause or None,
    }


def show(path: Path, *, as_json: bool) -> None:
    tape, narrator = Tape(path), Narrator()
    header = tape.header
    if as_json:
        lines = [plain(line) for line in tape.lines(ChatLine)]
        about = {"holds": header.holds, "agent": header.agent, "model": header.model}
        return say_json(about | {"condition": tape.condition, "lines": lines})
    for line in tape.lines(ChatLine):
        if isinstance(line, ChatQuestion):
            say(f"\n> {describe(line)}", "bold")
        elif isinstance(line, Result) and line.status == "ok":
            say("\n".join(f"  {each}" for each in line.text.split("\n")), "dim")
        narrator.tell(line)
    return say(f"\n{path}: a chat, {tape.condition}. {header.about}", "bold")


def replay(path: Path, *, as_json: bool) -> int:
    from dexterm.measure.parity.chats import replay_chat

    tape = Tape(path)
    finding = asyncio.run(replay_chat(tape))
    difference, counts = finding.difference, finding.counts
    if as_json:
        totals = {f"{kind}s": counts[kind] for kind in _NOUNS}
        say_json({"matches": not difference, **totals, "difference": plain(difference)})
    elif difference:
        say(f"✗ {path} does not replay the same. The first difference:", "red")
        for line in difference.as_lines():
            say(f"  {line}")
    else:
        totals_text = ", ".join(counted(counts[kind], noun) for kind, noun in _NOUNS.items())
        say(f"✓ {path} matches: {totals_text}.", "green")
        if tape.condition != "intact":
            say(f"  Notice: by its seals, the tape was {tape.condition}.")
    return int(bool(difference))
