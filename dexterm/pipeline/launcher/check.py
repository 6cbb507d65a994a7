"""claude-ollama --check: a real task of several turns, and the step at which it broke."""

from collections.abc import Iterator
from pathlib import Path

from dexterm.core.firewall import Untrusted
from dexterm.engines.children import run_to_end
from dexterm.engines.claude import STREAM_FLAGS, ClaudeTranscript
from dexterm.engines.claude import Claude as ClaudeEngine
from dexterm.engines.engine import Done
from dexterm.engines.process import Failed, json_objects
from dexterm.home.temporary import temporary_folder
from dexterm.measure.checks import Check
from dexterm.measure.probe.tools import leaks_template
from dexterm.pipeline.launcher.claude import LocalClaude

FILE, WORDS = "note.txt", "maple 4821"
MAX_TURNS = 8
TIMEOUT_S = 1_800
# No Bash: an untried model runs nothing, and acceptEdits holds its edits to the folder.
_FLAGS = (
    *STREAM_FLAGS,
    *("--tools", "Edit,Read", "--permission-mode", "acceptEdits", "--max-turns", str(MAX_TURNS)),
)
_TASK = """\
Do these three steps in order.
1. Create the file {path} holding the text: {words}
   Use the Edit tool, with an empty old_string.
2. Read that file with the Read tool.
3. Tell me what the file says."""
_TRY_ANOTHER = "qwen3:4b and qwen3:30b-a3b are reported to complete tool loops."


async def run_check(claude: LocalClaude) -> list[Check]:
    """The steps that passed, and the first that did not."""
    with temporary_folder("check") as folder:
        path, seen = folder.resolve() / FILE, ClaudeTranscript()
        ending = await _attempt(claude, path, seen)
        created = path.is_file() and WORDS.encode() in path.read_bytes()
    checks: list[Check] = []
    for name, passed, problem in _steps(seen, ending, created):
        if problem:
            return [
                *checks,
                Check(name, False, Untrusted(problem).shown(400), _TRY_ANOTHER if checks else ""),
            ]
        checks.append(Check(name, True, passed))
    return checks


async def _attempt(claude: LocalClaude, path: Path, seen: ClaudeTranscript) -> Done | Failed:
    task = ClaudeEngine.stdin(_TASK.format(path=path, words=WORDS))
    ran = await run_to_end(
        [*claude.command, *_FLAGS], TIMEOUT_S, given=task, env=claude.environment, cwd=path.parent
    )
    stopped = f"It was stopped after {TIMEOUT_S:,} s. " if ran.status is None else ""
    no_result = Failed(f"no result. {stopped}{ran.stderr.decode(errors='replace')}", None, Done(""))
    return seen.ending(json_objects(ran.stdout.splitlines())) or no_result


def _steps(seen: ClaudeTranscript, ending: Done | Failed, created: bool) -> Iterator[tuple[str, str, str]]:
    """Each step's name, its words on passing, and its problem if it has one."""
    answer = ending.text if isinstance(ending, Done) else ""
    failure = f"Claude Code failed: {ending.message}" if isinstance(ending, Failed) else ""
    if seen.out_of_turns:
        failure = f"The model was still calling tools after {MAX_TURNS} turns."
    why = failure or f'It ended with: "{answer}"'
    tool_error = next((f"{tool} failed: {text}" for tool, failed, text in seen.results if failed), "")
    leak = next(filter(leaks_template, seen.after_results), None)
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
