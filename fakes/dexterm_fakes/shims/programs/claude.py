"""`claude -p`: a conversation on standard input, and its events on standard output."""

import json
import os
import re
import sys
import time

from .claude_options import OPTIONS, VERSION, listed, read_command_line, server_configs, system_prompt
from .link import Json, Link, count_tokens, new_id, print_event, read_file, refuse
from .options import CommandLine

BUILT_IN_TOOLS = ["Bash", "Edit", "Glob", "Grep", "Read", "WebFetch", "WebSearch", "Write"]
ALIASES = {"sonnet": "claude-sonnet-5-6", "opus": "claude-opus", "haiku": "claude-haiku"}
# For each fault: the event's `error`, the HTTP status, and the text unless the turn gives one.
FAILURES = {
    "rate_limit": ("rate_limit", 429, "API Error: Request rejected (429) · usage limit reached"),
    "logged_out": ("authentication_failed", None, "Not logged in · Please run /login"),
    "is_error": ("server_error", 500, "API Error: 500 Internal server error"),
    "cut": ("server_error", None, "API Error: Connection dropped (ECONNRESET)."),
}
PLAN_WINDOW_S = 5 * 3600


class Conversation:
    def __init__(self, address: str, line: CommandLine) -> None:
        self.address = address
        self.line = line
        self.id = new_id()
        model = line.last("--model", os.environ.get("ANTHROPIC_MODEL", "sonnet"))
        self.model = ALIASES.get(model, model)
        self.system = system_prompt(line)
        self.history: list[str] = []
        self.cost_usd = 0.0
        self.billed = False
        self.tools = listed(line, "--tools")
        if "--tools" not in line or self.tools == ["default"]:
            self.tools = list(BUILT_IN_TOOLS)
        self.server_states = []
        self.servers = None
        if configs := server_configs(line):
            from .servers import Servers  # Importing subprocess is slow.

            self.servers = Servers(configs, dict(os.environ))
            self.tools += self.servers.tools
            self.server_states = [
                {
                    "name": server.name,
                    "status": "connected" if server.connected else "failed",
                    "source": "dynamic",
                }
                for server in self.servers.all
            ]

    def answer(self, stdin: bytes, prompt: str, *, composed: bool = False) -> Json:
        """Play one turn and return its `result` event."""
        self.denials: list[Json] = []
        if not composed and prompt.split()[:1] in (["/cost"], ["/clear"]):
            self.announce(self.tools)
            return self.result(prompt, "", num_turns=0)
        link = Link(
            self.address,
            stdin,
            prompt=prompt,
            system=self.system,
            history=self.history,
            attachments=self.attachments(prompt, composed),
            tools=self.tools,
        )
        self.history.append(prompt)
        fault, text = link.turn["fault"], link.turn["text"]
        self.announce([*self.tools, "Bash"] if fault == "reports_tool" else self.tools)
        link.begin()
        self.cost_usd += link.turn["cost_usd"]
        self.report_plan(1.0 if fault == "rate_limit" else link.turn["utilization"])
        turns = 1
        for name, arguments in link.turn["tool_calls"]:
            self.use_tool(link, name, arguments)
            if str(turns) == self.line.last("--max-turns"):
                errors = [f"Reached maximum number of turns ({turns})"]
                failure = {"subtype": "error_max_turns", "terminal_reason": "max_turns", "errors": errors}
                return self.result(prompt, None, is_error=True, num_turns=turns + 1, **failure)
            turns += 1
        if fault in FAILURES:
            return self.fail(prompt, fault, text)
        self.say({"type": "text", "text": text})
        return self.result(prompt, text, num_turns=turns)

    def attachments(self, prompt: str, composed: bool) -> list[str]:
        if "--bare" in self.line:
            return []
        home = os.environ.get("CLAUDE_CONFIG_DIR", os.path.expanduser("~/.claude"))
        sources = listed(self.line, "--setting-sources") if "--setting-sources" in self.line else None
        memories = {"user": f"{home}/CLAUDE.md", "project": "CLAUDE.md"}
        paths = [path for source, path in memories.items() if sources is None or source in sources]
        if not composed and not os.environ.get("CLAUDE_CODE_DISABLE_ATTACHMENTS"):
            paths += [os.path.expanduser(path) for path in re.findall(r"(?<!\S)@(\S+)\b", prompt)]
        return [text for path in paths if (text := read_file(path)) is not None]

    def announce(self, tools: list[str]) -> None:
        self.emit(
            "system",
            subtype="init",
            cwd=os.getcwd(),
            tools=tools,
            mcp_servers=self.server_states,
            model=self.model,
            permissionMode=self.line.last("--permission-mode", "default"),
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
            self.emit("rate_limit_event", rate_limit_info=info)

    def use_tool(self, link: Link, asked: str, arguments: Json) -> None:
        name = self.servers.full_name(asked) if self.servers else asked
        structured = None
        call_id = f"toolu_{new_id()[:8]}"
        self.say({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        if not self.servers or name not in self.servers.tools:
            text, failed = f"<tool_use_error>Error: No such tool available: {name}</tool_use_error>", True
        else:
            server, tool = self.servers.tools[name]
            if self.allows(server.name, name):
                text, failed, structured = server.call(tool, arguments)
                text = text or f"({name} completed with no output)"
            else:
                text, failed = f"Permission to use {name} has been denied.", True
                self.denials.append({"tool_name": name, "tool_use_id": call_id, "tool_input": arguments})
                self.emit(
                    "system", subtype="permission_denied", tool_name=name, tool_use_id=call_id, message=text
                )
        link.record(name, text, failed)
        content = text if failed or structured is not None else [{"type": "text", "text": text}]
        block: Json = {"type": "tool_result", "tool_use_id": call_id, "content": content}
        if failed:
            block["is_error"] = True
        self.emit("user", message={"role": "user", "content": [block]}, parent_tool_use_id=None)

    def allows(self, server: str, name: str) -> bool:
        return (
            "--dangerously-skip-permissions" in self.line
            or self.line.last("--permission-mode") == "bypassPermissions"
            or bool({name, f"mcp__{server}", f"mcp__{server}__*"} & set(listed(self.line, "--allowed-tools")))
        )

    def say(self, block: Json) -> None:
        self.billed = True
        message = _message(self.model, block)
        self.stream("message_start", message=message | {"content": []})
        if block["type"] == "text":
            opening = block | {"text": ""}
            deltas = [
                {"type": "text_delta", "text": word} for word in re.findall(r"\S+\s*|\s+", block["text"])
            ]
        else:
            opening = block | {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        self.stream("content_block_start", index=0, content_block=opening)
        for delta in deltas:
            self.stream("content_block_delta", index=0, delta=delta)
        self.emit("assistant", message=message, parent_tool_use_id=None)
        self.stream("content_block_stop", index=0)
        stop = {"stop_reason": "end_turn" if block["type"] == "text" else "tool_use"}
        self.stream("message_delta", delta=stop, usage={"output_tokens": len(deltas)})
        self.stream("message_stop")

    def fail(self, prompt: str, fault: str, text: str) -> Json:
        error, status, prose = FAILURES[fault]
        if fault == "cut":
            self.say({"type": "text", "text": text})
        else:
            prose = text or prose
        message = _message("<synthetic>", {"type": "text", "text": prose}) | {"stop_reason": "stop_sequence"}
        self.emit(
            "assistant", message=message, parent_tool_use_id=None, error=error, is_api_error_message=True
        )
        return self.result(prompt, prose, is_error=True, api_error_status=status, terminal_reason="api_error")

    def result(self, prompt: str, text: str | None, **fields: object) -> Json:
        basis = "list" if self.model.startswith("claude-") else "unknown"
        result = {
            "subtype": "success",
            "is_error": False,
            "num_turns": 1,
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
        return self.emit("result", **result | fields)

    def stream(self, kind: str, **fields: object) -> None:
        if "--include-partial-messages" in self.line:
            self.emit("stream_event", event={"type": kind, **fields}, parent_tool_use_id=None)

    def emit(self, kind: str, **fields: object) -> Json:
        event = {"type": kind, **fields, "session_id": self.id, "uuid": new_id()}
        form = self.line.last("--output-format")
        if form == "stream-json" or (form, kind) == ("json", "result"):
            print_event(event, escape_separators=True)
        elif form != "json" and kind == "result":
            print(event.get("result", "Error: Reached max turns"))
        return event


def _message(model: str, block: Json) -> Json:
    return {
        "id": f"msg_{new_id()[:8]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def _converse(conversation: Conversation) -> bool:
    """Answer each line of standard input, and return whether the last turn failed."""
    failed = False
    for raw in filter(bytes.strip, sys.stdin.buffer):
        try:
            event = json.loads(raw)
            if event["type"] != "user":
                continue
            content = event["message"]["content"]
        except (ValueError, KeyError, TypeError) as error:
            refuse(f"Error parsing streaming input line: {error!r}")
        if not isinstance(content, str):
            content = "\n".join(block["text"] for block in content if block["type"] == "text")
        failed = conversation.answer(raw, content, composed=event.get("client_composed") is True)["is_error"]
    return failed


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
        sys.exit(int(_converse(conversation)))
    stdin = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    prompt = "\n".join(filter(None, [*line.words[:1], stdin.decode(errors="replace")]))
    if not prompt:
        refuse(
            "Error: Input must be provided either through stdin or as a prompt argument when using --print"
        )
    sys.exit(int(conversation.answer(stdin, prompt)["is_error"]))
