"""JSON as a Go server reads and writes it, because clients see its error texts and its escapes."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from dexterm_fakes.ollama.errors import Rejected

_ESCAPES = {ord(char): f"\\u{ord(char):04x}" for char in "<>&\u2028\u2029"}
_KINDS = {bool: "bool", int: "number", float: "number", str: "string", list: "array", dict: "object"}
_SPACE = re.compile(r"[ \t\r\n]*")
# Before Python 3.11.5, a group that repeats with *+ keeps half of a failed match unless it is atomic too.
_STRING_BODY = re.compile(r'(?>[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
_NUMBER = re.compile(r"-?(?:(?:0|[1-9]\d*)(?:\.(?!\d)|(?:\.\d+)?(?:[eE][+-]?\d*)?))?")
_BASE64 = re.compile(r"(?>[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_LITERALS = {"t": "true", "f": "false", "n": "null"}


def dumps(value: Any, *, sort_keys: bool = False) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)
    return text.translate(_ESCAPES)


def encode(text: str) -> bytes:
    return text.encode(errors="replace")


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def present(**fields: Any) -> dict[str, Any]:
    """Go leaves out an optional field that holds its type's zero."""
    return {name: value for name, value in fields.items() if value}


def parse(body: bytes, *, empty: str) -> tuple[Any, str]:
    """The body's first value, and the text after it. `empty` is the error for no value at all."""
    text = body.decode(errors="replace").lstrip(" \t\r\n")
    if not text:
        raise Rejected(400, empty)
    try:
        try:
            value, end = json.JSONDecoder(parse_constant=int).raw_decode(text)
            return value, text[end:].strip()
        except ValueError:
            _Scanner(body.decode("latin-1")).value()
            raise Rejected(400, "json: number out of range") from None
    except RecursionError:
        raise Rejected(400, "invalid character '[' exceeded max depth") from None


class _Scanner:
    """Walks text that is known not to be JSON, to name its first bad byte in Go's words."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def value(self) -> None:
        self.skip(_SPACE)
        if self.take("{"):
            self.members(self.pair, "}", "after object key:value pair")
        elif self.take("["):
            self.members(self.value, "]", "after array element")
        elif self.take('"'):
            self.string()
        elif word := _LITERALS.get(self.text[self.at : self.at + 1]):
            for letter in word:
                self.need(letter, f"in literal {word} (expecting '{letter}')")
        elif not (number := self.skip(_NUMBER)):
            self.fail("looking for beginning of value")
        elif number == "-":
            self.fail("in numeric literal")
        elif not number[-1].isdigit():
            self.fail(
                f"{'after decimal point in' if number[-1] == '.' else 'in exponent of'} numeric literal"
            )
        self.skip(_SPACE)

    def members(self, member: Callable[[], None], close: str, context: str) -> None:
        self.skip(_SPACE)
        if not self.take(close):
            member()
            while self.take(","):
                member()
            self.need(close, context)

    def pair(self) -> None:
        self.skip(_SPACE)
        self.need('"', "looking for beginning of object key string")
        self.string()
        self.skip(_SPACE)
        self.need(":", "after object key")
        self.value()

    def string(self) -> None:
        self.skip(_STRING_BODY)
        if self.take("\\"):
            self.need("u", "in string escape code")
            self.skip(re.compile("[0-9a-fA-F]*"))
            self.fail("in \\u hexadecimal character escape")
        self.need('"', "in string literal")

    def skip(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        assert match is not None
        self.at = match.end()
        return match[0]

    def take(self, char: str) -> bool:
        found = self.text.startswith(char, self.at)
        self.at += found
        return found

    def need(self, char: str, context: str) -> None:
        if not self.take(char):
            self.fail(context)

    def fail(self, context: str) -> NoReturn:
        if self.at >= len(self.text):
            raise Rejected(400, "unexpected EOF")
        char = self.text[self.at]
        shown = "'\\''" if char == "'" else repr(char)
        raise Rejected(400, f"invalid character {shown} {context}")


@dataclass(frozen=True)
class Shape:
    """A Go type that a request is read into."""

    go: str
    takes: tuple[type, ...] = ()
    fields: Mapping[str, "Shape"] = field(default_factory=dict)
    item: "Shape | None" = None
    # A type with a decoder of its own. Errors inside it are put down to the struct that holds it.
    custom: bool = False
    prepare: Callable[[Any], Any] | None = None

    @cached_property
    def names(self) -> dict[str, str]:
        """Each field's name, by its lower case."""
        return {name.lower(): name for name in self.fields}


def struct(go: str, /, **fields: Shape) -> Shape:
    return Shape(go, (dict,), fields)


def array(item: Shape, go: str = "") -> Shape:
    return Shape(go or f"[]{item.go}", (list,), item=item)


ANY = Shape("interface {}")
STRING = Shape("string", (str,))
BOOL = Shape("bool", (bool,))
INT = Shape("int", (int,))
FLOAT = Shape("float64", (int, float))
MAP = Shape("map[string]interface {}", (dict,))
STRINGS = array(STRING)


def bind(value: Any, shape: Shape, owner: str = "", path: str = "") -> Any:
    """Check a value against a shape. Keys match in any case; unknown keys and nulls are dropped.

    Go reads on past a wrong type and reports it last, so a custom decoder's error comes first.
    """
    wrong: list[Rejected] = []

    def visit(value: Any, part: Shape, holder: str, path: str) -> Any:
        if value is None:
            return {} if part.fields else "" if part is STRING else None
        if part.custom and part is not shape:
            return bind(value, part, owner if shape.custom else holder, path)
        try:
            value = part.prepare(value) if part.prepare else value
        except Rejected as error:
            wrong.append(error)
            return None
        if part.takes and (type(value) not in part.takes or (part is INT and abs(value) >= 2**63)):
            wrong.append(_wrong_type(value, part, f"{owner if shape.custom else holder}{path}"))
            return None
        if part.item and isinstance(value, list):
            return [visit(each, part.item, holder, path) for each in value]
        if part.item and isinstance(value, dict):
            return {key: visit(each, part.item, holder, path) for key, each in value.items()}
        if not part.fields:
            return value
        holder = "" if part.go.startswith("struct") else part.go.rpartition(".")[2]
        return {
            name: visit(each, part.fields[name], holder, f"{path}.{name}")
            for key, each in value.items()
            if each is not None and (name := part.names.get(key.lower()))
        }

    bound = visit(value, shape, owner, path)
    if wrong:
        raise wrong[0]
    return bound


def _wrong_type(value: Any, shape: Shape, field_name: str) -> Rejected:
    kind = _KINDS[type(value)]
    found = f"number {value}" if kind == "number" and int in shape.takes else kind
    place = f"struct field {field_name}" if field_name else "value"
    return Rejected(400, f"json: cannot unmarshal {found} into Go {place} of type {shape.go}")


def type_name(value: Any) -> str:
    """What Go calls the type of a decoded value."""
    names = {type(None): "<nil>", bool: "bool", str: "string", list: "[]interface {}", dict: MAP.go}
    return names.get(type(value), "float64")


def check_base64(text: str) -> str:
    packed = text.replace("\n", "").replace("\r", "")
    valid = _BASE64.match(packed)
    assert valid is not None
    if valid.end() < len(packed):
        stray = re.compile("[^A-Za-z0-9+/]").search(packed, valid.end())
        raise Rejected(400, f"illegal base64 data at input byte {stray.start() if stray else valid.end()}")
    return text
