"""dexterm pipeline runs, logs, diff and clean"""

import asyncio
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from dexterm.cli.options import RunId
from dexterm.cli.output.screen import AsJson, say, say_error, say_json, say_table
from dexterm.cli.pipeline.report import summarise
from dexterm.errors import DextermError, UsageError
from dexterm.pipeline.git import some
from dexterm.pipeline.lines import Finish, Start
from dexterm.pipeline.runs import Run
from dexterm.tape.format import plain

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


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


def diff(run_id: RunId, /, *, stat: bool = False, as_json: AsJson = False) -> None:
    """Print all that a run's branch changes, from its base.

    Parameters
    ----------
    stat
        Print only how much each file changes.
    """
    found = Run.find(run_id)
    worktree = found.brief().worktree
    text = asyncio.run(worktree.diff("--stat=100") if stat else worktree.diff())
    uncommitted = asyncio.run(found.uncommitted())
    if as_json:
        return say_json({"base": worktree.base_commit, "diff": text, "uncommitted": uncommitted})
    if not text:
        say(f"{worktree.branch} does not differ from its base.", stderr=True)
    elif sys.stdout.isatty():
        for line in text.split("\n"):
            say(line.encode(errors="replace").decode(), _DIFF_STYLES.get(line[:1]))
    else:  # byte for byte, so that `git apply` takes it
        sys.stdout.buffer.write(text.encode(errors="surrogateescape") + b"\n")
    if uncommitted:
        say(f"! Not shown, until a resume commits them: edits to {some(uncommitted)}", "yellow", stderr=True)
    return None


def clean(*run_ids: Annotated[str, Parameter(name="RUN")], as_json: AsJson = False) -> int:
    """Remove the worktrees of the runs that have passed or were rejected. Branches, logs and tapes stay.

    Parameters
    ----------
    run_ids
        Only these runs, even if they are unfinished.
    """
    removed, refused = [], False
    for each in [Run.find(run_id) for run_id in run_ids] or Run.all():
        try:
            if kept := asyncio.run(each.remove_worktree(unfinished=bool(run_ids))):
                removed.append({"id": each.id, "kept": kept.ref, "ignored": kept.folder})
        except DextermError as error:
            refused = True
            say_error(DextermError(f"{each.id}: {error.cause}", error.fix))
    if as_json:
        say_json(removed)
        return int(refused)
    for run in removed:
        say(f"✓ Removed the worktree of {run['id']}.")
        if run["kept"]:
            say(f"  Its uncommitted work is kept in {run['kept']}.")
        if run["ignored"]:
            say(f"  What git does not hold is in {run['ignored']}. Delete that when you no longer need it.")
    if not removed and not refused:
        say("There is no worktree to remove. That of an unfinished run goes only if you name the run.")
    return int(refused)
