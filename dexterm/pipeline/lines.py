"""The lines of a pipeline's tape. They hold its control flow and outputs, and no command or variable."""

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


class Usage(Struct, frozen=True, omit_defaults=True):
    """None is unknown."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class Plan(Line, frozen=True):
    """The steps, in the order in which they run."""

    rules: tuple[Rule, ...]


class Start(Line, frozen=True):
    """A step begins. `tree` is git's name for the files that a coding step found."""

    step: str
    by: str = ""
    tree: str = ""
    message: str = ""


class Finish(Line, frozen=True):
    """What came of a step. `failure` is empty if it did its work; `fault` blames the set-up, not the work."""

    step: str
    output: str = ""
    failure: str = ""
    fault: bool = False
    commit: str = ""
    usage: Usage | None = None


class Retry(Line, frozen=True):
    """The user resumed a run that had failed."""


class Verdict(Line, frozen=True):
    """What the rules made of a finish: on to the step `goto`, or the run's `outcome`."""

    step: str
    failure: str = ""
    goto: str | None = None
    loop: int = 0
    outcome: Outcome | None = None


PipelineEvent = Start | Finish | Retry
PipelineLine = Plan | PipelineEvent | Verdict
