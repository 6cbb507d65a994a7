"""A pipeline file: its steps, and the order in which they run."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dexterm.core.strategy import Closed
from dexterm.home.ai import ModelName

MAX_STEPS = 200


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _text(value: Any) -> Any:
    """`CI = true` and `PORT = 8080` are natural TOML, and mean their own spelling."""
    return str(value).lower() if isinstance(value, int | float) else value


def _storable(text: str) -> str:
    if re.search("[\0\ud800-\udfff]", text):
        raise ValueError("it holds a NUL, or bytes that are not UTF-8")
    return text


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]
VariableName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Text = Annotated[str, AfterValidator(_storable)]
Value = Annotated[Text, BeforeValidator(_text)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Environment = dict[VariableName, Value]
Seconds = Annotated[float, Field(gt=0, le=10**8)]
Tokens = Annotated[int, Field(ge=0, le=2**21)]
Permission = Literal["shell", "web"]


class _Step(Closed):
    id: Name
    after: Words = ()
    pass_if: Annotated[str, AfterValidator(_regex)] | None = None
    on_fail: Name | None = None
    max_loops: Annotated[int, Field(ge=0, le=100)] = 3
    once: bool = False

    template_field: ClassVar[str]

    @property
    def template(self) -> str:
        return str(getattr(self, self.template_field))


class _Work(_Step):
    timeout_s: Seconds = 1_800
    env: Environment = Field(default_factory=dict)
    pass_env: Words = ()


class ShellStep(_Work):
    type: Literal["shell"]
    command: Annotated[Text, Field(min_length=1)]
    test: bool | None = None
    baseline: bool | None = None

    template_field = "command"


class AgentStep(_Work):
    type: Literal["agent"]
    prompt: Annotated[Text, Field(min_length=1)]
    harness: Name
    model: ModelName | None = None
    max_output_tokens: Tokens | None = None
    files: Words = ()
    read_only: bool = False
    allow: Annotated[tuple[Permission, ...], BeforeValidator(_listed)] = ()

    template_field = "prompt"


class ApprovalStep(_Step):
    type: Literal["approval"]
    message: Text = "Go on?"
    timeout_s: Seconds | None = None
    needs_note: bool = False

    template_field = "message"


class PublishStep(_Work):
    type: Literal["publish"]
    remote: Annotated[Text, Field(min_length=1)] = "origin"
    title: Annotated[Text, Field(min_length=1)] = "{{issue.key}}: {{issue.title}}"
    body: Text = "{{issue.description | truncate:30000}}"
    gh_flags: Words = ()

    @property
    def template(self) -> str:
        return "\n".join([self.remote, self.title, self.body])


WorkStep = ShellStep | AgentStep | PublishStep
Step = WorkStep | ApprovalStep


def _typed(step: Any) -> Any:
    if isinstance(step, dict) and step.get("type") not in ("shell", "agent", "approval", "publish"):
        raise ValueError('a step needs type = "shell", "agent", "approval" or "publish"')
    return step


class Pipeline(Closed):
    name: Text = ""
    vars: dict[Name, Value] = Field(default_factory=dict)
    env: Environment = Field(default_factory=dict)
    setup: Text = ""
    steps: tuple[Annotated[Step, Field(discriminator="type"), BeforeValidator(_typed)], ...]

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        ids = [step.id for step in self.steps]
        if not 1 <= len(ids) <= MAX_STEPS:
            raise ValueError(f"a pipeline has from 1 to {MAX_STEPS} steps")
        for step in self.steps:
            if ids.count(step.id) > 1:
                raise ValueError(f'two steps have the id "{step.id}"')
            for other in (*step.after, step.on_fail or step.id):
                if other not in ids:
                    raise ValueError(f'step "{step.id}" names "{other}", and the steps are {", ".join(ids)}')
            if "max_loops" in step.model_fields_set and not step.on_fail:
                raise ValueError(f'step "{step.id}" has max_loops, but no on_fail to loop back to')
        earlier = set()
        for step in self.ordered():
            earlier.add(step.id)
            if step.on_fail and step.on_fail not in earlier:
                raise ValueError(f'step "{step.id}" loops back to "{step.on_fail}", which runs after it')
        return self

    def ordered(self) -> list[Step]:
        """Each step follows those in its `after`. Where that leaves a choice, the file's order decides."""
        graph = TopologicalSorter({step.id: step.after for step in self.steps})
        try:
            graph.prepare()
        except CycleError as error:
            raise ValueError(f"`after` makes a cycle: {' → '.join(error.args[1])}") from None
        order: list[Step] = []
        ready: set[str] = set()
        while graph.is_active():
            ready.update(graph.get_ready())
            order.append(first := next(step for step in self.steps if step.id in ready))
            ready.remove(first.id)
            graph.done(first.id)
        return order
