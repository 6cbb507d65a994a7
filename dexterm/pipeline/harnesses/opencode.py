"""OpenCode, with its whole configuration given inline."""

import json
from typing import Any

from dexterm.engines.process import inherited
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job, dollars, total
from dexterm.pipeline.harnesses.server import WIDEN, compatible_server
from dexterm.pipeline.harnesses.window import SERVER_FIX, require_room, server_window, too_long, was_cut
from dexterm.pipeline.lines import TokenUsage

OWN_TOKENS = 4_500
_AGENT = "dexterm-step"
_COMPATIBLE = "dexterm-server"
_OFF = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "PROJECT_CONFIG")
_TOOLS = {"shell": ("bash",), "web": ("webfetch", "websearch")}


async def ask(job: Job) -> HarnessReply:
    harness, step, window = job.harness, job.step, 0
    tools = ["read", "glob", "grep", *([] if step.read_only else ["edit"])]
    tools += [tool for allowed in step.allow for tool in _TOOLS[allowed]]
    # Never "ask": unattended, that is a silent refusal or a hang.
    permission = {"*": "deny"} | dict.fromkeys(tools, "allow")
    config: dict[str, Any] = {
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
        # Both would run the project's own programs on what the model wrote.
        "formatter": False,
        "lsp": False,
        # An agent of our own, since ~/.opencode is always read and can loosen the built-in one.
        "agent": {_AGENT: {"mode": "primary", "permission": permission}},
    }
    fixed = {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}
    fixed["XDG_CONFIG_HOME"] = str(job.scratch)  # without the user's own MCP servers
    provider, cuts = harness.provider, False
    if harness.url:
        if server := await compatible_server(job):
            provider, url, window = _COMPATIBLE, server.url, server.window
        else:
            url, window, cuts = f"{harness.url}/v1", await server_window(harness.url, job.model), True
        require_room(job.prompt, window, WIDEN if server else SERVER_FIX, OWN_TOKENS)
        config["provider"] = {provider: _provider(job, url, window)}
        fixed["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
    config["enabled_providers"] = [provider]
    arguments = ["run", "--pure", "--format", "json", "--title", step.id, "--dir", str(job.worktree.path)]
    status = await job.run(
        [*arguments, "--agent", _AGENT, "-m", f"{provider}/{job.model}"],
        fixed | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)},
        login=inherited("XDG_DATA_HOME"),
        stdin=OPENING + job.prompt,  # as an argument, it would gain quotes
    )
    return _read(job, status, window if cuts else 0)


def _provider(job: Job, url: str, window: int) -> dict[str, Any]:
    options = {"baseURL": url}
    if job.harness.key(job.env):
        options["apiKey"] = f"{{env:{job.harness.key_env}}}"
    limit = {"context": window, "output": job.harness.output_tokens_within(window)}
    return {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {job.model: {"limit": limit}}}


def _read(job: Job, status: int, window: int) -> HarnessReply:
    text, fault, reason = "", "", None
    inputs, outputs, costs = [], [], []
    for event in job.events():
        match event:
            case {"type": "text", "part": {"text": str(said)}}:
                text = said
            case {"type": "error", "error": {"data": {"message": error}} | error}:
                fault = job.failed(error)
            case {"type": "step_finish", "part": {"tokens": dict(tokens)} as part}:
                cache = tokens.get("cache") or {}
                inputs.append(total([tokens.get("input"), cache.get("read"), cache.get("write")]) or 0)
                outputs += [tokens.get("output"), tokens.get("reasoning")]
                costs.append(dollars(part.get("cost")) or 0.0)
                reason = part.get("reason")
    if window and any(was_cut(count, window) for count in inputs):
        raise too_long("which the server cut", window, SERVER_FIX)
    if not fault and (status or reason is None):
        return job.no_answer(status)
    if not fault and reason != "stop":
        fault = job.failed(f"its last turn ended with the reason {reason}")
    return HarnessReply(text, TokenUsage(total(inputs), total(outputs), sum(costs)), fault)
