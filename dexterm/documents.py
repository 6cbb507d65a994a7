"""Settings and strategies as people write them: JSON or TOML, checked against a closed model."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from dexterm.core.strict_json import read_json
from dexterm.errors import DextermError

MAX_DOCUMENT_BYTES = 1_000_000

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


def load(model: type[Model], path: Path) -> Model:
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise DextermError(f"{path} is over {MAX_DOCUMENT_BYTES:,} bytes.", "Is it the right file?")
    language, parse = ("JSON", read_json) if path.suffix.lower() == ".json" else ("TOML", tomllib.loads)
    try:
        values = parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise DextermError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise DextermError(f"{path} is not {language}: {error}", "Correct it, and try again.") from None
    return check(model, values, path)


def load_or_default(model: type[Model], path: Path) -> Model:
    return load(model, path) if path.exists() else model()
