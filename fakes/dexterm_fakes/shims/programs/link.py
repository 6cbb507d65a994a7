"""A shim process's connections: to the test that scripts it, and to its own output."""

import json
import os
import select
import signal
import socket
import sys
from typing import Any, NoReturn

Json = dict[str, Any]


class Link:
    """One turn's line to the test. Opening it reports the request and fetches the scripted turn."""

    def __init__(self, address: str, stdin: bytes, **request: Any) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(address)
        self._lines = self._socket.makefile("rb")
        process = {"argv": sys.argv[1:], "env": dict(os.environ), "cwd": os.getcwd(), "pid": os.getpid()}
        self.turn: Json = self._exchange({**process, "stdin": stdin.decode("latin-1"), **request})

    def begin(self) -> None:
        """Play the delay, and the faults that look the same in every program."""
        fault = self.turn["fault"]
        if select.select([self._socket], [], [], None if fault == "hang" else self.turn["delay_s"])[0]:
            sys.exit("the test closed this shim")
        if fault == "crash":
            print("fatal: scripted crash", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "garbage":
            os.write(1, b'\xff\xfe{"type": not JSON\n')
            sys.exit(1)

    def record(self, name: str, text: str, is_error: bool) -> None:
        self._exchange([name, text, is_error])

    def _exchange(self, message: object) -> Any:
        self._socket.sendall(json.dumps(message).encode() + b"\n")
        return json.loads(self._lines.readline() or sys.exit("the test closed this shim"))


def print_event(event: Json, *, escape_separators: bool) -> None:
    line = json.dumps(event, ensure_ascii=False, separators=(",", ":"))
    if escape_separators:
        line = line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    # A lone surrogate comes out as its JSON escape.
    sys.stdout.buffer.write(line.encode(errors="backslashreplace") + b"\n")
    sys.stdout.flush()


def refuse(message: str, status: int = 1) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def read_file(*parts: str) -> str | None:
    """A file's text, or None if it cannot be read."""
    try:
        with open(os.path.join(*parts), encoding="utf-8", errors="replace", newline="") as file:
            return file.read()
    except (OSError, ValueError):
        return None


def new_id() -> str:
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"


def count_tokens(text: str) -> int:
    return len(text) // 4 + 1
