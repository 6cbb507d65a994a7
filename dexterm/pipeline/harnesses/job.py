"""What a harness is given, and what it gives back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from dexterm.core.firewall import Untrusted
from dexterm.engines.engine import Done, Json
from dexterm.engines.process import Failed, Transcript, inherited, json_objects
from dexterm.errors import DextermError
from dexterm.home.ai import is_here
from dexterm.net import bypassing_proxies
from dexterm.pipeline.child import run_child, tail
from dexterm.pipeline.definition import AgentStep
from dexterm.pipeline.environment import Secrets
from dexterm.pipeline.harnesses.harness import Harness
from dexterm.pipeline.lines import TokenUsage
from dexterm.pipeline.worktree import Worktree

# Each of these programs runs a prompt that opens with / or ! as a command of its own.
OPENING = "Your task follows.\n\n"


@dataclass(frozen=True)
class HarnessReply:
    """`fault` says why there is no answer to judge. A failed turn may still have been paid for."""

    text: str
    usage: TokenUsage | None = None
    fault: str = ""


@dataclass(frozen=True)
class Job:
    step: AgentStep
    harness: Harness
    prompt: str
    worktree: Worktree
    scratch: Path  # outside the worktree, and gone after the step
    log: Path
    env: Mapping[str, str]  # the variables that the user gave this step
    secrets: Secrets
    log_start: int = 0  # what comes before this in the log answered an earlier prompt
    max_usd: float | None = None  # what the day's cap leaves it

    @property
    def model(self) -> str:
        return self.harness.model or ""

    def write(self, name: str, text: str) -> str:
        (self.scratch / name).write_text(text, encoding="utf-8", errors="replace")
        return str(self.scratch / name)

    async def files(self) -> list[str]:
        """The tracked files that the step's `files` match or its prompt names. No link is followed."""
        words = {word.rstrip(".") for word in re.findall(r"[\w./-]+", self.prompt)}
        return [
            name
            for name in await self.worktree.files()
            if name in words or any(name == each or fnmatchcase(name, each) for each in self.step.files)
            if (path := self.worktree.path / name).is_file() and not path.is_symlink()
        ]

    async def run(
        self,
        arguments: Sequence[str],
        fixed: Mapping[str, str],
        *,
        login: Mapping[str, str] | None = None,
        stdin: str = "",
        hopeless: re.Pattern[str] | None = None,
    ) -> int:
        """Run the harness's program. The user's variables outrank `login`, and `fixed` outranks them."""
        harness = self.harness
        if not harness.program:
            raise DextermError(harness.lack(self.env))
        env = {**(login or inherited()), **self.env, **fixed}
        if harness.key_env and harness.key(self.env):
            env[harness.key_env] = harness.key(self.env)
        if (server := harness.server(self.env)) and (harness.uses_ollama or is_here(server)):
            env |= bypassing_proxies(server, env)
        return await run_child(
            [harness.program, *arguments], self.worktree.path, env, self.log, self.secrets, stdin, hopeless
        )

    def printed(self) -> str:
        return tail(self.log, self.log_start)

    def events(self) -> Iterator[Json]:
        """The JSON objects in the log, among whatever else the program printed."""
        with self.log.open("rb") as lines:
            lines.seek(self.log_start)
            yield from json_objects(lines)

    def reply(self, transcript: Transcript, status: int) -> HarnessReply:
        """How the run of an engine's program ended."""
        match transcript.ending(self.events()):
            case Done() as done:
                return HarnessReply(done.text, usage_of(done))
            case Failed(message, _, done):
                return HarnessReply(done.text, usage_of(done), self.failed(message))
        return self.no_answer(status)

    def failed(self, what: object) -> str:
        """Secrets go first, since the cut could leave half of one."""
        return f"{self.harness.name} failed: {Untrusted(self.secrets.hide(str(what))).shown(600)}"

    def no_answer(self, status: int) -> HarnessReply:
        lines = self.secrets.hide(self.printed()).split("\n")
        said = " ".join(line for line in lines if not line.startswith(("{", "WARNING")))
        return HarnessReply(
            "", fault=self.failed(f"it ended with status {status} and no answer. {said[-500:]}")
        )


def usage_of(done: Done) -> TokenUsage:
    return TokenUsage(total([done.input_tokens]), total([done.output_tokens]), dollars(done.cost_usd))


def total(counts: Iterable[Any]) -> int | None:
    """The sum of a server's token counts, any of which may be missing."""
    numbers = [count for count in counts if type(count) is int and 0 <= count < 2**40]
    return sum(numbers) if numbers else None


def dollars(cost: Any) -> float | None:
    return float(cost) if type(cost) in (int, float) and 0 <= cost < 10**6 else None
