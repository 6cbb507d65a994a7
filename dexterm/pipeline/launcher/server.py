"""A private `ollama serve`, which lives exactly as long as the launcher."""

import asyncio
import os
import signal
import socket
from asyncio.subprocess import PIPE, STDOUT, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from dexterm.core.firewall import Untrusted
from dexterm.engines.ollama_host import DEFAULT_CTX, ModelMissing, OllamaHost, RouteMissing
from dexterm.engines.programs import INSTALL
from dexterm.engines.session import EngineError
from dexterm.errors import DextermError
from dexterm.pipeline.launcher.store import closed_stores

START_TIMEOUT_S = 60
GRACE_S = 5

# The watcher reads a pipe that only the launcher holds, so it ends the server's group even after kill -9.
_GUARDED = f"""
exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -TERM 0; command -p sleep {GRACE_S}; kill -KILL 0) >/dev/null 2>&1 &
exec "$0" serve 3<&-
"""
_SETTINGS = {
    "OLLAMA_CONTEXT_LENGTH": str(DEFAULT_CTX),
    "OLLAMA_NO_CLOUD": "1",
    "OLLAMA_NOPRUNE": "1",  # the store is shared, and may hold another server's half-done download
    "OLLAMA_KEEP_ALIVE": "-1",  # unloading would lose the prompt cache
    "OLLAMA_NUM_PARALLEL": "1",  # each slot takes a whole window of memory
    "OLLAMA_ORIGINS": "",
}


@asynccontextmanager
async def private_server(program: str, store: Path) -> AsyncIterator[OllamaHost]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    environment = os.environ | _SETTINGS | {"OLLAMA_HOST": address, "OLLAMA_MODELS": str(store)}
    with TemporaryFile() as log:
        # In a session of its own, where the terminal's Ctrl-C does not reach.
        server = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", _GUARDED, program),
            env=environment,
            stdin=PIPE,
            stdout=log,
            stderr=STDOUT,
            start_new_session=True,
        )
        try:
            async with OllamaHost(f"http://{address}") as host:
                await _wait_for(host, server, log)
                yield host
        finally:
            await _stop(server)


async def _wait_for(host: OllamaHost, server: Process, log: IO[bytes]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(START_TIMEOUT_S):
            while server.returncode is None:
                with suppress(EngineError):
                    await host.version()
                    return
                await asyncio.sleep(0.02)
    log.seek(max(0, log.seek(0, os.SEEK_END) - 1_000))
    said = Untrusted(log.read().decode(errors="replace").strip().rpartition("\n")[2]).shown(400)
    raise DextermError(f"`ollama serve` did not start. {said}", "Run it yourself to see why:  ollama serve")


async def _stop(server: Process) -> None:
    assert server.stdin
    try:
        server.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait(), GRACE_S)
    finally:
        # macOS answers EPERM for a group that holds only the dead.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(server.pid, signal.SIGKILL)
    await server.wait()


async def make_ready(host: OllamaHost, name: str) -> int:
    """Check that Claude Code can work on this model, load it, and give the window that it really got."""
    try:
        model = await host.model(name)
    except ModelMissing as error:
        hints = [
            f"{store} cannot be read. To use it:  sudo usermod -aG ollama $USER" for store in closed_stores()
        ]
        fix = "\n".join(
            [error.fix, "If your models are in another folder, name it in OLLAMA_MODELS.", *hints]
        )
        raise DextermError(f'"{name}" is not pulled.', fix) from None
    if "tools" not in model.capabilities:
        cause = f'"{name}" has no tool calling, which Claude Code needs.'
        raise DextermError(cause, "Pull one that has:  ollama pull qwen3:4b")
    try:
        await host.call("/v1/messages", {"max_tokens": 1})
    except RouteMissing:
        cause = "This Ollama has no /v1/messages, the route that Claude Code uses."
        raise DextermError(cause, f"Update it (0.31 or newer is recommended):  {INSTALL['ollama']}") from None
    except EngineError:
        pass  # the route is there, and refused a request that names no model
    # A Modelfile's own num_ctx outranks the server's, and a short model gets less than was asked.
    return await host.load(name) or model.ctx(None)
