"""dexterm pipeline"""

import asyncio
import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from dexterm.cli.output.screen import AsJson, say, say_json, say_table
from dexterm.cli.pipeline.report import listener, report, summarise
from dexterm.errors import DextermError, UsageError
from dexterm.home import documents, write_new
from dexterm.pipeline.check import Finding, examine
from dexterm.pipeline.definition import Pipeline
from dexterm.pipeline.example import Flavour, example
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.issue import Issue, read_issue
from dexterm.pipeline.lines import Finish, Start
from dexterm.pipeline.runner import Runner
from dexterm.pipeline.runs import Run
from dexterm.tape.format import plain

Prose = Annotated[str, Parameter(allow_leading_hyphen=True)]
Vars = Annotated[
    list[str] | None, Parameter(help="NAME=VALUE, which sets {{vars.NAME}}. It may be repeated.")
]
RunId = Annotated[str, Parameter(name="RUN", help="A run's id, as `dexterm pipeline runs` shows it.")]
Note = Annotated[Prose, Parameter(help="Your words. They are the step's output, and a loop's feedback.")]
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


def _load(file: Path, assignments: list[str] | None) -> Pipeline:
    pipeline = documents.load(Pipeline, file)
    values = dict(pipeline.vars)
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals or name not in values:
            declared = ", ".join(pipeline.vars) or "none"
            raise UsageError(f"--var takes NAME=VALUE, for a name under [vars] in {file} ({declared}).")
        values[name] = value
    return documents.check(Pipeline, pipeline.model_dump(exclude_unset=True) | {"vars": values}, "--var")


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
            " ".join(filter(None, [each.harness or each.type, each.model])),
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
    started = asyncio.run(Run.create(pipeline, task, repo, base, settings.secrets(pipeline)))
    if not as_json:
        say(f"Run {started.id}, from the last commit on {started.brief().worktree.base_branch}.")
    return _go_on(started, as_json)


def resume(run_id: RunId, /, *, as_json: AsJson = False) -> int:
    """Go on with a run after a crash, a failure or an approval. No finished step is repeated."""
    return _go_on(Run.find(run_id), as_json)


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
        Runner(run, journal, Settings.load()).decide(approved, note)
    if and_resume:
        return _go_on(run, as_json)
    report(run, journal.flow, as_json)
    return 0


def _go_on(run: Run, as_json: bool) -> int:
    try:
        with run.journal(listener(as_json)) as journal:
            asyncio.run(Runner(run, journal, Settings.load()).go_on())
    except KeyboardInterrupt:
        raise DextermError("Interrupted.", f"Go on later:  dexterm pipeline resume {run.id}") from None
    report(run, journal.flow, as_json)
    return int(journal.flow.outcome in ("failed", "rejected"))


def runs(*, as_json: AsJson = False) -> None:
    """List the runs, newest last."""
    summaries = []
    for each in Run.all():
        try:
            history = each.history()
            summaries.append(summarise(each, history.flow) | {"started_ms": history.lines[0].t})
        except (DextermError, OSError) as error:
            summaries.append({"id": each.id, "status": "damaged", "title": str(error)})
    if as_json:
        return say_json(summaries)
    if not summaries:
        return say("No runs yet. Start with:  dexterm pipeline new local")
    rows = [
        (s["id"], _when(s.get("started_ms")), s["status"], s.get("step", ""), s["title"]) for s in summaries
    ]
    return say_table(["Run", "Started", "Status", "Step", "Task"], rows, left=5)


def _when(time_ms: int | None) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000):%Y-%m-%d %H:%M}" if time_ms else ""


def logs(
    run_id: RunId, step: str | None = None, /, *, prompts: bool = False, as_json: AsJson = False
) -> None:
    """Print a run's logs, whole.

    Parameters
    ----------
    step
        Only this step's.
    prompts
        Print what each agent step was asked, in place of what it printed.
    """
    found = Run.find(run_id)
    history = found.history()
    if step and step not in history.flow.rules:
        raise UsageError(f'The run has no step "{step}".', f"Its steps are {', '.join(history.flow.rules)}.")
    attempts: list[dict[str, Any]] = []
    for line in history.lines:
        if isinstance(line, Start):
            log = found.log(len(attempts) + 1, line.step)
            attempts.append({"step": line.step, "path": str(log.with_suffix(".prompt") if prompts else log)})
        elif isinstance(line, Finish):
            attempts[-1] |= {"failure": line.failure, "usage": plain(line.usage), "output": line.output}
    attempts = [each for each in attempts if step in (None, each["step"]) and Path(each["path"]).exists()]
    if as_json:
        return say_json(attempts)
    for attempt in attempts:
        say(f"── {Path(attempt['path']).stem} ──", "bold")
        with Path(attempt["path"]).open(encoding="utf-8", errors="replace") as log_lines:
            for text in log_lines:
                say(text.removesuffix("\n"))
        if attempt.get("failure") and not prompts:
            say(f"✗ {attempt['failure']}", "red")
    return None
