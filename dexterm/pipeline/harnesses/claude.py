"""Claude Code, on its own login or through claude-ollama."""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import structs

from dexterm.engines.claude import STREAM_FLAGS, Claude, ClaudeTranscript, budget
from dexterm.engines.ollama_host import DEFAULT_CTX
from dexterm.engines.process import inherited
from dexterm.home.ai import AiSettings
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job
from dexterm.pipeline.harnesses.server import WIDEN, window_elsewhere
from dexterm.pipeline.harnesses.window import SERVER_FIX, require_room, window_if_ollama

OWN_TOKENS = 2_500
OWN_TOKENS_BARE = 1_000
_FLAGS = (
    *STREAM_FLAGS,
    # Holds the file tools to the worktree, and keeps them off git's and Claude's own settings.
    "--restricted",
    *("--permission-mode", "acceptEdits"),
)
_TOOLS = {"shell": ("Bash",), "web": ("WebFetch", "WebSearch")}
_LARGER_MODEL = "Or choose a model with a wider window."


async def ask(job: Job) -> HarnessReply:
    login = Claude(AiSettings()).environment() | {"CLAUDE_CODE_MAX_RETRIES": "2"}
    fixed = {}
    if job.harness.url:  # always with a token, or the user's own login would be sent there
        token = job.harness.key(job.env) or "none"
        fixed = {
            "ANTHROPIC_BASE_URL": job.harness.url,
            "ANTHROPIC_AUTH_TOKEN": token,
            "ANTHROPIC_API_KEY": "",
        }
    on_ollama = await window_if_ollama(job.harness.server(job.env), job.model)
    if window := on_ollama or await window_elsewhere(job):
        require_room(job.prompt, window, SERVER_FIX if on_ollama else WIDEN, OWN_TOKENS)
        # It keeps room for its longest answer, and with its default of 32,000 would compact at every turn.
        fixed["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(job.harness.output_tokens_within(window))
        fixed["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(window)
        fixed["CLAUDE_CODE_ATTRIBUTION_HEADER"] = "0"  # it changes, and so defeats the prompt cache
    flags = [
        "--setting-sources",
        "",
        "--disable-slash-commands",
        *budget(job.max_usd),
        *([f"--model={job.model}"] if job.model else []),
    ]
    reply = job.reply(ClaudeTranscript(), await _run(job, flags, login, fixed))
    return _free(reply) if on_ollama else reply


async def ask_through_launcher(job: Job) -> HarnessReply:
    require_room(job.prompt, DEFAULT_CTX, "Or use a hosted harness for this step.", OWN_TOKENS_BARE)
    transcript = ClaudeTranscript()
    reply = job.reply(transcript, await _run(job, [job.model], inherited("OLLAMA_MODELS"), {}))
    # Only the launcher's private server can tell that a model's own window is narrower.
    for window in transcript.windows:
        require_room(job.prompt, window, _LARGER_MODEL, OWN_TOKENS_BARE)
    return _free(reply)


def _free(reply: HarnessReply) -> HarnessReply:
    """Claude Code makes up a price for a local model."""
    return replace(reply, usage=structs.replace(reply.usage, cost_usd=0.0)) if reply.usage else reply


async def _run(job: Job, first: list[str], login: Mapping[str, str], fixed: Mapping[str, str]) -> int:
    granted = [tool for permission in job.step.allow for tool in _TOOLS[permission]]
    tools = ["Read", "Glob", "Grep", *([] if job.step.read_only else ["Edit", "Write"]), *granted]
    allowed = ["--allowedTools", ",".join(granted)] if granted else []
    arguments = [*first, *_FLAGS, "--tools", ",".join(tools), *allowed]
    return await job.run(arguments, fixed, login=login, stdin=Claude.stdin(OPENING + job.prompt))
