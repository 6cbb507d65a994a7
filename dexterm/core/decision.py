"""The one parser of a model's reply, and the grammar derived from the same models."""

import re
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, TypeAdapter, ValidationError

from dexterm.core.events import Phase
from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Closed, Share
from dexterm.core.strict_json import read_json

MARK = "DECISION"
MAX_DECISION_CHARS = 1_000
# Hosted models like to dress the line in Markdown.
_LINE = re.compile(rf"^[ \t*`]*{MARK}\b[ \t*`:]*(.*)$", re.MULTILINE)


class Enter(Closed):
    action: Literal["enter"]
    size_pct: Share


class Pass(Closed):
    action: Literal["wait", "skip"]


class Keep(Closed):
    action: Literal["hold", "tighten"]


class Exit(Closed):
    action: Literal["exit"]
    sell_pct: Share = 100


Choice = Enter | Pass | Keep | Exit
_CHOICES: dict[Phase, Any] = {"candidate": Enter | Pass, "position": Keep | Exit}


class Malformed(ValueError):
    """The reply holds no valid decision."""


@cache
def _adapter(phase: Phase) -> TypeAdapter[Choice]:
    tagged: Any = Annotated[_CHOICES[phase], Field(discriminator="action")]
    return TypeAdapter(tagged)


@cache
def grammar(phase: Phase) -> dict[str, Any]:
    """The JSON Schema of the decisions that `parse` takes in this phase."""
    return {"anyOf": [model.model_json_schema() for model in get_args(_CHOICES[phase])]}


def split(text: str) -> tuple[str, str | None]:
    """A reply's comment, and what follows the mark on its last decision line."""
    lines = _LINE.findall(text)
    return _LINE.sub("", text).strip(), lines[-1].rstrip(" \t\r*`") if lines else None


@lru_cache(maxsize=16)  # code, and small models too, give the same few replies again and again
def parse(text: Untrusted, phase: Phase) -> Choice:
    _, decision = split(text.raw)
    if decision is None:
        raise Malformed(f"no {MARK} line" if text.raw.strip() else "the reply is empty")
    if len(decision) > MAX_DECISION_CHARS:
        raise Malformed(f"the decision is over {MAX_DECISION_CHARS} characters")
    try:
        choice = _adapter(phase).validate_json(decision, strict=True)
        read_json(decision)
    except ValidationError as error:
        problems = (f"{(p['loc'] or ['decision'])[-1]}: {p['msg']}" for p in error.errors())
        raise Malformed(Untrusted("; ".join(problems)).shown()) from None
    except ValueError as error:
        raise Malformed(Untrusted(str(error)).shown()) from None
    return choice
