"""Claude Code as an engine: the real `claude`, with no tools and none of the user's customisations."""

import json
from collections.abc import Iterator
from pathlib import Path

from dexterm.engines.engine import Done, Json, ModelRequest, PlanUsage, Said, ToolCall, figure
from dexterm.engines.process import Failed, Offered, OwnTool, Printed, ProgramEngine, Transcript, inherited
from dexterm.engines.programs import INSTALL
from dexterm.home.ai import is_here

STREAM_FLAGS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--strict-mcp-config", "--no-session-persistence"),
)
_FLAGS = (
    *("--tools", "", "--setting-sources", "", "--disable-slash-commands"),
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


def budget(max_usd: float | None) -> list[str]:
    return [] if max_usd is None else [f"--max-budget-usd={max_usd:.4f}"]


class Claude(ProgramEngine):
    name = "claude"
    title = "Claude"
    install = INSTALL[name]
    login_command = "claude auth login"
    priced = True

    def environment(self) -> dict[str, str]:
        cloud = [name for switch, names in _CLOUD_LOGINS.items() if switch in self.env for name in names]
        return inherited(*_LOGIN, *cloud, env=self.env) | _SWITCHES

    def arguments(self, instructions: Path, request: ModelRequest) -> list[str]:
        arguments = [
            *STREAM_FLAGS,
            *_FLAGS,
            *budget(request.max_usd),
            "--system-prompt-file",
            str(instructions),
        ]
        if self.model:
            arguments.append(f"--model={self.model}")
        if server := request.tool_server:
            servers = {
                "mcpServers": {server.name: {"command": server.command[0], "args": server.command[1:]}}
            }
            arguments += ["--mcp-config", json.dumps(servers), "--allowedTools", f"mcp__{server.name}"]
            arguments += ["--permission-mode", "dontAsk", "--include-partial-messages"]
        return arguments

    @staticmethod
    def stdin(prompt: str) -> str:
        message = {"role": "user", "content": prompt}
        return json.dumps({"type": "user", "message": message, "client_composed": True}) + "\n"

    def transcript(self) -> Transcript:
        return ClaudeTranscript(server_is_here=is_here(self.env.get("ANTHROPIC_BASE_URL", "")))


class ClaudeTranscript(Transcript):
    """It also keeps what only a coding task needs: the tools' results, and how the run ended."""

    def __init__(self, *, server_is_here: bool = False) -> None:
        self._server_is_here = server_is_here
        self.calls: dict[str, str] = {}  # each tool's name, by the call's id
        self.results: list[tuple[str, bool, str]] = []  # the tool, whether it failed, and its text
        self.after_results: list[str] = []  # what the model said once it had one
        self.windows: list[int] = []  # of the models that were used
        self.out_of_turns = False

    def read(self, event: Json) -> Iterator[Printed]:
        match event:
            case {"subtype": "init", "tools": [*tools]}:
                yield Offered([_call(tool) for tool in tools], _is_connected(event.get("mcp_servers")))
            case {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": str(piece)}}}:
                yield Said(piece)
            case {"type": "assistant" | "user", "message": {"content": [*blocks]}}:
                for block in blocks:
                    yield from self._block(block)
            case {"type": "rate_limit_event", "rate_limit_info": dict(info)} if plan := _fullest_window(info):
                yield plan
            case {"type": "result"}:
                yield self._ending(event)

    def _block(self, block: object) -> Iterator[Printed]:
        match block:
            case {"type": "tool_use", **use}:
                call = _call(use.get("name"), use.get("input"), str(use.get("id")))
                self.calls[call.id] = call.name
                yield call
            case {"type": str(kind), **use} if kind.endswith("tool_use"):
                yield OwnTool(str(use.get("name")))
            case {"type": "tool_result", "tool_use_id": str(id), "content": content, **rest}:
                self.results.append((self.calls.get(id, ""), bool(rest.get("is_error")), str(content)))
            case {"type": "text", "text": str(text)} if self.results:
                self.after_results.append(text)

    def _ending(self, result: Json) -> Done | Failed:
        models, counts = _members(result.get("modelUsage")), result.get("usage")
        counts = counts if isinstance(counts, dict) else {}
        self.windows = [window for model in models if (window := figure(model.get("contextWindow")))]
        self.out_of_turns = result.get("subtype") == "error_max_turns"
        # Claude Code makes up a price for a local model.
        is_free = self._server_is_here and {str(model.get("costBasis")) for model in models} == {"unknown"}
        read = [figure(count) or 0 for name, count in counts.items() if name.endswith("input_tokens")]
        cost_usd = 0.0 if is_free else figure(result.get("total_cost_usd"))
        done = Done("", cost_usd, sum(read) if read else None, figure(counts.get("output_tokens")))
        # A failed turn also has the subtype "success", its error in place of the reply, and may exit 0.
        if result.get("is_error") is False and isinstance(text := result.get("result"), str):
            return done._replace(text=text)
        message = str(result.get("result") or result.get("errors") or result.get("subtype"))
        if result.get("subtype") == "error_max_budget_usd":
            message = "it used up what was left of today's runner.max_usd_per_day, in config.json."
        return Failed(message, 401 if "/login" in message else figure(result.get("api_error_status")), done)


def _is_connected(servers: object) -> bool:
    match servers:
        case [{"status": "connected"}]:
            return True
    return False


def _call(name: object, arguments: object = None, id: str = "") -> ToolCall:
    match str(name).split("__", 2):
        case ["mcp", server, tool]:
            return ToolCall(tool, arguments, id, server)
    return ToolCall(str(name), arguments, id)


def _members(table: object) -> list[Json]:
    return [each for each in table.values() if isinstance(each, dict)] if isinstance(table, dict) else []


def _fullest_window(info: Json) -> PlanUsage | None:
    windows = [info, *_members(info.get("unifiedWindows"))]
    if info.get("status") == "rejected":
        windows = [info | {"utilization": 1}]
    measured = [window for window in windows if figure(window.get("utilization")) is not None]
    if not measured:
        return None
    fullest = max(measured, key=lambda window: window["utilization"])
    resets_s = figure(fullest.get("resetsAt"))
    return PlanUsage(
        min(100, round(fullest["utilization"] * 100)), int(resets_s * 1000) if resets_s else None
    )
