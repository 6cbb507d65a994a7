"""The lines of a pipeline's tape. They hold its control flow and outputs, and no command or variable."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from dexterm.core.events import Line

HOLDS = "pipeline"
Outcome = Literal["passed", "failed", "rejected"]


class Rule(Struct, frozen=True, omit_defaults=True):
    """All that control flow needs to know of a step."""

    step: str
    type: str
    pass_if: str | None = None
    on_fail: str | None = None
    max_loops: int = 0


class TokenUsage(Struct, frozen=True, omit_defaults=True):
    """None is unknown."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    @classmethod
    def total(cls, usages: Sequence["TokenUsage"]) -> "TokenUsage":
        inputs = sum(each.input_tokens or 0 for each in usages)
        outputs = sum(each.output_tokens or 0 for each in usages)
        costs = [each.cost_usd for each in usages if each.cost_usd is not None]
        return cls(inputs or None, outputs or None, sum(costs) if costs else None)


class Plan(Line, frozen=True):
    """The steps, in the order in which they run."""

    rules: tuple[Rule, ...]


class Start(Line, frozen=True):
    """A step begins. `head` is the commit that it found, and `tree` names that commit's files for a coder."""

    step: str
    by: str = ""
    tree: str = ""
    message: str = ""
    head: str = ""


class Finish(Line, frozen=True):
    """What came of a step. `failure` is empty if it did its work; `fault` blames the set-up, not the work.

    `commit` is the one that it made, and `head` the one that a person approved.
    `parts` counts the answers in a review's output, if there are several:
    each has been held to `pass_if`. A `stale` result is of a commit that changed meanwhile, and a `final`
    rejection does not loop back.
    """

    step: str
    output: str = ""
    failure: str = ""
    fault: bool = False
    commit: str = ""
    usage: TokenUsage | None = None
    parts: int = 0
    stale: bool = False
    final: bool = False
    head: str = ""


class Lapse(Line, frozen=True):
    """The results of these steps no longer hold, so they are due again."""

    steps: tuple[str, ...]
    why: str = ""


class Retry(Line, frozen=True):
    """The user resumed a run that had failed, or sent any run to `step`, past the steps in `skips`."""

    step: str = ""
    skips: tuple[str, ...] = ()


class Verdict(Line, frozen=True):
    """What the rules made of a finish: on to the step `goto`, or the run's `outcome`."""

    step: str
    failure: str = ""
    goto: str | None = None
    loop: int = 0
    outcome: Outcome | None = None


PipelineEvent = Start | Finish | Lapse | Retry
PipelineLine = Plan | PipelineEvent | Verdict
