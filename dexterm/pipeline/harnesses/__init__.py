"""Harnesses: the ways in which an agent step reaches a model."""

from dexterm.pipeline.harnesses import aider, api, claude, codex, goose, opencode
from dexterm.pipeline.harnesses.job import HarnessReply, Job

_ASK = {
    "api": api.ask_compatible,
    "ollama": api.ask_ollama,
    "aider": aider.ask,
    "opencode": opencode.ask,
    "goose": goose.ask,
    "claude": claude.ask,
    "claude-ollama": claude.ask_through_launcher,
    "codex": codex.ask,
}


async def ask(job: Job) -> HarnessReply:
    return await _ASK[job.harness.kind](job)
