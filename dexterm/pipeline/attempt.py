"""One attempt at a shell, agent or publish step: running it, and saying what came of it."""

import asyncio
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dexterm.errors import DextermError
from dexterm.pipeline.child import run_child, tail
from dexterm.pipeline.definition import AgentStep, PublishStep, ShellStep, WorkStep
from dexterm.pipeline.environment import OUTPUT_CHARS, Secrets, passed, user_environment
from dexterm.pipeline.fence.push import push_guard
from dexterm.pipeline.fence.python import extending_pythonpath, own_code, refuse_stray_imports
from dexterm.pipeline.harnesses import ask
from dexterm.pipeline.harnesses.harness import Harness
from dexterm.pipeline.harnesses.job import HarnessReply, Job
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.lines import Finish
from dexterm.pipeline.publish import ask_gh, publish
from dexterm.pipeline.review import review, whole_diff
from dexterm.pipeline.runs import Brief
from dexterm.pipeline.schedule import SETUP
from dexterm.pipeline.shell import render_script, shell_for
from dexterm.pipeline.templates import Values, render_prompt, slots
from dexterm.pipeline.upgrade import NO_PULL_REQUEST

_GH_VARIABLES = ("GH_*", "GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_CANNOT_RUN = (126, 127)  # the shell's statuses for a command that it cannot find or start
_HEARTBEAT_S = 0.1


def fault(step: str, error: DextermError | OSError) -> Finish:
    said = f"{error.cause}\n{error.fix}" if isinstance(error, DextermError) else str(error)
    return Finish(0, step, failure=said, fault=True)


def could_not_run(finish: Finish) -> bool:
    return finish.fault or finish.failure in [_ending(status) for status in _CANNOT_RUN]


def _ending(status: int) -> str:
    return f"it exited with {status}" if status > 0 else f"it was killed by signal {-status}"


@dataclass(frozen=True)
class Attempt:
    step: WorkStep
    brief: Brief
    settings: Settings
    secrets: Secrets
    values: Values
    shell_logs: Mapping[str, Path]  # the whole of each shell step's output, by its name in templates
    checked: str  # the one commit that may be pushed, if a step has judged one
    judges: bool
    log: Path
    scratch: Path

    async def make(self) -> Finish:
        step, heartbeat = self.step, asyncio.create_task(self._beat())
        try:
            async with asyncio.timeout(step.timeout_s):
                if isinstance(step, AgentStep):
                    return await self._agent(step)
                return await (self._shell(step) if isinstance(step, ShellStep) else self._publish(step))
        except TimeoutError:
            # Tests that hang are the code's failure, and worth a loop. A model that hangs is not.
            cause = f"it timed out after {step.timeout_s:g} s"
            return Finish(0, step.id, tail(self.log), cause, fault=not isinstance(step, ShellStep))
        except (DextermError, OSError) as error:
            return fault(step.id, error)
        finally:
            heartbeat.cancel()
            self.log.touch()

    async def _beat(self) -> None:
        """The log's time says when the step stopped, even after a kill: later files are a person's."""
        while True:
            await asyncio.sleep(_HEARTBEAT_S)
            self.log.touch()

    def _given(self) -> dict[str, str]:
        return passed(self.step.pass_env) | self.settings.environment(self.brief.pipeline, self.step)

    async def _fence(self, env: Mapping[str, str]) -> dict[str, str]:
        variables = own_code(self.brief.worktree, self.scratch, env)
        if self.step.id == SETUP:  # `pre-commit install` refuses to run while the hooks are elsewhere
            return variables
        return variables | await push_guard(self.brief.worktree, self.scratch, env, self.checked)

    async def _execute(self, command: Sequence[str], stdin: str = "") -> tuple[int, str]:
        env = self.secrets.withheld()
        if isinstance(self.step, PublishStep):
            env |= passed(_GH_VARIABLES)
        env |= self._given()
        env |= await self._fence(env)
        start = self.log.stat().st_size
        status = await run_child(command, self.brief.worktree.path, env, self.log, self.secrets, stdin)
        return status, tail(self.log, start).rstrip("\n")

    async def _shell(self, step: ShellStep) -> Finish:
        script, variables = render_script(step.command, self.values), self.scratch / "values"
        variables.write_text(script.variables, encoding="utf-8", errors="replace")
        # On one line, to keep the line numbers.
        body = f". {shlex.quote(str(variables))}; {extending_pythonpath(script.body)}"
        (path := self.scratch / f"{step.id}.sh").write_text(body, encoding="utf-8", errors="replace")
        shell = shell_for(script.body, status_decides=self.judges and not step.pass_if)
        status, output = await self._execute([*shell, str(path)])
        refuse_stray_imports(self.brief.worktree, self.scratch)
        # An edited copy of the script that 0.1.0 wrote says this whatever went wrong with gh.
        unproven = NO_PULL_REQUEST in step.command and output.endswith(NO_PULL_REQUEST)
        if unproven and not (await ask_gh(self._execute)).lack:
            raise DextermError("The branch is pushed, but gh failed for a moment.", "Resume the run.")
        return Finish(0, step.id, output, _ending(status) if status else "")

    async def _publish(self, step: PublishStep) -> Finish:
        return Finish(0, step.id, await publish(step, self.brief.worktree, self.values, self._execute))

    def _harness(self, step: AgentStep) -> Harness:
        return self.settings.harness_for(step, self._given())

    async def _agent(self, step: AgentStep) -> Finish:
        harness = self._harness(step)
        if overridden := harness.overridden(self._given()):
            raise DextermError(overridden[0])
        if not harness.edits(step):
            for slot in slots(step.prompt):
                if slot.name in self.shell_logs and (diff := whole_diff(self.shell_logs[slot.name])):
                    return await self._review(step, slot.name, diff, slot.max_chars or OUTPUT_CHARS)
        reply = await self._ask(step, self.values, frozenset())
        return Finish(0, step.id, reply.text, reply.fault, bool(reply.fault), usage=reply.usage)

    async def _review(self, step: AgentStep, name: str, diff: str, max_chars: int) -> Finish:
        async def ask_about(part: str) -> HarnessReply:
            return await self._ask(step, {**self.values, name: part}, frozenset([name]))

        return await review(step.id, step.pass_if, diff, max_chars, ask_about)

    async def _ask(self, step: AgentStep, values: Values, uncut: frozenset[str]) -> HarnessReply:
        template = step.prompt
        if values["feedback"] and all(slot.name != "feedback" for slot in slots(template)):
            template += "\n\n{{feedback}}"
        prompt = render_prompt(template, values, uncut)
        (kept := self.log.with_suffix(".prompt")).touch(0o600)
        with kept.open("a", encoding="utf-8") as prompts:
            prompts.write(("\n\n" if prompts.tell() else "") + self.secrets.hide(prompt))
        env = self._given()
        if "shell" in step.allow:
            env |= await self._fence({"PATH": user_environment().get("PATH", "")} | env)
        harness, worktree, start = self._harness(step), self.brief.worktree, self.log.stat().st_size
        job = Job(step, harness, prompt, worktree, self.scratch, self.log, env, self.secrets, start)
        reply = await ask(job)
        if not harness.edits(step) and not reply.fault and not reply.text.strip():
            return HarnessReply("", reply.usage, job.failed("its answer is empty"))
        return reply
