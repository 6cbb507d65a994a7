"""Finds the real programs, and runs a real Ollama that shares nothing with the user's own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

# Read at import, before a test's PATH is scrubbed.
NODE = shutil.which("node")


@dataclass(frozen=True)
class Programs:
    ollama: Path
    claude: Path
    codex: Path
    models: Path
    path: str

    @classmethod
    def installed(cls):
        if not os.environ.get("DEXTERM_LIVE_PROGRAMS"):
            pytest.fail("DEXTERM_LIVE_PROGRAMS is not set. Run live tests with .ci/live.", pytrace=False)
        folder = Path(os.environ["DEXTERM_LIVE_PROGRAMS"]).resolve()
        clis = folder / "node/node_modules/.bin"
        paths = [folder / "ollama/bin/ollama", clis / "claude", clis / "codex", folder / "models"]
        if missing := [str(path) for path in paths if not path.exists()] + ["node"] * (NODE is None):
            pytest.fail(f"Missing {', '.join(missing)}. Run .ci/install-programs {folder}", pytrace=False)
        return cls(*paths, os.pathsep.join([str(clis), str(Path(NODE).parent), "/usr/bin", "/bin"]))


@contextmanager
def private_ollama(programs):
    """Its store links to the installed weights, so a test may create and delete models."""
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        store = Path(folder) / "models"
        shutil.copytree(programs.models / "manifests", store / "manifests")
        shutil.copytree(programs.models / "blobs", store / "blobs", copy_function=os.symlink)
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        probe.close()
        settings = {"OLLAMA_HOST": url, "OLLAMA_MODELS": store, "OLLAMA_NO_CLOUD": "1", "OLLAMA_NOPRUNE": "1"}
        env = {"PATH": "/usr/bin:/bin", "HOME": folder, "OLLAMA_CONTEXT_LENGTH": "4096", **settings}
        log = Path(folder) / "log"
        with (
            log.open("w") as output,
            subprocess.Popen(
                [programs.ollama, "serve"], env=env, stdout=output, stderr=output, process_group=0
            ) as server,
        ):
            try:
                _wait_for(url, server, log)
                yield url
            finally:
                # A server that has crashed leaves its runner behind, and one that spins ignores SIGTERM.
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)


def _wait_for(url, server, log):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(url, trust_env=False, timeout=60)
            return
        except httpx.TransportError:
            time.sleep(0.1)
    pytest.fail(f"ollama serve did not start:\n{log.read_text()}", pytrace=False)
