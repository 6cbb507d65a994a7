"""An engine that is a server of the user's own. dexterm runs its tool loop, and a profile limits it."""

import json
import os
import re
from abc import abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import replace
from typing import ClassVar, NamedTuple, TypeVar

from dexterm.engines.engine import Engine, Json, ModelRequest, Piece
from dexterm.engines.thinking import Raw, Sieve
from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings, host_notice
from dexterm.home.documents import check

THINKING_TOKENS = 2_048
MESSAGE_TOKENS = 12  # what a template puts round each message
# Errs on the high side: a digit, a mark or a byte of another script is a token, and so are four letters.
_TOKEN = re.compile(rb"[A-Z]?[a-z]{1,4}|[^ ]")
Server = TypeVar("Server", bound=AbstractAsyncContextManager[object])


class Frame(NamedTuple):
    """What a model's chat template puts round the last message, up to where the reply begins."""

    before: str
    after: str


def estimate_tokens(text: str) -> int:
    return _TOKEN.subn(b"", text.encode(errors="replace"))[1]


def prompt_tokens(messages: Sequence[Json], tools: Sequence[Json]) -> int:
    # Definitions are mostly JSON's marks, which tokenizers merge.
    tokens = len(json.dumps(tools)) // 3
    for message in messages:
        calls = json.dumps(message["tool_calls"]) if "tool_calls" in message else ""
        tokens += MESSAGE_TOKENS + estimate_tokens(message["content"] + calls)
    return tokens


def is_exact(request: ModelRequest) -> bool:
    """Whether it asks for one of a few fixed words, which a penalty on repeats would steer."""
    return bool(request.schema or request.top_logprobs or request.raw)


def given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


class LocalEngine(Engine):
    choose_a_model: ClassVar[str]  # what to do when none is chosen

    # `check` finds these out.
    ctx: int  # the one window used on every surface, since a change reloads the model
    may_think = False
    starts_in_thought: bool | None = False  # None until a reply has shown it

    def __init__(
        self, settings: AiSettings, model: str | None = None, env: Mapping[str, str] = os.environ
    ) -> None:
        named = check(AiSettings, {"model": model}, "--model").model if model else settings.model
        super().__init__(settings, named, env)

    @property
    def notice(self) -> str | None:
        return host_notice(self.settings.host)

    def keep(self, host: Server) -> Server:
        """For a cached `host`, which lasts until the engine closes. A runner may then open it again."""
        self._opened.push_async_exit(host)
        self._opened.callback(delattr, self, "host")
        return host

    def require_model(self) -> str:
        if self.model:
            return self.model
        raise DextermError("No local model is chosen.", self.choose_a_model)

    def reply_tokens(self, tokens: int) -> int:
        """Some models think even when told not to. A reply past the window would push the prompt out."""
        thinking = THINKING_TOKENS if self.may_think else 0
        return min(tokens + thinking, self.ctx // 2)

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Piece]:
        """Only the answer: no thought, and no probability of a token in one, gets past here."""
        sieve = Sieve(may_start_inside=self.starts_in_thought is not False, wants_json=bool(request.schema))
        async with aclosing(sieve.sift(self.generate(request))) as pieces:
            async for piece in pieces:
                yield piece
        if not self.starts_in_thought and sieve.started_inside is not None:
            self.starts_in_thought = sieve.started_inside

    @abstractmethod
    def generate(self, request: ModelRequest) -> AsyncGenerator[Raw]:
        """The reply as the server sends it. Its `Done` needs neither text nor odds."""

    @abstractmethod
    async def digest(self) -> str | None:
        """What tells these weights and this template from any others under the same name."""

    @abstractmethod
    async def load(self) -> int | None:
        """Load the model without generating, and give the window that it really got, if the server says."""

    async def warm(self, request: ModelRequest) -> None:
        """Have the prompt read into the server's cache."""
        async for _ in self.generate(replace(request, schema=None, max_tokens=1)):
            pass

    async def frame(self, request: ModelRequest) -> Frame | None:
        """For raw prompts, if the server takes them and its last reply was slow enough to gain by them."""
        return None

    async def identity(self) -> list[object] | None:
        digest = await self.digest()
        return [self.model, digest, await self.version(), self.ctx] if digest else None
