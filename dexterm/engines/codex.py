"""Codex as an engine: the real `codex exec`, with no tools and none of the user's customisations."""

import json
import os
import re
from contextlib import aclosing
from pathlib import Path

from dexterm.core.events import Phase
from dexterm.engines.process import Event, ProgramSession, inherited
from dexterm.engines.session import RawReply

Settings = dict[str, str | int | bool | list[str]]

_FLAGS = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules")
_FEATURES_OFF = (
    *("shell_tool", "unified_exec", "view_image", "multi_agent", "goals", "apps", "plugins", "hooks"),
    *("image_generation", "sleep_tool", "tool_suggest", "browser_use", "computer_use", "shell_snapshot"),
    *("code_mode_host", "unbounded_connection_retries"),
)
_SETTINGS: Settings = {
    "sandbox_mode": "read-only",
    "approval_policy": "never",
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    "web_search": "disabled",
    "tools.experimental_request_user_input.enabled": False,
    "agents.enabled": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "project_doc_max_bytes": 0,
    # Unlike --disable, these do not stop a release of Codex that lacks one of the features.
    **{f"features.{feature}": False for feature in _FEATURES_OFF},
}
# The catalog gives its models tools that no setting removes, among them a JavaScript runner.
_NO_MODEL_TOOLS: Event = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_ITEMS_THAT_ARE_NOT_TOOLS = ("agent_message", "reasoning", "error")


class CodexSession(ProgramSession):
    agent = "codex"
    login_command = "codex login -c cli_auth_credentials_store=file"

    async def prepare(self) -> None:
        """Give Codex a home of its own: no flag stops it reading the user's AGENTS.md and skills."""
        self._home = self.folder / "home"
        self._home.mkdir()
        login = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "auth.json").absolute()
        if login.exists() and not os.environ.get("OPENAI_BASE_URL"):
            # A link, because a refresh spends the old token: with a copy, the user would be logged out.
            (self._home / "auth.json").symlink_to(login)
        async with aclosing(self.events(["debug", "models", "--bundled"])) as events:
            while not isinstance(listed := (await anext(events)).get("models"), list):
                pass
        models = [model | _NO_MODEL_TOOLS for model in listed if isinstance(model, dict)]
        self._catalog = self.folder / "models.json"
        self._catalog.write_text(json.dumps({"models": models}))

    def environment(self) -> dict[str, str]:
        return inherited("OPENAI_*", "CODEX_*") | {"HOME": str(self._home), "CODEX_HOME": str(self._home)}

    def settings(self) -> Settings:
        return _SETTINGS | {
            "model_instructions_file": str(self.instructions),
            "model_catalog_json": str(self._catalog),
            "model_provider": "dexterm",
            **{f"model_providers.dexterm.{key}": value for key, value in _provider().items()},
        }

    def arguments(self) -> list[str]:
        # JSON's strings, numbers, booleans and lists are also TOML's.
        pairs = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in self.settings().items()]
        model = [f"--model={self.model}"] if self.model else []
        return [*_FLAGS, *(word for pair in pairs for word in ("-c", pair)), *model, "-"]

    async def ask(self, phase: Phase, card: str) -> RawReply:
        text = ""
        async with aclosing(self.events(self.arguments(), card)) as events:
            while (event := await anext(events)).get("type") != "turn.completed":
                self.notice(event)
                match event:
                    case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                        text = said
            return self.answer(text)

    def notice(self, event: Event) -> None:
        """Act on an event in the middle of a turn."""
        match event:
            case {"item": {"type": kind}} if kind not in _ITEMS_THAT_ARE_NOT_TOOLS:
                raise self.forbidden_tool(kind)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                status = re.search(r"status:? (\d{3})", message)
                raise self.failed_turn(message, int(status[1]) if status else None)


def _provider() -> Settings:
    """The built-in provider's retries cannot be turned off, so it is declared again without them."""
    provider: Settings = {"wire_api": "responses", "request_max_retries": 0, "stream_max_retries": 0}
    if not (base_url := os.environ.get("OPENAI_BASE_URL")):
        return provider | {"name": "OpenAI", "requires_openai_auth": True}
    provider |= {"name": "OPENAI_BASE_URL", "base_url": base_url}
    keys = [name for name in ("OPENAI_API_KEY", "CODEX_API_KEY") if os.environ.get(name)]
    return provider | {"env_key": keys[0]} if keys else provider
