"""Keeping a worktree equal to its branch, so that what a step sees is a commit.

Whatever differs is either work, which is committed, or a leftover: a new file that a step such as the tests
wrote. A leftover stays where it is, outside every commit, until a coder changes it or someone stages it.
New source code beside the project's own is work, whoever wrote it: later tests could pass only thanks to it.
"""

import glob
import json
import re
from collections.abc import Iterable
from pathlib import Path

from dexterm.home import write_private
from dexterm.pipeline.git import GitStatus
from dexterm.pipeline.worktree import Worktree

_BYTECODE = "__pycache__"
_HIDDEN = re.compile(rf"(^|/)(\.|{_BYTECODE}/)")
_SOURCE = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|go|rs|[ch](pp)?|cc|cs|java|kt|rb|php|swift|scala|exs?|lua|sol|vue)$"
)


class Custody:
    def __init__(self, worktree: Worktree, run_folder: Path) -> None:
        self._worktree, self._record = worktree, run_folder / "leftovers.json"
        self._left_tree = run_folder / "left-tree"
        self._stamps: dict[str, int] = json.loads(self._record.read_bytes()) if self._record.exists() else {}

    def _changed_ns(self, name: str) -> int:
        try:
            return (self._worktree.path / name).lstat().st_ctime_ns
        except FileNotFoundError:  # removed since git listed it
            return 0

    def _leave(self, names: Iterable[str]) -> None:
        if (stamps := {name: self._changed_ns(name) for name in names}) != self._stamps:
            write_private(self._record, json.dumps(stamps))
            self._stamps = stamps

    def leftovers(self, status: GitStatus) -> list[str]:
        return [
            name
            for name in status.untracked
            if self._stamps.get(name) == self._changed_ns(name) or _BYTECODE in Path(name).parts
        ]

    def leave_again(self, status: GitStatus) -> None:
        """A person who runs the tests by hand writes the same files."""
        self._leave(name for name in status.untracked if name in self._stamps)

    async def leave_output(self, names: list[str], *, prepared: bool) -> None:
        """These appeared during a step. If it `prepared` the worktree, even source code is output."""
        code = [Path(name) for name in names if _SOURCE.search(name) and name not in self._stamps]
        work = set()
        if code and not prepared:
            usual = {(path.parent, path.suffix) for path in map(Path, await self._worktree.files())}
            work = {str(path) for path in code if (path.parent, path.suffix) in usual}
        self._leave(name for name in names if name not in work)

    async def leave_older_than(self, stopped_ns: int, *, prepared: bool = False) -> None:
        """For a step that was cut short: a later file is a person's."""
        status = await self._worktree.status()
        older = (name for name in status.untracked if self._changed_ns(name) < stopped_ns)
        await self.leave_output([*older, *self._stamps.keys() & status.untracked], prepared=prepared)

    async def adopt_first_release(self, *, coding: bool) -> None:
        """0.1.0 wrote this file as a run stopped. Unless a coder was at work, older files are output."""
        if self._left_tree.exists():
            if not coding:
                await self.leave_older_than(self._left_tree.stat().st_mtime_ns)
            self._left_tree.unlink()

    def work(self, status: GitStatus) -> list[str]:
        return status.changed + self._new_files(status)

    def _new_files(self, status: GitStatus) -> list[str]:
        leftovers = set(self.leftovers(status))
        return [name for name in status.untracked if name not in leftovers]

    async def ignored_since(self, time_ms: int) -> list[str]:
        """The ignored files written since then, except the hidden ones in which programs keep state."""
        listed = await self._worktree.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        names = (name for name in listed.split("\0")[:-1] if not _HIDDEN.search(name))
        return [name for name in names if self._changed_ns(name) > time_ms * 10**6]

    async def commit(self, status: GitStatus, message: str) -> str:
        """Commit the work, if there is any, and name the branch's tip."""
        if not (work := self.work(status)):
            return status.head
        # Python takes a file of the same size, written in the same second, for the one that it compiled.
        for source in (self._worktree.path / name for name in work if name.endswith(".py")):
            for compiled in (source.parent / _BYTECODE).glob(f"{glob.escape(source.stem)}.*.pyc"):
                compiled.unlink()
        return await self._worktree.commit(message, self._new_files(status))

    async def set_aside(self, message: str) -> str:
        """Put the tracked files back as they are committed. Gives the ref that keeps what they held."""
        ref = await self._worktree.keep(message)
        await self._worktree.git("reset", "--hard", "--quiet")
        return ref
