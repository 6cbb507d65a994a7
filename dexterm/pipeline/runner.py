"""Doing a run's steps, one at a time, until it ends or needs a person."""

import asyncio
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from dexterm.clock import now_ms
from dexterm.errors import DextermError
from dexterm.home import write_private
from dexterm.pipeline.child import run_child, tail
from dexterm.pipeline.definition import AgentStep, ApprovalStep, ShellStep, Step
from dexterm.pipeline.environment import passed
from dexterm.pipeline.harnesses import ask
from dexterm.pipeline.harnesses.job import Job
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.lines import Finish, Retry, Start
from dexterm.pipeline.runs import Run, RunLog
from dexterm.pipeline.shell import render_script
from dexterm.pipeline.templates import render_message, render_prompt, slots


class Runner:
    def __init__(self, run: Run, journal: RunLog, settings: Settings) -> None:
        self._run, self._journal, self._flow, self._settings = run, journal, journal.flow, settings
        self._brief = run.brief()
        self._worktree = self._brief.worktree
        self._steps = {step.id: step for step in self._brief.pipeline.steps}
        self._secrets = settings.secrets(self._brief.pipeline)

    @property
    def _step(self) -> Step:
        return self._steps[self._flow.rule.step]

    @property
    def _log(self) -> Path:
        return self._run.log(self._flow.starts, self._step.id)

    async def go_on(self) -> None:
        """Finished steps stay finished. One that was cut short, or that failed the run, starts again."""
        flow = self._flow
        if flow.outcome in ("passed", "rejected"):
            return
        if not self._worktree.path.is_dir():
            cause = f"The run's worktree, {self._worktree.path}, is gone."
            raise DextermError(cause, f"Start a new run from its work:  --base {self._worktree.branch}")
        await self._refuse_uncommitted_edits()
        if flow.under_way and self._log.exists():  # a crash kept it from being cleaned
            self._secrets.hide_in(self._log)
        if flow.outcome == "failed":
            self._journal.record(Retry(now_ms()))
        self._expire()
        while not flow.outcome and not flow.waiting:
            if isinstance(step := self._step, ApprovalStep):
                message = self._secrets.output(render_message(step.message, self._values()))
                self._start(Start(now_ms(), step.id, message=message))
                self._log.write_text(message + "\n", encoding="utf-8")
            else:
                finish = await self._attempt(step)
                self._secrets.hide_in(self._log)
                self._finish(finish)
        if flow.has_commits and (flow.waiting or flow.outcome == "failed"):
            write_private(self._run.left_tree, await self._worktree.tree())

    async def _refuse_uncommitted_edits(self) -> None:
        """A person's fix would pass the tests, yet be missing from the diff and from the pushed branch."""
        if not (left := self._run.left_tree).exists():
            return
        if not self._edits(self._step) and (edited := await self._worktree.edited_since(left.read_text())):
            names = ", ".join(edited[:5]) + (", …" if len(edited) > 5 else "")
            git = f"git -C {shlex.quote(str(self._worktree.path))}"
            raise DextermError(
                f"The worktree was edited while the run was stopped, and its branch lacks the edits: {names}",
                f"Commit them (or undo them):  {git} add -A && {git} commit\n"
                f"Then go on:  dexterm pipeline resume {self._run.id}",
            )
        left.unlink()

    def _edits(self, step: Step) -> bool:
        return isinstance(step, AgentStep) and self._settings.harness_for(step).edits(step)

    def decide(self, approved: bool, note: str) -> None:
        if not self._flow.waiting:
            raise DextermError(
                f"The run {self._run.id} is not waiting for approval.", "See:  dexterm pipeline runs"
            )
        if self._expire():
            fix = f"Go on from there:  dexterm pipeline resume {self._run.id}"
            raise DextermError("The time to decide has run out, so the step has failed.", fix)
        with self._log.open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{'Approved' if approved else 'Rejected'}. {self._secrets.hide(note)}\n")
        self._finish(Finish(0, self._step.id, note, "" if approved else "it was rejected"))

    def _expire(self) -> bool:
        asked, limit_s = self._flow.under_way, self._step.timeout_s
        if not (self._flow.waiting and asked and limit_s and now_ms() - asked.t > limit_s * 1000):
            return False
        self._finish(Finish(0, asked.step, failure=f"nobody decided within {limit_s:g} s", fault=True))
        return True

    def _start(self, start: Start) -> None:
        log = self._run.log(self._flow.starts + 1, start.step)
        log.unlink(missing_ok=True)  # one that the tape does not know of would pass for this step's output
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
            "feedback": self._flow.feedback,
        }

    async def _attempt(self, step: ShellStep | AgentStep) -> Finish:
        by, edits = "", self._edits(step)
        if isinstance(step, AgentStep):
            by = f"{step.harness} {self._settings.harness_for(step).model or ''}".strip()
        self._start(Start(now_ms(), step.id, by, await self._worktree.tree() if edits else ""))
        try:
            async with asyncio.timeout(step.timeout_s):
                with TemporaryDirectory(prefix="dexterm-step-", ignore_cleanup_errors=True) as scratch:
                    if isinstance(step, AgentStep):
                        finish = await self._ask(step, Path(scratch))
                    else:
                        finish = await self._shell(step, Path(scratch))
            return await self._commit(finish) if edits and not finish.failure else finish
        except TimeoutError:
            # Tests that hang are the code's failure, and worth a loop. A model that hangs is not.
            cause = f"it timed out after {step.timeout_s:g} s"
            return Finish(0, step.id, tail(self._log), cause, fault=isinstance(step, AgentStep))
        except DextermError as error:
            return Finish(0, step.id, failure=f"{error.cause}\n{error.fix}", fault=True)
        except OSError as error:
            return Finish(0, step.id, failure=str(error), fault=True)

    def _environment(self, step: ShellStep | AgentStep) -> dict[str, str]:
        return passed(step.pass_env) | self._settings.environment(self._brief.pipeline, step)

    async def _shell(self, step: ShellStep, scratch: Path) -> Finish:
        script, variables = render_script(step.command, self._values()), scratch / "values"
        variables.write_text(script.variables, encoding="utf-8", errors="replace")
        body = f". {shlex.quote(str(variables))}; {script.body}"  # on one line, to keep the line numbers
        (path := scratch / f"{step.id}.sh").write_text(body, encoding="utf-8", errors="replace")
        env = self._secrets.withheld() | self._environment(step)
        status = await run_child(["/bin/sh", "-e", str(path)], self._worktree.path, env, self._log)
        ended = f"it exited with {status}" if status > 0 else f"it was killed by signal {-status}"
        return Finish(0, step.id, tail(self._log), ended if status else "")

    async def _ask(self, step: AgentStep, scratch: Path) -> Finish:
        template = step.prompt
        if self._flow.feedback and all(slot.name != "feedback" for slot in slots(template)):
            template += "\n\n{{feedback}}"
        prompt = render_prompt(template, self._values())
        kept = self._log.with_suffix(".prompt")
        kept.touch(0o600)
        kept.write_text(prompt, encoding="utf-8", errors="replace")
        harness, env = self._settings.harness_for(step), self._environment(step)
        reply = await ask(Job(step, harness, prompt, self._worktree, scratch, self._log, env, self._secrets))
        return Finish(0, step.id, reply.text, reply.fault, bool(reply.fault), usage=reply.usage)

    async def _commit(self, finish: Finish) -> Finish:
        if await self._worktree.tree() == self._flow.tree:
            return replace(finish, failure="it changed no file")
        issue = self._brief.issue
        message = (
            f"{issue.key}: {issue.title}\n\nWritten by the step {finish.step} of the run {self._run.id}."
        )
        return replace(finish, commit=await self._worktree.commit(message))
