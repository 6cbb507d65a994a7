"""Codex as an engine: the real `codex exec`, with no tools and none of the user's customisations."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import aclosing, suppress
from pathlib import Path

from dexterm.engines.engine import Done, Json, ModelRequest, Said, ToolCall, figure
from dexterm.engines.process import Failed, OwnTool, Printed, ProgramEngine, Transcript, inherited
from dexterm.engines.programs import INSTALL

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
_NO_MODEL_TOOLS: Json = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_ITEMS_THAT_ARE_NOT_ITS_TOOLS = ("agent_message", "reasoning", "error", "mcp_tool_call")
# It refuses a call to an unknown tool by itself. Only its log tells of that, and without the arguments.
_UNKNOWN_TOOL = re.compile(
    r"tools::router: error=unsupported call: (.*?)\n(?=\d{4}-\d\d-\d\dT|\Z)", re.DOTALL
)


def _login(env: Mapping[str, str]) -> Path:
    return Path(
        env.get("CODEX_HOME") or Path(env.get("HOME") or Path.home(), ".codex"), "auth.json"
    ).absolute()


def pays_by_key(env: Mapping[str, str]) -> bool:
    """A key pays by the token, where a ChatGPT login has a plan."""
    if env.get("CODEX_API_KEY") or env.get("OPENAI_BASE_URL"):
        return bool(env.get("CODEX_API_KEY") or env.get("OPENAI_API_KEY"))
    with suppress(OSError):
        return bool(re.search(rb'"auth_mode"\s*:\s*"apikey"', _login(env).read_bytes()))
    return False


class Codex(ProgramEngine):
    name = "codex"
    title = "Codex"
    install = INSTALL[name]
    login_command = "codex login -c cli_auth_credentials_store=file"

    @property
    def priced(self) -> bool:
        return pays_by_key(self.env)

    async def check(self) -> None:
        """Give Codex a home of its own: no flag stops it reading the user's AGENTS.md and skills."""
        await super().check()
        self._home = self.folder / "home"
        self._home.mkdir()
        login = _login(self.env)
        if login.exists() and not self.env.get("OPENAI_BASE_URL"):
            # A link, because a refresh spends the old token: with a copy, the user would be logged out.
            (self._home / "auth.json").symlink_to(login)
        async with aclosing(self.events(["debug", "models", "--bundled"])) as events:
            while not isinstance(listed := (await anext(events)).get("models"), list):
                pass
        models = [model | _NO_MODEL_TOOLS for model in listed if isinstance(model, dict)]
        self.catalog = self.folder / "models.json"
        self.catalog.write_text(json.dumps({"models": models}))

    def environment(self) -> dict[str, str]:
        private = {"HOME": str(self._home), "CODEX_HOME": str(self._home)}
        return inherited("OPENAI_*", "CODEX_*", env=self.env) | private

    def locked_down(self) -> Settings:
        provider = {f"model_providers.dexterm.{key}": value for key, value in self._provider().items()}
        return _SETTINGS | {"model_catalog_json": str(self.catalog), "model_provider": "dexterm", **provider}

    def _provider(self) -> Settings:
        """The built-in provider's retries cannot be turned off, so it is declared again without them."""
        provider: Settings = {"wire_api": "responses", "request_max_retries": 0, "stream_max_retries": 0}
        if not (base_url := self.env.get("OPENAI_BASE_URL")):
            return provider | {"name": "OpenAI", "requires_openai_auth": True}
        provider |= {"name": "OPENAI_BASE_URL", "base_url": base_url}
        keys = [name for name in ("OPENAI_API_KEY", "CODEX_API_KEY") if self.env.get(name)]
        return provider | {"env_key": keys[0]} if keys else provider

    def arguments(self, instructions: Path, request: ModelRequest) -> list[str]:
        settings = self.locked_down() | {"model_instructions_file": str(instructions)}
        if server := request.tool_server:
            table = f"mcp_servers.{server.name}"
            settings |= {f"{table}.command": server.command[0], f"{table}.args": list(server.command[1:])}
            settings |= {f"{table}.required": True, f"{table}.default_tools_approval_mode": "approve"}
        return self.arguments_for(settings)

    def arguments_for(self, settings: Settings) -> list[str]:
        # JSON's strings, numbers, booleans and lists are also TOML's.
        pairs = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
        model = [f"--model={self.model}"] if self.model else []
        return [*_FLAGS, *(word for pair in pairs for word in ("-c", pair)), *model, "-"]

    def transcript(self) -> Transcript:
        return CodexTranscript()


class CodexTranscript(Transcript):
    _last_message = ""

    def read(self, event: Json) -> Iterator[Printed]:
        match event:  # "error" events and items are not final
            case {"stderr": str(logged)}:
                yield from (ToolCall(name, {}) for name in _UNKNOWN_TOOL.findall(logged))
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                self._last_message = said
                yield Said(said)
            case {"type": "item.started", "item": {"type": "mcp_tool_call", **item}}:
                yield ToolCall(str(item.get("tool")), item.get("arguments"), server=str(item.get("server")))
            case {"item": {"type": kind}} if kind not in _ITEMS_THAT_ARE_NOT_ITS_TOOLS:
                yield OwnTool(str(kind))
            case {"type": "turn.failed", "error": {"message": message}}:
                status = re.search(r"status:? (\d{3})", str(message))
                yield Failed(str(message), int(status[1]) if status else None, Done(self._last_message))
            case {"type": "turn.completed"}:
                counts = event["usage"] if isinstance(event.get("usage"), dict) else {}
                read, written = figure(counts.get("input_tokens")), figure(counts.get("output_tokens"))
                yield Done(self._last_message, None, read, written)
