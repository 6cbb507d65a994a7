"""The conversation on a program that runs its own tool loop, and reaches dexterm's tools over MCP."""

import asyncio
import sys
from contextlib import aclosing, suppress

from dexterm.analyst import relay
from dexterm.analyst.lines import Result
from dexterm.analyst.prompt import Prompt
from dexterm.analyst.server import NAME, serving
from dexterm.analyst.turn import EngineChat, Turn
from dexterm.engines.engine import Done, EngineError, ModelRequest, Said, ToolCall, ToolServer, messages
from dexterm.engines.process import ProgramEngine

ANNOUNCEMENT_S = 2.0


class _Relayed:
    """A turn whose calls come by one channel, while the CLI's account of them comes by another."""

    def __init__(self, turn: Turn) -> None:
        self.turn, self.profile = turn, turn.profile
        self._announced = asyncio.Semaphore(0)

    def announce(self, call: ToolCall) -> None:
        if call.server == NAME and call.name in self.turn.tools:
            self._announced.release()
        else:
            self.turn.refuse(call.name, call.arguments)

    async def call(self, name: str, arguments: object) -> Result:
        # Once the CLI has printed a call, all that it printed before has been heard and counted.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._announced.acquire(), ANNOUNCEMENT_S)
        return await self.turn.call(name, arguments)


class HostedChat(EngineChat):
    engine: ProgramEngine

    async def answer(self, prompt: Prompt, turn: Turn) -> str:
        socket = self.engine.folder / "mcp"  # the folder is the user's alone
        server = ToolServer(NAME, [sys.executable, "-I", "-S", relay.__file__, str(socket)])
        request = ModelRequest(
            messages(prompt.rules, prompt.message()), tool_server=server, max_usd=turn.bill.limit_usd
        )
        relayed, text = _Relayed(turn), ""
        try:
            async with serving(relayed, socket), aclosing(self.engine.stream(request)) as pieces:
                async for piece in pieces:
                    match piece:
                        case Said():
                            turn.say(piece.text)
                        case ToolCall():
                            relayed.announce(piece)
                        case Done():
                            text, turn.bill.cost_usd = piece.text, piece.cost_usd
                    turn.check()
        except EngineError as error:
            turn.bill.cost_usd = error.cost_usd
            turn.check()
            raise
        if not turn.said.rstrip().endswith(text.strip()):
            # After a cut stream, Claude Code asks once more and streams none of the answer.
            turn.say(("\n" if turn.said else "") + text)
        return text
