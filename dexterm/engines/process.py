"""An engine that is an agent's command-line program, run at arm's length."""

import asyncio
import json
import os
from abc import ABC, abstractmethod
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import ClassVar, NamedTuple

from dexterm.core.firewall import Untrusted
from dexterm.engines.children import child, run_to_end
from dexterm.engines.engine import (
    MAX_REPLY_CHARS,
    Done,
    Engine,
    EngineError,
    Json,
    ModelRequest,
    Piece,
    PlanUsage,
    ToolCall,
    ToolServer,
)
from dexterm.engines.programs import find_program
from dexterm.home.temporary import temporary_folder

MAX_LINE_BYTES = 8 * 2**20
VERSION_TIMEOUT_S = 10
STDERR_EVERY_S = 0.2
_EVERY_PROGRAM_NEEDS = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR"),
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS"),
)


class Offered(NamedTuple):
    """The tools that a program gives its model, and whether it reached an MCP server."""

    tools: list[ToolCall]
    connected: bool


class OwnTool(NamedTuple):
    """The program, or its vendor, ran a tool of its own."""

    name: str


class Failed(NamedTuple):
    """A turn that ended with no answer. `status` is the HTTP status behind it."""

    message: str
    status: int | None
    done: Done


Printed = Piece | Offered | OwnTool | Failed | PlanUsage


class Transcript(ABC):
    """The parser of what one run of a program prints."""

    @abstractmethod
    def read(self, event: Json) -> Iterator[Printed]: ...

    def ending(self, events: Iterable[Json]) -> Done | Failed | None:
        printed = (each for event in events for each in self.read(event))
        return next((each for each in printed if isinstance(each, Done | Failed)), None)


def json_objects(lines: Iterable[bytes]) -> Iterator[Json]:
    """Version managers' wrappers print notices among them."""
    for line in lines:
        with suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line), dict):
                yield event


def inherited(*patterns: str, env: Mapping[str, str] = os.environ) -> dict[str, str]:
    """The variables that any program needs, and those that match. The user's other secrets stay here."""
    allowed = (*_EVERY_PROGRAM_NEEDS, *patterns)
    return {name: value for name, value in env.items() if any(fnmatchcase(name, p) for p in allowed)}


class ProgramEngine(Engine):
    """It starts its program afresh for each request, so that no turn can reach another."""

    slots = 4
    hosted = True
    login_command: ClassVar[str]

    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @abstractmethod
    def arguments(self, instructions: Path, request: ModelRequest) -> list[str]: ...

    @abstractmethod
    def transcript(self) -> Transcript: ...

    @staticmethod
    def stdin(prompt: str) -> str:
        return prompt

    def _find(self) -> str:
        return find_program(self.name, EngineError, self.env)

    async def version(self) -> str:
        program = self._find()
        with suppress(OSError):
            ran = await run_to_end([program, "--version"], VERSION_TIMEOUT_S, env=inherited(env=self.env))
            if ran.status == 0:
                return Untrusted(ran.stdout.decode(errors="replace")).shown(60)
        raise EngineError(f"`{program} --version` fails.", f"Install it again:  {self.install}")

    async def check(self) -> None:
        self._program = self._find()
        self.folder = self._opened.enter_context(temporary_folder(self.name))

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Piece]:
        system, prompt = (message["content"] for message in request.messages)
        transcript, server = self.transcript(), request.tool_server
        with TemporaryDirectory(dir=self.folder) as folder:
            instructions = Path(folder, "instructions.md")
            instructions.write_bytes(system.encode())
            async with aclosing(
                self.events(self.arguments(instructions, request), self.stdin(prompt))
            ) as events:
                async for event in events:
                    for printed in transcript.read(event):
                        if piece := self._vet(printed, server):
                            yield piece
                        if isinstance(piece, Done):
                            return

    def _vet(self, printed: Printed, server: ToolServer | None) -> Piece | None:
        """Refuse a turn in which the model had any tool but the server's."""
        match printed:
            case Offered(tools, connected):
                if foreign := [tool.name for tool in tools if not server or tool.server != server.name]:
                    raise self._forbidden_tool(foreign[0])
                if server and not connected:  # it would answer all the same, as if it had looked
                    raise self._failure("could not connect to dexterm's tools.")
            case OwnTool():
                raise self._forbidden_tool(printed.name)
            case ToolCall() if not server:
                raise self._forbidden_tool(printed.name)
            case PlanUsage():
                self.plan = printed
            case Failed(message, status, done):
                raise self._failure(f"failed: {message}", self._fix(status), done.cost_usd)
            case Done(text, cost_usd) if len(text) > MAX_REPLY_CHARS:
                raise self._failure(f"replied with more than {MAX_REPLY_CHARS:,} characters.", "", cost_usd)
            case _:
                return printed
        return None

    async def events(self, arguments: Sequence[str], stdin: str = "") -> AsyncGenerator[Json]:
        """Run the program in an empty folder and yield the JSON objects that it prints.

        What it has logged meanwhile comes before each, as `{"stderr": TEXT}`.
        Read it under `aclosing`, and stop at the turn's last event: the end of the output is an error.
        """
        with (
            TemporaryDirectory(dir=self.folder) as cwd,
            NamedTemporaryFile(dir=self.folder) as stderr,
            Path(stderr.name).open("rb") as log,  # noqa: ASYNC230 (it never waits)
        ):
            env = self.environment() | {"TMPDIR": str(self.folder)}  # so that its own files go with ours
            command = [self._program, *arguments]
            running = child(
                command, given=stdin, cwd=cwd, env=env, stdout=PIPE, stderr=stderr, limit=MAX_LINE_BYTES
            )
            async with AsyncExitStack() as stack:
                try:
                    process = await stack.enter_async_context(running)
                except (OSError, ValueError) as error:
                    raise self._failure(f"could not be started: {error}", self._update, 0.0) from error
                while line := await self._next_line(process):
                    if logged := log.read(MAX_LINE_BYTES):
                        yield {"stderr": logged.decode(errors="replace")}
                    for event in json_objects([line]):
                        yield event
                status = await process.wait()
            stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - 2_000))
            lines = stderr.read().decode(errors="replace").split("\n")
            # Codex warns at every start that its home is a temporary folder.
            said = " ".join(line for line in lines if not line.startswith("WARNING"))
            raise self._failure(f"ended with status {status} and no answer. {said}", self._update)

    async def _next_line(self, process: Process) -> bytes:
        """A blank line if it prints none for a while, and nothing at the end."""
        assert process.stdout
        try:
            async with asyncio.timeout(STDERR_EVERY_S):
                return await process.stdout.readline()
        except TimeoutError:
            return b"\n"
        except ValueError as error:
            raise self._failure(f"printed a line of more than {MAX_LINE_BYTES:,} bytes.") from error

    def _failure(self, what: str, fix: str = "", cost_usd: float | None = None) -> EngineError:
        """`what` may quote a server or a model, so it is cut to one clean line."""
        return EngineError(f"`{self.name}` {Untrusted(what).shown(400)}", fix, cost_usd)

    def _fix(self, status: int | None) -> str:
        fixes: dict[int | None, str] = {
            401: f"Log in:  {self.login_command}",
            404: "Check the name given to --model.",
            429: "Wait for the limit to reset, or run on a local model:  --engine ollama",
        }
        return fixes.get(status, "")

    def _forbidden_tool(self, name: str) -> EngineError:
        return self._failure(f"reported a tool ({name}) that dexterm did not offer.", self._update)

    @property
    def _update(self) -> str:
        return f"If it happens again, update it:  {self.install}"
