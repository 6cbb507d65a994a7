"""Codex: the engine's locked-down set-up, given back its patch tool and what the step allows."""

import json
from pathlib import Path

from dexterm.engines.codex import Codex, Settings
from dexterm.home.ai import AiSettings
from dexterm.pipeline.harnesses.job import OPENING, HarnessReply, Job
from dexterm.pipeline.harnesses.server import WIDEN, window_elsewhere
from dexterm.pipeline.harnesses.window import SERVER_FIX, require_room, window_if_ollama

OWN_TOKENS = 5_000
MAX_SHOWN_BYTES = 200_000
_PROVIDER = "model_providers.dexterm"


async def ask(job: Job) -> HarnessReply:
    prompt = OPENING + job.prompt + ("" if "shell" in job.step.allow else await _shown_files(job))
    on_ollama = await window_if_ollama(job.harness.server(job.env), job.model)
    if window := on_ollama or await window_elsewhere(job):
        require_room(prompt, window, SERVER_FIX if on_ollama else WIDEN, OWN_TOKENS)

    async with Codex(AiSettings(), job.harness.model) as codex:
        if not job.step.read_only:
            _offer_patches(codex.catalog)
        settings = _loosened(codex.locked_down(), job) | ({"model_context_window": window} if window else {})
        status = await job.run(codex.arguments_for(settings), {}, login=codex.environment(), stdin=prompt)
    return job.reply(codex.transcript(), status)


def _loosened(settings: Settings, job: Job) -> Settings:
    del settings["project_doc_max_bytes"]  # so that it reads the project's AGENTS.md
    settings["include_environment_context"] = True
    if not job.step.read_only:
        settings["sandbox_mode"] = "workspace-write"
    if "shell" in job.step.allow:
        settings |= {"features.shell_tool": True, "features.unified_exec": True}
    if "web" in job.step.allow:
        settings |= {"web_search": "live", "sandbox_workspace_write.network_access": True}
    if url := job.harness.server(job.env):
        settings.pop(f"{_PROVIDER}.requires_openai_auth", None)  # the ChatGPT login goes to OpenAI alone
        settings |= {f"{_PROVIDER}.name": job.harness.name, f"{_PROVIDER}.base_url": url}
    if job.harness.url:  # nor does the user's OpenAI key go to a server that they gave no key for
        settings.pop(f"{_PROVIDER}.env_key", None)
    if job.harness.key_env and job.harness.key(job.env):
        settings[f"{_PROVIDER}.env_key"] = job.harness.key_env
    return settings


def _offer_patches(catalog: Path) -> None:
    models = json.loads(catalog.read_bytes())["models"]
    catalog.write_text(json.dumps({"models": [m | {"apply_patch_tool_type": "freeform"} for m in models]}))


async def _shown_files(job: Job) -> str:
    """Codex has no tool for reading but its shell. Without that, the files come with the prompt."""
    shown, room = "\n\nYou have no shell. These are the files that you need.", MAX_SHOWN_BYTES
    for name in await job.files():
        path = job.worktree.path / name
        if (size := path.stat().st_size) > room:
            shown += f"\n\n=== {name} === [cut: its {size:,} bytes do not fit]"
        else:
            room -= size
            shown += f"\n\n=== {name} ===\n{path.read_text(encoding='utf-8', errors='replace')}"
    return shown
