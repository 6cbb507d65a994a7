"""The task that a run works on, from flags or from a file."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from dexterm.errors import DextermError
from dexterm.home.documents import check, load, read_text
from dexterm.pipeline.definition import Value
from dexterm.pipeline.environment import without_colours

_KEYED_TITLE = re.compile(r"\[?([A-Z][A-Z0-9]*-\d+)(?:\]:?|:|\s+[-–—])\s*(.+)")


def _one_line(value: Any) -> Any:
    return " ".join(without_colours(value).split()) if isinstance(value, str) else value


def _plain_newlines(value: Any) -> Any:
    return value.replace("\r\n", "\n") if isinstance(value, str) else "" if value is None else value


class Issue(BaseModel):
    """Open, so that a tracker's export works as it is: GitHub's has `number` and `body`."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, defer_build=True)

    key: Annotated[Value, BeforeValidator(_one_line)] = Field(
        "", validation_alias=AliasChoices("key", "number"), max_length=200
    )
    title: Annotated[Value, BeforeValidator(_one_line)] = Field(min_length=1, max_length=1_000)
    description: Annotated[Value, BeforeValidator(_plain_newlines)] = Field(
        "", validation_alias=AliasChoices("description", "body")
    )


def read_issue(path: Path) -> Issue:
    """JSON or TOML with the three fields; or text, whose first line is the title."""
    issue = load(Issue, path) if path.suffix.lower() in (".json", ".toml") else _from_text(path)
    return issue if issue.key else issue.model_copy(update={"key": path.stem})


def _from_text(path: Path) -> Issue:
    heading, _, description = read_text(path).strip().partition("\n")
    if not re.search(r"\w", heading):
        cause = f"{path} does not begin with a title."
        raise DextermError(cause, "Put the title on the first line, and the description under it.")
    title = re.sub(r"^#+\s+", "", _one_line(heading))
    key, title = keyed.groups() if (keyed := _KEYED_TITLE.fullmatch(title)) else ("", title)
    description = re.sub(r"\A(=+|-+)[ \t]*(\n|\Z)", "", description)  # a heading's underline
    return check(Issue, {"key": key, "title": title, "description": description}, path)
