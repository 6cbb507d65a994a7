"""One harness: what it is, where its prompts go, and what it needs."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from dexterm.core.strategy import Closed
from dexterm.engines.programs import missing
from dexterm.home.ai import OLLAMA_PORT, ModelName, is_here
from dexterm.pipeline.definition import (
    AgentStep,
    Name,
    Tokens,
    VariableName,
)

Kind = Literal["api", "ollama", "aider", "opencode", "goose", "claude", "codex", "claude-ollama"]

CODERS: tuple[Kind, ...] = ("aider", "opencode", "goose", "claude", "codex", "claude-ollama")
# The variable that moves a hosted program to another server, and where it goes without.
HOSTED: dict[Kind, tuple[str, str]] = {
    "claude": ("ANTHROPIC_BASE_URL", "Anthropic"),
    "codex": ("OPENAI_BASE_URL", "OpenAI"),
}
_WITH_PROVIDERS = ("aider", "opencode", "goose")
# The variables by which each program is usually told its server.
_SERVER_VARIABLES: dict[Kind, tuple[str, ...]] = {
    "aider": ("OLLAMA_API_BASE", "OPENAI_API_BASE", "AIDER_OPENAI_API_BASE", "OLLAMA_HOST"),
    "opencode": ("OLLAMA_HOST",),
    "goose": ("OLLAMA_HOST",),
    "ollama": ("OLLAMA_HOST",),
}
# Those that dexterm must set, or outrank with a flag.
_OWN_VARIABLES: dict[Kind, tuple[str, ...]] = {
    "aider": ("AIDER_MODEL", "AIDER_WEAK_MODEL", "AIDER_EDITOR_MODEL", "AIDER_TEST_CMD", "AIDER_LINT_CMD"),
    "opencode": ("OPENCODE_CONFIG_CONTENT",),
    "goose": ("GOOSE_MODEL", "GOOSE_PROVIDER", "GOOSE_MODE"),
}


def _base_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address such as http://127.0.0.1:1234/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("an address takes no password or query; name the key's variable in key_env")
    return text.rstrip("/").removesuffix("/chat/completions")


def _root(address: str) -> str:
    """As in OLLAMA_HOST, a bare host means Ollama's own port."""
    address = address.strip().rstrip("/").removesuffix("/v1")
    if "://" in address:
        return address
    return f"http://{address}" if re.search(r":\d+$", address) else f"http://{address}:{OLLAMA_PORT}"


def _place(url: str) -> str:
    return re.sub(r"//(localhost|0\.0\.0\.0)(?![\w.-])", "//127.0.0.1", _root(url).lower())


class HarnessEntry(Closed):
    """A harness as the user writes it: what is left out comes from the built-in one of that name."""

    kind: Kind | None = None
    url: Annotated[str, Field(pattern=r"^[!-~]+$"), AfterValidator(_base_url)] | None = None
    key_env: VariableName | None = None
    model: ModelName | None = None
    max_output_tokens: Tokens = 4_096
    ctx: Annotated[int, Field(ge=2_048, le=2**21)] | None = None
    provider: Name = "ollama"


class Harness(HarnessEntry):
    name: Name
    kind: Kind
    own_url: bool = Field(default=False, exclude=True)  # given for this harness, and not by `dexterm ai host`

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.kind == "api" and not self.url:
            raise ValueError("an API harness needs a url, such as http://127.0.0.1:1234/v1")
        if self.provider != "ollama" and self.kind not in _WITH_PROVIDERS:
            raise ValueError(f"only {', '.join(_WITH_PROVIDERS)} take a provider")
        if self.url and (self.kind == "claude-ollama" or self.provider != "ollama"):
            raise ValueError("this harness chooses its own server, so it takes no url")
        return self

    @property
    def codes(self) -> bool:
        return self.kind in CODERS

    @property
    def uses_ollama(self) -> bool:
        return self.kind == "ollama" or (self.kind in _WITH_PROVIDERS and self.provider == "ollama")

    @property
    def takes_local_model(self) -> bool:
        return self.uses_ollama or self.kind == "claude-ollama"

    @property
    def program(self) -> str | None:
        found = shutil.which(self.kind) if self.codes else None
        return found and str(Path(found).absolute())

    def edits(self, step: AgentStep) -> bool:
        return self.codes and not step.read_only

    def output_tokens_within(self, window: int) -> int:
        """For a program that must be told a limit, and that sets so much of the window aside."""
        return min(self.max_output_tokens or window, window // 4)

    def server(self, env: Mapping[str, str]) -> str | None:
        """The address that prompts go to, if dexterm can know it."""
        if self.url or self.kind not in HOSTED:
            return self.url
        variable = HOSTED[self.kind][0]
        return env.get(variable) or os.environ.get(variable)

    def named_servers(self, env: Mapping[str, str]) -> dict[str, str]:
        names = _SERVER_VARIABLES.get(self.kind, ()) if self.uses_ollama else ()
        return {name: _root(env[name]) for name in names if env.get(name)}

    def overridden(self, env: Mapping[str, str]) -> list[str]:
        """The user's settings that this harness would have to ignore, each with its fix."""
        named = self.named_servers(env)
        if self.kind in HOSTED and self.url and (address := env.get(variable := HOSTED[self.kind][0])):
            named[variable] = _root(address)
        if self.kind == "aider" and not self.own_url:  # Aider's manual has users export this one
            named |= self.named_servers({"OLLAMA_API_BASE": os.environ.get("OLLAMA_API_BASE", "")})
        problems = [
            f"{name} is {url}, but {self.name} is set to use {self.url}. "
            f"Unset it, or make them agree:  dexterm harness add {self.name} --url {url}"
            for name, url in named.items()
            if _place(url) != _place(self.url or "")
        ]
        own = [name for name in _OWN_VARIABLES.get(self.kind, ()) if name in env]
        fix = "Remove it, and use the step's fields or `dexterm harness add`."
        return problems + [
            f"{name} would have no effect, since dexterm sets that itself. {fix}" for name in own
        ]

    def destination(self, env: Mapping[str, str]) -> str:
        """Who else receives the prompts. Empty if they stay on this machine."""
        switches = [name for name in (*os.environ, *env) if name.startswith("CLAUDE_CODE_USE_")]
        if self.kind == "claude" and switches:
            return switches[0].removeprefix("CLAUDE_CODE_USE_").title()
        if url := self.server(env):
            return "" if is_here(url) else str(urlsplit(url).hostname)
        if self.kind in HOSTED:
            return HOSTED[self.kind][1]
        return "" if self.kind == "claude-ollama" else self.provider

    def key(self, env: Mapping[str, str]) -> str:
        return (env.get(self.key_env) or os.environ.get(self.key_env, "")).strip() if self.key_env else ""

    def lack(self, env: Mapping[str, str]) -> str:
        """What is missing before this harness can be used, with its fix."""
        needed = ([self.kind] if self.codes else []) + (
            ["claude", "ollama"] if self.kind == "claude-ollama" else []
        )
        if absent := next((missing(name) for name in needed if not shutil.which(name)), None):
            return f"{absent.cause} {absent.fix}"
        key = self.key(env)
        if self.key_env and not key and self.destination(env):
            return f"{self.name} needs a key. Set it:  export {self.key_env}=…"
        if not (key.isascii() and key.isprintable()):
            return f"{self.key_env} holds a character that no key has. Set it again."
        return ""

    def problems(self, step: AgentStep, env: Mapping[str, str]) -> list[str]:
        """Why this harness cannot do this step, each with its fix."""
        default = "ai model" if self.takes_local_model else f"harness add {self.name} --model"
        name_one = f"Set `model` in the step, or a default:  dexterm {default} MODEL"
        rules = [
            (self.lack(env), self.lack(env)),
            (not self.model and self.kind not in HOSTED, f"{self.name} has no model. {name_one}"),
            (
                not self.codes and (step.allow or step.files),
                f"{self.name} only answers a prompt, so it takes no `allow` or `files`.",
            ),
            (step.read_only and "shell" in step.allow, "a step with a shell cannot be held to read_only."),
            (
                self.kind == "aider" and "shell" in step.allow,
                "Aider runs no command unattended. Use a shell step.",
            ),
            (
                self.kind == "goose" and "shell" not in step.allow,
                'Goose cannot be held to reading and editing. Opt in with:  allow = ["shell"]',
            ),
            (
                self.kind == "claude-ollama" and "web" in step.allow,
                "claude-ollama works offline, and has no web tool.",
            ),
        ]
        return [problem for broken, problem in rules if broken] + self.overridden(env)
