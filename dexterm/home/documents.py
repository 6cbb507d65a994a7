"""Settings and strategies as people write them: JSON or TOML, checked against a closed model."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from dexterm.core.strict_json import read_json
from dexterm.errors import DextermError

MAX_DOCUMENT_BYTES = 1_000_000
MAX_DEPTH = 32

# tomllib's time and memory grow with the square of a dotted key's parts, so a long one must not reach it.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?>[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}){{{MAX_DEPTH}}}", re.MULTILINE)

Model = TypeVar("Model", bound=BaseModel)


def check(model: type[Model], values: Any, source: object) -> Model:
    """Validate `values`, or name each field of `source` that is wrong."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'the whole'}: "
            + ("no such field" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in error.errors()[:10]
        ]
        cause = "; ".join(problems).replace("Value error, ", "")
        raise DextermError(f"{source} is not valid. {cause}", "Correct or remove what is named.") from None


def read_text(path: Path, max_bytes: int = MAX_DOCUMENT_BYTES) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(max_bytes + 1)  # a pipe has no size to ask for
    except UnicodeDecodeError:
        raise DextermError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    if len(text.encode()) > max_bytes:
        raise DextermError(f"{path} is over {max_bytes:,} bytes.", "Is it the right file?")
    return text


def _nests_within(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    inner = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_nests_within(each, levels - 1) for each in inner)


def read_values(path: Path) -> Any:
    text = read_text(path)
    language, parse = ("JSON", read_json) if path.suffix.lower() == ".json" else ("TOML", tomllib.loads)
    too_deep = DextermError(f"{path} is nested over {MAX_DEPTH} levels deep.", "Is it the right file?")
    if language == "TOML" and _DEEP_KEY.search(text):
        raise too_deep
    try:
        values = parse(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise DextermError(f"{path} is not {language}: {error}", "Correct it, and try again.") from None
    if not _nests_within(values, MAX_DEPTH):
        raise too_deep
    return values


def load(model: type[Model], path: Path) -> Model:
    return check(model, read_values(path), path)


def load_or_default(model: type[Model], path: Path) -> Model:
    """Only a missing file means the defaults. A broken link may have led to stricter settings."""
    try:
        return load(model, path) if os.path.lexists(path) else model()
    except OSError as error:
        raise DextermError(f"{path} cannot be read: {error.strerror}.", "Restore it, or remove it.") from None
