"""An `ollama` and a `claude` that note how they were started. Arguments: NAME FOLDER ARGS."""

import json
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path


def pour(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def ollama(plan):
    """Listens where it was told to, and passes everything on to the test's fake."""
    if plan.get("dies"):
        sys.exit(plan["dies"])
    host, port = os.environ["OLLAMA_HOST"].split(":")
    with socket.create_server((host, int(port))) as listener:
        while True:
            near, _ = listener.accept()
            far = socket.create_connection(("127.0.0.1", plan["port"]))
            for link in (near, far):
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pour, args=(near, far), daemon=True).start()
            threading.Thread(target=pour, args=(far, near), daemon=True).start()


def claude(plan):
    for name, text in plan.get("files", {}).items():
        Path(name).write_text(text)
    for event in plan.get("events", []):
        print(json.dumps(event))
    if plan.get("waits"):
        signal.signal(signal.SIGINT, lambda *_: os.write(1, b"interrupted\n"))
        os.write(1, b"ready\n")
        sys.stdin.readline()
    sys.exit(plan.get("exit", 0))


if __name__ == "__main__":
    name, folder, *arguments = sys.argv[1:]
    note = {"arguments": arguments, "env": dict(os.environ), "cwd": str(Path.cwd())}
    Path(folder, f"{name}.started").write_text(json.dumps(note))
    {"ollama": ollama, "claude": claude}[name](json.loads(Path(folder, f"{name}.plan").read_text()))
