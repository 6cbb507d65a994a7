"""What can be known of a pipeline before anything runs."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from dexterm.errors import DextermError
from dexterm.pipeline.definition import AgentStep, Pipeline, PublishStep, ShellStep, Step
from dexterm.pipeline.environment import passed
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.schedule import SETUP, Schedule
from dexterm.pipeline.shell import render_script
from dexterm.pipeline.templates import render_message, slots

FIXED_NAMES = (
    *("issue.key", "issue.title", "issue.description"),
    *("run.id", "run.branch", "run.baseBranch", "run.baseCommit", "run.checkout", "feedback"),
)
_NETWORK_COMMAND = re.compile(
    r"(?<![\w./-])(git +(?:push|fetch|pull|clone)|gh|glab|curl|wget|ssh|scp|rsync|nc)(?![\w./-])"
)
_INTERPRETER = re.compile(r"(?<![\w.-])(eval|(?:ba|da|z)?sh|python[\d.]*|node|perl|ruby|xargs)(?![\w./-])")


@dataclass
class Finding:
    """One step: where its text goes, and why it may run what a model wrote. Empty means that it does not."""

    step: str
    type: str
    harness: str | None = None
    model: str | None = None
    test: bool = False
    leaves_machine: str = ""
    runs_model_code: str = ""
    problems: list[str] = field(default_factory=list)


def examine(pipeline: Pipeline, settings: Settings) -> list[Finding]:
    schedule, findings = Schedule(pipeline, settings), []
    steps, coders = [schedule.steps[step.id] for step in pipeline.ordered()], schedule.coders
    if pipeline.setup:
        steps.insert(0, schedule.steps[SETUP])
    for step, earlier in zip(steps, _may_precede(steps), strict=True):
        finding = Finding(step.id, step.type)
        try:
            _examine_names(step, earlier, pipeline, finding)
            if isinstance(step, ShellStep):
                finding.test = schedule.is_test(step)
                _examine_shell(step, [each for each in earlier if each in coders], pipeline, finding)
        except DextermError as error:
            finding.problems.append(error.cause)
        if isinstance(step, PublishStep):
            finding.leaves_machine = "git push, gh"
        if isinstance(step, AgentStep):
            _examine_agent(step, pipeline, settings, finding)
        findings.append(finding)
    return findings


def _may_precede(steps: list[Step]) -> list[list[str]]:
    """For each step, those that can have run before it: the earlier ones, and the rest of its loops."""
    ids = [step.id for step in steps]
    loops = [(ids.index(step.on_fail), end) for end, step in enumerate(steps) if step.on_fail]
    answers = []
    for place in range(len(ids)):
        reach = place
        for start, end in sorted(loops):
            if start <= max(place, reach - 1) and end >= place:
                reach = max(reach, end + 1)
        answers.append(ids[:reach])
    return answers


def _examine_names(step: Step, earlier: list[str], pipeline: Pipeline, finding: Finding) -> None:
    known = [
        *FIXED_NAMES,
        *(f"vars.{name}" for name in pipeline.vars),
        *(f"steps.{s}.output" for s in earlier),
    ]
    later = {f"steps.{each.id}.output" for each in pipeline.steps}
    for name in dict.fromkeys(slot.name for slot in slots(step.template) if slot.name not in known):
        family = [each for each in known if each.partition(".")[0] == name.partition(".")[0]]
        finding.problems.append(
            f"{{{{{name}}}}} is of a step that has not run by then. Name that step in `after`."
            if name in later
            else f"{{{{{name}}}}} is unknown. The names here are: {', '.join(family or known)}."
        )


def _examine_shell(step: ShellStep, coders: list[str], pipeline: Pipeline, finding: Finding) -> None:
    values = defaultdict(str, {f"vars.{name}": value for name, value in pipeline.vars.items()})
    render_script(step.command, values)
    command = render_message(step.command, values)
    finding.leaves_machine = ", ".join(dict.fromkeys(_NETWORK_COMMAND.findall(command)))
    outputs = [slot for slot in slots(step.command) if slot.name.startswith(("steps.", "feedback"))]
    if pasted := [slot.name for slot in outputs if slot.raw]:
        finding.runs_model_code = f"{pasted[0]} is pasted raw into its command"
    elif outputs and (interpreter := _INTERPRETER.search(command)):
        finding.runs_model_code = f"{outputs[0].name} may reach {interpreter[0]}"
    elif coders:
        finding.runs_model_code = f"among files that {', '.join(coders)} can edit"


def _examine_agent(step: AgentStep, pipeline: Pipeline, settings: Settings, finding: Finding) -> None:
    finding.harness = step.harness
    env = passed(step.pass_env) | settings.environment(pipeline, step)
    try:
        harness = settings.harness_for(step, env)
    except DextermError as error:
        finding.problems.append(f"{error.cause} {error.fix}")
        return
    finding.model = harness.model
    finding.problems += harness.problems(step, env)
    ways_out = [harness.destination(env), *(f"its {tool} tool" for tool in step.allow)]
    finding.leaves_machine = ", ".join(filter(None, ways_out))
    if "shell" in step.allow:
        finding.runs_model_code = "its model has a shell"
