"""The tools over MCP: on standard input and output, or on a socket for a CLI that dexterm started."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from dexterm.analyst.lines import Result
from dexterm.analyst.toolbox import offered
from dexterm.errors import DextermError
from dexterm.home.ai import Profile
from dexterm.version import VERSION

NAME = "dexterm"
MAX_MESSAGE_BYTES = 2**20


class Door(Protocol):
    """A toolbox, or a turn that stands before one."""

    async def profile(self) -> Profile | None: ...

    async def call(self, name: str, arguments: object) -> Result: ...


def mcp_server(door: Door) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        try:
            profile = await door.profile()
        except DextermError as error:
            raise MCPError(types.INTERNAL_ERROR, error.cause) from None
        tools = [
            types.Tool(
                name=name,
                description=tool.description(),
                input_schema=tool.parameters(),
                annotations=types.ToolAnnotations(read_only_hint=tool.needs == "observe"),
            )
            for name, tool in offered(profile).items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await door.call(params.name, params.arguments or {})
        # Text alone: given structured content too, the CLIs would show the model that instead.
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=result.text)]
        return types.CallToolResult(content=content, is_error=result.status != "ok")

    return Server(NAME, version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


async def serve(door: Door, lines: Any = None) -> None:
    """Until the client leaves. `lines` stands in for both standard streams."""
    server = mcp_server(door)
    async with stdio_server(lines, lines) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Lines:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        with suppress(ConnectionError, ValueError):  # the client is gone, or its line is over the limit
            async for line in self._reader:
                yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        with suppress(ConnectionError):
            await self._writer.drain()


@asynccontextmanager
async def serving(door: Door, socket: Path) -> AsyncIterator[None]:
    clients: list[asyncio.Task[None]] = []

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        clients.append(asyncio.create_task(serve(door, _Lines(reader, writer))))
        clients[-1].add_done_callback(lambda _: writer.close())

    listener = await asyncio.start_unix_server(accept, socket, limit=MAX_MESSAGE_BYTES)
    try:
        yield
    finally:
        listener.close()
        for client in clients:
            client.cancel()
        await asyncio.gather(*clients, return_exceptions=True)
