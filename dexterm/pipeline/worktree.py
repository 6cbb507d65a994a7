"""A run's own checkout and branch. Nothing here touches the user's files, index or HEAD."""

import os
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from dexterm.core.strategy import Closed
from dexterm.errors import DextermError
from dexterm.home.temporary import temporary_folder
from dexterm.pipeline.git import GitError, GitStatus, git, some, succeeds

_FALLBACK_AUTHOR = ("-c", "user.name=dexterm", "-c", "user.email=dexterm@localhost")


async def unpushed(repository: Path, commit: str) -> str:
    """How much of this history no remote is known to have, in words. Empty if none."""
    count = int(await git(repository, "rev-list", "--count", commit, "--not", "--remotes"))
    return {0: "", 1: "a commit"}.get(count, f"{count:,} commits")


async def _refuse_unpushed(repository: Path, base: str, commit: str) -> None:
    """Said before any model is asked. The pre-push hook holds every push to the same rule."""
    if not await git(repository, "rev-list", "--max-count=1", "--remotes"):
        return  # a project that was never pushed may still try the steps before the push
    if commits := await unpushed(repository, commit):
        raise DextermError(
            f"{base} has {commits} that no remote has, which this run would publish without a review.",
            f"Push {base} first, or start from what is pushed:  --base REMOTE/BRANCH",
        )


class Worktree(Closed):
    path: Path
    git_dir: Path  # named outright, because the `.git` file in the worktree is a model's to edit
    repository: Path
    branch: str
    base_branch: str
    base_commit: str

    @classmethod
    async def create(cls, path: Path, inside: Path, branch: str, base: str | None, *, pushes: bool) -> Self:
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
        if pushes:
            await _refuse_unpushed(repository, base, commit)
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

    async def git(self, *arguments: str, hooks: bool = False, **env: str) -> str:
        places = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.path)}
        return await git(self.path, *arguments, hooks=hooks, **places, **env)

    async def files(self) -> list[str]:
        return (await self.git("ls-files", "-z")).split("\0")[:-1]

    async def tree_of(self, commit: str) -> str:
        return await self.git("rev-parse", f"{commit}^{{tree}}")

    async def tip_at(self, time_ms: int) -> str:
        span = f"{self.base_commit}..refs/heads/{self.branch}"
        newest = ("rev-list", "--max-count=1", "--first-parent", f"--min-age={time_ms // 1000}")
        return await self.git(*newest, span) or self.base_commit

    async def fork_point(self, commit: str) -> str:
        """Where a commit leaves the base branch: after `base_commit`, once it is merged or rebased."""
        latest = self.base_commit
        for tip in (self.base_branch, f"{self.base_branch}@{{upstream}}"):
            with suppress(GitError):  # the branch has gone, or has no upstream
                shared = await git(self.repository, "merge-base", "--end-of-options", tip, commit)
                if await succeeds(self.repository, "merge-base", "--is-ancestor", latest, shared):
                    latest = shared
        return latest

    async def is_as_base(self, commit: str) -> bool:
        return not await self.git("diff-tree", self.base_commit, commit)

    async def diff(self, *options: str) -> str:
        """Asked of the repository, which keeps the branch when the worktree has gone."""
        plain = ("--no-color", "--no-ext-diff")
        tip = f"refs/heads/{self.branch}"
        return await git(self.repository, "diff", *plain, *options, self.base_commit, tip, "--")

    async def status(self) -> GitStatus:
        return GitStatus.parse(await self.git(*GitStatus.ARGUMENTS))

    async def status_on_branch(self) -> GitStatus:
        """Work that went on under another branch's name is brought back to the run's."""
        status, here = await self.status(), f"git -C {shlex.quote(str(self.path))}"
        if status.conflicts:
            cause = f"The worktree has unresolved conflicts in {some(status.conflicts)}."
            raise DextermError(cause, f"Resolve them, and then resume:  {here} status")
        self.refuse_submodule_edits(status)
        if status.branch != self.branch:
            ref = f"refs/heads/{self.branch}"
            exists = await succeeds(self.repository, "show-ref", "--verify", ref)
            tip = ref if exists else self.base_commit
            if not await succeeds(self.repository, "merge-base", "--is-ancestor", tip, status.head):
                cause = f"The worktree was switched to {status.branch}, which lacks commits of {self.branch}."
                raise DextermError(cause, f"Switch back, and then resume:  {here} switch {self.branch}")
            await self.git("update-ref", ref, status.head)
            await self.git("symbolic-ref", "HEAD", ref)
        return status

    def refuse_submodule_edits(self, status: GitStatus) -> None:
        if status.submodules:
            raise DextermError(
                f"The submodule {some(status.submodules)} has edits, which no commit of the run can hold.",
                f"Commit and push them there, or undo them. The worktree is {self.path}",
            )

    async def _author(self) -> Sequence[str]:
        return () if await self.git("config", "--default=", "user.email") else _FALLBACK_AUTHOR

    async def commit(self, message: str, new_files: Sequence[str]) -> str:
        """Commit these and every change to a tracked file, and name the branch's tip."""
        await self.git("add", "--update")
        if new_files:
            with temporary_folder("paths") as folder:
                (listed := folder / "paths").write_bytes(b"\0".join(map(os.fsencode, new_files)))
                flags = (f"--pathspec-from-file={listed}", "--pathspec-file-nul")
                await self.git("--literal-pathspecs", "add", *flags)
        if await self.git("diff", "--cached", "--name-only"):
            # Unsigned: a passphrase would hang the run, and the user has not yet seen this code.
            await self.git(*await self._author(), "commit", "--quiet", "--no-gpg-sign", "--message", message)
        return await self.git("rev-parse", "HEAD")

    async def keep(self, message: str) -> str:
        """Keep the files as they are, new ones included, in a commit off the branch. Gives its ref."""
        with temporary_folder("index") as folder:
            index = str(shutil.copy2(self.git_dir / "index", folder))
            await self.git("add", "--all", GIT_INDEX_FILE=index)
            tree = await self.git("write-tree", GIT_INDEX_FILE=index)
        author = await self._author()
        commit = await self.git(*author, "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", message, tree)
        await self.git("update-ref", ref := f"refs/{self.branch}/kept-{commit[:8]}", commit)
        return ref
