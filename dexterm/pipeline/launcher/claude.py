"""How Claude Code is started so that every prompt goes to the private server."""

import json
import os
from typing import NamedTuple

from dexterm.net import bypassing_proxies

ROOMY_WINDOW = 24_576

_MODEL_VARIABLES = (
    "ANTHROPIC_MODEL",
    "ANTHROPIC_SMALL_FAST_MODEL",
    *(f"ANTHROPIC_DEFAULT_{size}_MODEL" for size in ("OPUS", "SONNET", "HAIKU")),
    "CLAUDE_CODE_SUBAGENT_MODEL",
)
_SWITCHES = {
    "ANTHROPIC_AUTH_TOKEN": "ollama",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    # Or the first interactive launch fetches a list of plugins from downloads.claude.ai and github.com.
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    # ~/.claude.json has an `env` too, which is read whatever --setting-sources says.
    "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
    # Text that changes in each request, and a side request for a title, would defeat the prompt cache.
    "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
    "CLAUDE_CODE_TOTAL_TOKENS_REMINDER": "off",
    "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1",
    # Reading a prompt is silent, and on a CPU it can outlast Claude's own timeouts.
    "API_TIMEOUT_MS": "3600000",
    "CLAUDE_ENABLE_STREAM_WATCHDOG": "0",
    "API_FORCE_IDLE_TIMEOUT": "0",
    "CLAUDE_CODE_MAX_RETRIES": "2",
}
_PROVIDERS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "GATEWAY", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")
# Whatever could carry a prompt, or a credential, anywhere else.
_BLANKED = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_UNIX_SOCKET", "CLAUDE_CODE_OAUTH_TOKEN"),
    *(f"CLAUDE_CODE_USE_{provider}" for provider in _PROVIDERS),
    "CLAUDE_CODE_ENABLE_TELEMETRY",
)
# In auto mode, Claude Code's default, the small model would be the judge of its own commands.
_ASK_FIRST = {"defaultMode": "default"}


class LocalClaude(NamedTuple):
    command: list[str]
    environment: dict[str, str]


def _told_of(window: int) -> dict[str, str]:
    told = {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(window)}
    if window >= ROOMY_WINDOW:
        return told
    # Claude Code sets some 21,000 tokens aside, so that here it would refuse or compact every turn.
    return told | {"CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE": str(window * 7 // 8), "DISABLE_AUTO_COMPACT": "1"}


def local_claude(program: str, url: str, model: str, window: int) -> LocalClaude:
    # Proxies stay set for the commands that Claude runs, but are never used for the server.
    pinned = (
        _SWITCHES
        | dict.fromkeys(_MODEL_VARIABLES, model)
        | bypassing_proxies(url, os.environ)
        | {"ANTHROPIC_BASE_URL": url}
        | _told_of(window)
    )
    dropped = ("ANTHROPIC_", "CLAUDE_CODE_USE_", *_BLANKED)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    # `env` in a settings file outranks the environment. Both flags guard against that, since the user's
    # own arguments may replace either.
    settings = json.dumps({"env": dict.fromkeys(_BLANKED, "") | pinned, "permissions": _ASK_FIRST})
    flags = ["--bare", "--disable-slash-commands", "--setting-sources", "", "--settings", settings]
    return LocalClaude([program, *flags], kept | pinned)
