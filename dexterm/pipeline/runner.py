"""Doing a run's steps, one at a time, until it ends or needs a person.

Before each step the worktree is made equal to a commit, and the results of any other commit lapse.
"""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from dexterm.clock import now_ms
from dexterm.errors import DextermError, UsageError
from dexterm.home.temporary import temporary_folder
from dexterm.pipeline.approval import evidence
from dexterm.pipeline.attempt import Attempt, could_not_run, fault
from dexterm.pipeline.custody import Custody
from dexterm.pipeline.definition import AgentStep, ApprovalStep, ShellStep, Step, WorkStep
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.lines import Finish, Lapse, Retry, Start
from dexterm.pipeline.runs import Run, RunLog
from dexterm.pipeline.schedule import ON_BASE, SETUP, Schedule
from dexterm.pipeline.settle import Settler
from dexterm.pipeline.submodules import fill_submodules
from dexterm.pipeline.templates import render_message, slots
from dexterm.pipeline.worktree import Worktree, unpushed

MAX_RESTLESS = 5  # how often one step may change the commit, with no coder in between


class Runner:
    def __init__(self, run: Run, journal: RunLog, settings: Settings) -> None:
        self._run, self._journal, self._flow, self._settings = run, journal, journal.flow, settings
        self._brief = run.brief()
        self._schedule = Schedule(self._brief.pipeline, settings)
        self._secrets = settings.secrets(self._brief.pipeline)
        self._custody = Custody(self._worktree, run.folder)
        self._dated: dict[str, str] = {}
        self._restless: Counter[str] = Counter()

    @property
    def _worktree(self) -> Worktree:
        return self._brief.worktree

    @property
    def _settler(self) -> Settler:
        return Settler(self._run.id, self._brief, self._schedule, self._flow, self._custody)

    @property
    def _step(self) -> Step:
        return self._schedule.steps[self._flow.rule.step]

    @property
    def _log(self) -> Path:
        return self._run.log(self._flow.starts, self._step.id)

    async def go_on(self, start_at: str | None = None) -> None:
        """A step that was cut short, that failed the run or whose result has lapsed starts again."""
        flow = self._flow
        if start_at and start_at not in flow.rules:
            raise UsageError(f'The run has no step "{start_at}".', f"Its steps are {', '.join(flow.rules)}.")
        if flow.outcome in ("passed", "rejected") and not start_at:
            await self._refuse_later_work()
            return
        await self._take_over()
        if start_at:
            earlier = [step for step in flow.rules if step not in flow.onward_from(start_at)]
            skips = [step for step in earlier if self._schedule.may_be_skipped(self._schedule.steps[step])]
            self._journal.record(Retry(now_ms(), start_at, tuple(s for s in skips if s not in flow.standing)))
        elif flow.outcome == "failed":
            self._journal.record(Retry(now_ms()))
        self._expire()
        while not flow.outcome:
            head = await self._take_in_edits()
            if flow.waiting:
                return
            assert flow.due
            if isinstance(step := self._schedule.steps[flow.due], ApprovalStep):
                await self._ask_for_approval(step, head)
            else:
                await self._work(step, head)

    async def _refuse_later_work(self) -> None:
        """To say "passed" again would be taken to cover it."""
        flow = self._flow
        if flow.outcome != "passed" or not flow.head or not self._worktree.path.is_dir():
            return
        self._custody.leave_again(status := await self._worktree.status())
        if status.head != flow.head or self._custody.work(status):
            first = next(iter(self._results()), self._step.id)
            raise DextermError(
                f"The worktree has changed since the run passed {flow.head[:8]}. No step has seen that.",
                f"Take it through the steps:  dexterm pipeline resume {self._run.id} --from {first}",
            )

    async def _take_in_edits(self) -> str:
        """Gives the commit that the next step will see."""
        head = await self._settler.between_steps()
        if self._flow.head not in ("", head):
            base = await self._worktree.fork_point(head)
            # The run's own work is still its own when it has been merged into the base branch.
            if base not in (self._worktree.base_commit, self._flow.head):
                self._run.amend(worktree=self._worktree.model_copy(update={"base_commit": base}))
                self._brief = self._run.brief()
        self._lapse_all_but(head)
        return head

    async def _take_over(self) -> None:
        flow, worktree = self._flow, self._worktree
        if not worktree.path.is_dir():
            cause = f"The run's worktree, {worktree.path}, is gone."
            raise DextermError(cause, f"Start a new run from its work:  --base {worktree.branch}")
        if not flow.starts:
            await fill_submodules(worktree.path, worktree.repository)
        await self._date_unnamed_results()
        await self._custody.adopt_first_release(coding=self._step.id in self._schedule.coders)
        if flow.under_way and not flow.waiting and self._log.exists():
            if isinstance(self._step, ShellStep):
                prepared = self._schedule.prepares(self._step)
                await self._custody.leave_older_than(self._log.stat().st_mtime_ns, prepared=prepared)
            if not flow.under_way.head:  # 0.1.0 hid secrets only when a step ended
                self._secrets.hide_in(self._log)

    async def _date_unnamed_results(self) -> None:
        """A tape from 0.1.0 does not name the commits that shell steps made, so their times must tell."""
        flow = self._flow
        times = {step: flow.finished_ms.get(step, 0) for step, commit in flow.standing.items() if not commit}
        if flow.waiting and flow.under_way and not flow.head:
            times[flow.under_way.step] = flow.under_way.t
        self._dated = {step: await self._worktree.tip_at(time_ms) for step, time_ms in times.items()}

    def _results(self) -> dict[str, str]:
        """The steps whose standing result belongs to a commit, each with that commit."""
        base = self._worktree.base_commit
        committers = self._flow.committers | {step for step, commit in self._dated.items() if commit != base}
        return {
            step: commit or self._dated.get(step, base)
            for step, commit in self._flow.standing.items()
            if self._schedule.lapses(self._schedule.steps[step], committers)
        }

    def _lapse_all_but(self, head: str) -> None:
        results = self._results()
        if self._flow.waiting:
            results[self._step.id] = self._flow.head or self._dated[self._step.id]
        if lapsed := tuple(step for step, commit in results.items() if commit != head):
            self._journal.record(Lapse(now_ms(), lapsed, f"the branch is now at {head[:8]}"))

    def forget_results_of(self, variables: Collection[str]) -> None:
        """These are about to get other values, so what was judged with the old ones is judged again."""
        flow, names = self._flow, {f"vars.{name}" for name in variables}
        results = [step for step in flow.rules if step in self._results() or step == SETUP]
        for place, step in enumerate(results):
            if step in flow.standing and names & {s.name for s in slots(self._schedule.steps[step].template)}:
                self._journal.record(Lapse(now_ms(), tuple(results[place:]), "a variable has changed"))
                return

    async def decide(self, approved: bool, note: str) -> None:
        step, resume = self._step, f"dexterm pipeline resume {self._run.id}"
        if not (self._flow.waiting and isinstance(step, ApprovalStep)):
            cause = f"The run {self._run.id} is not waiting for approval."
            raise DextermError(cause, "See:  dexterm pipeline runs")
        if self._expire():
            cause = "The time to decide has run out, so the step has failed."
            raise DextermError(cause, f"Go on from there:  {resume}")
        head = ""
        if approved:
            await self._take_over()
            head = await self._take_in_edits()
            if not self._flow.waiting:
                cause = "The worktree has changed since this approval was asked for, so nothing was approved."
                raise DextermError(cause, f"Have the new commit checked, and be asked again:  {resume}")
        with self._log.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{'Approved' if approved else 'Rejected'}. {self._secrets.hide(note)}\n")
        final = not approved and step.needs_note and not note.strip()
        self._finish(Finish(0, step.id, note, "" if approved else "it was rejected", final=final, head=head))

    def _expire(self) -> bool:
        asked, limit_s = self._flow.under_way, self._step.timeout_s
        if not (self._flow.waiting and asked and limit_s and now_ms() - asked.t > limit_s * 1000):
            return False
        self._finish(Finish(0, asked.step, failure=f"nobody decided within {limit_s:g} s", fault=True))
        return True

    def _start(self, start: Start) -> None:
        log = self._run.log(self._flow.starts + 1, start.step)
        # Files that the tape does not know of would pass for this step's.
        log.unlink(missing_ok=True)
        log.with_suffix(".prompt").unlink(missing_ok=True)
        log.touch(0o600)
        self._journal.record(start)

    def _finish(self, finish: Finish) -> None:
        output, failure = self._secrets.output(finish.output), self._secrets.output(finish.failure)
        self._journal.record(replace(finish, t=now_ms(), output=output, failure=failure))

    def _values(self) -> dict[str, str]:
        worktree = self._worktree
        return {
            **{f"issue.{field}": value for field, value in self._brief.issue},
            **{f"vars.{name}": value for name, value in self._brief.pipeline.vars.items()},
            **{f"steps.{step}.output": output for step, output in self._flow.outputs.items()},
            "run.id": self._run.id,
            "run.branch": worktree.branch,
            "run.baseBranch": worktree.base_branch,
            "run.baseCommit": worktree.base_commit,
            "run.checkout": str(worktree.repository),
            "feedback": self._flow.feedback,
        }

    async def _ask_for_approval(self, step: ApprovalStep, head: str) -> None:
        base = self._worktree.base_commit
        has_coded = any(coder in self._flow.standing for coder in self._schedule.coders)
        if (head != base or has_coded) and await self._worktree.is_as_base(head):
            self._start(Start(now_ms(), step.id, head=head))
            failure = "the branch is the same as its base, so there is nothing to approve"
            return self._finish(Finish(0, step.id, failure=failure, fault=True))
        tests = [each for each in self._results() if self._schedule.is_test(self._schedule.steps[each])]
        leftovers = self._custody.leftovers(await self._worktree.status())
        shown = await evidence(self._worktree, head, {t: self._flow.outputs[t] for t in tests}, leftovers)
        if self._schedule.pushes and (commits := await unpushed(self._worktree.repository, base)):
            shown += (
                f"\nPush {self._worktree.base_branch} yourself first: it has {commits} that no remote has."
            )
        message = self._secrets.output(f"{render_message(step.message, self._values()).rstrip()}\n\n{shown}")
        self._start(Start(now_ms(), step.id, message=message, head=head))
        self._log.write_text(message + "\n", encoding="utf-8")
        return None

    async def _work(self, step: WorkStep, head: str) -> None:
        by, tree = "", ""
        if isinstance(step, AgentStep):
            by = f"{step.harness} {self._settings.harness_for(step).model or ''}".strip()
        if step.id in self._schedule.coders:
            tree = await self._worktree.tree_of(head)
            self._restless.clear()
        self._start(Start(now_ms(), step.id, by, tree, head=head))
        finish = await self._attempt(step, head)
        try:
            finish = await self._settler.after(step, finish)
        except (DextermError, OSError) as error:
            finish = replace(fault(step.id, error), output=finish.output, usage=finish.usage)
        if step.id.endswith(ON_BASE) and finish.failure:
            finish = self._red_base(finish)
        if (finish.commit or finish.stale) and not finish.failure:
            finish = self._after_a_change(finish)
        self._finish(finish)

    async def _attempt(self, step: WorkStep, head: str) -> Finish:
        logs = {
            f"steps.{each}.output": self._run.log(number, each)
            for each, number in self._flow.last_start.items()
            if isinstance(self._schedule.steps[each], ShellStep)
        }
        checked = head if self._results() else ""
        context = (self._brief, self._settings, self._secrets, self._values(), logs, checked)
        with temporary_folder("step") as scratch:
            return await Attempt(step, *context, self._schedule.judges(step), self._log, scratch).make()

    def _after_a_change(self, finish: Finish) -> Finish:
        self._restless[finish.step] += 1
        if self._restless[finish.step] > MAX_RESTLESS:
            failure = (
                "it changes the commit each time that it runs, so no commit can pass every step.\n"
                "Make it safe to repeat, or give it:  once = true"
            )
            return replace(finish, failure=failure, fault=True)
        if finish.commit:  # before the finish is judged, since that could end the run
            self._lapse_all_but(finish.commit)
        return finish

    def _red_base(self, finish: Finish) -> Finish:
        resume = f"dexterm pipeline resume {self._run.id}"
        failure = (
            f"{finish.failure.strip()}, before any change was made. No model has been asked.\n"
            f"If the command or the set-up is wrong, start a new run, or:  {resume} --var NAME=VALUE"
        )
        if could_not_run(finish):
            return replace(finish, failure=failure, fault=True)
        if self._brief.allow_red_base:
            return replace(finish, failure="", output=f"{finish.output}\n[It fails on the base, as allowed.]")
        failure += f"\nIf the task is to make it pass:  {resume} --allow-red-base"
        return replace(finish, failure=failure, fault=True)
