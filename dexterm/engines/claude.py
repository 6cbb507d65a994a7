"""Claude Code as an engine: the real `claude`, with no tools and none of the user's customisations."""

import json
import os
from contextlib import aclosing
from urllib.parse import urlsplit

from dexterm.core.events import Phase
from dexterm.engines.process import Event, ProgramSession, inherited
from dexterm.engines.session import PlanUsage, RawReply

_FLAGS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--tools", "", "--strict-mcp-config", "--setting-sources", ""),
    *("--disable-slash-commands", "--no-session-persistence"),
    # The default is high, and a long think can miss the decision window.
    *("--effort", "low"),
)
_SWITCHES = {
    # Without this or `client_composed`, the file named by any @path in a card is sent to the model.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # Its own ten retries take three minutes.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
}
_LOGIN = ("ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_*")
_CLOUD_LOGINS = {"CLAUDE_CODE_USE_BEDROCK": ("AWS_*",), "CLAUDE_CODE_USE_VERTEX": ("GOOGLE_*", "CLOUD_ML_*")}


class ClaudeSession(ProgramSession):
    agent = "claude"
    login_command = "claude auth login"

    def environment(self) -> dict[str, str]:
        cloud = [name for switch, names in _CLOUD_LOGINS.items() if switch in os.environ for name in names]
        return inherited(*_LOGIN, *cloud) | _SWITCHES

    def arguments(self) -> list[str]:
        model = [f"--model={self.model}"] if self.model else []
        return [*_FLAGS, "--system-prompt-file", str(self.instructions), *model]

    async def ask(self, phase: Phase, card: str) -> RawReply:
        message = {"type": "user", "message": {"role": "user", "content": card}, "client_composed": True}
        async with aclosing(self.events(self.arguments(), json.dumps(message) + "\n")) as events:
            while (event := await anext(events)).get("type") != "result":
                self.notice(event)
            return self._conclude(event)

    def notice(self, event: Event) -> None:
        """Act on an event in the middle of a turn."""
        match event:
            case {"subtype": "init", "tools": [tool, *_]}:
                raise self.forbidden_tool(tool)
            case {"type": "assistant", "message": {"content": [*blocks]}}:
                for block in blocks:
                    if isinstance(block, dict) and str(block.get("type")).endswith("tool_use"):
                        raise self.forbidden_tool(block.get("name"))
            case {"type": "rate_limit_event", "rate_limit_info": dict(info)}:
                self.plan = _fullest_window(info) or self.plan

    def _conclude(self, result: Event) -> RawReply:
        cost_usd = _cost_usd(result)
        # A failed turn also has the subtype "success", and its error in place of the reply.
        if result.get("is_error") is False and isinstance(text := result.get("result"), str):
            return self.answer(text, cost_usd)
        message = str(result.get("result") or result.get("errors") or result.get("subtype"))
        status = 401 if "/login" in message else _figure(result.get("api_error_status"))
        raise self.failed_turn(message, int(status or 0), cost_usd)


def _figure(value: object) -> float | None:
    """A release may change what it reports. What is not a plain quantity is unknown."""
    return value if isinstance(value, int | float) and 0 <= value < 10**12 else None


def _members(table: object) -> list[Event]:
    return [each for each in table.values() if isinstance(each, dict)] if isinstance(table, dict) else []


def _cost_usd(result: Event) -> float | None:
    """The process's running total, which is one turn's. Claude Code makes up a price for a local model."""
    if {str(usage.get("costBasis")) for usage in _members(result.get("modelUsage"))} == {"unknown"}:
        host = urlsplit(os.environ.get("ANTHROPIC_BASE_URL", "")).hostname
        if host in ("127.0.0.1", "localhost", "::1"):
            return 0.0
    return _figure(result.get("total_cost_usd"))


def _fullest_window(info: Event) -> PlanUsage | None:
    windows = [info, *_members(info.get("unifiedWindows"))]
    if info.get("status") == "rejected":
        windows = [info | {"utilization": 1}]
    measured = [window for window in windows if _figure(window.get("utilization")) is not None]
    if not measured:
        return None
    fullest = max(measured, key=lambda window: window["utilization"])
    resets_s = _figure(fullest.get("resetsAt"))
    return PlanUsage(
        min(100, round(fullest["utilization"] * 100)), int(resets_s * 1000) if resets_s else None
    )
