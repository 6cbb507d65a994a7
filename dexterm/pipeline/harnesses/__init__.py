"""Harnesses: the ways in which an agent step reaches a model."""

import os
from dataclasses import replace

from dexterm.engines.codex import Codex, pays_by_key
from dexterm.engines.engine import EngineError
from dexterm.engines.guard import Killed, guarded_turn, until_killed
from dexterm.engines.spending import assumed_usd
from dexterm.engines.thinking import without_thoughts
from dexterm.engines.written_calls import ends_in_written_call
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
    priced = _may_charge(job)
    async with guarded_turn("pipeline", hosted=hosted, priced=priced) as bill:
        try:
            reply = await until_killed(
                "pipeline", _ASK[job.harness.kind](replace(job, max_usd=bill.limit_usd))
            )
        except DextermError as error:
            if not isinstance(error, Killed):  # the prompt was refused, here or by the server
                bill.cost_usd = 0.0
            if isinstance(error, EngineError):
                error.cost_usd = error.cost_usd or 0.0
            raise
        if used := reply.usage:  # a program that has no price for a model says that it is free
            assumed = assumed_usd(used.input_tokens, used.output_tokens) if priced else None
            bill.cost_usd = used.cost_usd or assumed
        return _unless_unfinished(job, reply)


def _may_charge(job: Job) -> bool:
    """Neither a ChatGPT plan does, nor a server of the user's choice that is sent no key."""
    if job.harness.key(job.env):
        return True
    return not job.harness.url and (job.harness.kind != Codex.name or pays_by_key({**os.environ, **job.env}))


def _unless_unfinished(job: Job, reply: HarnessReply) -> HarnessReply:
    """A coding program hands on whatever its model wrote, and exits 0."""
    if reply.fault or not job.harness.codes:
        return reply
    reply = replace(reply, text=without_thoughts(reply.text))
    if ends_in_written_call(reply.text):
        return replace(reply, fault=job.failed("its model wrote out a tool call, which never ran"))
    return reply
