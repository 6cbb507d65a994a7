"""Running an agent's command-line program at arm's length."""

import asyncio
import json
import os
import signal
from abc import abstractmethod
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, ClassVar, Self

from dexterm.core.firewall import Untrusted
from dexterm.engines.programs import INSTALL, find_program
from dexterm.engines.session import MAX_REPLY_CHARS, EngineError, RawReply, Session

Event = dict[str, Any]

MAX_LINE_BYTES = 8 * 2**20
GRACE_S = 1.0
_EVERY_PROGRAM_NEEDS = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR"),
    *("*_PROXY", "*_proxy", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS"),
)


class ProgramSession(Session):
    """An engine that starts its program afresh for each ask, so that no turn can reach another."""

    slots = 4
    hosted = True
    login_command: ClassVar[str]

    async def __aenter__(self) -> Self:
        self._program = find_program(self.agent, EngineError)
        self._files = TemporaryDirectory(prefix=f"dexterm-{self.agent}-", ignore_cleanup_errors=True)
        self.folder = Path(self._files.name)
        self.instructions = self.folder / "instructions.md"
        try:
            self.instructions.write_bytes(self.briefing.as_text().encode())
            await self.prepare()
        except BaseException:
            self._files.cleanup()
            raise
        return self

    async def __aexit__(self, *failure: object) -> None:
        self._files.cleanup()

    async def prepare(self) -> None:
        """Put into `folder` whatever else every ask needs."""

    @abstractmethod
    def environment(self) -> Mapping[str, str]: ...

    async def events(self, arguments: Sequence[str], stdin: str = "") -> AsyncGenerator[Event, None]:
        """Run the program in an empty folder and yield the JSON objects that it prints.

        Read it under `aclosing`, and stop at the turn's last event: the end of the output is an error.
        """
        # Files in place of pipes: the program cannot block on one while we wait on another.
        with TemporaryDirectory(dir=self.folder) as cwd, TemporaryFile() as given, TemporaryFile() as stderr:
            given.write(stdin.encode())
            given.seek(0)
            try:
                process = await asyncio.create_subprocess_exec(
                    self._program,
                    *arguments,
                    cwd=cwd,
                    env=self.environment(),
                    stdin=given,
                    stdout=PIPE,
                    stderr=stderr,
                    limit=MAX_LINE_BYTES,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise self.failure(f"could not be started: {error}", self._update) from error
            try:
                while (event := await self._next_event(process)) is not None:
                    yield event
                status = await process.wait()
            finally:
                await _stop(process)
            stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - 2_000))
            lines = stderr.read().decode(errors="replace").split("\n")
            # Codex warns at every start that its home is a temporary folder.
            said = " ".join(line for line in lines if not line.startswith("WARNING"))
            raise self.failure(f"ended with status {status} and no answer. {said}", self._update)

    async def _next_event(self, process: Process) -> Event | None:
        assert process.stdout
        try:
            async for line in process.stdout:
                # Version managers' wrappers print notices on standard output.
                with suppress(ValueError, RecursionError):
                    if isinstance(event := json.loads(line), dict):
                        return event
        except ValueError as error:
            raise self.failure(f"printed a line of more than {MAX_LINE_BYTES:,} bytes.") from error
        return None

    def answer(self, text: str, cost_usd: float | None = None) -> RawReply:
        if len(text) > MAX_REPLY_CHARS:
            raise self.failure(f"replied with more than {MAX_REPLY_CHARS:,} characters.", cost_usd=cost_usd)
        return RawReply(text, cost_usd)

    def failure(self, what: str, fix: str = "", cost_usd: float | None = None) -> EngineError:
        """`what` may quote a server or a model, so it is cut to one clean line."""
        error = EngineError(f"`{self.agent}` {Untrusted(what).shown(400)}", fix)
        error.cost_usd = cost_usd
        return error

    def failed_turn(self, message: str, status: int | None, cost_usd: float | None = None) -> EngineError:
        fixes: dict[int | None, str] = {
            401: f"Log in:  {self.login_command}",
            404: "Check the name given to --model.",
            429: "Wait for the limit to reset, or run on a local model:  --engine ollama",
        }
        return self.failure(f"failed: {message}", fixes.get(status, ""), cost_usd)

    def forbidden_tool(self, name: object) -> EngineError:
        return self.failure(f"reported a tool ({name}) that dexterm did not offer.", self._update)

    @property
    def _update(self) -> str:
        return f"If it happens again, update it:  {INSTALL[self.agent]}"


def inherited(*patterns: str) -> dict[str, str]:
    """The variables that any program needs, and those that match. The user's other secrets stay here."""
    allowed = (*_EVERY_PROGRAM_NEEDS, *patterns)
    return {name: value for name, value in os.environ.items() if any(fnmatchcase(name, p) for p in allowed)}


async def _stop(process: Process) -> None:
    """Ask first, since the program may be saving a refreshed login; then end its whole group."""
    try:
        await _signal_and_wait(process, signal.SIGTERM)
    finally:
        await _signal_and_wait(process, signal.SIGKILL)


async def _signal_and_wait(process: Process, number: signal.Signals) -> None:
    # macOS answers EPERM for a group that holds only the dead.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
    assert process.stdout
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE_S):
            while await process.stdout.read(2**16):
                pass
            await process.wait()
