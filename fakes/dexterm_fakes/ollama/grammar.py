"""What Ollama 0.24 makes of a `format`.

The server turns a schema into a llama.cpp grammar, and the model's runner then reads that grammar. Either
step can fail, each in its own way. No grammar is built here: the schema is only searched for those failures.
"""

import logging
import re
from collections.abc import Iterator
from typing import Any

from dexterm_fakes.ollama import gojson
from dexterm_fakes.ollama.errors import RunnerFailed, ServerDied
from dexterm_fakes.ollama.faults import CRASHED
from dexterm_fakes.ollama.flaws import Flaw, Stage, key_flaws, pattern_flaws, repeat_flaws

_JSON_TYPES = ("string", "integer", "number", "boolean", "null", "array", "object")
# The names of the grammar's own rules pass for types too.
_KNOWN_TYPES = (*_JSON_TYPES, "value", "char", "uuid", "decimal-part", "integral-part")
_KNOWN_FORMAT = re.compile("uuid[1-5]?|date|time|date-time")
_INT32_MAX, _INT64_MIN, _INT64_MAX = 2**31 - 1, -(2**63), 2**63 - 1
_LONG_BOUND = 2 * 10**15
_log = logging.getLogger("dexterm_fakes")


def check_format(format: Any) -> None:
    """Fail as Ollama does. Its answers never name the cause, so that is logged."""
    if not isinstance(format, dict):
        if format not in (None, "", "json"):
            shown = gojson.quote(gojson.dumps(format))
            raise RunnerFailed(500, f'invalid format: {shown}; expected "json" or a valid JSON Schema object')
        return
    if not (flaw := _first_flaw(format)):
        return
    _log.warning("Ollama 0.24 fails on this format, because of %s.", flaw.cause)
    if flaw.stage in (Stage.KILLS_SERVER, Stage.HANGS_RUNNER):
        raise ServerDied
    raise RunnerFailed(500, CRASHED if flaw.stage is Stage.KILLS_RUNNER else "invalid JSON schema in format")


def _first_flaw(schema: dict[str, Any]) -> Flaw | None:
    search = _Search(schema)
    found: list[Flaw] = []
    try:
        found.extend(search.resolve_refs(schema))
        found.extend(search.visit(schema, ()))
    except (TypeError, RecursionError) as error:
        # The conversion stops here, but a flaw that came before may already have killed the server.
        found.append(Flaw(Stage.REFUSED, str(error)))
    return min(found, key=lambda flaw: flaw.stage, default=None)


class _Search:
    def __init__(self, root: dict[str, Any]) -> None:
        self.root = root
        self.targets: dict[str, Any] = {}
        self.visited: set[str] = set()

    def resolve_refs(self, node: Any) -> Iterator[Flaw]:
        """Any key called $ref counts, even a property's name, and whatever stands beside it is skipped."""
        if isinstance(node, dict) and "$ref" in node:
            ref = _text(node, "$ref")
            try:
                self.targets[ref] = self._follow(ref)
            except (LookupError, TypeError, ValueError):
                yield Flaw(Stage.REFUSED, f"the $ref {ref}, which must begin with #/ and lead to a schema")
        elif isinstance(node, dict | list):
            for part in _members(node):
                yield from self.resolve_refs(part)

    def _follow(self, ref: str) -> Any:
        if not ref.startswith("#/"):
            raise ValueError(ref)
        place: Any = self.root
        for step in ref.split("/")[1:]:
            place = place[int(step) if isinstance(place, list) else step]
        return place

    def visit(self, schema: Any, leading: tuple[str, ...]) -> Iterator[Flaw]:
        """`leading` holds the references that have been entered since the last character of output."""
        if schema in (None, [], {}):
            return
        if not isinstance(schema, dict):
            yield Flaw(Stage.REFUSED, f"{gojson.dumps(schema)} in the place of a schema")
            return
        format = _text(schema, "format") if "format" in schema else ""
        if "$ref" in schema:
            yield from self._reference(_text(schema, "$ref"), leading)
        elif "oneOf" in schema or "anyOf" in schema:
            yield from self._union(schema.get("oneOf", schema.get("anyOf")), leading)
        elif isinstance(kinds := schema.get("type"), list):
            yield from self._union([schema | {"type": kind} for kind in kinds], leading)
        elif "const" not in schema and "enum" not in schema:
            yield from self._typed(schema, kinds, format)

    def _reference(self, ref: str, leading: tuple[str, ...]) -> Iterator[Flaw]:
        if ref in leading:
            yield Flaw(Stage.KILLS_RUNNER, f"{ref}, which begins with itself")
        elif ref not in self.visited:
            self.visited.add(ref)
            yield from self.visit(self.targets.get(ref), (*leading, ref))

    def _union(self, choices: Any, leading: tuple[str, ...]) -> Iterator[Flaw]:
        if not isinstance(choices, list):
            raise TypeError("an anyOf or oneOf that is not a list")
        if not choices:
            yield Flaw(Stage.KILLS_RUNNER, "an empty list of choices")
        for choice in choices:
            yield from self.visit(choice, leading)

    def _typed(self, schema: dict[str, Any], kind: Any, format: str) -> Iterator[Flaw]:
        others = schema.get("additionalProperties", True)
        if kind in (None, "object") and ("properties" in schema or others is not True):
            yield from self._object(schema)
        elif kind in (None, "object", "string") and "allOf" in schema:
            for part in _members(schema["allOf"]):
                is_union = isinstance(part, dict) and "anyOf" in part
                for component in _members(part["anyOf"]) if is_union else [part]:
                    yield from self._component(component)
        elif kind in (None, "array") and ("items" in schema or "prefixItems" in schema):
            yield from self._array(schema)
        elif kind in (None, "string") and "pattern" in schema:
            yield from pattern_flaws(_text(schema, "pattern"))
        elif kind in (None, "string") and _KNOWN_FORMAT.fullmatch(format):
            return
        elif kind == "string":
            yield from repeat_flaws(_size(schema, "minLength") or 0, _size(schema, "maxLength"))
        elif kind == "integer":
            yield from _range_flaws(schema, is_whole_reply=schema is self.root)
        elif kind not in _KNOWN_TYPES:
            yield Flaw(Stage.REFUSED, f"{gojson.dumps(schema)[:200]}, which has no type that it knows")

    def _object(self, schema: dict[str, Any]) -> Iterator[Flaw]:
        properties, others = schema.get("properties"), schema.get("additionalProperties")
        for part in _members(properties):
            yield from self.visit(part, ())
        if isinstance(others, dict):
            yield from self.visit(others, ())
        if (others is True or isinstance(others, dict)) and isinstance(properties, dict):
            yield from key_flaws(list(properties))

    def _component(self, part: Any) -> Iterator[Flaw]:
        """Of the parts of an allOf, only their properties are read."""
        followed = set()
        while isinstance(part, dict) and "$ref" in part:
            if (ref := _text(part, "$ref")) in followed:
                yield Flaw(Stage.KILLS_SERVER, f"{ref}, which is nothing but itself")
                return
            followed.add(ref)
            part = self.targets.get(ref)
        for each in _members(part.get("properties")) if isinstance(part, dict) else []:
            yield from self.visit(each, ())

    def _array(self, schema: dict[str, Any]) -> Iterator[Flaw]:
        items = schema.get("items", schema.get("prefixItems"))
        for item in items if isinstance(items, list) else [items]:
            yield from self.visit(item, ())
        if isinstance(items, list):
            return
        least = _size(schema, "minItems") or 0
        most = _size(schema, "maxItems") if type(schema.get("maxItems")) is int else None
        # The first item stands apart, so only the others are repeats.
        if most != 0:
            yield from repeat_flaws(least and least - 1, most and most - 1)


def _range_flaws(schema: dict[str, Any], *, is_whole_reply: bool) -> Iterator[Flaw]:
    """The ends of 64 bits stand for no bound, and an open range has room for 16 digits."""
    given = _bound(schema, "minimum", 1), _bound(schema, "maximum", -1)
    if given == (None, None):
        return
    low = _INT64_MIN if given[0] is None else given[0]
    high = _INT64_MAX if given[1] is None else given[1]
    if (low <= -_INT64_MAX and high == _INT64_MAX) or high == _INT64_MIN:
        raise TypeError("an integer bound at the very end of 64 bits")
    if (high == _INT64_MAX and low >= _LONG_BOUND) or (low == _INT64_MIN and high <= -_LONG_BOUND):
        yield Flaw(Stage.HANGS_RUNNER, "an open range of integers that are all very long")
    if is_whole_reply and 0 <= high < low <= 9:
        yield Flaw(Stage.KILLS_RUNNER, "a range that holds no integer")


def _bound(schema: dict[str, Any], name: str, inward: int) -> int | None:
    key, step = (name, 0) if name in schema else (f"exclusive{name.title()}", inward)
    if key not in schema:
        return None
    if type(schema[key]) not in (int, float):
        raise TypeError(f"an integer's {key} that is not a number")
    return _wrapped(_wrapped(schema[key], 64) + step, 64)


def _size(schema: dict[str, Any], key: str) -> int | None:
    if key not in schema:
        return None
    if not isinstance(schema[key], int | float):
        raise TypeError(f"a {key} that is not a number")
    size = _wrapped(schema[key], 32)
    return None if size == _INT32_MAX and key.startswith("max") else size


def _wrapped(number: float, bits: int) -> int:
    """The number as C++ casts it: a whole one wraps around, and a float out of range becomes the least."""
    half: int = 2 ** (bits - 1)
    if isinstance(number, float) and abs(number) >= half:
        return -half
    return (int(number) + half) % (2 * half) - half


def _text(schema: dict[str, Any], key: str) -> str:
    if not isinstance(value := schema[key], str):
        raise TypeError(f"a {key} that is not a string")
    return value


def _members(value: Any) -> list[Any]:
    """As llama.cpp's JSON library loops: over a list, an object's values, nothing, or a lone value."""
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list):
        return value
    return [] if value is None else [value]
