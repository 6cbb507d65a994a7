"""A local model's reply, which is one JSON object, and the decision line that it becomes."""

import json
import re
from contextlib import suppress

from dexterm.core.decision import MARK, MAX_DECISION_CHARS
from dexterm.core.prompts import Example
from dexterm.core.strict_json import read_json
from dexterm.engines.engine import Json

MAX_COMMENT_CHARS = 120
COMMENT_SCHEMA = {"type": "string", "maxLength": MAX_COMMENT_CHARS}
_OPENING = re.compile(r'\s*\{\s*"decision"\s*:\s*(?=\{)')
_DECODER = json.JSONDecoder()


def closed_decision(content: str) -> str | None:
    """The decision line, as soon as the object that opens the reply has closed."""
    content = content[: 2 * MAX_DECISION_CHARS]  # it is read again at every closing brace
    if opening := _OPENING.match(content):
        with suppress(ValueError, RecursionError):
            _, end = _DECODER.raw_decode(content, opening.end())
            return f"{MARK} " + re.sub(r"[\r\n]", " ", content[opening.end() : end])
    return None


def _fields(content: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(whole := read_json(content), dict):
            return whole
    return {}


def without_opening(content: str) -> str:
    """A whole reply from a server that ignored the schema. Its prose must not pass for a decision line."""
    if isinstance(decision := _fields(content).get("decision"), dict):
        return f"{MARK} {json.dumps(decision)}"
    return f"(no decision) {' '.join(content.split())}" if content.strip() else ""


def as_answered(example: Example) -> str:
    if example.decision is None:
        return example.comment
    # Without spaces, which the model would copy and pay a token for.
    return json.dumps({"decision": example.decision, "comment": example.comment}, separators=(",", ":"))


def comment_in(content: str) -> str:
    return comment if isinstance(comment := _fields(content).get("comment"), str) else ""
