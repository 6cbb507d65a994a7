"""Running git, and reading its status."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dexterm.engines.children import run_to_end
from dexterm.engines.programs import find_program
from dexterm.errors import DextermError
from dexterm.pipeline.environment import user_environment

# A repository's hooks may be files in the worktree, which a model can edit.
_NO_PROGRAMS = (
    *("-c", "core.hooksPath=/dev/null"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "maintenance.auto=false"),
)
SHOWN_NAMES = 5


class GitError(DextermError):
    pass


async def git(folder: Path, *arguments: str, hooks: bool = False, **env: str) -> str:
    command = [find_program("git"), "-C", str(folder), *(() if hooks else _NO_PROGRAMS), *arguments]
    status, output, errors = await run_to_end(command, env=user_environment() | env)
    if status:
        raise GitError(f"git failed: {errors.decode(errors='replace').strip()[-500:]}")
    return output.decode(errors="surrogateescape").rstrip("\n")


async def succeeds(folder: Path, *arguments: str) -> bool:
    try:
        await git(folder, *arguments)
    except GitError:
        return False
    return True


def some(names: list[str]) -> str:
    more = f" and {len(names) - SHOWN_NAMES:,} more" if len(names) > SHOWN_NAMES else ""
    return ", ".join(names[:SHOWN_NAMES]) + more


@dataclass
class GitStatus:
    head: str = ""
    branch: str = ""
    changed: list[str] = field(default_factory=list)  # tracked or staged
    untracked: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    submodules: list[str] = field(default_factory=list)  # those with uncommitted edits inside

    ARGUMENTS = (
        *("status", "--porcelain=v2", "-z", "--branch", "--no-renames"),
        *("--untracked-files=all", "--ignore-submodules=untracked"),
    )

    @classmethod
    def parse(cls, printed: str) -> Self:
        status = cls()
        for entry in printed.split("\0"):
            match entry.split(" "):
                case ["#", "branch.oid", head]:
                    status.head = head
                case ["#", "branch.head", branch]:
                    status.branch = branch
                case ["1", _, submodule, *rest]:
                    (status.submodules if "M" in submodule else status.changed).append(" ".join(rest[5:]))
                case ["u", *rest]:
                    status.conflicts.append(" ".join(rest[9:]))
                case ["?", *words]:
                    status.untracked.append(" ".join(words))
        return status
