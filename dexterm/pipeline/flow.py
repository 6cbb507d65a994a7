"""Which step comes next. It does no I/O, so a run, a resume and a replay all follow the same rules."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from dexterm.pipeline.lines import (
    Finish,
    Lapse,
    Outcome,
    PipelineEvent,
    PipelineLine,
    Plan,
    Retry,
    Rule,
    Start,
    TokenUsage,
    Verdict,
)
from dexterm.tape.format import TapeError


def matches(pass_if: str | None, output: str) -> bool:
    return not pass_if or bool(re.search(pass_if, output, re.MULTILINE))


class StepFlow:
    """The next step is always the first that has no standing result."""

    def __init__(self, plan: Plan) -> None:
        self.rules = {rule.step: rule for rule in plan.rules}
        self._order = list(self.rules)
        self._loops: Counter[str] = Counter()
        self._feedback: dict[str, str] = {}
        self._last_failure = ""
        self._usages: list[TokenUsage] = []
        self.rule: Rule = plan.rules[0]  # the step that is next, is under way, or ended the run
        self.under_way: Start | None = None
        self.tree = ""  # the files as the step first found them, kept over a crash or a fault
        self.head = ""  # the last commit that the tape names; one from 0.1.0 may name none
        self.standing: dict[str, str] = {}  # the steps that have passed, each with the commit that it saw
        self.committers: set[str] = set()
        self.outcome: Outcome | None = None
        self.outputs = dict.fromkeys(self.rules, "")
        self.starts = 0
        self.last_start: dict[str, int] = {}
        self.finished_ms: dict[str, int] = {}

    @property
    def due(self) -> str | None:
        return next((step for step in self._order if step not in self.standing), None)

    @property
    def feedback(self) -> str:
        """Why the run came back to this step, if it did."""
        return self._feedback.get(self.rule.step, "")

    @property
    def waiting(self) -> bool:
        return self.under_way is not None and self.rule.type == "approval"

    def onward_from(self, step: str) -> list[str]:
        return self._order[self._order.index(step) :]

    @property
    def usage(self) -> TokenUsage:
        """The sum of what the harnesses reported."""
        return TokenUsage.total(self._usages)

    def expects(self, event: PipelineEvent) -> bool:
        match event:
            case Retry(step=""):
                return self.outcome == "failed"
            case Retry():
                return event.step in self.rules and event.step not in event.skips
            case Lapse():
                return True
            case Start():
                return self.outcome is None and event.step == self.due
            case Finish():
                return self.under_way is not None and event.step == self.under_way.step

    def apply(self, event: PipelineEvent) -> Verdict | None:
        match event:
            case Retry():
                self._retry(event)
            case Lapse():
                self._drop(event.steps)
                if self.waiting:  # the person was shown what no longer holds
                    self.under_way = None
                if not self.under_way and not self.outcome:
                    self._turn_to(self.due)
            case Start():
                self._turn_to(event.step)
                self.under_way, self.tree, self.head = event, self.tree or event.tree, event.head or self.head
                self.starts += 1
                self.last_start[event.step] = self.starts
            case Finish():
                return self._finish(event)
        return None

    def _turn_to(self, step: str | None) -> None:
        if step and step != self.rule.step:
            self.rule, self.tree = self.rules[step], ""

    def _drop(self, steps: Iterable[str]) -> None:
        for step in steps:
            self.standing.pop(step, None)

    def _retry(self, retry: Retry) -> None:
        if retry.step:
            if self.outcome in ("failed", "rejected") and retry.step != self.rule.step:
                self._feedback[retry.step] = self._last_failure
            self._drop(again := self.onward_from(retry.step))
            for step in again:
                self._loops[step] = 0
            self.standing |= dict.fromkeys(retry.skips, self.head)
            self.under_way = None
        self.outcome = None
        self._turn_to(self.due)

    def _finish(self, finish: Finish) -> Verdict:
        self.under_way, self.outputs[finish.step] = None, finish.output
        self.head = finish.commit or finish.head or self.head
        self.finished_ms[finish.step] = finish.t
        if finish.commit:
            self.committers.add(finish.step)
        if finish.usage:
            self._usages.append(finish.usage)
        verdict = self._judge(finish)
        self.outcome = verdict.outcome
        if verdict.goto:
            self.rule, self.tree = self.rules[verdict.goto], ""
        return verdict

    def _judge(self, finish: Finish) -> Verdict:
        rule, failure = self.rule, finish.failure
        if not failure and not finish.parts and not matches(rule.pass_if, finish.output):
            failure = "its output does not match pass_if"
        if not failure:
            if not finish.stale:
                self._feedback.pop(rule.step, None)
                self.standing[rule.step] = self.head
            return Verdict(finish.t, rule.step, goto=self.due, outcome=None if self.due else "passed")
        report = f'The step "{rule.step}" failed: {failure}.\n\n{finish.output}'
        self._last_failure = "" if finish.fault else report
        # No change to the code would mend a server that is down, so a fault spends no loop.
        if rule.on_fail and not finish.fault and not finish.final:
            if self._loops[rule.step] < rule.max_loops:
                self._loops[rule.step] += 1
                self._feedback[rule.on_fail] = report
                self._drop(self.onward_from(rule.on_fail))
                return Verdict(finish.t, rule.step, failure, self.due, self._loops[rule.step])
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
