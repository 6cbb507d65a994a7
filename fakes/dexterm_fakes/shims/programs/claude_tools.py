"""A tool call's way through Claude Code: the host's hooks, then permission, then the tool."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .claude_events import Events
from .claude_options import listed, server_configs
from .host import ControlError, Host
from .link import Json, new_id
from .options import CommandLine

if TYPE_CHECKING:
    from .servers import Server, Servers

BUILT_IN_TOOLS = ["Bash", "Edit", "Glob", "Grep", "Read", "WebFetch", "WebSearch", "Write"]
STRUCTURED_OUTPUT = "StructuredOutput"
_HARMLESS = {"Glob", "Grep", "Read", STRUCTURED_OUTPUT}


class Outcome(NamedTuple):
    text: str
    failed: bool = False
    # The text goes to the model as a list of blocks, as an MCP tool's plain result does.
    in_blocks: bool = False

    @property
    def content(self) -> str | list[Json]:
        return [{"type": "text", "text": self.text}] if self.in_blocks else self.text


class Denied(Exception):
    def __init__(self, text: str, *, interrupts: bool = False) -> None:
        super().__init__(text)
        self.interrupts = interrupts


class Tools:
    def __init__(self, line: CommandLine, host: Host, events: Events) -> None:
        self.line, self.host, self.events = line, host, events
        self.mode = line.last("--permission-mode", "default")
        self.hooks: dict[str, list[Json]] = {}
        self.servers: list[Server] = []
        self._servers: Servers | None = None

    def connect(self) -> None:
        if configs := server_configs(self.line):
            from .servers import Servers  # Importing subprocess is slow.

            self._servers = Servers(configs, dict(os.environ), self.host)
            self.servers = self._servers.all

    def offered(self) -> list[str]:
        names = listed(self.line, "--tools")
        if "--tools" not in self.line or names == ["default"]:
            names = list(BUILT_IN_TOOLS)
        if "--json-schema" in self.line:
            names.append(STRUCTURED_OUTPUT)
        names += self._servers.tools if self._servers else []
        return [name for name in names if not self._named_in("--disallowed-tools", name)]

    def change_mode(self, mode: str) -> str:
        may_bypass = self.line.last("--permission-mode") == "bypassPermissions" or any(
            f"--{allow}dangerously-skip-permissions" in self.line for allow in ("", "allow-")
        )
        if mode == "bypassPermissions" and not may_bypass:
            reason = "the session was not launched with --dangerously-skip-permissions"
            raise ControlError(f"Cannot set permission mode to {mode} because {reason}")
        self.mode = mode
        return mode

    def full_name(self, asked: str) -> str:
        return self._servers.full_name(asked) if self._servers else asked

    def call(self, call: Json) -> Outcome:
        """`call` holds the fields that hooks and denials share: tool_name, tool_input and tool_use_id."""
        name = call["tool_name"]
        if name not in self.offered():
            return Outcome(f"<tool_use_error>Error: No such tool available: {name}</tool_use_error>", True)
        call = call | {"tool_input": self._permitted_input(call)}
        outcome = self._run(name, call["tool_input"])
        if outcome.failed:
            self.run_hooks("PostToolUseFailure", **call, error=outcome.text)
        else:
            self.run_hooks("PostToolUse", **call, tool_response=outcome.content)
        return outcome

    def run_hooks(self, event: str, **fields: object) -> list[Json]:
        """The outputs of the host's hooks for this event. One that fails is passed over, unless it blocks."""
        place = {"session_id": self.events.session_id, "transcript_path": "", "cwd": os.getcwd()}
        given = {**place, "permission_mode": self.mode, "hook_event_name": event, **fields}
        asked: Json = {"input": given, "tool_use_id": fields.get("tool_use_id", new_id())}
        # An interrupt that comes this early is kept for the turn, so that the scripted turn is still played.
        patient, outputs = event == "UserPromptSubmit", []
        for hook in self.hooks.get(event, []):
            if "tool_name" in fields and not _matches(hook.get("matcher"), str(fields["tool_name"])):
                continue
            for callback in hook["hookCallbackIds"]:
                try:
                    outputs.append(
                        self.host.ask("hook_callback", patient=patient, callback_id=callback, **asked)
                    )
                except ControlError as error:
                    if hook.get("onFailure") == "block":
                        outputs.append({"decision": "block", "reason": str(error)})
        return outputs

    def _run(self, name: str, arguments: Json) -> Outcome:
        if name == STRUCTURED_OUTPUT:
            return Outcome("Structured output provided successfully")
        if not self._servers or name not in self._servers.tools:
            return Outcome(f"(the claude shim does not run {name})")
        server, tool = self._servers.tools[name]
        text, failed, structured = server.call(tool, arguments)
        text = text or f"({name} completed with no output)"
        return Outcome(text, failed, in_blocks=not failed and structured is None)

    def _permitted_input(self, call: Json) -> Json:
        name, verdicts = call["tool_name"], set()
        for output in self.run_hooks("PreToolUse", **call):
            details = output.get("hookSpecificOutput") or {}
            if details.get("permissionDecision") == "deny" or output.get("decision") == "block":
                reason = details.get("permissionDecisionReason") or output.get("reason") or "Blocked by hook"
                raise Denied(f"PreToolUse:{name} hook error: {reason}")
            verdicts.add(details.get("permissionDecision"))
            call = call | {"tool_input": details.get("updatedInput", call["tool_input"])}
        if "ask" not in verdicts and ("allow" in verdicts or self._allows(name)):
            return dict(call["tool_input"])
        if self.line.last("--permission-prompt-tool") == "stdio" and self.mode != "dontAsk":
            return self._ask_host(name, call["tool_input"], call["tool_use_id"])
        text = f"Permission to use {name} has been denied."
        notice = {"tool_name": name, "tool_use_id": call["tool_use_id"], "message": text}
        self.events.emit("system", subtype="permission_denied", **notice)
        raise Denied(text)

    def _ask_host(self, name: str, arguments: Json, call_id: str) -> Json:
        try:
            answer = self.host.ask(
                "can_use_tool",
                tool_name=name,
                input=arguments,
                tool_use_id=call_id,
                permission_suggestions=[],
            )
        except ControlError as error:
            raise Denied(f"Tool permission request failed: Error: {error}") from None
        if answer.get("behavior") != "allow":
            raise Denied(answer.get("message", ""), interrupts=bool(answer.get("interrupt")))
        return dict(answer.get("updatedInput") or arguments)

    def _allows(self, name: str) -> bool:
        return (
            name in _HARMLESS
            or "--dangerously-skip-permissions" in self.line
            or self.mode == "bypassPermissions"
            or (self.mode == "acceptEdits" and name in ("Edit", "Write"))
            or self._named_in("--allowed-tools", name)
        )

    def _named_in(self, option: str, name: str) -> bool:
        server = "__".join(name.split("__")[:2])
        return bool({name, server, f"{server}__*"} & set(listed(self.line, option)))


def _matches(matcher: str | None, name: str) -> bool:
    """A matcher of plain names is a list of them. Any other is a regular expression."""
    if not matcher or matcher == "*":
        return True
    if re.fullmatch(r"[\w|]+", matcher):
        return name in matcher.split("|")
    with suppress(re.error):
        return bool(re.search(matcher, name))
    return False
