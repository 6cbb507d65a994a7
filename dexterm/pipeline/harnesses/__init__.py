"""Harnesses: the ways in which an agent step reaches a model."""

from dexterm.engines.codex import Codex
from dexterm.engines.guard import Killed, guarded_turn, until_killed
from dexterm.errors import DextermError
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
    """A step whose prompts leave this machine counts against the day's caps on hosted models."""
    hosted = bool(job.harness.destination(job.env)) and not job.harness.uses_ollama
    async with guarded_turn("pipeline", hosted=hosted, priced=job.harness.kind != Codex.name) as bill:
        try:
            reply = await until_killed("pipeline", _ASK[job.harness.kind](job))
        except DextermError as error:
            if not isinstance(error, Killed):  # the prompt was refused, here or by the server
                bill.cost_usd = 0.0
            raise
        if reply.usage or not reply.fault:
            bill.cost_usd = (reply.usage and reply.usage.cost_usd) or 0.0
        return reply
