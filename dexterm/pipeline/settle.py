"""What becomes of the files that a step has changed, and so of its result."""

from dataclasses import dataclass

from msgspec.structs import replace

from dexterm.pipeline.custody import Custody
from dexterm.pipeline.definition import AgentStep, ShellStep, Step
from dexterm.pipeline.environment import without_colours
from dexterm.pipeline.flow import StepFlow, matches
from dexterm.pipeline.git import GitStatus, some
from dexterm.pipeline.lines import Finish
from dexterm.pipeline.runs import Brief
from dexterm.pipeline.schedule import Schedule


@dataclass(frozen=True)
class Settler:
    run_id: str
    brief: Brief
    schedule: Schedule
    flow: StepFlow
    custody: Custody

    def _message(self, origin: str) -> str:
        return f"{self.brief.issue.key}: {self.brief.issue.title}\n\n{origin} of the run {self.run_id}."

    async def between_steps(self) -> str:
        """Commit what a person, or a coder that was cut short, has left. Gives the branch's tip."""
        status = await self.brief.worktree.status_on_branch()
        if not self.flow.tree:  # no coder has been at work since the last step
            self.custody.leave_again(status)
        subject = f"{self.brief.issue.key}: Keep the edits found in the worktree"
        message = f"{subject}\n\nFound between steps of the run {self.run_id}."
        return await self.custody.commit(status, message)

    async def after(self, step: Step, finish: Finish) -> Finish:
        if step.id in self.schedule.coders and finish.failure:
            return finish  # half an edit is no result. It stays in the worktree, and a resume commits it.
        status = await self.brief.worktree.status_on_branch()
        if isinstance(step, AgentStep) and step.id in self.schedule.coders:
            return await self._after_coder(step, finish, status)
        if not isinstance(step, ShellStep):  # it cannot write, so any change is a person's
            return replace(finish, stale=bool(self.custody.work(status)) or status.head != self.flow.head)
        judges = self.schedule.judges(step)
        if judges or finish.failure or not self.schedule.feeds_a_coder(step):
            await self.custody.leave_output(status.untracked, prepared=self.schedule.prepares(step))
        if judges:
            return await self._after_judge(step, finish, status)
        return finish if finish.failure else await self._commit(finish, status)

    async def _commit(self, finish: Finish, status: GitStatus) -> Finish:
        head = await self.custody.commit(status, self._message(f"Written by the step {finish.step}"))
        return replace(finish, commit="" if head == self.flow.head else head)

    async def _after_coder(self, step: AgentStep, finish: Finish, status: GitStatus) -> Finish:
        worktree, finish = self.brief.worktree, await self._commit(finish, status)
        head = finish.commit or self.flow.head
        assert self.flow.under_way
        # With a shell, a coder also builds and installs, and those files belong in no commit.
        if "shell" not in step.allow and (ignored := await self.custody.ignored_since(self.flow.under_way.t)):
            failure = (
                f"it wrote {some(ignored)}, which git ignores, so the tests would not be of the commit.\n"
                f"In {worktree.path}, delete each or add it with `git add -f`. Then resume."
            )
            return replace(finish, failure=failure, fault=True)
        if await worktree.tree_of(head) == self.flow.tree:
            return replace(finish, failure="it changed no file")
        if await worktree.is_as_base(head):
            return replace(
                finish, failure="it undid the run's changes, so the branch is the same as its base"
            )
        return replace(finish, commit=head)

    async def _after_judge(self, step: Step, finish: Finish, status: GitStatus) -> Finish:
        passed = not finish.failure and matches(step.pass_if, without_colours(finish.output).rstrip("\n"))
        if passed and not self.schedule.prepares(step) and (work := self.custody.work(status)):
            failure = (
                f"{some(work)} changed while it ran, so its result is not that of the commit.\n"
                "If the changes belong to the work, resume: they are committed, and the step runs again.\n"
                "If they are only its output, undo them. Then have git ignore a new file, "
                "or end the command with:  git restore FILE"
            )
            return replace(finish, failure=failure, fault=True)
        if status.changed:
            ref = await self.custody.set_aside(self._message(f"Changed during the step {step.id}"))
            notice = f"[{some(status.changed)} changed, and was put back. The changes are kept in {ref}.]"
            # A notice must not decide whether the output matches.
            failure = finish.failure or ("" if passed else "its output does not match pass_if")
            finish = replace(finish, output=f"{finish.output}\n{notice}", failure=failure)
        return replace(finish, stale=status.head != self.flow.head)
