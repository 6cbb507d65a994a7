"""The owner's Unix socket, which only its user can open. A connection carries one call, in JSON Lines."""

import asyncio
import os
import socket
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import ExitStack, aclosing, asynccontextmanager, suppress
from pathlib import Path

from dexterm.errors import DextermError
from dexterm.home import home
from dexterm.home.temporary import temporary_folder
from dexterm.runner.tasks import Tasks

Exchange = Callable[[bytes], AsyncGenerator[bytes]]

MAX_PATH_BYTES = 100  # macOS allows 104, and Linux 108
MAX_REQUEST_BYTES = 2**16
MAX_RESPONSE_BYTES = 2**26
REQUEST_TIMEOUT_S = 10


class NoOwner(DextermError):
    def __init__(self) -> None:
        super().__init__("No runner is running.", "Start one:  dexterm autotrade run scalp --paper")


def socket_path() -> Path:
    return home() / "owner.sock"


def _bind(cleanup: ExitStack) -> socket.socket:
    path = socket_path()
    path.unlink(missing_ok=True)  # a crash left it: whoever calls this holds the book's lock
    cleanup.callback(path.unlink, missing_ok=True)
    if len(os.fsencode(path.resolve())) > MAX_PATH_BYTES:
        # Not TMPDIR, which can be as long as the home.
        short = cleanup.enter_context(temporary_folder("book", "/tmp"))
        path.symlink_to(Path(short, "s"))
    listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(str(path.resolve()))
    path.chmod(0o600)  # before it listens
    return listener


@asynccontextmanager
async def serving(exchange: Exchange, failed: Callable[[BaseException], None]) -> AsyncIterator[None]:
    connections = Tasks(failed)

    async def respond(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError):  # the caller hung up, said nothing, or said too much
            request = await asyncio.wait_for(reader.readline(), REQUEST_TIMEOUT_S)
            async with aclosing(exchange(request)) as lines:
                async for line in lines:
                    writer.write(line + b"\n")
                    await writer.drain()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connections.spawn(respond(reader, writer)).add_done_callback(lambda _: writer.close())

    with ExitStack() as cleanup:
        server = await asyncio.start_unix_server(accept, sock=_bind(cleanup), limit=MAX_REQUEST_BYTES)
        try:
            yield
        finally:
            server.close()
            await connections.close(grace_s=0.2)


async def over_socket(request: bytes) -> AsyncGenerator[bytes]:
    if len(request) > MAX_REQUEST_BYTES:
        raise DextermError(f"The request is over {MAX_REQUEST_BYTES:,} bytes.", "Shorten it.")
    path = socket_path()
    if not path.exists():
        raise NoOwner
    try:
        reader, writer = await asyncio.open_unix_connection(path.resolve(), limit=MAX_RESPONSE_BYTES)
    except (FileNotFoundError, ConnectionRefusedError):
        raise NoOwner from None
    try:
        with suppress(ConnectionError):
            writer.write(request + b"\n")
            while (line := await reader.readline()).endswith(b"\n"):
                yield line
    finally:
        writer.close()
