"""Goose. Its editing tools come with a shell, so a step must opt in to that."""

import re

from dexterm.errors import DextermError
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job
from dexterm.pipeline.harnesses.server import compatible_models
from dexterm.pipeline.harnesses.window import SERVER_FIX, require_room, server_window

OWN_TOKENS = 3_000
MAX_TURNS = 100
# Goose reports a provider's error, and its own giving up, as the model's words, and exits 0. They can follow
# the model's last word with no break.
_MODEL_FAILED = re.compile(
    r"""
    ^\s* (?: Network\ error | Error:\ Request\ failed ) .*
    | (?: I.ve\ reached\ the\ maximum\ number\ of\ actions
        | Ran\ into\ this\ error (?: :|\ trying\ to\ compact )
        | (?:A\ )? tool\ call\ could\ not\ be\ parsed
        | Please\ resend\ your\ message\ to\ try\ again
        | Please\ check\ your\ account\ with\ your\ provider
        | (?:The\ )? model\ returned\ an\ empty\ response
        | Context\ limit\ still\ exceeded
        | Please\ add\ credits\ to\ your\ account
        | The\ provider\ refused\ this\ request ) .*
    """,
    re.MULTILINE | re.VERBOSE,
)


async def ask(job: Job) -> HarnessReply:
    harness, fixed = job.harness, {"GOOSE_MODE": "auto"}
    if harness.url:
        if await compatible_models(harness, job.env):
            cause = f"The server at {harness.url} is not Ollama, and dexterm runs Goose on no other."
            raise DextermError(cause, "Use aider or opencode there, or give Goose a provider.")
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
    printed = job.printed().strip()
    if failure := _MODEL_FAILED.search(printed):
        return HarnessReply(printed, fault=job.failed(failure[0]))
    return job.no_answer(status) if status or not printed else HarnessReply(printed)
