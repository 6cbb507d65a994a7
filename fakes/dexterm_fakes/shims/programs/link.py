"""A shim process's connections: to the test that scripts it, and to its own output."""

import json
import os
import select
import signal
import sys
from _socket import AF_UNIX, socket  # The module that wraps it takes a tenth of a turn to import.
from collections import deque
from collections.abc import Callable
from typing import Any, NoReturn

Json = dict[str, Any]
# Whether a descriptor becomes readable within some seconds, or at all.
Wait = Callable[[int, float | None], bool]
_SCRIPT_TIME_S = 1


def wait_quietly(descriptor: int, timeout_s: float | None) -> bool:
    return bool(select.select([descriptor], [], [], timeout_s)[0])


class Lines:
    """A pipe's lines. A file object would hide from `select` the lines that it has buffered."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.whole: deque[bytes] = deque()
        self.ended = False
        self._begun = bytearray()

    def read(self, wait: Wait = wait_quietly) -> bytes:
        """The next line, or nothing at the end."""
        while not self.whole and not self.ended:
            wait(self.descriptor, None)
            self.fill()
        return self.whole.popleft() if self.whole else b""

    def fill(self) -> None:
        data = os.read(self.descriptor, 2**16)
        *endings, rest = data.split(b"\n")
        for ending in endings:
            self.whole.append(bytes(self._begun) + ending + b"\n")
            self._begun.clear()
        self._begun += rest
        self.ended = not data
        if self.ended and self._begun:
            self.whole.append(bytes(self._begun))


class Link:
    """One turn's line to the test. Opening it reports the request and fetches the scripted turn."""

    def __init__(self, address: str, stdin: bytes, wait: Wait = wait_quietly, **request: Any) -> None:
        self._wait = wait
        self._socket = socket(AF_UNIX)
        self._socket.connect(address)
        self._lines = open(self._socket.fileno(), "rb", closefd=False)  # noqa: SIM115
        process = {"argv": sys.argv[1:], "env": dict(os.environ), "cwd": os.getcwd(), "pid": os.getpid()}
        self._send({**process, "stdin": stdin.decode("latin-1"), **request})
        # A queued turn is always fetched, however early the interrupt. Only a slow function is left waiting.
        if not wait_quietly(self._socket.fileno(), _SCRIPT_TIME_S):
            wait(self._socket.fileno(), None)
        self.turn: Json = self._receive()

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def begin(self) -> None:
        """Play the delay, and the faults that look the same in every program."""
        fault = self.turn["fault"]
        if self._wait(self._socket.fileno(), None if fault == "hang" else self.turn["delay_s"]):
            sys.exit("the test closed this shim")
        if fault == "crash":
            print("fatal: scripted crash", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "garbage":
            os.write(1, b'\xff\xfe{"type": not JSON\n')
            sys.exit(1)

    def record(self, name: str, text: str, is_error: bool) -> None:
        self._send([name, text, is_error])
        self._receive()

    def _send(self, message: object) -> None:
        self._socket.sendall(json.dumps(message).encode() + b"\n")

    def _receive(self) -> Any:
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
