"""An engine that is a server of the user's own. dexterm runs its tool loop, and a profile limits it."""

import os
import re
from abc import abstractmethod
from collections.abc import Mapping

from dexterm.engines.engine import Engine, ModelRequest
from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings, host_notice
from dexterm.home.documents import check

SUGGESTED_MODELS = "qwen3:8b (5 GB), qwen3:14b, mistral-small3.2, or the light qwen3:4b"
THINKING_TOKENS = 2_048
# Errs on the high side: a digit, a mark or a byte of another script is a token, and so are four letters.
_TOKEN = re.compile(rb"[A-Z]?[a-z]{1,4}|[^ ]")


def estimate_tokens(text: str) -> int:
    return _TOKEN.subn(b"", text.encode(errors="replace"))[1]


class LocalEngine(Engine):
    # `check` finds these out.
    ctx: int  # the one window used on every surface, since a change reloads the model
    may_think = False

    def __init__(
        self, settings: AiSettings, model: str | None = None, env: Mapping[str, str] = os.environ
    ) -> None:
        named = check(AiSettings, {"model": model}, "--model").model if model else settings.model
        super().__init__(settings, named, env)
        self.notice = host_notice(settings.host)

    def require_model(self) -> str:
        if self.model:
            return self.model
        raise DextermError(
            "No local model is chosen.",
            f"Suggested: {SUGGESTED_MODELS}.\n"
            "Pull one yourself, then choose it:  ollama pull qwen3:8b && dexterm ai model qwen3:8b",
        )

    def reply_tokens(self, tokens: int) -> int:
        """Some models think even when told not to. A reply past the window would push the prompt out."""
        thinking = THINKING_TOKENS if self.may_think else 0
        return min(tokens + thinking, self.ctx // 2)

    @abstractmethod
    async def digest(self) -> str | None:
        """What tells these weights and this template from any others under the same name."""

    @abstractmethod
    async def load(self) -> int | None:
        """Load the model without generating, and give the window that it really got, if the server says."""

    @abstractmethod
    async def warm(self, request: ModelRequest) -> None:
        """Have the prompt read into the server's cache."""

    async def identity(self) -> list[object] | None:
        digest = await self.digest()
        return [self.model, digest, await self.version(), self.ctx] if digest else None
