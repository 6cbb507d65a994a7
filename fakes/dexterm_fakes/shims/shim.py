"""The test's end of a shim: it writes the executable, and answers it over a Unix socket."""

import json
import shlex
import shutil
import socket
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

from .turns import Request, ToolResult, Turn


class Shim:
    """A scripted program. Threads serve it, so the test may block or run an event loop."""

    name: ClassVar[str]
    bin_dir: Path
    path: Path

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self._turns: deque[str | Turn] = deque()
        self._responder: Callable[[Request], str | Turn] | None = None
        self._problems: list[str] = []
        self._lock = threading.Lock()
        self._links: dict[socket.socket, threading.Thread] = {}
        self._closing = False

    def script(self, *turns: str | Turn) -> None:
        """Queue turns, which are played in order across every process of this shim."""
        if wrong := [turn for turn in turns if not isinstance(turn, str | Turn)]:
            raise TypeError(f"A shim's script is made of strings and Turns, not {wrong[0]!r}.")
        self._turns.extend(turns)

    def respond_with(self, responder: Callable[[Request], str | Turn]) -> None:
        """Answer with a function whenever the queue is empty."""
        self._responder = responder

    def verify(self) -> None:
        """Fail if a request went unanswered or a turn went unplayed."""
        problems = [*self._problems, *(f"unplayed turn: {turn!r}" for turn in self._turns)]
        if problems:
            raise AssertionError("\n  ".join([f"The {self.name} shim was not used as scripted:", *problems]))

    def __enter__(self) -> Self:
        # Not pytest's tmp_path: a socket's address is limited to about 100 bytes.
        self.bin_dir = Path(tempfile.mkdtemp(prefix="shim-"))
        self._address = str(self.bin_dir / ".socket")
        # Importing `programs` as a top-level package skips this package's imports, and their time.
        # So short a process need not look for garbage either.
        start = (
            "import atexit, gc, sys; gc.disable(); atexit.register(gc.freeze); "
            f"sys.path.append({str(Path(__file__).parent)!r}); "
            f"from programs.{self.name} import main; main({self._address!r}, sys.argv[1:])"
        )
        self.path = self.bin_dir / self.name
        command = shlex.join([sys.executable, "-I", "-S", "-X", "utf8", "-c", start])
        self.path.write_text(f'#!/bin/sh\n{self._fixed_answers()}exec {command} "$@"\n', encoding="utf-8")
        self.path.chmod(0o755)
        self._listener = socket.create_server(self._address, family=socket.AF_UNIX)
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        with socket.socket(socket.AF_UNIX) as wake:
            wake.connect(self._address)
            self._acceptor.join()
        self._listener.close()
        for link, thread in list(self._links.items()):
            # A process in the middle of a turn exits when its link closes.
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            thread.join()
        shutil.rmtree(self.bin_dir)

    def _fixed_answers(self) -> str:
        """Shell lines for the calls whose answer never changes, which then need not wait for Python."""
        return ""

    def _accept(self) -> None:
        while not self._closing:
            link, _ = self._listener.accept()
            self._links[link] = thread = threading.Thread(target=self._serve, args=(link,), daemon=True)
            thread.start()

    def _serve(self, link: socket.socket) -> None:
        """One link carries one turn: its request, then each tool result."""
        with link, link.makefile("rb") as lines, suppress(OSError):
            messages = (json.loads(line) for line in lines if line.endswith(b"\n"))
            if fields := next(messages, None):
                request = Request(**fields | {"stdin": fields["stdin"].encode("latin-1")})
                link.sendall(_line(asdict(self.answer(request))))
                for result in messages:
                    request.tool_results.append(ToolResult(*result))
                    link.sendall(_line("recorded"))
        del self._links[link]

    def answer(self, request: Request) -> Turn:
        """Log a request, and take its turn from the script."""
        with self._lock:
            self.requests.append(request)
            scripted = self._turns.popleft() if self._turns else None
        try:
            turn = self._respond(request) if scripted is None else scripted
        except Exception as error:
            self._problems.append(f"unexpected request {request.prompt[:300]!r}: {error!r}")
            return Turn(f"the {self.name} shim has no reply: {error!r}", fault="is_error")
        return Turn(turn) if isinstance(turn, str) else turn

    def _respond(self, request: Request) -> str | Turn:
        if self._responder is None:
            raise LookupError("no turn is left in the script")
        turn = self._responder(request)
        if not isinstance(turn, str | Turn):
            raise TypeError(f"respond_with needs a plain function that returns a str or a Turn, not {turn!r}")
        return turn


def _line(message: Any) -> bytes:
    return json.dumps(message).encode() + b"\n"


class ClaudeShim(Shim):
    """Stands in for Claude Code's `claude -p`."""

    name = "claude"


class CodexShim(Shim):
    """Stands in for `codex exec`."""

    name = "codex"

    def _fixed_answers(self) -> str:
        catalog = (Path(__file__).parent / "programs" / "codex_models.json").read_text(encoding="utf-8")
        return f'[ "$1 $2" = "debug models" ] && printf %s {shlex.quote(catalog)} && exit\n'
