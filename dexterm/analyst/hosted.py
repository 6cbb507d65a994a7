"""The conversation on Claude Code and Codex: a trading session's flags, and dexterm's tools over MCP."""

import asyncio
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

from dexterm.analyst import relay
from dexterm.analyst.lines import Result
from dexterm.analyst.prompt import Prompt
from dexterm.analyst.server import NAME, serving
from dexterm.analyst.turn import Chat, Turn
from dexterm.core.prompts import Briefing
from dexterm.engines.claude import ClaudeSession
from dexterm.engines.codex import CodexSession, Settings
from dexterm.engines.process import Event, ProgramSession
from dexterm.engines.session import EngineError

ANNOUNCEMENT_S = 2.0
_PREFIX = f"mcp__{NAME}__"


class _Relayed:
    """A turn whose calls come by one channel, while the CLI's account of them comes by another."""

    def __init__(self, turn: Turn) -> None:
        self.turn, self.profile = turn, turn.profile
        self._announced = asyncio.Semaphore(0)

    def announce(self, name: str, arguments: object, *, is_ours: bool) -> None:
        if is_ours and name in self.turn.tools:
            self._announced.release()
        else:
            self.turn.refuse(name, arguments)

    async def call(self, name: str, arguments: object) -> Result:
        # Once the CLI has printed a call, all that it printed before has been heard and counted.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._announced.acquire(), ANNOUNCEMENT_S)
        return await self.turn.call(name, arguments)


class _WithTools(ProgramSession):
    relayed: _Relayed

    @property
    def socket(self) -> Path:
        return self.folder / "mcp"  # the folder is the user's alone

    @property
    def relay_arguments(self) -> list[str]:
        return ["-I", "-S", relay.__file__, str(self.socket)]


class _Claude(_WithTools, ClaudeSession):
    def arguments(self) -> list[str]:
        servers = {"mcpServers": {NAME: {"command": sys.executable, "args": self.relay_arguments}}}
        return [
            *super().arguments(),
            *("--mcp-config", json.dumps(servers), "--allowedTools", f"mcp__{NAME}"),
            *("--permission-mode", "dontAsk", "--include-partial-messages"),
        ]

    def notice(self, event: Event) -> None:
        turn = self.relayed.turn
        match event:
            case {"subtype": "init"}:
                for tool in event.get("tools") or ():
                    if not str(tool).startswith(_PREFIX):
                        raise self.forbidden_tool(tool)
                # Without its server Claude Code answers all the same, as if it had looked.
                if [server.get("status") for server in event.get("mcp_servers") or ()] != ["connected"]:
                    raise self.failure("could not connect to dexterm's tools.")
            case {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": str(piece)}}}:
                turn.say(piece)
            case {"type": "assistant", "message": {"content": [*blocks]}}:
                for block in blocks:
                    if block["type"] == "tool_use":
                        name = str(block.get("name"))
                        own = name.removeprefix(_PREFIX)
                        self.relayed.announce(own, block.get("input"), is_ours=own != name)
                    elif block["type"].endswith("tool_use"):
                        raise self.forbidden_tool(block.get("name"))
            case _:
                super().notice(event)
        turn.check()


class _Codex(_WithTools, CodexSession):
    def settings(self) -> Settings:
        server: Settings = {
            "command": sys.executable,
            "args": self.relay_arguments,
            "required": True,
            "default_tools_approval_mode": "approve",
        }
        return super().settings() | {f"mcp_servers.{NAME}.{key}": value for key, value in server.items()}

    def notice(self, event: Event) -> None:
        turn = self.relayed.turn
        match event:
            case {"type": "item.started", "item": {"type": "mcp_tool_call", **item}}:
                self.relayed.announce(str(item.get("tool")), item.get("arguments"), is_ours=True)
            case {"item": {"type": "mcp_tool_call"}}:
                pass
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                turn.say(said)
            case _:
                super().notice(event)
        turn.check()


class _ProgramChat(Chat):
    hosted = True
    _adapter: ClassVar[type[_Claude | _Codex]]

    def __init__(self, model: str | None = None) -> None:
        self.model = model
        self._session = self._adapter(Briefing(""), model)

    async def __aenter__(self) -> Self:
        await self._session.__aenter__()
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._session.__aexit__()

    async def answer(self, prompt: Prompt, turn: Turn) -> str:
        session = self._session
        session.relayed = _Relayed(turn)
        session.instructions.write_bytes(prompt.rules.encode())
        try:
            async with serving(session.relayed, session.socket):
                answer = await session.ask("candidate", prompt.message())
        except EngineError as error:
            turn.cost_usd = error.cost_usd
            turn.check()
            raise
        turn.cost_usd = answer.cost_usd
        turn.check()
        if not turn.said.rstrip().endswith(answer.text.strip()):
            # After a cut stream, Claude Code asks once more and streams none of the answer.
            turn.say(("\n" if turn.said else "") + answer.text)
        return answer.text


class ClaudeChat(_ProgramChat):
    agent = "claude"
    _adapter = _Claude


class CodexChat(_ProgramChat):
    agent = "codex"
    _adapter = _Codex
