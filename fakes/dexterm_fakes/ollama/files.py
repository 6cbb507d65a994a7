"""Script files, and the line reader that tapes and recordings share."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from dexterm_fakes.ollama.models import Model
from dexterm_fakes.ollama.replies import Embedding, Reply

T = TypeVar("T")


class BadFile(ValueError):
    """A file that cannot be used, with the place and the cause."""


@dataclass
class ScriptFile:
    # The dataclasses inside take this over, so a mistyped key is refused at any depth.
    __pydantic_config__ = ConfigDict(extra="forbid")

    replies: list[Reply] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    embeddings: list[Embedding] = field(default_factory=list)
    any_model: bool = False


def read_script(path: Path) -> ScriptFile:
    with _reading(str(path)):
        return parse_script(path.read_bytes(), str(path))


def parse_script(data: bytes, place: str) -> ScriptFile:
    """JSON: a list of replies, or a whole `ScriptFile`. Text stands for a reply, and a list for a vector."""
    with _reading(place):
        value = json.loads(data)
        value = {"replies": value} if isinstance(value, list) else value
        if not isinstance(value, dict):
            raise BadFile(f"{place}: it must be a list of replies, or an object that holds them")
        for name, short, key in (("replies", str, "text"), ("embeddings", list, "vector")):
            if isinstance(value.get(name), list):
                value[name] = [{key: each} if isinstance(each, short) else each for each in value[name]]
        return TypeAdapter(ScriptFile).validate_python(value)


def read_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file, with the words that name its place."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with _reading(str(path)), opener(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                place = f"{path}, line {number}"
                with _reading(place):
                    value = json.loads(line)
                if not isinstance(value, dict):
                    raise BadFile(f"{place}: expected a JSON object")
                yield place, value


def checked(adapter: TypeAdapter[T], value: Any, place: str) -> T:
    with _reading(place):
        return adapter.validate_python(value)


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except BadFile:
        raise
    except ValidationError as error:
        # A fault is a word or an object. pydantic tries both, and adds the one it tried to the path.
        first = min(error.errors(), key=lambda each: each["type"] == "dataclass_type")
        steps = [
            str(step) for before, step in pairwise(("", *first["loc"])) if before not in ("fault", "when")
        ]
        where = ".".join(steps) or "the top level"
        cause = "unknown key" if first["type"] == "unexpected_keyword_argument" else first["msg"]
        raise BadFile(f"{place}: {where}: {cause}") from None
    except UnicodeError:
        raise BadFile(
            f"{place}: not UTF-8 text. Save it as UTF-8, or end its name in .gz if gzipped"
        ) from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise BadFile(f"{place}: not valid JSON: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(f"{place}: cannot be read: {getattr(error, 'strerror', None) or error}") from None
