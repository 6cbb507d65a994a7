"""Goose. Its editing tools come with a shell, so a step must opt in to that."""

import re

from dexterm.pipeline.child import tail
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job
from dexterm.pipeline.harnesses.window import SERVER_FIX, require_room, server_window

OWN_TOKENS = 3_000
MAX_TURNS = 100
# Goose reports a provider's error as the model's own words, and exits 0.
_MODEL_FAILED = re.compile(r"^\s*(?:Ran into this error|Network error|Error: Request failed).*", re.M)


async def ask(job: Job) -> HarnessReply:
    harness, fixed = job.harness, {"GOOSE_MODE": "auto"}
    if harness.url:
        # Ollama ignores the limits that Goose sends, so the window is the server's.
        window = await server_window(harness.url, job.model)
        require_room(job.prompt, window, SERVER_FIX, OWN_TOKENS)
        fixed |= {"OLLAMA_HOST": harness.url, "GOOSE_CONTEXT_LIMIT": str(window)}
    arguments = [
        *("run", "--no-session", "-q", "--no-profile", "--with-builtin", "developer"),
        *("--max-turns", str(MAX_TURNS), "--provider", harness.provider, "--model", job.model),
        *("-i", job.write("task.md", OPENING + job.prompt)),
    ]
    status = await job.run(arguments, fixed)
    printed = tail(job.log).strip()
    if failure := _MODEL_FAILED.search(printed):
        return HarnessReply(printed, fault=job.failed(failure[0]))
    return job.no_answer(status) if status or not printed else HarnessReply(printed)
