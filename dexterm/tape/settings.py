"""A strategy or the runner's caps as a tape holds them, so that a new default changes no tape's meaning."""

from functools import cache
from typing import Any, get_args

from pydantic import BaseModel

# Each field that came after the first release, with the value that acts as a build without it did.
# A field that may be unset needs no entry. tests/released fails if any other is missing here.
BEFORE_IT_EXISTED: dict[str, Any] = {
    "entry.mayhem": "allow",
    "adds": [],
    "exits.followed_sell": False,
    "reentry.cooldown_s": 60,
    "questions": [],
    "decision.by": "model",
    "decision.facts": [],
}


def written(settings: BaseModel) -> dict[str, Any]:
    """Defaults are spelled out. What is unset is left out, so that an older build can still read it."""
    return settings.model_dump(mode="json", exclude_none=True)


def as_meant(model: type[BaseModel], stored: Any, prefix: str = "") -> Any:
    """`stored` with each field that it lacks set to what the lack meant. The caller validates it."""
    if not isinstance(stored, dict):
        return stored
    sections, when_missing = _meanings(model, prefix)
    values = when_missing | stored
    for name, section in sections.items():
        values[name] = as_meant(section, values.get(name, {}), f"{prefix}{name}.")
    return values


@cache
def _meanings(model: type[BaseModel], prefix: str) -> tuple[dict[str, type[BaseModel]], dict[str, Any]]:
    """The model's sections, and the value of each missing field that its default would not give."""
    sections, when_missing = {}, {}
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            sections[name] = type(field.default)
        elif prefix + name in BEFORE_IT_EXISTED:
            when_missing[name] = BEFORE_IT_EXISTED[prefix + name]
        elif field.default is not None and type(None) in get_args(field.annotation):
            when_missing[name] = None
    return sections, when_missing
