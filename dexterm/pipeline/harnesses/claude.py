"""Claude Code, on its own login or through claude-ollama."""

import json
from collections.abc import Mapping

from dexterm.core.prompts import Briefing
from dexterm.engines.claude import ClaudeSession
from dexterm.engines.ollama_host import DEFAULT_CTX
from dexterm.engines.process import Event, inherited
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job, dollars, total
from dexterm.pipeline.harnesses.window import SERVER_FIX, require_room, window_if_ollama
from dexterm.pipeline.lines import Usage

OWN_TOKENS = 2_500
OWN_TOKENS_BARE = 1_000
_FLAGS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--strict-mcp-config", "--no-session-persistence"),
    # Holds the file tools to the worktree, and keeps them off git's and Claude's own settings.
    "--restricted",
    *("--permission-mode", "acceptEdits"),
)
_TOOLS = {"shell": ("Bash",), "web": ("WebFetch", "WebSearch")}
_LARGER_MODEL = "Or choose a model with a wider window."


async def ask(job: Job) -> HarnessReply:
    login = ClaudeSession(Briefing("")).environment() | {"CLAUDE_CODE_MAX_RETRIES": "2"}
    fixed = {}
    if job.harness.url:  # always with a token, or the user's own login would be sent there
        token = job.harness.key(job.env) or "none"
        fixed = {
            "ANTHROPIC_BASE_URL": job.harness.url,
            "ANTHROPIC_AUTH_TOKEN": token,
            "ANTHROPIC_API_KEY": "",
        }
    if window := await window_if_ollama(job.harness.server(job.env), job.model):
        require_room(job.prompt, window, SERVER_FIX, OWN_TOKENS)
        # It keeps room for its longest answer, and with its default of 32,000 would compact at every turn.
        fixed["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(job.harness.output_tokens_within(window))
        fixed["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(window)
        fixed["CLAUDE_CODE_ATTRIBUTION_HEADER"] = "0"  # it changes, and so defeats the prompt cache
    flags = [
        "--setting-sources",
        "",
        "--disable-slash-commands",
        *([f"--model={job.model}"] if job.model else []),
    ]
    reply, _ = await _converse(job, flags, login, fixed, free=bool(window))
    return reply


async def ask_through_launcher(job: Job) -> HarnessReply:
    require_room(job.prompt, DEFAULT_CTX, "Or use a hosted harness for this step.", OWN_TOKENS_BARE)
    reply, result = await _converse(job, [job.model], inherited("OLLAMA_MODELS"), {}, free=True)
    # Only the launcher's private server can tell that a model's own window is narrower.
    for used in (result.get("modelUsage") or {}).values():
        require_room(job.prompt, used.get("contextWindow") or DEFAULT_CTX, _LARGER_MODEL, OWN_TOKENS_BARE)
    return reply


async def _converse(
    job: Job, first: list[str], login: Mapping[str, str], fixed: Mapping[str, str], *, free: bool
) -> tuple[HarnessReply, Event]:
    granted = [tool for permission in job.step.allow for tool in _TOOLS[permission]]
    tools = ["Read", "Glob", "Grep", *([] if job.step.read_only else ["Edit", "Write"]), *granted]
    allowed = ["--allowedTools", ",".join(granted)] if granted else []
    # With `client_composed`, an @path in the prompt stays text.
    message = {"role": "user", "content": OPENING + job.prompt}
    line = json.dumps({"type": "user", "message": message, "client_composed": True}) + "\n"
    status = await job.run(
        [*first, *_FLAGS, "--tools", ",".join(tools), *allowed], fixed, login=login, stdin=line
    )
    result = next((event for event in job.events() if event.get("type") == "result"), None)
    if result is None:
        return job.no_answer(status), {}
    counts = result.get("usage") or {}
    usage = Usage(
        total(count for name, count in counts.items() if name.endswith("input_tokens")),
        total([counts.get("output_tokens")]),
        0.0 if free else dollars(result.get("total_cost_usd")),  # it makes up a price for a local model
    )
    text = result.get("result")
    # A failed turn also has the subtype "success", and sometimes the exit code 0.
    if result.get("is_error") is False and isinstance(text, str):
        return HarnessReply(text, usage), result
    return HarnessReply("", usage, job.failed(text or result.get("errors") or result.get("subtype"))), result
