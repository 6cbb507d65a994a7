"""Values that fit a JSON schema, as Ollama's sampling grammar would force them to."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from dexterm_fakes.ollama.patterns import matching

_MAX_DEPTH = 24
_MAX_REPEATS = 2000
_LARGE = 1_000_000
_FORMATS = {
    "date": "{year}-01-01",
    "time": "12:{n:02}:00Z",
    "date-time": "{year}-01-01T12:00:00Z",
    "duration": "PT{n}S",
    "email": "simulated{n}@example.com",
    "hostname": "simulated{n}.example.com",
    "uri": "https://example.com/{n}",
    "ipv4": "192.0.2.{n}",
    "ipvanyaddress": "192.0.2.{n}",
    "ipv6": "2001:db8::{n}",
    "uuid": "00000000-0000-4000-8000-{n:012}",
    "uuid4": "00000000-0000-4000-8000-{n:012}",
}
_IMPLIED_TYPES = {
    "properties": "object",
    "items": "array",
    "prefixItems": "array",
    "pattern": "string",
    "format": "string",
}


@dataclass(frozen=True)
class Taste:
    """How to choose where the schema leaves a choice: `words` among constants, best first; the largest
    numbers or modest ones; `wishes` for properties of those names, as far as the schema allows."""

    words: Sequence[str] = ()
    largest: bool = False
    wishes: Mapping[str, Any] = field(default_factory=dict)

    def rank(self, value: Any) -> tuple[int, bool]:
        parts = value.values() if isinstance(value, dict) else [value]
        places = [self.words.index(part) for part in parts if part in self.words]
        return min(places, default=len(self.words)), value is None


def sample(schema: Mapping[str, Any], taste: Taste | None = None) -> Any:
    return _Sampler(schema, taste or Taste()).value(schema, None, ())


@dataclass(frozen=True)
class _Sampler:
    """Each `variant` gives another value, for the items of a set."""

    root: Mapping[str, Any]
    taste: Taste
    variant: int = 0

    def value(self, schema: Any, wish: Any, open_refs: tuple[str, ...]) -> Any:
        try:
            return self.fitting(schema, wish, open_refs)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, re.error):
            # Ollama passes over much that is malformed, and lets the model write any object there.
            return {}

    def fitting(self, schema: Any, wish: Any, open_refs: tuple[str, ...]) -> Any:
        if isinstance(schema, bool) or len(open_refs) > _MAX_DEPTH:
            return None
        if (ref := schema.get("$ref")) is not None:
            return None if ref in open_refs else self.value(self.resolve(ref), wish, (*open_refs, ref))
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return min((self.value(each, wish, open_refs) for each in choices), key=self.taste.rank)
        if "const" in schema or "enum" in schema:
            ranked = sorted(schema.get("enum") or [schema.get("const")], key=self.taste.rank)
            return ranked[self.variant % len(ranked)]
        if "allOf" in schema:
            parts = [self.value(each, wish, open_refs) for each in schema["allOf"]]
            objects = [part for part in parts if isinstance(part, dict)]
            return {key: each for part in objects for key, each in part.items()} or parts[0]
        implied = next((kind for key, kind in _IMPLIED_TYPES.items() if key in schema), None)
        kind = schema.get("type", implied or "string")
        if isinstance(kind, list):
            return self.value({"anyOf": [{**schema, "type": each} for each in kind]}, wish, open_refs)
        return self.typed(kind, schema, wish, open_refs)

    def typed(self, kind: str, schema: Any, wish: Any, open_refs: tuple[str, ...]) -> Any:
        match kind:
            case "object":
                return self.properties(schema, open_refs)
            case "array":
                return self.items(schema, open_refs)
            case "string":
                return _string(schema, wish if isinstance(wish, str) else "simulated", self.variant)
            case "integer" | "number":
                usual = _LARGE if self.taste.largest else 1
                wish = wish if type(wish) in (int, float) else usual
                return _number(schema, wish, kind == "integer", self.variant)
        return {"boolean": self.taste.largest, "null": None}[kind]

    def properties(self, schema: Any, open_refs: tuple[str, ...]) -> dict[str, Any]:
        declared, required = schema.get("properties", {}), schema.get("required")
        required = required if isinstance(required, list) else []
        values = {
            name: self.value(declared[name], self.taste.wishes.get(name), open_refs)
            for name in sorted(declared, key=lambda name: name not in required)
        }
        return {name: each for name, each in values.items() if name in required or each is not None}

    def items(self, schema: Any, open_refs: tuple[str, ...]) -> list[Any]:
        items = schema.get("prefixItems", schema.get("items", {}))
        if isinstance(items, list):
            return [self.value(each, None, open_refs) for each in items]
        item = self.value(items, None, open_refs)
        size = _size(schema, "Items", 0 if item is None else 1)
        if size * len(str(item)) > _LARGE:
            raise ValueError("nested arrays multiply past any window")
        if schema.get("uniqueItems") and size > 1 and not self.variant:
            return [replace(self, variant=n).value(items, None, open_refs) for n in range(size)]
        return [item] * size

    def resolve(self, ref: str) -> Any:
        place: Any = self.root
        for step in ref.removeprefix("#").split("/")[ref.startswith("#") :]:
            place = place[int(step) if isinstance(place, list) else step]
        return place


def _size(schema: Any, of: str, usual: int) -> int:
    size: int = min(max(usual, schema.get(f"min{of}", 0)), schema.get(f"max{of}", math.inf))
    if size > max(usual, _MAX_REPEATS):
        raise ValueError(size)
    return size


def _string(schema: Any, wish: str, variant: int) -> str:
    if "pattern" in schema:
        return matching(schema["pattern"])
    if form := _FORMATS.get(schema.get("format")):
        return form.format(n=variant, year=2024 + variant)
    wish = f"{variant} {wish}" if variant else wish
    size = _size(schema, "Length", len(wish))
    return wish.ljust(size, ".")[:size]


def _number(schema: Any, wish: float, whole: bool, variant: int) -> float:
    step = 1 if whole else 0.001
    low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + step)
    high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - step)
    value: float = min(max(wish, low), high)
    multiple = schema.get("multipleOf")
    has_multiple = type(multiple) in (int, float) and multiple > 0
    if not (whole or has_multiple or variant):
        return value
    unit = Fraction(str(multiple if has_multiple else step))
    unit = Fraction(unit.numerator) if whole else unit
    count = math.floor(Fraction(str(value)) / unit)
    if float(count * unit) < low:
        count += 1
    count += variant if float((count + variant) * unit) <= high else -variant
    return int(count * unit) if whole else float(count * unit)
