"""Asking about a diff that is too long for one prompt, part by part."""

import re
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path

from dexterm.engines.engine import PromptTooLong
from dexterm.errors import DextermError
from dexterm.pipeline.environment import without_colours
from dexterm.pipeline.flow import matches
from dexterm.pipeline.harnesses.job import HarnessReply
from dexterm.pipeline.lines import Finish, TokenUsage

MAX_DIFF_BYTES = 2_000_000
MIN_PART_CHARS = 1_000
_FILE_HEADER = re.compile(r"^diff --git .*", re.MULTILINE)


def whole_diff(log: Path) -> str:
    """All that a step printed, if that is a diff."""
    if not log.exists():
        return ""
    with log.open("rb") as file:
        printed = file.read(MAX_DIFF_BYTES + 1)
    text = without_colours(printed.decode(errors="replace")).rstrip("\n")
    if not _FILE_HEADER.search(text):
        return ""
    if len(printed) > MAX_DIFF_BYTES:
        cause = f"The diff has over {MAX_DIFF_BYTES:,} bytes, which is more than a model can review."
        raise DextermError(cause, "Split the task, or leave generated files out of the diff.")
    return text


def split(diff: str, max_chars: int) -> list[str]:
    """Cut between files, or else hunks, or else lines. A part that opens within a file names that file."""
    parts, header, start = [], "", 0
    while len(diff) - start > max_chars:
        end = start + max_chars
        breaks = (diff.rfind(mark, start + max_chars // 2, end) for mark in ("\ndiff --git ", "\n@@ ", "\n"))
        end = next((at + 1 for at in breaks if at >= 0), end)
        parts.append(part := header + diff[start:end])
        named = _FILE_HEADER.findall(part)
        header = f"{named[-1][:300]}\n" if named and not diff.startswith("diff --git ", end) else ""
        start = end
    return [*parts, header + diff[start:]]


async def review(
    step: str, pass_if: str | None, diff: str, max_chars: int, ask: Callable[[str], Awaitable[HarnessReply]]
) -> Finish:
    """Every part must pass. One that the model's window cannot hold is split again."""
    waiting, read = deque(split(diff, max(max_chars, MIN_PART_CHARS))), list[HarnessReply]()
    failure = ""
    while waiting and not failure:
        part, number = waiting.popleft(), len(read) + 1
        notice = f"[Part {number} of a longer diff. The other parts are read separately.]\n"
        try:
            read.append(reply := await ask(notice + part if read or waiting else part))
        except PromptTooLong:
            if len(part) < 2 * MIN_PART_CHARS:
                raise
            waiting.extendleft(reversed(split(part, len(part) * 2 // 3)))
            continue
        if len(read) == 1 and not waiting:
            return Finish(0, step, reply.text, reply.fault, bool(reply.fault), usage=reply.usage)
        failure = reply.fault
        if not failure and not matches(pass_if, without_colours(reply.text).rstrip("\n")):
            failure = f"its answer on part {number} of the diff does not match pass_if"
    output = "\n\n".join(f"On part {n} of the diff:\n{each.text}" for n, each in enumerate(read, start=1))
    usage = TokenUsage.total([each.usage for each in read if each.usage])
    return Finish(0, step, output, failure, bool(read[-1].fault), usage=usage, parts=len(read))
