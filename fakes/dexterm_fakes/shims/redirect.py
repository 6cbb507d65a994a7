"""Points a real `claude` at a fake. The Agent SDK starts its own copy, and never looks on PATH."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from dexterm_fakes.shims.programs.claude_options import FIXTURE_FOLDER

_PLACEHOLDER = "fake-credential"
# These choose a provider, an address or a login. The switches that only turn something off are kept.
_DROPPED = ("ANTHROPIC_", "CLAUDE_CODE_", "CLAUDE_SECURESTORAGE_")
_KEPT = ("CLAUDE_CODE_DISABLE_",)
# A provider that the code under test chooses for itself must still end at the fake.
_PROVIDERS = ("", "BEDROCK_", "BEDROCK_MANTLE_", "VERTEX_", "FOUNDRY_", "AWS_", "GOOGLE_CLOUD_")


@dataclass(frozen=True)
class Redirect:
    url: str
    folder: Path
    """Holds what takes the place of the developer's settings, login, hooks and sessions."""
    model: str = ""
    """Asked for in the place of the default model and the aliases."""

    def apply(self, patch: pytest.MonkeyPatch) -> None:
        variables = self._variables()
        for name in list(os.environ):
            if name.startswith(_DROPPED) and not name.startswith(_KEPT):
                patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)

    def _variables(self) -> dict[str, str]:
        unproxied = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]
        families = ("OPUS", "SONNET", "HAIKU") if self.model else ()
        keys = ["ANTHROPIC_API_KEY"] if "ANTHROPIC_API_KEY" in os.environ else []
        return {
            **{f"ANTHROPIC_{provider}BASE_URL": self.url for provider in _PROVIDERS},
            **{f"ANTHROPIC_DEFAULT_{family}_MODEL": self.model for family in families},
            **dict.fromkeys(["ANTHROPIC_AUTH_TOKEN", *keys], _PLACEHOLDER),
            **dict.fromkeys(["CLAUDE_CONFIG_DIR", "ANTHROPIC_CONFIG_DIR"], str(self.folder / FIXTURE_FOLDER)),
            **dict.fromkeys(["NO_PROXY", "no_proxy"], ",".join(filter(None, unproxied))),
            # Empty and not absent, so that a .env file which is loaded later leaves them alone.
            **{f"CLAUDE_CODE_USE_{provider}": "" for provider in ("BEDROCK", "VERTEX", "FOUNDRY")},
            # Without this, the `env` in a project's settings outranks every variable here.
            "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            # A script names its tools outright, so none may be hidden behind a search.
            "ENABLE_TOOL_SEARCH": "false",
        }
