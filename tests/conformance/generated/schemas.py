"""JSON schemas as pydantic and zod emit them, and as people write them by hand."""

import datetime
import decimal
import enum
import ipaddress
import json
import pathlib
import uuid
from typing import Annotated, Any, Literal

import pydantic
from hypothesis import strategies as st
from pydantic import Field

NAMES = st.sampled_from([
    "name", "age", "items", "type", "value", "a", "b", "first_name", "first-name", "properties", "root",
    "space", "string", "größe", "名前", "a b", 'a"b', "a\\b", "a]", "$ref", "format", "",
])  # fmt: skip
COMMON_PATTERNS = [
    r"^\d{5}$", r"^[0-9]{5}$", r"^[a-z]+$", r"^\w+@\w+\.\w+$", r"^[A-Z]{2,3}$", r"^\+?[1-9][0-9]{7,14}$",
    r"^#[0-9a-fA-F]{6}$", r"^(yes|no)$", r"^(?:a|b)c$", r"^https?://.+$", r"[a-z]+", r"^v[0-9]+\.[0-9]+$",
    r"^[\w-]+$", r"^[^\s]+$", r"^[a-z0-9_\-]+$", r"^.{1,20}$", r"^[0-9]{4}-[0-9]{2}$", r"^\S+$", r"^a$|^b$",
]  # fmt: skip
_ATOMS = [
    "a", "bc", "-", " ", "é", '"', "/", ".", "[a-z]", "[^0-9]", "[.]", "[+-]", r"[\]]", r"[\d]", r"[\t\n]",
    r"[\.]", r"\d", r"\s", r"\.", r"\\", r"\/", r"\-", r"\n", r"\x41", r"\u00e9", r"\(", r"\$", r"\b",
]  # fmt: skip
_REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,3}", "{2,}", "{0}", "+?", "{,3}", "{3000}"]


def _sequences(atoms):
    pieces = st.tuples(atoms, st.sampled_from(_REPEATS)).map("".join)
    return st.lists(pieces, min_size=1, max_size=3).map("".join)


def _groups(inner):
    opening = st.sampled_from(["(", "(", "(", "(?:", "(?=", "(?P<n>"])
    choices = st.lists(_sequences(inner), min_size=1, max_size=2).map("|".join)
    return st.tuples(opening, choices, st.just(")")).map("".join)


_WELL_FORMED = _sequences(st.recursive(st.sampled_from(_ATOMS), _groups, max_leaves=3))
_MALFORMED = st.sampled_from(["", "(a", "a)", "[a", "a{", "a{x}", "a{1,2,3}", "*", "a|*", "()", "[]", "a]"])
PATTERNS = st.one_of(
    st.sampled_from(COMMON_PATTERNS), _WELL_FORMED.map("^{}$".format), _MALFORMED.map("^{}$".format)
)
SIZES = st.sampled_from([0, 1, 2, 10, 255, 2000, 2001, 5000])
BOUNDS = st.sampled_from([0, 1, -1, 5, 18, 100, -273, 2030, 2**31, 2**53 - 1, 0.5])


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Tree(pydantic.BaseModel):
    """A model that holds itself."""

    children: list["Tree"]
    parent: "Tree | None" = None


class Cat(pydantic.BaseModel):
    kind: Literal["cat"]


class Dog(pydantic.BaseModel):
    kind: Literal["dog"]


def _limited(kind, **limits):
    return st.fixed_dictionaries({}, optional=limits).map(lambda chosen: Annotated[kind, Field(**chosen)])


def _sized(kind):
    """Lengths the wrong way round hang the real server, so they are left to the few schemas made by hand."""
    pairs = st.lists(SIZES, min_size=2, max_size=2).map(sorted)
    return pairs.flatmap(
        lambda pair: _limited(kind, min_length=st.just(pair[0]), max_length=st.just(pair[1]))
    )


_PLAIN_TYPES = [
    str, int, float, bool, None, Any, bytes, dict, list, Colour, Tree, Literal["a", "b"], Literal[1],
    Literal['say "hi"', "a\\b", "a\nb"], datetime.date, datetime.datetime, datetime.time, datetime.timedelta,
    decimal.Decimal, uuid.UUID, pydantic.UUID4, pydantic.HttpUrl, pydantic.SecretStr, pydantic.JsonValue,
    pydantic.PositiveInt, pathlib.Path, ipaddress.IPv4Address, tuple[()],
    Annotated[Cat | Dog, Field(discriminator="kind")],
]  # fmt: skip
_WHOLE_BOUNDS = BOUNDS.map(int)
_LEAF_TYPES = st.one_of(
    st.sampled_from(_PLAIN_TYPES),
    st.sampled_from([str, int, float, bool]),
    _sized(str),
    _limited(str, pattern=st.sampled_from(COMMON_PATTERNS)),
    _limited(int, ge=_WHOLE_BOUNDS, gt=_WHOLE_BOUNDS, le=_WHOLE_BOUNDS, lt=_WHOLE_BOUNDS),
    _limited(float, ge=BOUNDS, lt=BOUNDS),
)


@st.composite
def _models(draw, types):
    fields = {}
    for number, alias in enumerate(draw(st.lists(NAMES.filter(bool), max_size=4, unique=True))):
        extras = draw(st.sampled_from([{}, {}, {"default": None}, {"description": "What it is"}]))
        fields[f"field{number}"] = (draw(types), Field(alias=alias, **extras))
    config = {"extra": draw(st.sampled_from(["ignore", "forbid", "allow"]))}
    return pydantic.create_model(draw(st.sampled_from(["Answer", "Item"])), __config__=config, **fields)


def _containers(types):
    return st.one_of(
        types.map(lambda each: list[each]),
        types.map(lambda each: dict[str, each]),
        types.map(lambda each: set[each]),
        types.map(lambda each: tuple[each, int]),
        types.filter(bool).map(lambda each: each | None),
        types.flatmap(lambda each: _sized(list[each])),
        _models(types),
    )


def _emitted(kind):
    """None where pydantic itself refuses the type, as it does a field that is named $ref."""
    try:
        return pydantic.TypeAdapter(kind).json_schema()
    except (KeyError, pydantic.PydanticUserError):
        return None


_TYPES = st.recursive(_LEAF_TYPES, _containers, max_leaves=3)
PYDANTIC = (_models(_TYPES) | _TYPES).map(_emitted).filter(lambda schema: schema is not None)


def _objects(parts, **optional):
    def build(properties):
        always = {"type": st.just("object"), "properties": st.just(properties)}
        return st.fixed_dictionaries(always, optional={"required": st.just(list(properties)), **optional})

    return st.dictionaries(NAMES, parts, min_size=1, max_size=3).flatmap(build)


_ZOD_TYPES = st.sampled_from(json.loads(pathlib.Path(__file__).with_name("zod.json").read_bytes()))
_ZOD_EXTRAS = {
    "additionalProperties": st.sampled_from([False, True, {}]),
    "$schema": st.just("http://json-schema.org/draft-07/schema#"),
}
ZOD = _ZOD_TYPES | _objects(_ZOD_TYPES, **_ZOD_EXTRAS)

_KINDS = ["string", "integer", "number", "boolean", "null", "array", "object"]
_REFS = ["#", "#/$defs/A", "#/definitions/A", "#/properties/a", "#/$defs/missing", "other.json"]


def _keywords(parts):
    several = st.lists(parts, max_size=2)
    values = {
        **dict.fromkeys(["minimum", "maximum"], BOUNDS),
        **dict.fromkeys(["exclusiveMinimum", "exclusiveMaximum"], BOUNDS | st.booleans()),
        **dict.fromkeys(["minLength", "maxLength", "minItems", "maxItems"], SIZES),
        **dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], several),
        **dict.fromkeys(["items", "additionalProperties", "not"], parts | st.booleans()),
        **dict.fromkeys(["$defs", "definitions"], st.fixed_dictionaries({"A": parts})),
        "properties": st.dictionaries(NAMES, parts, max_size=2),
        "required": st.lists(NAMES, max_size=2) | st.booleans(),
        "enum": st.lists(st.sampled_from(["a", 1, None, "é", 'a"b', "a\\b", [1]]), max_size=2),
        "const": st.sampled_from(["a", 1, None, {"a": "b"}, "a\tb"]),
        "format": st.sampled_from(["date", "date-time", "time", "uuid", "email", "int32"]),
        "pattern": PATTERNS,
        "$ref": st.sampled_from(_REFS),
        "description": st.just("What it is"),
        "nullable": st.booleans(),
    }
    pairs = st.sampled_from(sorted(values)).flatmap(lambda key: st.tuples(st.just(key), values[key]))
    kinds = st.sampled_from([*_KINDS, ["string", "null"], ["integer", "array"], "str", []])
    typed = st.fixed_dictionaries({}, optional={"type": kinds})
    return st.builds(lambda kind, more: kind | dict(more), typed, st.lists(pairs, min_size=1, max_size=3))


_SIMPLE = st.one_of(
    st.fixed_dictionaries({"type": st.sampled_from(_KINDS)}),
    st.fixed_dictionaries({"type": st.just("string"), "pattern": PATTERNS}),
    st.fixed_dictionaries({"$ref": st.sampled_from(_REFS)}),
)
BY_HAND = st.recursive(_SIMPLE, lambda parts: _keywords(parts) | _objects(parts), max_leaves=4)

SCHEMAS = st.sampled_from([PYDANTIC, ZOD, BY_HAND]).flatmap(lambda source: source)
