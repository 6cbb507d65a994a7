"""Pushing a run's commit, and opening its pull request with gh."""

import re
import shutil
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dexterm.engines.programs import find_program
from dexterm.errors import DextermError
from dexterm.pipeline.definition import PublishStep
from dexterm.pipeline.git import GitError
from dexterm.pipeline.templates import Values, render_message
from dexterm.pipeline.worktree import Worktree

# Runs a command on some input, and gives its exit status and what it printed.
Execute = Callable[[Sequence[str], str], Awaitable[tuple[int, str]]]

_NEEDS_LOGIN = 4  # gh's exit status
_NOT_GITHUB = re.compile(r"none of the git remotes|no git remotes found")
_OWNER = re.compile(r"(?:\w+://[^/]+/|[^/]+:/?)(?:.*/)?([^/]+)/[^/]+/?")
_REPLACE_OWN = ("--force-with-lease", "--force-if-includes")
_AGAIN = "Nothing is lost. When that is put right, resume the run."


@dataclass(frozen=True)
class GitHub:
    """Either the owner of the repository that gh would open a pull request in, or why there is none."""

    owner: str = ""
    lack: str = ""


async def ask_gh(execute: Execute) -> GitHub:
    if not shutil.which("gh"):
        return GitHub(lack="gh is not installed")
    status, said = await execute(["gh", "repo", "view", "--json=owner", "--jq=.owner.login"], "")
    if status == _NEEDS_LOGIN:
        return GitHub(lack="gh is logged out")
    if status and _NOT_GITHUB.search(said):
        return GitHub(lack="no remote is on a GitHub host that gh knows")
    if status:
        raise DextermError(f"The branch is pushed, but gh could not reach GitHub: {said[-500:]}", _AGAIN)
    return GitHub(owner=said.rpartition("\n")[2])


async def publish(step: PublishStep, worktree: Worktree, values: Values, execute: Execute) -> str:
    remote, branch = render_message(step.remote, values), worktree.branch
    push = [find_program("git"), "push", "--set-upstream"]
    status, said = await execute([*push, "--", remote, branch], "")
    if status and "(non-fast-forward)" in said:
        # After an amend or a rebase. Git replaces only commits that this branch has held itself.
        status, said = await execute([*push, *_REPLACE_OWN, "--", remote, branch], "")
    if status:
        raise DextermError(f"git could not push {branch}:\n{said[-1_000:]}", _AGAIN)
    github = await ask_gh(execute)
    if github.lack:
        return f"Pushed {branch}. No pull request was opened: {github.lack}."
    owner, base = await _owner(worktree, remote), await _target(worktree)
    is_fork = owner and github.owner and owner.lower() != github.owner.lower()
    command = [
        *("gh", "pr", "create"),
        *([f"--base={base}"] if base else []),
        f"--head={owner}:{branch}" if is_fork else f"--head={branch}",
        *(f"--title={render_message(step.title, values)}", "--body-file=-", *step.gh_flags),
    ]
    status, said = await execute(command, render_message(step.body, values) + "\n")
    if status and not re.search("pull request .*already exists", said):
        raise DextermError(f"The branch is pushed, but gh opened no pull request: {said[-500:]}", _AGAIN)
    return f"Pushed {branch}.\n{said}"


async def _owner(worktree: Worktree, remote: str) -> str:
    """Whose repository the push went to. `insteadOf` can turn an address into a hosted one, or back."""
    addresses = [await worktree.git("config", f"--default={remote}", f"remote.{remote}.url")]
    with suppress(GitError):  # the remote was given as an address
        addresses.insert(0, await worktree.git("remote", "get-url", "--push", "--", remote))
    return next((found[1] for address in addresses if (found := _OWNER.fullmatch(address))), "")


async def _target(worktree: Worktree) -> str:
    """The base as GitHub names it. For a tag or a commit it is empty, and gh takes the default branch."""
    try:
        ref = await worktree.git("rev-parse", "--verify", "--symbolic-full-name", worktree.base_branch)
    except GitError:  # deleted here since the run began
        return worktree.base_branch
    remotes = sorted((await worktree.git("remote")).split(), key=len, reverse=True)
    for prefix in ("refs/heads/", *(f"refs/remotes/{remote}/" for remote in remotes)):
        if ref.startswith(prefix) and ref != f"refs/heads/{worktree.branch}":
            return ref.removeprefix(prefix)
    return ""
