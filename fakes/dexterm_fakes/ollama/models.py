"""The models a fake holds, and how Ollama reads their names."""

import hashlib
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from dexterm_fakes.ollama.errors import CloudDisabled, Rejected
from dexterm_fakes.ollama.families import FAMILIES, Family
from dexterm_fakes.ollama.gojson import quote
from dexterm_fakes.ollama.ready_made import thinks_when_asked
from dexterm_fakes.ollama.replies import Responder

_NAME = re.compile(
    r"(?:(?:(?:\w+://)?(?P<host>\w[\w.:-]{0,349})/)?(?P<namespace>\w[\w-]{0,79})/)?"
    r"(?P<model>\w[\w.-]{0,79})(?::(?P<tag>\w[\w.-]{0,79}))?",
    re.ASCII,
)
_LIBRARY = "registry.ollama.ai/library/"
MAX_WIDTH = 65_536
_ALL_CAPABILITIES = ("completion", "tools", "thinking", "vision", "insert", "embedding")
NOT_FOUND = "model '{}' not found"


def full_name(name: str) -> str | None:
    """host/namespace/model:tag, or None if Ollama would call the name invalid."""
    if not (parts := _NAME.fullmatch(name)):
        return None
    host, namespace = parts["host"] or "registry.ollama.ai", parts["namespace"] or "library"
    return f"{host}/{namespace}/{parts['model']}:{parts['tag'] or 'latest'}"


@dataclass(frozen=True)
class Model:
    """A model on the fake's disk.

    A "generic" parser swallows or misreads a call to a tool that was not offered; a "builtin" one passes
    it on. `ignores_format` is how MLX models behave. With `remote_host`, chats go to the cloud.
    `family` gives it the habits of one in FAMILIES.
    """

    name: str
    _: KW_ONLY
    capabilities: Sequence[str] = ("completion", "tools")
    context_length: int = 8192
    embedding_length: int = 960
    parameters: Mapping[str, Any] = field(default_factory=dict)
    system: str = ""
    parser: Literal["generic", "builtin"] = "generic"
    ignores_format: bool = False
    family: str = "plain"
    remote_host: str = ""
    respond: Responder | None = None
    modified_at: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        if not full_name(self.name):
            raise ValueError(f"Ollama would refuse the model name {self.name!r}; use the form name:tag")
        if not 1 <= self.embedding_length <= MAX_WIDTH:
            raise ValueError(f"embedding_length is 1 to {MAX_WIDTH}, not {self.embedding_length}")
        if self.parser not in ("generic", "builtin"):
            raise ValueError(f'a model\'s parser is "generic" or "builtin", not {self.parser!r}')
        if self.family not in FAMILIES:
            raise ValueError(f"a model's family is one of {', '.join(FAMILIES)}, not {self.family!r}")
        if self.habits.always_thinks and "thinking" not in self.capabilities:
            object.__setattr__(self, "capabilities", (*self.capabilities, "thinking"))

    @property
    def habits(self) -> Family:
        return FAMILIES[self.family]

    @property
    def full_name(self) -> str:
        return full_name(self.name) or self.name

    @property
    def short_name(self) -> str:
        return self.full_name.removeprefix(_LIBRARY).removeprefix("registry.ollama.ai/")

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.full_name.encode()).hexdigest()


def as_model(model: str | Model) -> Model:
    """A name alone stands for a model that can do everything."""
    if isinstance(model, Model):
        return model
    return Model(model, capabilities=_ALL_CAPABILITIES, respond=thinks_when_asked)


def default_models() -> list[Model]:
    return [
        Model("fake-tools"),
        Model("fake-plain", capabilities=("completion",)),
        Model("fake-thinking", capabilities=("completion", "tools", "thinking"), parser="builtin"),
    ]


def _names_cloud(name: str) -> bool:
    base, _, tag = name.strip().lower().rpartition(":")
    return bool(base) and "/" not in tag and (tag == "cloud" or tag.endswith("-cloud"))


class Store:
    def __init__(self, models: Iterable[Model], cloud: bool) -> None:
        self.cloud = cloud
        self.any_model = False
        self._models = {model.full_name.lower(): model for model in models}

    def all(self) -> list[Model]:
        return list(self._models.values())

    def add(self, model: Model) -> None:
        self._models = {model.full_name.lower(): model} | self._without(model)

    def remove(self, model: Model) -> None:
        self._models = self._without(model)

    def get(self, name: str) -> Model | None:
        return self._models.get((full_name(name) or "").lower())

    def obtain(self, name: str) -> Model | None:
        """With `any_model`, a valid name that is not held becomes a model that can do everything."""
        if self.any_model and full_name(name) and not self.get(name):
            self.add(as_model(name))
        return self.get(name)

    def find(self, asked: str, missing: str = NOT_FOUND, no_name: Rejected | None = None) -> Model:
        """The model that a request means. Routes word `missing` and `no_name` differently."""
        name = asked.strip()
        if not name:
            raise no_name or Rejected(400, "model is required")
        local = name.lower().endswith(":local")
        name = name[: -len(":local")] if local else name
        if _names_cloud(name):
            if local or name.lower().endswith(":local:cloud"):
                raise Rejected(400, f"use either :local or :cloud, not both: {quote(asked)}")
            if not self.cloud:
                raise CloudDisabled
            name = name[: -len(":cloud")]
            if full_name(name):
                return Model(name, remote_host="https://ollama.com:443")
        if not full_name(name):
            raise Rejected(400, "invalid model name")
        model = self.obtain(name)
        if model is None or (local and model.remote_host):
            raise Rejected(404, missing.format(asked))
        if model.remote_host and not self.cloud:
            raise CloudDisabled
        return model

    def refuse_cloud(self, body: Any) -> None:
        """A compatible API looks for a cloud name before it validates, and answers in Ollama's own form."""
        match body:
            case {"model": str(name)} if _names_cloud(name) and not self.cloud:
                raise CloudDisabled

    def _without(self, model: Model) -> dict[str, Model]:
        return {key: each for key, each in self._models.items() if key != model.full_name.lower()}
