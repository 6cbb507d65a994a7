"""Runs on disk: pipelines/runs/ID holds run.json, run.tape and a log for each step that started."""

import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout
from pydantic import ValidationError

from dexterm.clock import now_ms
from dexterm.core.strategy import Closed
from dexterm.errors import DextermError
from dexterm.home import folder, home, replacing, write_private
from dexterm.pipeline.custody import Custody
from dexterm.pipeline.definition import Pipeline
from dexterm.pipeline.flow import Replayed, StepFlow
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.issue import Issue
from dexterm.pipeline.lines import HOLDS, PipelineEvent, PipelineLine, Plan, Rule
from dexterm.pipeline.removal import Kept, remove
from dexterm.pipeline.schedule import Schedule
from dexterm.pipeline.worktree import Worktree
from dexterm.tape.format import Header, TapeError
from dexterm.tape.read import Tape
from dexterm.tape.write import TapeWriter, write_tape

Listener = Callable[[PipelineLine], None]


class Brief(Closed):
    """run.json: what a run was given. It may hold secrets, so it is kept apart from the tape."""

    format: Literal["dexterm.pipeline-run/1"]
    pipeline: Pipeline
    issue: Issue
    worktree: Worktree
    allow_red_base: bool = False


class RunLog:
    """A run's flow, which moves only when the event that moves it is on disk."""

    def __init__(self, flow: StepFlow, writer: TapeWriter, listener: Listener) -> None:
        self.flow, self._writer, self._listener = flow, writer, listener

    def record(self, event: PipelineEvent) -> None:
        verdict = self.flow.apply(event)
        lines: list[PipelineLine] = [event, verdict] if verdict else [event]
        self._writer.write(*lines)
        self._writer.sync()
        for line in lines:
            self._listener(line)


class Run:
    def __init__(self, run_id: str) -> None:
        self.id = run_id
        self.folder = home().absolute() / "pipelines" / "runs" / run_id
        self.tape = self.folder / "run.tape"
        self._lock = FileLock(self.folder / "lock", mode=0o600)

    @classmethod
    def all(cls) -> list[Self]:
        """Oldest first."""
        briefs = sorted(home().glob("pipelines/runs/*/run.json"), key=lambda path: path.stat().st_mtime_ns)
        return [cls(path.parent.name) for path in briefs]

    @classmethod
    def find(cls, run_id: str) -> Self:
        for run in cls.all():
            if run.id == run_id:
                return run
        raise DextermError(f'There is no run "{run_id}".', "List them:  dexterm pipeline runs")

    @classmethod
    async def create(
        cls, pipeline: Pipeline, issue: Issue, inside: Path, base: str | None, settings: Settings
    ) -> Self:
        schedule, hidden = Schedule(pipeline, settings), settings.secrets(pipeline)
        slug = re.sub(r"[^a-z0-9]+", "-", issue.key.lower())[:40].strip("-") or "task"
        run = cls(f"{slug}-{secrets.token_hex(3)}")
        path = folder("pipelines", "worktrees").resolve() / run.id
        worktree = await Worktree.create(path, inside, f"dexterm/{run.id}", base, pushes=schedule.pushes)
        rules = [
            Rule(step.id, step.type, step.pass_if, step.on_fail, step.max_loops if step.on_fail else 0)
            for step in schedule.order
        ]
        folder("pipelines", "runs", run.id, "logs")
        header = Header(holds=HOLDS, about=hidden.hide(f"{issue.key}: {issue.title}"))
        write_tape(run.tape, header, [Plan(now_ms(), tuple(rules))])
        run._save(Brief(format="dexterm.pipeline-run/1", pipeline=pipeline, issue=issue, worktree=worktree))
        return run

    def _save(self, brief: Brief) -> None:
        write_private(self.folder / "run.json", brief.model_dump_json(indent=2, exclude_unset=True) + "\n")

    def amend(self, **changes: object) -> None:
        """The file keeps its time, by which runs are listed."""
        written = (self.folder / "run.json").stat()
        self._save(self.brief().model_copy(update=changes))
        os.utime(self.folder / "run.json", ns=(written.st_atime_ns, written.st_mtime_ns))

    def brief(self) -> Brief:
        try:
            return Brief.model_validate_json((self.folder / "run.json").read_bytes())
        except ValidationError:
            cause = f"{self.folder / 'run.json'} is damaged, or from a later release."
            raise DextermError(cause, "Upgrade dexterm, or start a new run.") from None

    def history(self) -> Replayed:
        tape = Tape(self.tape)
        replayed = Replayed.of(list(tape.lines(PipelineLine)))
        if replayed.difference or tape.condition == "edited":
            cause = f"{self.tape} was edited. {replayed.difference}"
            raise TapeError(cause.strip(), "Restore it from a copy, or start a new run.")
        return replayed

    def status(self, flow: StepFlow) -> str:
        if flow.outcome or flow.waiting:
            return flow.outcome or "waiting"
        try:
            with self._lock.acquire(timeout=0):
                return "interrupted" if flow.under_way else "ready"
        except Timeout:
            return "running"

    def log(self, number: int, step: str) -> Path:
        return self.folder / "logs" / f"{number:03}-{step}.log"

    async def uncommitted(self) -> list[str]:
        worktree = self.brief().worktree
        return Custody(worktree, self.folder).work(await worktree.status()) if worktree.path.is_dir() else []

    async def remove_worktree(self, *, unfinished: bool) -> Kept | None:
        """Gives None if nothing was removed."""
        worktree = self.brief().worktree
        if not worktree.path.is_dir():
            return None
        if not unfinished and self.history().flow.outcome not in ("passed", "rejected"):
            return None
        with self._held():
            return await remove(worktree, self.folder)

    def _held(self) -> AbstractContextManager[object]:
        try:
            return self._lock.acquire(timeout=0.2)  # `status` holds it for a moment
        except Timeout:
            cause = f"The run {self.id} is going on in another process."
            raise DextermError(cause, f"Follow it:  dexterm pipeline logs {self.id}") from None

    @contextmanager
    def journal(self, listener: Listener) -> Iterator[RunLog]:
        """Take the run over. A tape cannot be reopened, so its lines move to a new one, in one step."""
        with self._held():
            history = self.history()
            with replacing(self.tape) as draft:
                writer = TapeWriter(draft, Tape(self.tape).header)
                writer.write(*history.lines)
                writer.sync()
            try:
                yield RunLog(history.flow, writer, listener)
            finally:
                writer.close(whole=history.flow.under_way is None or history.flow.waiting)
