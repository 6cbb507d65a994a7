"""Giving a fresh worktree its submodules, and finding the work that exists only in them."""

from collections.abc import AsyncIterator
from pathlib import Path

from dexterm.pipeline.git import git, succeeds


async def _declared(folder: Path) -> AsyncIterator[tuple[str, str]]:
    """Each submodule's section in .gitmodules, and its path."""
    if (folder / ".gitmodules").is_file():
        for entry in (await git(folder, "config", "-z", "--file=.gitmodules", "--list")).split("\0"):
            key, _, path = entry.partition("\n")
            if key.endswith(".path"):
                yield key.removesuffix(".path"), path


async def _has(copy: Path, commit: str) -> bool:
    return (copy / ".git").exists() and await succeeds(copy, "cat-file", "-e", commit)


async def fill_submodules(folder: Path, checkout: Path) -> None:
    """Each is copied from the user's checkout if that has the commit, which needs no network or login."""
    async for section, path in _declared(folder):
        match (await git(folder, "ls-tree", "HEAD", "--", path)).split():
            case [_, "commit", commit, *_]:
                if await _has(checkout / path, commit):
                    await _copy(folder, path, section, checkout / path)
                else:
                    await git(folder, "submodule", "update", "--init", "--checkout", "--", path)
                await fill_submodules(folder / path, checkout / path)


async def _copy(folder: Path, path: str, section: str, copy: Path) -> None:
    settings = (f"{section}.url={copy}", f"{section}.active=true", "protocol.file.allow=always")
    options = [word for setting in settings for word in ("-c", setting)]
    await git(folder, *options, "submodule", "update", "--checkout", "--", path)
    # Otherwise a push from there would reach only the user's checkout, and count as published.
    if origin := await git(copy, "config", "--default=", "remote.origin.url"):
        published = "+refs/remotes/origin/*:refs/remotes/origin/*"
        await git(folder / path, "remote", "set-head", "origin", "--delete")
        await git(
            folder / path, "fetch", "--quiet", "--prune", "--no-recurse-submodules", str(copy), published
        )
        await git(folder / path, "remote", "set-url", "origin", origin)


async def holding_work(folder: Path, checkout: Path) -> list[Path]:
    """The submodules with new files, or with commits that neither a remote nor the user's checkout has."""
    found = []
    async for _, path in _declared(folder):
        if not ((inner := folder / path) / ".git").exists():
            continue
        new_files = await git(inner, "ls-files", "--others", "--exclude-standard", "--exclude=__pycache__")
        commits = (await git(inner, "rev-list", "--all", "--not", "--remotes", "--tags")).split()
        if new_files or not all([await _has(checkout / path, commit) for commit in commits]):
            found.append(inner)
        found += await holding_work(inner, checkout / path)
    return found
