"""dexterm pipeline"""

import asyncio
import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dexterm.cli.options import RunId
from dexterm.cli.output.screen import AsJson, say, say_error, say_json, say_table
from dexterm.cli.pipeline.report import listener, report
from dexterm.errors import INTERRUPTED, DextermError, UsageError
from dexterm.home import documents, write_new
from dexterm.pipeline.check import Finding, examine
from dexterm.pipeline.definition import Pipeline
from dexterm.pipeline.example import Flavour, example
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.issue import Issue, read_issue
from dexterm.pipeline.runner import Runner
from dexterm.pipeline.runs import Run
from dexterm.tape.format import plain

Prose = Annotated[str, Parameter(allow_leading_hyphen=True)]
Vars = Annotated[
    list[str] | None, Parameter(help="NAME=VALUE, which sets {{vars.NAME}}. It may be repeated.")
]
Note = Annotated[Prose, Parameter(help="Your words. They are the step's output, and a loop's feedback.")]
AllowRedBase = Annotated[
    bool, Parameter(help="Go on although the tests fail on the base: the task is to make them pass.")
]
AndResume = Annotated[bool, Parameter(name="--resume", help="Go on with the run at once.")]


def new(flavour: Flavour, file: Path = Path("pipeline.toml"), /) -> None:
    """Write a working example.

    Parameters
    ----------
    flavour
        local: every model is on Ollama. mixed: Claude Code writes the code.
    file
        Where to write it.
    """
    try:
        write_new(file, example(flavour).encode())
    except FileExistsError:
        raise DextermError(
            f"{file} already exists.", f"Name another:  dexterm pipeline new {flavour} FILE"
        ) from None
    say(f"✓ Wrote {file}.", "green")
    say(f"  Set its test_command, then:  dexterm pipeline check {shlex.quote(str(file))}")


def _with_vars(pipeline: Pipeline, assignments: list[str] | None) -> Pipeline:
    values = dict(pipeline.vars)
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals or name not in values:
            declared = ", ".join(pipeline.vars) or "none"
            raise UsageError(f"--var takes NAME=VALUE, for a name under [vars] in the pipeline ({declared}).")
        values[name] = value
    return documents.check(Pipeline, pipeline.model_dump(exclude_unset=True) | {"vars": values}, "--var")


def _load(file: Path, assignments: list[str] | None) -> Pipeline:
    return _with_vars(documents.load(Pipeline, file), assignments)


def _problems(findings: list[Finding]) -> list[str]:
    return [f"{finding.step}: {problem}" for finding in findings for problem in finding.problems]


def check(file: Path, /, *, var: Vars = None, as_json: AsJson = False) -> int:
    """Check a pipeline without running it.

    Parameters
    ----------
    file
        The pipeline's TOML file.
    """
    findings = examine(_load(file, var), Settings.load())
    problems = _problems(findings)
    if as_json:
        say_json({"ok": not problems, "problems": problems, "steps": plain(findings)})
        return int(bool(problems))
    rows = [
        (
            each.step,
            " ".join(filter(None, [each.harness or each.type, "(a test)" if each.test else each.model])),
            f"yes: {each.leaves_machine}"
            if each.leaves_machine
            else "not seen"
            if each.type == "shell"
            else "no",
            f"yes: {each.runs_model_code}" if each.runs_model_code else "no",
        )
        for each in findings
    ]
    say_table(["Step", "By", "Leaves this machine", "May run model-written code"], rows, left=4)
    say()
    if any(each.runs_model_code for each in findings):
        say(
            "A worktree is no sandbox: model-written code runs as you, with your files and network.", "yellow"
        )
    for problem in problems:
        say(f"✗ {problem}", "red")
    if not problems:
        say(f"✓ {file} is ready to run.", "green")
    return int(bool(problems))


def run(
    file: Path,
    /,
    *,
    issue: Path | None = None,
    key: str = "",
    title: Prose = "",
    description: Prose = "",
    var: Vars = None,
    repo: Path = Path(),
    base: str | None = None,
    allow_red_base: AllowRedBase = False,
    as_json: AsJson = False,
) -> int:
    """Take a task through a pipeline, in a worktree and branch of its own.

    Parameters
    ----------
    file
        The pipeline's TOML file.
    issue
        The task: Markdown or text with the title first, or JSON or TOML with key, title and description.
    key
        The task's short name, such as BUG-7. These three flags outrank the file.
    title
        The task in one line.
    description
        The task in full.
    repo
        The git checkout to work on.
    base
        The branch to start from, if not the current one.
    """
    if not (issue or title):
        raise UsageError("A run needs a task.", "Give one:  --issue FILE    or:  --key BUG-7 --title TEXT")
    given = {
        name: text for name, text in {"key": key, "title": title, "description": description}.items() if text
    }
    task = documents.check(Issue, (dict(read_issue(issue)) if issue else {"key": "task"}) | given, "The task")
    pipeline, settings = _load(file, var), Settings.load()
    if problems := _problems(examine(pipeline, settings)):
        raise DextermError(f"{file} cannot run.", "\n".join(problems))
    started = asyncio.run(Run.create(pipeline, task, repo, base, settings))
    if allow_red_base:
        started.amend(allow_red_base=True)
    if not as_json:
        say(f"Run {started.id}, from the last commit on {started.brief().worktree.base_branch}.")
    return _go_on(started, as_json)


def resume(
    run_id: RunId,
    /,
    *,
    start_at: Annotated[str | None, Parameter(name="--from")] = None,
    var: Vars = None,
    allow_red_base: AllowRedBase = False,
    as_json: AsJson = False,
) -> int:
    """Go on with a run after a crash, a failure or an approval. Only lapsed steps are repeated.

    Parameters
    ----------
    start_at
        The step to go on from. It may lie back, or past a coding step whose work you did by hand.
    """
    found = Run.find(run_id)
    if var or allow_red_base:
        with found.journal(listener(as_json)) as journal:
            if journal.flow.outcome in ("passed", "rejected") and not start_at:
                raise UsageError(f"The run {found.id} has ended.", "Say what to run again:  --from STEP")
            brief = found.brief()
            pipeline = _with_vars(brief.pipeline, var)
            changed = [name for name, value in pipeline.vars.items() if value != brief.pipeline.vars[name]]
            Runner(found, journal, Settings.load()).forget_results_of(changed)
            found.amend(pipeline=pipeline, allow_red_base=allow_red_base or brief.allow_red_base)
    return _go_on(found, as_json, start_at)


def approve(
    run_id: RunId, /, *, note: Note = "", and_resume: AndResume = False, as_json: AsJson = False
) -> int:
    """Approve the step that a run waits at."""
    return _decide(Run.find(run_id), True, note, and_resume, as_json)


def reject(
    run_id: RunId, /, *, note: Note = "", and_resume: AndResume = False, as_json: AsJson = False
) -> int:
    """Reject the step that a run waits at. The run loops back if the step says so, and ends if not."""
    return _decide(Run.find(run_id), False, note, and_resume, as_json)


def _decide(run: Run, approved: bool, note: str, and_resume: bool, as_json: bool) -> int:
    with run.journal(listener(as_json)) as journal:
        asyncio.run(Runner(run, journal, Settings.load()).decide(approved, note))
    if and_resume:
        return _go_on(run, as_json)
    report(run, journal.flow, as_json)
    return 0


def _go_on(run: Run, as_json: bool, start_at: str | None = None) -> int:
    tell = listener(as_json)
    try:
        with run.journal(tell) as journal:
            flow, asked = journal.flow, journal.flow.under_way
            asyncio.run(Runner(run, journal, Settings.load()).go_on(start_at))
    except KeyboardInterrupt:
        say_error(DextermError("Interrupted.", f"Go on later:  dexterm pipeline resume {run.id}"))
        return INTERRUPTED
    if asked and flow.waiting and flow.under_way is asked:
        tell(asked)
    report(run, flow, as_json)
    return int(flow.outcome in ("failed", "rejected"))
