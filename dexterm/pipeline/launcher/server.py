"""A private `ollama serve`, which lives exactly as long as the launcher."""

import asyncio
import os
import socket
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from dexterm.core.firewall import Untrusted
from dexterm.engines.children import child
from dexterm.engines.engine import EngineError
from dexterm.engines.ollama_host import DEFAULT_CTX, ModelMissing, OllamaHost, RouteMissing
from dexterm.engines.programs import INSTALL
from dexterm.errors import DextermError
from dexterm.pipeline.launcher.store import closed_stores

START_TIMEOUT_S = 60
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
        async with (
            child([program, "serve"], env=environment, stdout=log, stderr=log) as server,
            OllamaHost(f"http://{address}") as host,
        ):
            await _wait_for(host, server, log)
            yield host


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
