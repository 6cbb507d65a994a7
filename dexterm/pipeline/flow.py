"""Which step comes next. It does no I/O, so a run, a resume and a replay all follow the same rules."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

from dexterm.pipeline.lines import (
    Finish,
    Outcome,
    PipelineEvent,
    PipelineLine,
    Plan,
    Retry,
    Rule,
    Start,
    Usage,
    Verdict,
)
from dexterm.tape.format import TapeError


class StepFlow:
    def __init__(self, plan: Plan) -> None:
        self.rules = {rule.step: rule for rule in plan.rules}
        self._order = list(self.rules)
        self._loops: Counter[str] = Counter()
        self._feedback: dict[str, str] = {}
        self._usages: list[Usage] = []
        self.rule: Rule = plan.rules[0]  # the step that is next, is under way, or ended the run
        self.under_way: Start | None = None
        self.tree = ""  # the files as the step first found them, kept over a crash or a fault
        self.outcome: Outcome | None = None
        self.outputs = dict.fromkeys(self.rules, "")
        self.starts = 0
        self.has_commits = False

    @property
    def feedback(self) -> str:
        """Why the run came back to this step, if it did."""
        return self._feedback.get(self.rule.step, "")

    @property
    def waiting(self) -> bool:
        return self.under_way is not None and self.rule.type == "approval"

    @property
    def usage(self) -> Usage:
        """The sum of what the harnesses reported."""
        inputs = [each.input_tokens for each in self._usages if each.input_tokens is not None]
        outputs = [each.output_tokens for each in self._usages if each.output_tokens is not None]
        costs = [each.cost_usd for each in self._usages if each.cost_usd is not None]
        return Usage(sum(inputs) or None, sum(outputs) or None, sum(costs) if costs else None)

    def expects(self, event: PipelineEvent) -> bool:
        if isinstance(event, Retry):
            return self.outcome == "failed"
        begun = isinstance(event, Start) or self.under_way is not None
        return begun and self.outcome is None and event.step == self.rule.step

    def apply(self, event: PipelineEvent) -> Verdict | None:
        match event:
            case Retry():
                self.outcome = None
            case Start():
                self.under_way, self.tree = event, self.tree or event.tree
                self.starts += 1
            case Finish():
                self.under_way, self.outputs[event.step] = None, event.output
                self.has_commits |= bool(event.commit)
                self._usages += [event.usage] if event.usage else []
                verdict = self._judge(event)
                self.outcome = verdict.outcome
                if verdict.goto:
                    self.rule, self.tree = self.rules[verdict.goto], ""
                return verdict
        return None

    def _judge(self, finish: Finish) -> Verdict:
        rule, failure = self.rule, finish.failure
        if not failure and rule.pass_if and not re.search(rule.pass_if, finish.output, re.MULTILINE):
            failure = "its output does not match pass_if"
        if not failure:
            self._feedback.pop(rule.step, None)
            later = self._order[self._order.index(rule.step) + 1 :]
            return Verdict(
                finish.t, rule.step, goto=later[0] if later else None, outcome=None if later else "passed"
            )
        # No change to the code would mend a server that is down, so a fault spends no loop.
        if rule.on_fail and not finish.fault:
            if self._loops[rule.step] < rule.max_loops:
                self._loops[rule.step] += 1
                self._feedback[rule.on_fail] = f'The step "{rule.step}" failed: {failure}.\n\n{finish.output}'
                return Verdict(finish.t, rule.step, failure, rule.on_fail, self._loops[rule.step])
            failure += f", and max_loops ({rule.max_loops}) is spent"
        rejected = rule.type == "approval" and not finish.fault
        return Verdict(finish.t, rule.step, failure, outcome="rejected" if rejected else "failed")


@dataclass
class Replayed:
    """A tape's events put through the rules again, as far as they agree with it."""

    flow: StepFlow
    lines: list[PipelineLine]
    difference: str = ""

    @classmethod
    def of(cls, taped: list[PipelineLine]) -> Self:
        plan = taped[0] if taped else None
        if not isinstance(plan, Plan) or not _is_sound(plan):
            raise TapeError("This pipeline's tape has no usable plan.", "Restore it from a copy.")
        flow, due = StepFlow(plan), None
        lines: list[PipelineLine] = [plan]
        for line in taped[1:]:
            if due:
                if not isinstance(line, Verdict) or _route(line) != _route(due):
                    return cls(flow, lines, f"By the rules {_route(due)}; on the tape {_route(line)}.")
                due = None
            elif isinstance(line, Plan | Verdict) or not flow.expects(line):
                expected = f"the run has {flow.outcome}" if flow.outcome else f"{flow.rule.step} is next"
                return cls(flow, lines, f"By the rules {expected}; on the tape {_route(line)}.")
            else:
                due = flow.apply(line)
            lines.append(line)
        # A crash can fall between a finish and its verdict.
        return cls(flow, [*lines, due] if due else lines)


def _is_sound(plan: Plan) -> bool:
    steps = [rule.step for rule in plan.rules]
    try:
        for rule in plan.rules:
            re.compile(rule.pass_if or "")
    except (re.error, RecursionError, OverflowError):
        return False
    return bool(steps) and all(rule.on_fail in (None, *steps) for rule in plan.rules)


def _route(line: PipelineLine) -> str:
    """What replay judges. A failure's wording may change between releases; where it leads may not."""
    if isinstance(line, Verdict):
        leads = f"{line.goto} is next" if line.goto else f"the run has {line.outcome}"
        return f"{line.step} {'fails' if line.failure else 'passes'} and {leads}"
    kind = type(line).__name__.lower()
    return f"comes a {kind} of {line.step}" if isinstance(line, Start | Finish) else f"comes a {kind}"
