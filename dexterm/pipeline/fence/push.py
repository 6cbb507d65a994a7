"""Letting a step push only the commit that was checked."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from dexterm.pipeline.fence.programs import install, write_program
from dexterm.pipeline.worktree import Worktree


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
            write_program(ours / hook.name, f'#!/bin/sh\nexec {shlex.quote(str(hook))} "$@"\n')
    values = {"CHECKED": commit, "BASE": worktree.base_commit, "THEIRS": str(theirs / "pre-push")}
    install("pre-push.in", ours / "pre-push", **{name: shlex.quote(text) for name, text in values.items()})
    quoted = str(ours).replace("\\", "\\\\").replace('"', '\\"')
    # Nobody could check out a commit that names an unpushed commit of a submodule.
    settings = f'[core]\nhooksPath = "{quoted}"\n[push]\nrecurseSubmodules = check\n'
    (config := scratch / "gitconfig").write_text(settings, encoding="utf-8")
    count = int(env.get("GIT_CONFIG_COUNT") or 0)
    return {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": f"includeIf.gitdir:**/worktrees/{worktree.git_dir.name}.path",
        f"GIT_CONFIG_VALUE_{count}": str(config),
    }
