"""One prompt and one answer, from Ollama or from anything that speaks OpenAI's chat API."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress

import httpx

from dexterm.engines.engine import Done, EngineError, Json, ModelRequest, Piece, Said
from dexterm.engines.host import Fixes
from dexterm.engines.ollama import Ollama
from dexterm.engines.openai_host import BROKEN_OFF, OpenAIHost
from dexterm.engines.thinking import Sieve, is_gpt_oss
from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings
from dexterm.pipeline.harnesses.harness import Harness
from dexterm.pipeline.harnesses.job import HarnessReply, Job, usage_of
from dexterm.pipeline.harnesses.window import (
    SERVER_FIX,
    is_self_hosted,
    require_room,
    too_long,
    was_cut,
    window_if_ollama,
)
from dexterm.pipeline.lines import TokenUsage
from dexterm.pipeline.log import writing

_SMALLEST_WINDOW = 2_048  # assumed of a server that does not say, since it may cut a prompt without a word
_WIDEN = "Widen the server's window, or shorten the prompt with | truncate:CHARACTERS."


async def ask_ollama(job: Job) -> HarnessReply:
    """By Ollama's own route: only there can a request set the window, and forbid a cut."""
    assert job.harness.url
    settings = AiSettings(host=job.harness.url, ctx=job.harness.ctx)
    prompt = [{"role": "user", "content": job.prompt}]
    request = ModelRequest(prompt, max_tokens=job.harness.max_output_tokens or None, temperature=None)
    async with Ollama(settings, job.model) as engine:
        done = await _logged(job, engine.stream(request))
    # A long answer pushes the prompt's start out. Forbidding that with `shift` would reload the model.
    slid = (done.input_tokens or 0) + (done.output_tokens or 0) > engine.ctx
    return _reply(job, done.text, "length" if slid or done.out_of_tokens else "", usage_of(done))


async def ask_compatible(job: Job) -> HarnessReply:
    harness = job.harness
    assert harness.url
    window, limit = await window_if_ollama(harness.url, job.model), harness.ctx
    widen = f"If the server's window is wider, give it:  dexterm harness add {harness.name} --ctx TOKENS"
    if not window and is_self_hosted(harness.url):
        limit = await known_window(job) or _SMALLEST_WINDOW
    if limit:
        require_room(job.prompt, limit, widen)
    body: Json = {"model": job.model, "messages": [{"role": "user", "content": job.prompt}]}
    if harness.max_output_tokens:
        # OpenAI's newer models refuse the old name, and Ollama ignores the new one.
        is_openai = httpx.URL(harness.url).host == "api.openai.com"
        body["max_completion_tokens" if is_openai else "max_tokens"] = harness.max_output_tokens
    if window:
        body["reasoning_effort"] = "low" if is_gpt_oss(job.model) else "none"
    async with api_of(harness, job.env) as host:
        done = await _logged(job, Sieve().sift(host.reply(body)))
    usage = usage_of(done)
    read = done.input_tokens
    if read and window and was_cut(read, window):
        raise too_long("which the server cut", window, SERVER_FIX)
    if read and is_self_hosted(harness.url) and read < (words := len(job.prompt.split())):
        cause = f"{harness.name} cut the prompt: it read {read:,} tokens of {words:,} words."
        raise DextermError(cause, _WIDEN)
    # A server may also make room for a long answer by dropping the prompt's start.
    if limit and (used := (read or 0) + (done.output_tokens or 0)) > limit:
        raise too_long(f"{used:,} tokens with its answer", limit, widen)
    # Ollama leaves the reason out when it breaks off a reply that repeats itself.
    return _reply(job, done.text, done.reason or ("no reason" if window else ""), usage)


async def known_window(job: Job) -> int | None:
    """The narrower of the window that a server other than Ollama reports and the one that the user gave."""
    assert job.harness.url
    at_root = job.harness.model_copy(update={"url": job.harness.url.removesuffix("/v1")})
    listed: Json = {}
    async with api_of(at_root, job.env, "/v1") as api:
        with suppress(EngineError):  # a server need not list its models
            listed = (await api.models()).get(job.model, {})
        told = (await api.describe(job.model, listed)).window
    return min(filter(None, (told, job.harness.ctx)), default=None)


async def _logged(job: Job, pieces: AsyncGenerator[Piece]) -> Done:
    async with aclosing(pieces):
        with writing(job.log, job.secrets) as log:
            async for piece in pieces:
                if isinstance(piece, Said):
                    log.write(piece.text.encode(errors="replace"))
    assert isinstance(piece, Done)
    return piece


def _reply(job: Job, text: str, reason: str, usage: TokenUsage) -> HarnessReply:
    if reason == "length":
        fix = (
            f"Raise it:  dexterm harness add {job.harness.name} --max-output-tokens TOKENS (or --ctx TOKENS)"
        )
        return HarnessReply(text, usage, f"The model's token budget ran out before its answer ended.\n{fix}")
    if reason in (*BROKEN_OFF, "no reason"):
        return HarnessReply(text, usage, job.failed(f"the server broke off the answer ({reason})"))
    return HarnessReply(text, usage, "" if text.strip() else job.failed("its answer is empty"))


def api_of(harness: Harness, env: Mapping[str, str], prefix: str = "") -> OpenAIHost:
    """The harness's server, for `async with`."""
    assert harness.url
    if lack := harness.lack(env):
        raise DextermError(lack)
    change = f"dexterm harness add {harness.name}"
    fixes = Fixes(
        start=f"Start it, or correct it:  {change} --url URL",
        address=f"Check the model, and that the url is final and ends in /v1:  {change} --url URL",
        window=_WIDEN,
        key=f"Check its key:  {change} --key-env VARIABLE",
    )
    return OpenAIHost(harness.url, harness.name, fixes, harness.key(env), prefix)
