"""`{{ name | filter }}` in prompts, messages and commands. A value is never read as a template."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

from liquid import Environment
from liquid.ast import Node
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import FilteredExpression
from liquid.builtin.output import OutputNode
from liquid.exceptions import LiquidError

from dexterm.errors import DextermError

Values = Mapping[str, str]

_LITERAL = "For literal braces, write {% raw %}…{% endraw %}."
# What a chat template would read as the end of a turn: real Ollama does, in the middle of a message.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜][^<>\s]{1,40}[|｜]>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


class TemplateError(DextermError):
    pass


@dataclass(frozen=True)
class Slot:
    name: str
    max_chars: int | None = None
    raw: bool = False

    def value(self, values: Values) -> str:
        text = values[self.name].replace("\0", "")
        if self.max_chars is None or len(text) <= self.max_chars:
            return text
        return f"{text[: self.max_chars]}\n[cut: the last {len(text) - self.max_chars:,} characters]"


@lru_cache(maxsize=256)
def parse(template: str) -> tuple[str | Slot, ...]:
    try:
        return tuple(map(_part, Environment().from_string(template).nodes))
    except LiquidError as error:
        raise TemplateError(f"its template cannot be read: {error.message}. {_LITERAL}") from None


def slots(template: str) -> list[Slot]:
    return [part for part in parse(template) if isinstance(part, Slot)]


def _part(node: Node) -> str | Slot:
    if isinstance(node, ContentNode):
        return node.text
    if not (isinstance(node, OutputNode) and isinstance(node.expression, FilteredExpression)):
        raise TemplateError(f"templates have no {{% {node.token.value} %}}. {_LITERAL}")
    max_chars, raw = None, False
    for used in node.expression.filters or ():
        match used.name, [str(argument) for argument in used.args]:
            case "raw", []:
                raw = True
            case "truncate", [length] if length.isdecimal():
                max_chars = int(length)
            case _:
                raise TemplateError(f'"{used}" is not a filter. There are two: truncate:NUMBER and raw.')
    return Slot(str(node.expression.left), max_chars, raw)


def render_message(template: str, values: Values) -> str:
    return "".join(part if isinstance(part, str) else part.value(values) for part in parse(template))


def render_prompt(template: str, values: Values, uncut: Collection[str] = ()) -> str:
    """Code must reach a model as it is, so only a chat template's control tokens are escaped."""

    def fill(slot: Slot) -> str:
        text = (Slot(slot.name) if slot.name in uncut else slot).value(values)
        return text if slot.raw else _CONTROL_TOKEN.sub(lambda found: f"&#{ord(found[0])};", text)

    return "".join(part if isinstance(part, str) else fill(part) for part in parse(template))
