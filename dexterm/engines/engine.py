"""What every engine is: `check` gets it ready, and `stream` answers one request."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings

Json = dict[str, Any]
Purpose = Literal["autotrade", "agent", "analyst", "pipeline", "probe", "parity"]
MAX_REPLY_CHARS = 100_000


class EngineError(DextermError):
    """The engine gave no answer. A failed turn may still have been paid for."""

    def __init__(self, cause: str, fix: str = "", cost_usd: float | None = None) -> None:
        super().__init__(cause, fix)
        self.cost_usd = cost_usd


class PromptTooLong(EngineError):
    """The prompt does not fit the model's window, so a shorter one may succeed."""


class ToolServer(NamedTuple):
    """An MCP server that an engine's own program starts, and whose tools it calls."""

    name: str
    command: Sequence[str]


@dataclass(frozen=True)
class ModelRequest:
    """A whole conversation. A program takes two messages, `tool_server` and `max_usd`, and no more."""

    messages: Sequence[Json]
    tools: Sequence[Json] = ()
    schema: Json | None = None
    max_tokens: int | None = None
    temperature: float | None = 0  # None is the model's own
    tool_server: ToolServer | None = None
    max_usd: float | None = None  # at which a program that knows its costs stops its tool loop
    top_logprobs: int = 0  # how many rivals to report for each token, where the server can
    raw: str = ""  # a whole prompt, sent in place of the messages, to an engine that gave a `Frame`
    stop: str = ""  # what ends the reply to a raw prompt, and is left out of it


def messages(system: str, user: str) -> list[Json]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]


class Said(NamedTuple):
    """The next piece of the model's speech."""

    text: str
    odds: Sequence["TokenOdds"] = ()  # of its tokens, if they were asked for


class ToolCall(NamedTuple):
    """The model's own words, unchecked. `server` is the MCP server to which a program sends the call."""

    name: str
    arguments: Any
    id: str = ""
    server: str | None = None


class TokenOdds(NamedTuple):
    """A token that was written, and the log-probabilities of the likeliest ones in its place."""

    text: str
    logprob: float
    rivals: Mapping[str, float]


def token_odds(entries: object) -> list[TokenOdds]:
    """Ollama and OpenAI list them in one shape. What does not have that shape is left out."""
    found = []
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"token": str(text), "logprob": int() | float() as logprob, **rest} if -1e9 < logprob <= 0:
                rivals = {rival.text: rival.logprob for rival in token_odds(rest.get("top_logprobs"))}
                found.append(TokenOdds(text, logprob, rivals))
    return found


class Done(NamedTuple):
    """How a reply ended. `text` is the model's last message. A figure that is not reported is None."""

    text: str
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    out_of_tokens: bool = False
    odds: Sequence[TokenOdds] = ()
    reason: str = ""  # the server's own word for why it ended


Piece = Said | ToolCall | Done


class PlanUsage(NamedTuple):
    """How much of a subscription's allowance is gone, and when (Unix ms) it comes back."""

    used_pct: int
    resets_ms: int | None = None


def figure(value: object) -> Any:
    """A release may change what it reports. What is not a plain quantity is unknown."""
    return (
        value
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 10**12
        else None
    )


class Engine(ABC):
    """`async with engine` checks it, and leaves no process, connection or file behind."""

    name: ClassVar[str]
    title: ClassVar[str]
    install: ClassVar[str]  # how to get it
    hosted: ClassVar[bool] = False
    slots: ClassVar[int] = 1  # how many requests may overlap

    purpose: Purpose = "probe"  # under which the guard admitted it
    has_tools = True
    plan: PlanUsage | None = None  # the latest that it reported, even in a failed turn

    def __init__(
        self, settings: AiSettings, model: str | None = None, env: Mapping[str, str] = os.environ
    ) -> None:
        self.settings, self.model, self.env = settings, model, env
        self._opened = AsyncExitStack()

    @property
    def billed(self) -> bool:
        """Whether someone may charge for its turns, which puts them under the day's caps."""
        return self.hosted

    @property
    def priced(self) -> bool:
        """Whether each turn as a whole counts against the day's dollars."""
        return False

    @property
    def notice(self) -> str | None:
        """What the user must be told wherever it answers."""
        return None

    def is_installed(self) -> bool:
        return bool(shutil.which(self.name, path=self.env.get("PATH")))

    @abstractmethod
    async def version(self) -> str:
        """What is installed, in words, or an EngineError that says how to fix it."""

    @abstractmethod
    async def check(self) -> None:
        """Get ready without generating, or raise an error that says how to fix the set-up."""

    @abstractmethod
    def stream(self, request: ModelRequest) -> AsyncGenerator[Piece]:
        """The reply, through its `Done`, or an EngineError. Closing this stops the generation."""

    async def complete(self, request: ModelRequest) -> tuple[Done, list[ToolCall]]:
        async with aclosing(self.stream(request)) as stream:
            *pieces, done = [piece async for piece in stream]
        assert isinstance(done, Done)
        return done, [piece for piece in pieces if isinstance(piece, ToolCall)]

    async def identity(self) -> list[object] | None:
        """What tells this model from any other. None where a later run could not tell that it is the same."""
        return [self.name, self.model] if self.model else None

    async def aclose(self) -> None:
        await self._opened.aclose()

    async def __aenter__(self) -> Self:
        try:
            await self.check()
        except BaseException:
            await self.aclose()
            raise
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self.aclose()
