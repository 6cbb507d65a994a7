"""One prompt and one answer, from Ollama or from anything that speaks OpenAI's chat API."""

import json
from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Any

import httpx

from dexterm.core.firewall import Untrusted
from dexterm.engines.engine import Done, Json, ModelRequest, Said
from dexterm.engines.ollama import Ollama
from dexterm.engines.ollama_host import MAX_RESPONSE_BYTES
from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings
from dexterm.net import body_within
from dexterm.pipeline.harnesses.harness import Harness
from dexterm.pipeline.harnesses.job import HarnessReply, Job, dollars, total, usage_of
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


async def ask_ollama(job: Job) -> HarnessReply:
    """By Ollama's own route: only there can a request set the window, and forbid a cut."""
    assert job.harness.url
    settings = AiSettings(host=job.harness.url, ctx=job.harness.ctx)
    prompt = [{"role": "user", "content": job.prompt}]
    request = ModelRequest(prompt, max_tokens=job.harness.max_output_tokens or None, temperature=None)
    async with Ollama(settings, job.model) as engine, aclosing(engine.stream(request)) as pieces:
        with writing(job.log, job.secrets) as log:
            async for piece in pieces:
                if isinstance(piece, Said):
                    log.write(piece.text.encode(errors="replace"))
    assert isinstance(piece, Done)
    # A long answer pushes the prompt's start out. Forbidding that with `shift` would reload the model.
    slid = (piece.input_tokens or 0) + (piece.output_tokens or 0) > engine.ctx
    return _reply(job, piece.text, "length" if slid or piece.out_of_tokens else None, usage_of(piece))


async def ask_compatible(job: Job) -> HarnessReply:
    harness = job.harness
    assert harness.url
    if harness.ctx:
        require_room(
            job.prompt, harness.ctx, f"Or raise it:  dexterm harness add {harness.name} --ctx TOKENS"
        )
    window = await window_if_ollama(harness.url, job.model)
    body: Json = {"model": job.model, "messages": [{"role": "user", "content": job.prompt}]}
    if harness.max_output_tokens:
        # OpenAI's newer models refuse the old name, and Ollama ignores the new one.
        is_openai = httpx.URL(harness.url).host == "api.openai.com"
        body["max_completion_tokens" if is_openai else "max_tokens"] = harness.max_output_tokens
    if window:
        body["reasoning_effort"] = "none"
    answer = await call_api(harness, job.env, "/chat/completions", body)
    match answer:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            text = content if isinstance(content := message.get("content"), str) else ""
        case _:
            raise DextermError(f"{harness.name} sent no answer: {_error_text(answer, harness.key(job.env))}")
    with writing(job.log, job.secrets) as log:
        log.write(text.encode(errors="replace"))
    counts = counts if isinstance(counts := answer.get("usage"), dict) else {}
    read = total([counts.get("prompt_tokens")])
    if read and window and was_cut(read, window):
        raise too_long("which the server cut", window, SERVER_FIX)
    if read and is_self_hosted(harness.url) and read < (words := len(job.prompt.split())):
        cause = f"{harness.name} cut the prompt: it read {read:,} tokens of {words:,} words."
        raise DextermError(
            cause, "Widen the server's window, or shorten the prompt with | truncate:CHARACTERS."
        )
    usage = TokenUsage(read, total([counts.get("completion_tokens")]), dollars(counts.get("cost")))
    # Ollama leaves the reason out when it breaks off a reply that repeats itself.
    return _reply(job, text, choice.get("finish_reason") or ("no reason" if window else None), usage)


def _reply(job: Job, text: str, reason: Any, usage: TokenUsage) -> HarnessReply:
    if reason == "length":
        fix = (
            f"Raise it:  dexterm harness add {job.harness.name} --max-output-tokens TOKENS (or --ctx TOKENS)"
        )
        return HarnessReply(text, usage, f"The model's token budget ran out before its answer ended.\n{fix}")
    if reason in ("content_filter", "error", "no reason"):
        return HarnessReply(text, usage, job.failed(f"the server broke off the answer ({reason})"))
    return HarnessReply(text, usage, "" if text.strip() else job.failed("its answer is empty"))


async def call_api(harness: Harness, env: Mapping[str, str], path: str, body: Json | None = None) -> Json:
    if lack := harness.lack(env):
        raise DextermError(lack)
    url, key = f"{harness.url}{path}", harness.key(env)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    timeout = httpx.Timeout(None if body else 30, connect=10)  # a step's own timeout bounds its answer
    try:
        async with (
            httpx.AsyncClient(trust_env=False, verify=url.startswith("https:"), timeout=timeout) as http,
            http.stream("POST" if body else "GET", url, json=body, headers=headers) as response,
        ):
            too_large = DextermError(f"{harness.name} sent over {MAX_RESPONSE_BYTES:,} bytes.")
            raw = await body_within(response, MAX_RESPONSE_BYTES, too_large)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = f"{harness.name} is not answering at {harness.url} ({type(error).__name__})."
        raise DextermError(
            cause, f"Start it, or correct it:  dexterm harness add {harness.name} --url URL"
        ) from None
    answer: Any = raw[:2_000].decode(errors="replace")
    with suppress(ValueError, RecursionError):
        answer = json.loads(raw)
    if response.is_success and isinstance(answer, dict) and not answer.get("error"):
        return answer
    fixes = {
        401: f"Check its key:  dexterm harness add {harness.name} --key-env VARIABLE",
        404: f"Check the model, and that the url ends in /v1:  dexterm harness models {harness.name}",
        429: "Wait for the limit to reset.",
    }
    said = _error_text(answer, key)
    fix = "dexterm follows no redirect. Give the final address." if response.is_redirect else ""
    raise DextermError(
        f"{harness.name} answered {response.status_code}: {said}", fixes.get(response.status_code, fix)
    )


def _error_text(answer: Any, key: str) -> str:
    match answer:
        case {"error": {"message": text}} | {"error": text} | text:
            return Untrusted(str(text).replace(key, "[hidden]") if key else str(text)).shown(400)
