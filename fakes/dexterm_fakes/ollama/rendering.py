"""Fills in a request's own template. Of Go's functions only the commonest are worked out."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any, NoReturn

from dexterm_fakes.ollama import gojson, templates
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.replies import Message
from dexterm_fakes.ollama.templates import Action, Pipeline, Word

_RESPONSE = "\0the response"
_MESSAGE_FIELDS = ("Role", "Content", "Thinking", "Images", "ToolCalls", "ToolName", "ToolCallID")
_CONSTANTS = {"true": True, "false": False, "nil": None}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "and": lambda *values: next((value for value in values if not value), values[-1]),
    "or": lambda *values: next(filter(None, values), values[-1]),
    "not": lambda value: not value,
    "eq": lambda value, *others: value in others,
    "ne": lambda value, other: value != other,
    "len": len,
    "slice": lambda items, start=0, end=None: items[start:end],
    "json": gojson.dumps,
    "printf": lambda form, *values: re.sub("%[vdq]", "%s", form) % values,
}


def fill(source: str, messages: Sequence[Message]) -> str:
    """The template's text up to its {{ .Response }}, for a system message and a prompt."""
    said = {message.role: message.content for message in messages}
    values: dict[str, Any] = {"System": said.get("system", ""), "Response": ""}
    values |= {"Think": False, "ThinkLevel": "", "IsThinkSet": False}
    if ".Messages" in source:
        values["Messages"] = [{"Role": each.role, "Content": each.content} for each in messages]
    else:
        values |= {"Prompt": said.get("user", ""), "Response": _RESPONSE}
    pieces = _Filler(source, values).write(templates.parse(source), values)
    return "".join(takewhile(lambda piece: piece != _RESPONSE, pieces))


class _Filler:
    def __init__(self, source: str, values: dict[str, Any]) -> None:
        self.source = source
        self.variables: dict[str, Any] = {"$": values}

    def write(self, nodes: list[str | Action], dot: Any) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, str):
                yield node
                continue
            value = self.evaluate(node.pipeline, dot)
            self.variables |= dict.fromkeys(node.variables, value)
            if node.keyword == "range" and value and isinstance(value, list):
                for index, item in enumerate(value):
                    self.variables.update(zip(reversed(node.variables), (item, index), strict=False))
                    yield from self.write(node.body, item)
            elif node.keyword in ("if", "with") and value:
                yield from self.write(node.body, value if node.keyword == "with" else dot)
            elif node.keyword:
                yield from self.write(node.otherwise, dot)
            elif not node.variables:
                yield "<no value>" if value is None else _printed(value)

    def evaluate(self, pipeline: Pipeline, dot: Any) -> Any:
        piped: list[Any] = []
        for first, *rest in pipeline:
            if isinstance(first, Word) and first.text in templates.FUNCTIONS:
                piped = [self.call(first, [*(self.operand(each, dot) for each in rest), *piped])]
            elif isinstance(first, Word) and first.text[0] != "." and (rest or piped):
                self.fail(first, f"can't give argument to non-function {first.text}")
            else:
                piped = [self.operand(first, dot)]
        return piped[0] if piped else None

    def call(self, name: Word, arguments: list[Any]) -> Any:
        # Ollama forgets its own functions in a template that has no .Messages.
        if name.text in templates.OLLAMA_FUNCTIONS and ".Messages" not in self.source:
            self.fail(name, f'"{name.text}" is not a defined function')
        if name.text == "len" and arguments == [None]:
            self.fail(name, "error calling len: reflect: call of reflect.Value.Type on zero Value")
        try:
            return _FUNCTIONS[name.text](*arguments)
        except (LookupError, TypeError, ValueError, OverflowError):
            return name.text

    def fail(self, word: Word, cause: str) -> NoReturn:
        line = self.source.count("\n", 0, word.at) + 1
        column = word.at - self.source.rfind("\n", 0, word.at) - 1
        raise Rejected(500, f'template: :{line}:{column}: executing "" at <{word.text}>: {cause}')

    def operand(self, word: Word | Pipeline, dot: Any) -> Any:
        if not isinstance(word, Word):
            return self.evaluate(word, dot)
        if word.text[0] not in "$.":
            return int(word.text) if word.text.isdecimal() else _CONSTANTS.get(word.text, word.text[1:-1])
        start, *steps = word.text.split(".")
        value = self.variables.get(start) if start else dot
        # Go places a chain of fields at its second link.
        place = Word(word.text, word.at + max(word.text.find(".", 1), 0))
        for step in filter(None, steps):
            is_message = isinstance(value, dict) and "Role" in value
            # Without .Messages, Ollama also forgets to make a missing field nil.
            if value is None and ".Messages" in self.source:
                self.fail(place, f"nil pointer evaluating interface {{}}.{step}")
            if isinstance(value, str | bool | list) or (is_message and step not in _MESSAGE_FIELDS):
                kind = "*template.templateMessage" if is_message else "interface {}"
                self.fail(place, f"can't evaluate field {step} in type {kind}")
            value = value.get(step) if isinstance(value, dict) else None
        return value


def _printed(value: Any) -> str:
    return gojson.dumps(value) if isinstance(value, bool) else str(value)
