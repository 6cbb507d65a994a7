"""Aider. It exits 0 whatever became of its model, so its output is read for that."""

import json
import re
import shutil

from dexterm.engines.ollama_host import OllamaHost
from dexterm.pipeline.child import tail
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job
from dexterm.pipeline.harnesses.window import require_room, too_long
from dexterm.pipeline.lines import Usage

OWN_TOKENS = 1_000
MAP_TOKENS = 1_024
_FLAGS = (
    *("--yes-always", "--no-check-update", "--no-analytics", "--no-show-release-notes", "--no-gitignore"),
    *(
        "--no-show-model-warnings",
        "--no-pretty",
        "--no-fancy-input",
        "--no-stream",
        "--no-restore-chat-history",
    ),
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
_MODEL_FAILED = re.compile(
    r"^(?:litellm\.\w+:|Empty response received|Model \S+ has hit a token limit).*", re.M
)
_OVERFLOW = re.compile(
    r"^Your estimated chat context of .* exceeds|^litellm.*(exceeds the context length|exceed_context_size)",
    re.M,
)
_TOKENS = re.compile(
    r"^Tokens: ([\d.]+k?) sent,[^$]{0,80}?([\d.]+k?) received\."
    r"(?:\s+Cost:\s+\$([\d.]+)\s+message,\s+\S+\s+session\.)?",
    re.M,
)


async def ask(job: Job) -> HarnessReply:
    model, window, local = f"{job.harness.provider}/{job.model}", 0, []
    if job.harness.url:
        # Asked first, since Aider spends a minute retrying a server that is down or lacks the model.
        async with OllamaHost(job.harness.url) as host:
            window = (await host.model(job.model)).ctx(job.harness.ctx)
        require_room(job.prompt, window, _WIDEN, OWN_TOKENS)
        model = f"ollama_chat/{job.model}"
        local = _local_flags(job, model, window)
    arguments = [
        *(f"--{role}={model}" for role in ("model", "weak-model", "editor-model")),
        f"--message-file={job.write('message.md', OPENING + job.prompt)}",
        *(f"--{name}-history-file={job.scratch / name}" for name in ("chat", "input", "llm")),
        f"--timeout={job.step.timeout_s}",
        f"--map-tokens={MAP_TOKENS}",
        "--detect-urls" if "web" in job.step.allow else "--no-detect-urls",
        *(["--chat-mode=ask"] if job.step.read_only else []),
        *_FLAGS,
        *local,
        *(f"--file={name}" for name in await job.files()),
    ]
    server = {"OLLAMA_API_BASE": job.harness.url} if job.harness.url else {}
    try:
        status = await job.run(arguments, _SWITCHES | server, hopeless=_OVERFLOW if window else None)
    finally:
        for cache in job.worktree.path.glob(".aider.tags.cache.v*"):
            shutil.rmtree(cache, ignore_errors=True)
    return _read(job, status, window)


def _local_flags(job: Job, model: str, window: int) -> list[str]:
    """Left alone, Aider fetches the model's limits from GitHub, and changes the window with each request."""
    limit = job.harness.max_output_tokens
    metadata = {
        "max_input_tokens": window,
        "max_output_tokens": limit or window,
        "input_cost_per_token": 0,
        "output_cost_per_token": 0,
        "litellm_provider": "ollama_chat",
        "mode": "chat",
    }
    # Aider counts tokens with another model's vocabulary, so the server is told to refuse, not to cut.
    parameters = {"num_ctx": window, "extra_body": {"truncate": False}} | (
        {"max_tokens": limit} if limit else {}
    )
    settings = [{"name": model, "edit_format": "whole", "use_repo_map": True, "extra_params": parameters}]
    return [
        f"--model-metadata-file={job.write('metadata.json', json.dumps({model: metadata}))}",
        f"--model-settings-file={job.write('settings.yml', json.dumps(settings))}",
        f"--set-env=OLLAMA_API_BASE={job.harness.url}",  # a .env file outranks the environment, but not this
        *("--set-env=NO_PROXY=*", "--set-env=no_proxy=*"),
    ]


def _read(job: Job, status: int, window: int) -> HarnessReply:
    printed = tail(job.log)
    if window and _OVERFLOW.search(printed):  # left to itself, Aider sends it all the same, for a minute
        raise too_long("with the files that Aider adds", window, _WIDEN)
    turns = list(_TOKENS.finditer(printed))
    costs = [float(turn[3]) for turn in turns if turn[3]]
    counts = (sum(_count(turn[group]) for turn in turns) or None for group in (1, 2))
    usage = Usage(next(counts), next(counts), sum(costs) if costs else 0.0 if window else None)
    # An error before the last answer was retried with success.
    if failure := _MODEL_FAILED.search(printed, turns[-1].end() if turns else 0):
        return HarnessReply(printed, usage, job.failed(failure[0]))
    if status or not turns:
        return job.no_answer(status)
    after_banner = re.sub(r"\A.*?^Aider v.*?\n\n", "", printed, count=1, flags=re.M | re.S)
    return HarnessReply(_TOKENS.sub("", after_banner).strip(), usage)


def _count(text: str) -> int:
    return round(float(text.removesuffix("k")) * (1_000 if text.endswith("k") else 1))
