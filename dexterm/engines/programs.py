"""The other programs that dexterm runs, and how to get each."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from dexterm.errors import DextermError

INSTALL = {
    "aider": "uv tool install --python 3.12 aider-chat",
    "claude": "npm install -g @anthropic-ai/claude-code",
    "claude-ollama": "it comes with dexterm; put the folder that holds `dexterm` on PATH",
    "codex": "npm install -g @openai/codex",
    "git": "https://git-scm.com/downloads",
    "goose": "brew install block-goose-cli",
    "ollama": "https://ollama.com/download",
    "opencode": "npm install -g opencode-ai",
}


def missing(name: str, failure: type[DextermError] = DextermError) -> DextermError:
    return failure(f"There is no `{name}` on PATH.", f"Install it:  {INSTALL[name]}")


def find_program(
    name: str, failure: type[DextermError] = DextermError, env: Mapping[str, str] = os.environ
) -> str:
    """Absolute, since most are started in another folder."""
    if path := shutil.which(name, path=env.get("PATH")):
        return str(Path(path).absolute())
    raise missing(name, failure)
