"""Holding a step to its run: Python imports the worktree, and git pushes only a checked commit."""

import os
import shlex
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from dexterm.pipeline.worktree import Worktree


def _install(resource: str, path: Path, **values: str) -> None:
    text = files(__name__).joinpath(resource).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", value)
    _write_program(path, text)


def _write_program(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="surrogateescape")
    path.chmod(0o700)


def own_code(worktree: Worktree, scratch: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that turn a step away from the user's checkout, to the same files in the worktree."""
    places = ascii((str(worktree.repository.resolve()), str(worktree.path)))
    _install("sitecustomize.py.in", scratch / "python" / "sitecustomize.py", PLACES=places)
    folders = [_counterpart(entry, worktree) for entry in env.get("PATH", os.defpath).split(os.pathsep)]
    return {
        "PATH": os.pathsep.join(folders),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(scratch / "python"), env.get("PYTHONPATH")])),
    }


def _counterpart(folder: str, worktree: Worktree) -> str:
    if Path(folder).is_relative_to(worktree.repository):
        twin = worktree.path / Path(folder).relative_to(worktree.repository)
        if twin.is_dir():
            return str(twin)
    return folder


async def push_guard(
    worktree: Worktree, scratch: Path, env: Mapping[str, str], commit: str
) -> dict[str, str]:
    """The variables that give this worktree, and no other repository, a pre-push hook before the user's own.

    `commit` is the only one that may be pushed. It is empty if no step has judged one.
    """
    theirs = worktree.path / await worktree.git("rev-parse", "--git-path", "hooks", hooks=True)
    ours = scratch / "hooks"
    for hook in theirs.glob("*"):
        if hook.is_file() and os.access(hook, os.X_OK) and hook.suffix != ".sample":
            _write_program(ours / hook.name, f'#!/bin/sh\nexec {shlex.quote(str(hook))} "$@"\n')
    values = {"CHECKED": commit, "BASE": worktree.base_commit, "THEIRS": str(theirs / "pre-push")}
    _install("pre-push.in", ours / "pre-push", **{name: shlex.quote(text) for name, text in values.items()})
    quoted = str(ours).replace("\\", "\\\\").replace('"', '\\"')
    (config := scratch / "gitconfig").write_text(f'[core]\nhooksPath = "{quoted}"\n', encoding="utf-8")
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": f"includeIf.gitdir:**/worktrees/{worktree.git_dir.name}.path",
        f"GIT_CONFIG_VALUE_{count}": str(config),
    }
