"""The part that each step plays in a run, worked out from the pipeline as it is written."""

import re
from collections.abc import Collection

from dexterm.errors import DextermError
from dexterm.pipeline.definition import AgentStep, Pipeline, PublishStep, ShellStep, Step
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.upgrade import upgraded

# No id in a file can hold an @.
SETUP = "@setup"
ON_BASE = "@base"

# Neither "latest" nor the shell's own `test -f FILE`.
_TESTS = re.compile(
    r"""(?<!la)test(?! +["'$!-])|\b(tox|nox|jest|mocha|rspec|phpunit|make +check)\b""", re.IGNORECASE
)
_READS_OUTPUT = re.compile(r"\{\{-?\s*(steps\.|feedback)")
_PUSH = re.compile(r"\bgit +push\b")


class Schedule:
    def __init__(self, pipeline: Pipeline, settings: Settings) -> None:
        self._written = [upgraded(step) for step in pipeline.ordered()]
        self._place = {step.id: place for place, step in enumerate(self._written)}
        self.coders = [step.id for step in self._written if _edits(step, settings)]
        setup = [ShellStep(id="setup", type="shell", command=pipeline.setup)] if pipeline.setup else []
        on_base = {step.id: _on_base(step) for step in self._written if isinstance(step, ShellStep)}
        opening: list[Step] = [step.model_copy(update={"id": SETUP}) for step in setup]
        self.steps = {step.id: step for step in (*opening, *self._written, *on_base.values())}
        # The shell steps that come before any model may be what prepares the tests.
        agents = (place for place, step in enumerate(self._written) if isinstance(step, AgentStep))
        first = next(agents, 0)
        baselines = [on_base[step.id] for step in self._baselines(self._written[first:])]
        self.order = [*opening, *self._written[:first], *baselines, *self._written[first:]]

    def _baselines(self, steps: list[Step]) -> list[ShellStep]:
        chosen, prepared = [], True
        for step in steps:
            if not isinstance(step, ShellStep):
                continue
            usual = prepared and step.on_fail in self.coders and _runs_tests(step)
            if step.baseline or (step.baseline is None and usual and not _READS_OUTPUT.search(step.command)):
                chosen.append(step)
            elif not self.judges(step):
                prepared = False  # perhaps a build, without which the later tests cannot run
        return chosen

    @property
    def pushes(self) -> bool:
        commands = (step.command for step in self._written if isinstance(step, ShellStep))
        return any(isinstance(step, PublishStep) for step in self._written) or any(
            map(_PUSH.search, commands)
        )

    def prepares(self, step: Step) -> bool:
        return step.id not in self._place

    def judges(self, step: Step) -> bool:
        """Whether the step is there to pass or fail a commit, so that nothing which it writes is work."""
        if step.id in self.coders:
            return False
        if self.prepares(step) or not isinstance(step, ShellStep):
            return True
        if step.test is not None:
            return step.test
        return bool(step.on_fail or step.pass_if or step.baseline or _runs_tests(step))

    def is_test(self, step: Step) -> bool:
        return isinstance(step, ShellStep) and self.judges(step) and not self.prepares(step)

    def feeds_a_coder(self, step: Step) -> bool:
        if self.prepares(step) or not self.coders:
            return False
        return self._place[step.id] < self._place[self.coders[-1]]

    def may_be_skipped(self, step: Step) -> bool:
        return step.id in self.coders or (isinstance(step, AgentStep) and not step.pass_if)

    def lapses(self, step: Step, committers: Collection[str]) -> bool:
        """Whether the step's result holds only for the commit that it saw."""
        if step.once or self.prepares(step) or step.id in self.coders:
            return False
        if self.coders:
            is_plan = self.may_be_skipped(step) and self.feeds_a_coder(step)
            return self._place[step.id] > self._place[self.coders[0]] and not is_plan
        # With no coding step, the first shell step to commit is the one that does the work.
        worker = min((self._place[each] for each in committers if each in self._place), default=-1)
        return self.judges(step) or self._place[step.id] > worker


def _edits(step: Step, settings: Settings) -> bool:
    try:
        return isinstance(step, AgentStep) and settings.harness_for(step).edits(step)
    except DextermError:
        return False  # reported as that step's own problem


def _runs_tests(step: ShellStep) -> bool:
    return bool(_TESTS.search(f"{step.id}\n{step.command}")) if step.test is None else step.test


def _on_base(step: ShellStep) -> ShellStep:
    return step.model_copy(update={"id": step.id + ON_BASE, "on_fail": None, "pass_if": None})
