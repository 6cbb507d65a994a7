"""Aider. It exits 0 whatever became of its model, so its output is read for that."""

import json
import re
import shutil
from dataclasses import dataclass, replace
from typing import Any

from dexterm.engines.local import estimate_tokens
from dexterm.engines.ollama_host import OllamaHost
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job
from dexterm.pipeline.harnesses.server import WIDEN, compatible_server
from dexterm.pipeline.harnesses.window import require_room, too_long
from dexterm.pipeline.lines import TokenUsage

OWN_TOKENS = 1_000
MAP_TOKENS = 1_024
_FLAGS = (
    *("--yes-always", "--no-check-update", "--no-analytics", "--no-show-release-notes", "--no-gitignore"),
    *("--no-show-model-warnings", "--no-pretty", "--no-fancy-input", "--no-restore-chat-history"),
    "--stream",  # unstreamed, litellm hides that an answer was cut, and Aider writes half a file
    *("--no-auto-commits", "--no-dirty-commits"),  # the runner commits
    # Aider also reads .aider.conf.yml and .env in the worktree, where a model could put a command to run.
    *("--no-suggest-shell-commands", "--no-auto-lint", "--no-auto-test", "--no-notifications"),
    *("--test-cmd=", "--lint-cmd=true", "--load=", "--disable-playwright"),
)
_SWITCHES = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "COLUMNS": "10000",  # or it wraps what it prints
    # Finding no identity, Aider would write "Your Name" into the git config that the user's checkout shares.
    "GIT_CONFIG_PARAMETERS": "'user.name=dexterm' 'user.email=dexterm@localhost'",
}
_WIDEN = "Or raise it:  dexterm ai ctx TOKENS"
_TOKEN_LIMIT = "has hit a token limit"
_EMPTY = "Empty response received from LLM"
_MODEL_FAILED = re.compile(
    rf"(?:litellm\.\w+:|^{_EMPTY}|^Model \S+ {_TOKEN_LIMIT}|^Only \d+ reflections allowed"
    r"|^Traceback \(most recent|^The LLM did not conform to the edit format).*",
    re.M,
)
_OVERFLOW = re.compile(
    r"^Your estimated chat context of .* exceeds"
    r"|^litellm.*(exceeds the (available )?context|exceed_context_size)",
    re.M,
)
_TOKENS = re.compile(
    r"^Tokens: ([\d.]+k?) sent,[^$]{0,80}?([\d.]+k?) received\."
    r"(?:\s+Cost:\s+\$([\d.]+)\s+message,\s+\S+\s+session\.)?",
    re.M,
)


@dataclass(frozen=True)
class _Server:
    """How Aider reaches a model of the user's own. Without one, it goes to the harness's provider."""

    provider: str
    window: int
    max_output_tokens: int
    widen: str
    variables: dict[str, str]
    parameters: dict[str, Any]


async def _server(job: Job) -> _Server:
    """Asked first, since Aider spends a minute retrying a server that is down or lacks the model."""
    harness = job.harness
    assert harness.url
    if found := await compatible_server(job):
        # vLLM refuses a request whose prompt and longest answer together pass the window.
        limit = harness.max_output_tokens and harness.output_tokens_within(found.window)
        variables = dict.fromkeys(("OPENAI_API_BASE", "OPENAI_BASE_URL"), found.url)
        key = f"os.environ/{harness.key_env}" if harness.key(job.env) else "none"
        return _Server(
            "openai", found.window, limit, WIDEN, variables, {"api_base": found.url, "api_key": key}
        )
    async with OllamaHost(harness.url) as host:
        window = (await host.model(job.model)).ctx(harness.ctx)
    # Aider counts tokens with another model's vocabulary, so the server is told to refuse, not to cut.
    parameters = {"num_ctx": window, "extra_body": {"truncate": False}}
    variables = {"OLLAMA_API_BASE": harness.url}
    return _Server("ollama_chat", window, harness.max_output_tokens, _WIDEN, variables, parameters)


async def ask(job: Job) -> HarnessReply:
    if not job.harness.url:
        return await _converse(job, None, "")
    server = await _server(job)
    require_room(job.prompt, server.window, server.widen, OWN_TOKENS)
    if not await _can_rewrite_files(job, server):
        return await _converse(job, server, "diff")
    reply = await _converse(job, server, "whole")
    if _TOKEN_LIMIT not in reply.fault or job.step.read_only:
        return reply
    # The model asked for a long file that the prompt does not name. Aider applies no edit that is cut.
    again = await _converse(replace(job, log_start=job.log.stat().st_size), server, "diff")
    return replace(again, usage=TokenUsage.total([each.usage for each in (reply, again) if each.usage]))


async def _can_rewrite_files(job: Job, server: _Server) -> bool:
    """Small models are best at writing whole files, but then the answer must have room for them."""
    tokens = 0
    for name in await job.files():
        with (job.worktree.path / name).open(encoding="utf-8", errors="replace") as file:
            tokens += estimate_tokens(file.read(server.window * 8))
    room = server.window - OWN_TOKENS - MAP_TOKENS - estimate_tokens(job.prompt) - tokens
    return not tokens or tokens <= min(server.max_output_tokens or room, room) * 3 // 4


async def _converse(job: Job, server: _Server | None, edit_format: str) -> HarnessReply:
    model = f"{server.provider if server else job.harness.provider}/{job.model}"
    arguments = [
        *(f"--{role}={model}" for role in ("model", "weak-model", "editor-model")),
        f"--message-file={job.write('message.md', OPENING + job.prompt)}",
        *(f"--{name}-history-file={job.scratch / name}" for name in ("chat", "input", "llm")),
        f"--timeout={job.step.timeout_s}",
        f"--map-tokens={MAP_TOKENS}",
        "--detect-urls" if "web" in job.step.allow else "--no-detect-urls",
        *(["--chat-mode=ask"] if job.step.read_only else []),
        *_FLAGS,
        *(_local_flags(job, model, server, edit_format) if server else []),
        *(f"--file={name}" for name in await job.files()),
    ]
    fixed = _SWITCHES | (server.variables if server else {})
    try:
        status = await job.run(arguments, fixed, hopeless=_OVERFLOW if server else None)
    finally:
        for cache in job.worktree.path.glob(".aider.tags.cache.v*"):
            shutil.rmtree(cache, ignore_errors=True)
    return _read(job, status, server, edit_format)


def _local_flags(job: Job, model: str, server: _Server, edit_format: str) -> list[str]:
    """Left alone, Aider fetches the model's limits from GitHub, and changes the window with each request."""
    metadata = {
        "max_input_tokens": server.window,
        "max_output_tokens": server.max_output_tokens or server.window,
        "input_cost_per_token": 0,
        "output_cost_per_token": 0,
        "litellm_provider": server.provider,
        "mode": "chat",
    }
    parameters = dict(server.parameters)
    if server.max_output_tokens:
        parameters["max_tokens"] = server.max_output_tokens
    settings = [{"name": model, "edit_format": edit_format, "use_repo_map": True, "extra_params": parameters}]
    # A .env file outranks the environment, but not --set-env.
    pinned = server.variables | {"NO_PROXY": "*", "no_proxy": "*"}
    return [
        f"--model-metadata-file={job.write('metadata.json', json.dumps({model: metadata}))}",
        f"--model-settings-file={job.write('settings.yml', json.dumps(settings))}",
        *(f"--set-env={name}={value}" for name, value in pinned.items()),
    ]


def _read(job: Job, status: int, server: _Server | None, edit_format: str) -> HarnessReply:
    printed = job.printed()
    if server and _OVERFLOW.search(printed):  # left to itself, Aider sends it all the same, for a minute
        raise too_long("with the files that Aider adds", server.window, server.widen)
    turns = list(_TOKENS.finditer(printed))
    costs = [float(turn[3]) for turn in turns if turn[3]]
    counts = (sum(_count(turn[group]) for turn in turns) or None for group in (1, 2))
    usage = TokenUsage(next(counts), next(counts), sum(costs) if costs else 0.0 if server else None)
    # An error before the last answer was retried with success.
    if failure := _MODEL_FAILED.search(printed, turns[-1].end() if turns else 0):
        fault = job.failed(failure[0])
        if _TOKEN_LIMIT in fault:
            fault += f"\nRaise it:  dexterm harness add {job.harness.name} --max-output-tokens TOKENS"
        return HarnessReply(printed, usage, fault)
    if status or not turns:
        return job.no_answer(status)
    last_answer = printed[turns[-2].end() if turns[1:] else 0 : turns[-1].start()]
    if _EMPTY in last_answer:
        return HarnessReply(printed, usage, job.failed("its answer is empty"))
    if edit_format == "whole" and not job.step.read_only and _ends_within_a_file(last_answer):
        return HarnessReply(
            printed, usage, job.failed("the model's answer broke off in the middle of a file")
        )
    after_banner = re.sub(r"\A.*?^Aider v.*?(?:\n\n|\Z)", "", printed, count=1, flags=re.M | re.S)
    return HarnessReply(_TOKENS.sub("", after_banner).strip(), usage)


def _ends_within_a_file(answer: str) -> bool:
    """Aider would write what there is. Its own fence is longer than any in the files."""
    fences = re.findall(r"^`{3,}", answer.rpartition("Retrying in ")[2], re.M)
    return bool(fences) and fences.count(max(fences)) % 2 == 1


def _count(text: str) -> int:
    return round(float(text.removesuffix("k")) * (1_000 if text.endswith("k") else 1))
