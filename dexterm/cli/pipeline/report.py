"""What the user sees of a run that is going on, and of where it stopped."""

from typing import Any

from dexterm.cli.output.screen import say, say_json, say_pairs
from dexterm.cli.pipeline.story import PipelineStory, flow_json, usage_text
from dexterm.pipeline.flow import StepFlow
from dexterm.pipeline.runs import Listener, Run

_DECISIONS = [("Read the change", "diff"), ("Approve", "approve --resume"), ("Reject", "reject")]


def listener(as_json: bool) -> Listener:
    return (lambda _: None) if as_json else PipelineStory().tell


def summarise(run: Run, flow: StepFlow) -> dict[str, Any]:
    brief = run.brief()
    return {
        "id": run.id,
        "status": run.status(flow),
        **flow_json(flow),
        "pipeline": brief.pipeline.name,
        "key": brief.issue.key,
        "title": brief.issue.title,
        "branch": brief.worktree.branch,
        "worktree": str(brief.worktree.path),
        "tape": str(run.tape),
        "commit": flow.head or brief.worktree.base_commit,
        "message": flow.under_way.message if flow.waiting and flow.under_way else None,
    }


def report(run: Run, flow: StepFlow, as_json: bool) -> None:
    summary = summarise(run, flow)
    if as_json:
        return say_json(summary)
    status, step = summary["status"], flow.rule.step
    headline, commands = {
        "passed": ("passed", []),
        "rejected": (f"was rejected at {step}", [("Send it back", "resume --from STEP")]),
        "failed": (f"failed at {step}", [("Read why", "logs"), ("Try the step again", "resume")]),
        "waiting": (f"waits at {step}", _DECISIONS),
    }.get(status, (f"is {status} at {step}", [("Go on", "resume")]))
    say(f"\nThe run {run.id} {headline}.", "bold")
    facts = {name.title(): summary[name] for name in ("branch", "worktree", "tape")}
    facts |= {"Used": usage_text(flow.usage)} | {
        label: f"dexterm pipeline {c} {run.id}" for label, c in commands
    }
    return say_pairs((label, value) for label, value in facts.items() if value)
