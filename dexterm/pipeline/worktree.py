"""A run's own checkout and branch. Nothing here touches the user's files, index or HEAD."""

import asyncio
import shutil
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from dexterm.core.strategy import Closed
from dexterm.engines.programs import find_program
from dexterm.errors import DextermError
from dexterm.pipeline.environment import user_environment

# A repository's hooks may be files in the worktree, which a model can edit.
_NO_PROGRAMS = (
    *("-c", "core.hooksPath=/dev/null"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "maintenance.auto=false"),
)
_FALLBACK_AUTHOR = ("-c", "user.name=dexterm", "-c", "user.email=dexterm@localhost")


class GitError(DextermError):
    pass


async def git(folder: Path, *arguments: str, **env: str) -> str:
    process = await asyncio.create_subprocess_exec(
        *(find_program("git"), "-C", str(folder), *_NO_PROGRAMS, *arguments),
        env=user_environment() | env,
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=PIPE,
    )
    output, errors = await process.communicate()
    if process.returncode:
        raise GitError(f"git failed: {errors.decode(errors='replace').strip()[-500:]}")
    return output.decode(errors="surrogateescape").rstrip("\n")


class Worktree(Closed):
    path: Path
    git_dir: Path  # named outright, because the `.git` file in the worktree is a model's to edit
    repository: Path
    branch: str
    base_branch: str
    base_commit: str

    @classmethod
    async def create(cls, path: Path, inside: Path, branch: str, base: str | None) -> Self:
        try:
            repository = Path(await git(inside, "rev-parse", "--show-toplevel"))
        except GitError as error:
            cause = f"{inside.absolute()} is not in a git checkout that can be used. {error.cause}"
            raise DextermError(cause, "Run this in one, or name one:  --repo FOLDER") from None
        if not (base := base or await git(repository, "branch", "--show-current")):
            raise DextermError(f"{repository} is on no branch.", "Name one to start from:  --base BRANCH")
        try:
            commit = await git(repository, "rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}")
        except GitError:
            cause = f'{repository} has no commit on "{base}".'
            raise DextermError(cause, "Make a first commit, or name another:  --base BRANCH") from None
        try:
            await git(repository, "worktree", "add", "--quiet", "--no-track", "-b", branch, str(path), commit)
        except GitError:
            if await git(repository, "branch", "--list", prefix := branch.partition("/")[0]):
                cause = f'git cannot make the branch "{branch}" while there is one named "{prefix}".'
                raise DextermError(cause, f"Rename it:  git branch -m {prefix} NEW-NAME") from None
            raise
        git_dir = Path(await git(path, "rev-parse", "--absolute-git-dir"))
        return cls(
            path=path,
            git_dir=git_dir,
            repository=repository,
            branch=branch,
            base_branch=base,
            base_commit=commit,
        )

    async def _git(self, *arguments: str, **env: str) -> str:
        return await git(
            self.path, *arguments, GIT_DIR=str(self.git_dir), GIT_WORK_TREE=str(self.path), **env
        )

    async def files(self) -> list[str]:
        return (await self._git("ls-files", "-z")).split("\0")[:-1]

    async def tree(self) -> str:
        """A name for the files as they are now, new ones included. It stages nothing."""
        with TemporaryDirectory() as folder:
            index = str(shutil.copy2(self.git_dir / "index", folder))
            await self._git("add", "--all", GIT_INDEX_FILE=index)
            return await self._git("write-tree", GIT_INDEX_FILE=index)

    async def edited_since(self, tree: str) -> list[str]:
        """The files that have changed since they were `tree`, and that the branch lacks as they are now."""
        if (now := await self.tree()) == tree:
            return []
        edited, uncommitted = [
            set((await self._git("diff-tree", "-r", "-z", "--name-only", old, now)).split("\0")[:-1])
            for old in (tree, "HEAD")
        ]
        return sorted(edited & uncommitted)

    async def commit(self, message: str) -> str:
        """Commit whatever is not yet committed, and name the branch's tip."""
        await self._git("add", "--all")
        if await self._git("diff", "--cached", "--name-only"):
            known = await self._git("config", "--default=", "user.email")
            author = () if known else _FALLBACK_AUTHOR
            # Unsigned: a passphrase would hang the run, and the user has not yet seen this code.
            await self._git(*author, "commit", "--quiet", "--no-gpg-sign", "--message", message)
        return await self._git("rev-parse", "HEAD")
