"""Strategies as TOML text."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel

from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError, UsageError
from dexterm.home import folder, write_private


def fields(model: BaseModel, prefix: str = "") -> dict[str, Any]:
    """Every value by its dotted name, as a person would write it. None is a bound that is not checked."""
    found: dict[str, Any] = {}
    for name, value in model:
        if isinstance(value, BaseModel):
            found |= fields(value, f"{name}.")
        else:
            found[prefix + name] = _as_written(value)
    return found


def unset(field: str) -> str:
    """What it is called when this field has no value."""
    return "not checked" if field.startswith(("entry.", "prefer.")) else "unset"


def cuts(strategy: Strategy) -> dict[str, float | None]:
    """Each question's `min_confidence`, by the key that `--set` takes."""
    questions = enumerate(strategy.questions)
    return {f"questions.{index}.min_confidence": question.min_confidence for index, question in questions}


def place_of(values: Any, field: str) -> tuple[Any, str]:
    """The table that holds a dotted field, made if it is missing, and the field's name there."""
    *path, name = field.split(".")
    for part in path:
        values = values[int(part)] if part.isdigit() else values.setdefault(part, {})
    return values, name


def _as_written(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_written(each) for each in value]
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_none=True)
    if value is None or isinstance(value, str | int):
        return value
    return int(value) if value == int(value) and abs(value) < 2**53 else float(value)


def as_toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(as_toml(each) for each in value)}]"
    if isinstance(value, dict):
        pairs = (f"{name} = {as_toml(each)}" for name, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return str(tomlkit.item(value).as_string())


def filled_in(strategy: Strategy) -> str:
    lines, open_section = [], ""
    values = fields(strategy)
    questions = values.pop("questions")
    for field, value in values.items():
        section, _, name = field.rpartition(".")
        if section != open_section:
            lines += ["", f"[{section}]"]
            open_section = section
        lines.append(f"# {name} is {unset(field)}" if value is None else f"{name} = {as_toml(value)}")
    for question in questions:
        lines += ["", "[[questions]]", *(f"{name} = {as_toml(value)}" for name, value in question.items())]
    return "\n".join(lines) + "\n"


def with_values(text: str, values: Mapping[str, Any]) -> str:
    """Set fields in a strategy's text, keeping its comments and layout. None removes one."""
    document = tomlkit.parse(text.removesuffix("\n") + "\n")  # or a new key could join the last line
    for field, value in values.items():
        table, name = place_of(document, field)
        if value is None:
            del table[name]
        else:
            table[name] = tomlkit.value(as_toml(value))
    return tomlkit.dumps(document)


def new_strategy_path(name: str) -> Path:
    """Where one of the user's own would go. A name that is taken is refused."""
    name = name.removesuffix(".toml")
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UsageError("That is not a name for a strategy.", "Use up to 64 letters, digits, - and _.")
    if (path := folder("strategies") / f"{name}.toml").exists():
        raise DextermError(f"{path} already exists.", "Edit it, or choose another name.")
    return path


def save_strategy(strategy: Strategy, name: str, comment: str = "") -> Path:
    """Keep it as one of the user's own, with every field written out."""
    path = new_strategy_path(name)
    opening = "".join(f"# {line}\n" for line in comment.splitlines())
    write_private(path, opening + filled_in(strategy.model_copy(update={"name": path.stem})))
    return path
