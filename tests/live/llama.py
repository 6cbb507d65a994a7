"""A real llama-server on the smallest model, which shares nothing with the user's own."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx

SMALL = "smollm2:360m"
LLAMA_KEY = "made-up-llama-key"


@contextmanager
def llama_server(programs, folder, *flags, template="chatml"):
    manifest = programs.models / "manifests/registry.ollama.ai/library" / SMALL.replace(":", "/")
    layers = json.loads(manifest.read_text())["layers"]
    weights = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        *(programs.models.parent / "llama/bin/llama-server", "--host", "127.0.0.1", "--port", str(port)),
        *("-m", programs.models / "blobs" / weights.replace(":", "-"), "--alias", "small", "--offline"),
        *("--chat-template", template, "-c", "8192", "-np", "1", "--temp", "0"),
        *("--api-key", LLAMA_KEY, *flags),
    ]
    env, url = {"PATH": "/usr/bin:/bin", "HOME": str(folder)}, f"http://127.0.0.1:{port}"
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, env=env, stdout=log, stderr=log) as server,
    ):
        try:
            while not is_healthy(url):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield f"{url}/v1"
        finally:
            server.kill()


def is_healthy(url):
    try:
        return httpx.get(f"{url}/health", trust_env=False, timeout=60).is_success
    except httpx.TransportError:
        return False
