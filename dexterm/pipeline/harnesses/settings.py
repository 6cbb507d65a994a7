"""pipelines.toml in dexterm's home: the harnesses, and the variables that every pipeline gets."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from dexterm.core.strategy import Closed
from dexterm.engines.ollama_host import refuse_cloud
from dexterm.errors import DextermError
from dexterm.home import folder, home, write_private
from dexterm.home.ai import load_settings
from dexterm.home.documents import check, load_or_default
from dexterm.pipeline.definition import (
    AgentStep,
    Environment,
    Name,
    Pipeline,
    WorkStep,
)
from dexterm.pipeline.environment import Secrets
from dexterm.pipeline.harnesses.harness import CODERS, Harness, HarnessEntry

_BUILT_IN: dict[str, dict[str, Any]] = {
    "openai": {"kind": "api", "url": "https://api.openai.com/v1", "key_env": "OPENAI_API_KEY"},
    "ollama": {"kind": "ollama"},
    **{kind: {"kind": kind} for kind in CODERS},
}


class Settings(Closed):
    env: Environment = Field(default_factory=dict)
    harnesses: dict[Name, HarnessEntry] = Field(default_factory=dict)

    @classmethod
    def load(cls) -> Self:
        return load_or_default(cls, home() / "pipelines.toml")

    @property
    def names(self) -> list[str]:
        return list(_BUILT_IN | self.harnesses)

    def harness(self, name: str, **choices: object) -> Harness:
        if name not in self.names:
            fix = f"Choose from {', '.join(self.names)}, or add it:  dexterm harness add {name} --url URL"
            raise DextermError(f'There is no harness "{name}".', fix)
        written = self.harnesses.get(name, HarnessEntry()).model_dump(exclude_unset=True)
        chosen = {key: value for key, value in choices.items() if value is not None}
        values = {"name": name, "kind": "api"} | _BUILT_IN.get(name, {}) | written | chosen
        harness = check(Harness, values | {"own_url": bool(values.get("url"))}, f'The harness "{name}"')
        if not harness.takes_local_model:
            return harness
        ai = load_settings()
        model = (harness.model or ai.model or "").removeprefix("ollama_chat/").removeprefix("ollama/")
        refuse_cloud(model)
        url = (harness.url or ai.host).removesuffix("/v1") if harness.uses_ollama else None
        return harness.model_copy(update={"url": url, "model": model or None, "ctx": harness.ctx or ai.ctx})

    def harness_for(self, step: AgentStep, env: Mapping[str, str] | None = None) -> Harness:
        """`env` is the step's own variables, which may name the server of a harness that has none."""
        choices = {"model": step.model, "max_output_tokens": step.max_output_tokens}
        harness = self.harness(step.harness, **choices)
        named = next(iter(harness.named_servers(env or {}).values()), None)
        return self.harness(step.harness, **choices, url=named) if named and not harness.own_url else harness

    def environment(self, pipeline: Pipeline, step: WorkStep) -> dict[str, str]:
        return self.env | pipeline.env | step.env

    def secrets(self, pipeline: Pipeline) -> Secrets:
        keys = [entry.key_env for entry in self.harnesses.values() if entry.key_env]
        own = [step.env for step in pipeline.steps if isinstance(step, WorkStep)]
        return Secrets(keys, self.env, pipeline.env, pipeline.vars, *own)


def save_harness(name: str, changes: Mapping[str, object]) -> Harness:
    """Add or change one, keeping the rest of the file as the user wrote it."""
    import tomlkit

    Settings.load()  # so that a file which is already wrong is reported as such
    path = folder() / "pipelines.toml"
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    table = document.setdefault("harnesses", tomlkit.table(is_super_table=True)).setdefault(name, {})
    for key, value in changes.items():
        if value == "":
            table.pop(key, None)
        else:
            table[key] = value
    harness = check(Settings, document.unwrap(), "The harness").harness(name)
    write_private(path, tomlkit.dumps(document))
    return harness
