"""What a tool is: a closed model of its arguments, whose docstring is what a model reads of it."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from inspect import cleandoc
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Field, StringConstraints

from dexterm.analyst.dossier import Dossier, flagged
from dexterm.analyst.page import Pages
from dexterm.analyst.source import Source
from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.strategy import Closed
from dexterm.home.ai import Profile
from dexterm.runner.client import Client

# Compiled, because pydantic's own regex engine has no \Z.
Mint = Annotated[str, StringConstraints(strip_whitespace=True, pattern=re.compile(BASE58_ADDRESS))]
Note = Annotated[str, Field(max_length=400, description="Why, in a sentence")]

MAX_RESULT_CHARS = 8_000  # past this a CLI would rewrite the result
# Ollama drops every other keyword, so limits are told in descriptions and each engine reads the same.
_KEPT_KEYWORDS = ("type", "description", "enum")


@dataclass(frozen=True)
class World:
    """All that a tool can reach."""

    source: Source
    pages: Pages = field(default_factory=Pages)
    book: Client = field(default_factory=lambda: Client(by="agent"))


class Output(NamedTuple):
    """`text` holds a stranger's words only wrapped, and no wrapper spans two lines."""

    text: str
    red_flags: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (never changed)


def listing(rows: Sequence[str], if_none: str, coins: Sequence[Dossier] = ()) -> Output:
    return Output("\n".join(rows) or if_none, flagged(coins))


class Tool(Closed):
    tool_name: ClassVar[str]
    needs: ClassVar[Profile] = "observe"

    @abstractmethod
    async def run(self, world: World) -> Output:
        """A DextermError goes to the model as the tool's error, so it must quote no stranger or model."""

    @classmethod
    def description(cls) -> str:
        return " ".join(cleandoc(cls.__doc__ or "").split())

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Any]:
        whole = cls.model_json_schema()
        properties = {
            name: {keyword: schema[keyword] for keyword in _KEPT_KEYWORDS if keyword in schema}
            for name, schema in whole["properties"].items()
        }
        required = {"required": whole["required"]} if "required" in whole else {}
        return {"type": "object", "properties": properties, **required, "additionalProperties": False}
