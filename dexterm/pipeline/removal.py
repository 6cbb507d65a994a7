"""Removing a run's worktree without losing anything that is in it."""

import shlex
import shutil
from collections.abc import AsyncIterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from dexterm.errors import DextermError
from dexterm.pipeline.git import git
from dexterm.pipeline.submodules import holding_work
from dexterm.pipeline.worktree import Worktree

_LINKED_REPOSITORY = "160000 "  # its mode in git's index


class Kept(NamedTuple):
    """Where the things went that the branch does not hold. None if there were none."""

    ref: str | None
    folder: str | None


async def remove(worktree: Worktree, run_folder: Path) -> Kept:
    """Uncommitted work goes into a ref. What git ignores, such as .env, must not, so it moves to a folder."""
    path, status = shlex.quote(str(worktree.path)), await worktree.status()
    worktree.refuse_submodule_edits(status)
    if submodules := await holding_work(worktree.path, worktree.repository):
        raise DextermError(
            f"The submodule {submodules[0]} has new files or unpushed commits, which would be lost.",
            f"Push them, or discard them:  git worktree remove --force {path}",
        )
    if (worktree.git_dir / "locked").exists():
        raise DextermError("Its worktree is locked.", f"Unlock it:  git worktree unlock {path}")

    names = (f"ignored-{number}" if number else "ignored" for number in count())
    folder = next(run_folder / name for name in names if not (run_folder / name).exists())
    async for source in _outside_git(worktree.path):
        if not _is_cache(source):
            target = folder / source.relative_to(worktree.path)
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.move(source, target)
    ref = None
    if status.changed or status.untracked or status.conflicts or status.branch != worktree.branch:
        ref = await worktree.keep("What the worktree held when it was removed")
    await git(worktree.repository, "worktree", "remove", "--force", str(worktree.path))
    return Kept(ref, str(folder) if folder.exists() else None)


async def _outside_git(checkout: Path) -> AsyncIterator[Path]:
    """What git ignores, here and in submodules, and any other repository that was put inside."""
    listing = ("status", "--porcelain", "-z", "--no-renames")
    ignored = (await git(checkout, *listing, "--ignored", "--untracked-files=normal")).split("\0")
    for entry in ignored:
        if entry.startswith("!! "):
            yield checkout / entry[3:]
    for name in (await git(checkout, "ls-files", "-z", "--others", "--exclude-standard")).split("\0"):
        if name.endswith("/"):  # git names no other folder here
            yield checkout / name
    for entry in (await git(checkout, "ls-files", "-z", "--stage")).split("\0"):
        if entry.startswith(_LINKED_REPOSITORY):
            inner = checkout / entry.partition("\t")[2]
            if (inner / ".git").is_dir():
                yield inner
            elif (inner / ".git").exists():  # a submodule, whose .git is a file
                async for path in _outside_git(inner):
                    yield path


def _is_cache(path: Path) -> bool:
    """CACHEDIR.TAG is how a program says that it can make a folder again."""
    return path.name == "__pycache__" or (path / "CACHEDIR.TAG").is_file()
