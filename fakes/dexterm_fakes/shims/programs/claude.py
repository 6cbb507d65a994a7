"""`claude -p`: a conversation on standard input, and its events on standard output."""

import json
import os
import re
import sys
import time
from contextlib import closing, suppress

from .claude_events import Events
from .claude_options import FIXTURE_FOLDER, OPTIONS, VERSION, listed, read_command_line, system_prompt
from .claude_tools import STRUCTURED_OUTPUT, Denied, Outcome, Tools
from .host import ControlError, Host, Interrupted
from .link import Json, Link, count_tokens, new_id, read_file, refuse
from .options import CommandLine

ALIASES = {"sonnet": "claude-sonnet-5-6", "opus": "claude-opus", "haiku": "claude-haiku"}
# For each fault: the event's `error`, the HTTP status, and the text unless the turn gives one.
FAILURES = {
    "rate_limit": ("rate_limit", 429, "API Error: Request rejected (429) · usage limit reached"),
    "logged_out": ("authentication_failed", None, "Not logged in · Please run /login"),
    "is_error": ("server_error", 500, "API Error: 500 Internal server error"),
    "cut": ("server_error", None, "API Error: Connection dropped (ECONNRESET)."),
}
PLAN_WINDOW_S = 5 * 3600
STOPPED_TOOL = "The user doesn't want to proceed with this tool use."


class Conversation:
    def __init__(self, address: str, line: CommandLine) -> None:
        self.address = address
        self.line = line
        self.choose_model(line.last("--model"))
        self.system = system_prompt(line)
        self.history: list[str] = []
        self.cost_usd = 0.0
        self.billed = False
        self.events = Events(line)
        self.host = Host(self.control, listening=line.last("--input-format") == "stream-json")
        self.tools = Tools(line, self.host, self.events)
        self.tools.connect()

    def choose_model(self, asked: str | None) -> None:
        model = asked or os.environ.get("ANTHROPIC_MODEL", "sonnet")
        self.model = ALIASES.get(model, model)

    def converse(self) -> bool:
        """Answer each prompt of the host, and return whether the last turn failed."""
        failed = False
        while message := self.host.next_prompt():
            raw, event = message
            content = event["content"]
            if not isinstance(content, str):
                content = "\n".join(block["text"] for block in content if block["type"] == "text")
            failed = self.answer(raw, content, composed=event.get("client_composed") is True)["is_error"]
            self.host.end_turn()
        return failed

    def control(self, request: Json) -> Json:
        """The answer to one of the host's control requests."""
        match request["subtype"]:
            case "initialize":
                self.tools.hooks = request.get("hooks") or {}
                about = {"claude_code_version": VERSION, "output_style": "default", "pid": os.getpid()}
                return {"commands": [], "agents": [], "models": [], "hook_on_failure_supported": True} | about
            case "interrupt":
                return {"still_queued": []}
            case "set_model":
                self.choose_model(request.get("model"))
                return {}
            case "set_permission_mode":
                return {"mode": self.tools.change_mode(request["mode"])}
            case "mcp_status":
                states = zip(self.server_states(), self.tools.servers, strict=True)
                return {
                    "mcpServers": [s | {"tools": [{"name": n} for n in each.tools]} for s, each in states]
                }
            case "stop_task":
                return {}
        raise ControlError(f"The claude shim does not imitate the control request {request['subtype']}.")

    def answer(self, stdin: bytes, prompt: str, *, composed: bool = False) -> Json:
        """Play one turn and return its `result` event."""
        self.denials: list[Json] = []
        self.turns, self.stopped_in_tool = 1, False
        offered = self.tools.offered()
        if not composed and prompt.split()[:1] in (["/cost"], ["/clear"]):
            self.announce(offered)
            return self.result(prompt, "", num_turns=0)
        sent: Json = {
            "prompt": prompt,
            "system": self.system,
            "history": list(self.history),
            "tools": offered,
        }
        sent["attachments"] = self.attachments(prompt, composed)
        self.history.append(prompt)
        self.tools.run_hooks("UserPromptSubmit", prompt=prompt)
        try:
            with closing(Link(self.address, stdin, self.host.wait, **sent)) as link:
                self.announce([*offered, "Bash"] if link.turn["fault"] == "reports_tool" else offered)
                return self.play(link, prompt)
        except Interrupted:
            return self.abort(prompt)

    def play(self, link: Link, prompt: str) -> Json:
        fault, text = link.turn["fault"], link.turn["text"]
        link.begin()
        self.cost_usd += link.turn["cost_usd"]
        self.report_plan(1.0 if fault == "rate_limit" else link.turn["utilization"])
        calls = link.turn["tool_calls"]
        if "--json-schema" in self.line and fault not in FAILURES:
            with suppress(ValueError):
                calls = [*calls, (STRUCTURED_OUTPUT, json.loads(text))]
        for name, arguments in calls:
            outcome = self.use_tool(link, name, arguments)
            self.turns += 1
            if name == STRUCTURED_OUTPUT and not outcome.failed:
                written = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
                return self.result(prompt, written, structured_output=arguments, stop_reason="tool_use")
            if str(self.turns - 1) == self.line.last("--max-turns"):
                errors = [f"Reached maximum number of turns ({self.turns - 1})"]
                failure = {"subtype": "error_max_turns", "terminal_reason": "max_turns", "errors": errors}
                return self.result(prompt, None, is_error=True, **failure)
        if fault in FAILURES:
            return self.fail(prompt, fault, text)
        self.say({"type": "text", "text": text})
        self.tools.run_hooks("Stop", stop_hook_active=False, last_assistant_message=text)
        return self.result(prompt, text)

    def attachments(self, prompt: str, composed: bool) -> list[str]:
        if "--bare" in self.line:
            return []
        home = os.environ.get("CLAUDE_CONFIG_DIR", "")
        # The fixture's own empty folder is there for the real program, and must not hide a leak from a test.
        if not home or os.path.basename(home) == FIXTURE_FOLDER:
            home = os.path.expanduser("~/.claude")
        sources = listed(self.line, "--setting-sources") if "--setting-sources" in self.line else None
        memories = {"user": f"{home}/CLAUDE.md", "project": "CLAUDE.md"}
        paths = [path for source, path in memories.items() if sources is None or source in sources]
        if not composed and not os.environ.get("CLAUDE_CODE_DISABLE_ATTACHMENTS"):
            paths += [os.path.expanduser(path) for path in re.findall(r"(?<!\S)@(\S+)\b", prompt)]
        return [text for path in paths if (text := read_file(path)) is not None]

    def server_states(self) -> list[Json]:
        return [
            {
                "name": server.name,
                "status": "connected" if server.connected else "failed",
                "source": "sdk" if server.config.get("type") == "sdk" else "dynamic",
            }
            for server in self.tools.servers
        ]

    def announce(self, tools: list[str]) -> None:
        self.events.emit(
            "system",
            subtype="init",
            cwd=os.getcwd(),
            tools=tools,
            mcp_servers=self.server_states(),
            model=self.model,
            permissionMode=self.tools.mode,
            slash_commands=[],
            skills=[],
            apiKeySource="ANTHROPIC_API_KEY" if "ANTHROPIC_API_KEY" in os.environ else "none",
            claude_code_version=VERSION,
        )

    def report_plan(self, utilization: float | None) -> None:
        if utilization is not None:
            resets_at = int(time.time()) + PLAN_WINDOW_S
            info = {
                "status": "rejected" if utilization >= 1 else "allowed",
                "resetsAt": resets_at,
                "rateLimitType": "five_hour",
                "unifiedWindows": {"five_hour": {"utilization": utilization, "resetsAt": resets_at}},
            }
            self.events.emit("rate_limit_event", rate_limit_info=info)

    def use_tool(self, link: Link, asked: str, arguments: Json) -> Outcome:
        name, call_id = self.tools.full_name(asked), f"toolu_{new_id()[:8]}"
        self.say({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        call = {"tool_name": name, "tool_use_id": call_id, "tool_input": arguments}
        try:
            outcome = self.tools.call(call)
        except Denied as denial:
            self.denials.append(call)
            outcome, self.stopped_in_tool = Outcome(str(denial), failed=True), denial.interrupts
        except Interrupted:
            self.stopped_in_tool = True
        if self.stopped_in_tool:
            outcome = Outcome(STOPPED_TOOL, failed=True)
        link.record(name, outcome.text, outcome.failed)
        block: Json = {"type": "tool_result", "tool_use_id": call_id, "content": outcome.content}
        self.events.user(block | {"is_error": True} if outcome.failed else block)
        if self.stopped_in_tool:
            self.turns += 1
            raise Interrupted
        return outcome

    def say(self, block: Json) -> None:
        self.billed = True
        self.events.assistant(self.model, block)

    def abort(self, prompt: str) -> Json:
        notice = f"[Request interrupted by user{' for tool use' if self.stopped_in_tool else ''}]"
        self.events.user({"type": "text", "text": notice})
        return self.result(
            prompt,
            None,
            subtype="error_during_execution",
            is_error=True,
            num_turns=self.turns + 1,
            stop_reason="tool_use" if self.stopped_in_tool else None,
            terminal_reason="aborted_tools" if self.stopped_in_tool else "aborted_streaming",
            errors=[notice],
        )

    def fail(self, prompt: str, fault: str, text: str) -> Json:
        error, status, prose = FAILURES[fault]
        if fault == "cut":
            self.say({"type": "text", "text": text})
        else:
            prose = text or prose
        self.events.api_error(error, prose)
        return self.result(prompt, prose, is_error=True, api_error_status=status, terminal_reason="api_error")

    def result(self, prompt: str, text: str | None, **fields: object) -> Json:
        basis = "list" if self.model.startswith("claude-") else "unknown"
        result = {
            "subtype": "success",
            "is_error": False,
            "num_turns": self.turns,
            "duration_ms": 0,
            "duration_api_ms": 0,
            "stop_reason": "end_turn",
            "terminal_reason": "completed",
            "total_cost_usd": self.cost_usd,
            "usage": {
                "input_tokens": count_tokens(prompt),
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
                "output_tokens": count_tokens(text or ""),
            },
            "modelUsage": {self.model: {"costUSD": self.cost_usd, "costBasis": basis}} if self.billed else {},
            "permission_denials": self.denials,
            **({} if text is None else {"result": text, "api_error_status": None}),
        }
        return self.events.emit("result", **result | fields)


def main(address: str, argv: list[str]) -> None:
    line = read_command_line(argv)
    if "--version" in line or "--help" in line:
        print(
            f"{VERSION} (Claude Code)"
            if "--version" in line
            else f"Usage: claude [options] [prompt]{OPTIONS}"
        )
        return
    conversation = Conversation(address, line)
    if line.last("--input-format") == "stream-json":
        sys.exit(int(conversation.converse()))
    stdin = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    prompt = "\n".join(filter(None, [*line.words[:1], stdin.decode(errors="replace")]))
    if not prompt:
        refuse(
            "Error: Input must be provided either through stdin or as a prompt argument when using --print"
        )
    sys.exit(int(conversation.answer(stdin, prompt)["is_error"]))
