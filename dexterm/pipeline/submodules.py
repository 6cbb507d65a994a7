"""Giving a fresh worktree its submodules."""

from pathlib import Path

from dexterm.pipeline.git import git, succeeds


async def fill_submodules(folder: Path, checkout: Path) -> None:
    """Each is copied from the user's checkout if that has the commit, which needs no network or login."""
    if not (folder / ".gitmodules").is_file():
        return
    for entry in (await git(folder, "config", "-z", "--file=.gitmodules", "--list")).split("\0"):
        key, _, path = entry.partition("\n")
        if not key.endswith(".path"):
            continue
        match (await git(folder, "ls-tree", "HEAD", "--", path)).split():
            case [_, "commit", commit, *_]:
                await _fill(folder, path, key.removesuffix(".path"), commit, checkout / path)
                await fill_submodules(folder / path, checkout / path)


async def _fill(folder: Path, path: str, section: str, commit: str, copy: Path) -> None:
    if (copy / ".git").exists() and await succeeds(copy, "cat-file", "-e", commit):
        settings = (f"{section}.url={copy}", f"{section}.active=true", "protocol.file.allow=always")
        options = [word for setting in settings for word in ("-c", setting)]
        await git(folder, *options, "submodule", "update", "--checkout", "--", path)
    else:
        await git(folder, "submodule", "update", "--init", "--checkout", "--", path)
