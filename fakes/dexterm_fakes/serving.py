"""An aiohttp application on a loopback port, served from a thread of its own.

The thread has its own event loop, so callers may be sync, or async on any other loop.
"""

import asyncio
import signal
import socket
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

from aiohttp import web

T = TypeVar("T")
HOST = "127.0.0.1"


def announce_and_wait(url: str) -> None:
    """For a command: print the URL, then return at Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        print(url, flush=True)
        threading.Event().wait()


class BackgroundServer:
    """`with BackgroundServer(app) as server:` serves `app` at `server.url`. Port 0 takes a free port.

    A handler is cancelled when its client hangs up, and when the server stops.
    """

    def __init__(self, app: web.Application, port: int = 0) -> None:
        self._app = app
        self.port = port

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def start(self) -> None:
        try:
            listener = socket.create_server((HOST, self.port))
        except OSError as error:
            raise OSError(f"{error.strerror}. Choose another port, or 0 for a free one.") from None
        self.port = listener.getsockname()[1]
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name=self.url, daemon=True)
        self._thread.start()
        self.run(self._listen(listener))

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the server's loop and wait for its result."""
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def stop(self) -> None:
        """Cut every open connection and free the port. A second call does nothing."""
        if self.loop.is_closed():
            return
        self.run(self._close())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    async def _listen(self, listener: socket.socket) -> None:
        # The real servers are handed a compressed body as it came.
        self._runner = web.AppRunner(
            self._app, access_log=None, handler_cancellation=True, auto_decompress=False
        )
        await self._runner.setup()
        self._site = web.SockSite(self._runner, listener)
        await self._site.start()

    async def _close(self) -> None:
        assert self._runner.server is not None
        # A connection accepted a moment ago takes two turns of the loop to be listed.
        for _ in range(2):
            await asyncio.sleep(0)
        await self._site.stop()
        for connection in self._runner.server.connections:
            if connection.transport is not None:
                connection.transport.abort()
        await self._runner.cleanup()
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)
