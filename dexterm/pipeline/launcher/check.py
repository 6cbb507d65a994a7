"""claude-ollama --check: a real task of several turns, and the step at which it broke."""

import asyncio
import json
from asyncio.subprocess import PIPE
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from dexterm.core.firewall import Untrusted
from dexterm.measure.checks import Check
from dexterm.measure.probe.tools import leaks_template
from dexterm.pipeline.launcher.claude import Claude

FILE, WORDS = "note.txt", "maple 4821"
MAX_TURNS = 8
TIMEOUT_S = 1_800
# No Bash: an untried model runs nothing, and acceptEdits holds its edits to the folder.
_FLAGS = (
    *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config"),
    *("--tools", "Edit,Read", "--permission-mode", "acceptEdits", "--max-turns", str(MAX_TURNS)),
)
_TASK = """\
Do these three steps in order.
1. Create the file {path} holding the text: {words}
   Use the Edit tool, with an empty old_string.
2. Read that file with the Read tool.
3. Tell me what the file says."""
_TRY_ANOTHER = "qwen3:4b and qwen3:30b-a3b are reported to complete tool loops."


@dataclass
class _Seen:
    calls: dict[str, str] = field(default_factory=dict)  # each tool's name, by the call's id
    results: list[tuple[str, bool, str]] = field(default_factory=list)  # tool, whether it failed, text
    later_words: list[str] = field(default_factory=list)  # what the model said after a tool result
    end: dict[str, Any] = field(default_factory=dict)

    def note(self, event: Any) -> None:
        match event:
            case {"type": "result"}:
                self.end = event
            case {"message": {"content": [*blocks]}}:
                for block in blocks:
                    self.note(block)
            case {"type": "tool_use", "id": id, "name": name}:
                self.calls[id] = name
            case {"type": "tool_result", "tool_use_id": id, "content": content}:
                self.results.append((self.calls.get(id, ""), bool(event.get("is_error")), str(content)))
            case {"type": "text", "text": str(text)} if self.results:
                self.later_words.append(text)


async def run_check(claude: Claude) -> list[Check]:
    """The steps that passed, and the first that did not."""
    with TemporaryDirectory(prefix="claude-ollama-") as folder:
        path = Path(folder).resolve() / FILE
        seen = await _attempt(claude, path)
        created = path.is_file() and WORDS.encode() in path.read_bytes()
    checks: list[Check] = []
    for name, passed, problem in _steps(seen, created):
        if problem:
            return [
                *checks,
                Check(name, False, Untrusted(problem).shown(400), _TRY_ANOTHER if checks else ""),
            ]
        checks.append(Check(name, True, passed))
    return checks


async def _attempt(claude: Claude, path: Path) -> _Seen:
    seen, stopped = _Seen(), ""
    # Files in place of pipes: what it printed outlasts a timeout, and no child of its own can hold one open.
    with TemporaryFile() as output, TemporaryFile() as errors:
        process = await asyncio.create_subprocess_exec(
            *claude.command,
            *_FLAGS,
            env=claude.environment,
            cwd=path.parent,
            stdin=PIPE,
            stdout=output,
            stderr=errors,
        )
        try:
            task = _TASK.format(path=path, words=WORDS).encode()
            await asyncio.wait_for(process.communicate(task), TIMEOUT_S)
        except TimeoutError:
            stopped = f"It was stopped after {TIMEOUT_S:,} s. "
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        output.seek(0)
        errors.seek(0)
        for line in output:
            with suppress(ValueError, RecursionError):
                seen.note(json.loads(line))
        said = errors.read().decode(errors="replace")
    seen.end = seen.end or {"is_error": True, "result": f"no result. {stopped}{said}"}
    return seen


def _steps(seen: _Seen, created: bool) -> Iterator[tuple[str, str, str]]:
    """Each step's name, its words on passing, and its problem if it has one."""
    answer = str(seen.end.get("result") or "")
    # A failed turn also has the subtype "success", and may exit 0.
    failure = f"Claude Code failed: {answer}" if seen.end.get("is_error") else ""
    if seen.end.get("subtype") == "error_max_turns":
        failure = f"The model was still calling tools after {MAX_TURNS} turns."
    why = failure or f'It ended with: "{answer}"'
    tool_error = next((f"{tool} failed: {text}" for tool, failed, text in seen.results if failed), "")
    leak = next(filter(leaks_template, seen.later_words), None)
    read_back = any(tool == "Read" and not failed and WORDS in text for tool, failed, text in seen.results)
    yield "first turn", "the model answered", "" if seen.calls else failure
    yield "tool call", "it called a tool", "" if seen.calls else f"The model called no tool. {why}"
    yield (
        "after a result",
        "its turns after a tool result were clean",
        f'The chat template leaked into the turn after a tool result: "{leak}"' if leak else "",
    )
    yield (
        "create",
        f"{FILE} holds the text",
        "" if created else f"{FILE} was not written. {tool_error or why}",
    )
    yield "read back", "it read the file", "" if read_back else f"The file was not read back. {why}"
    reported = WORDS in answer.lower() and not failure
    yield "report", "it said what the file holds", "" if reported else f"The text was not reported. {why}"
