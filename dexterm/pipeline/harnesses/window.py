"""Keeping a prompt within a local model's window.

On its OpenAI and Anthropic routes Ollama cuts a long prompt without a word, and no field of the request
can forbid that or widen the window. So the window is looked up, and the prompt is held to it.
"""

from contextlib import suppress

from dexterm.engines.engine import EngineError, PromptTooLong
from dexterm.engines.local import estimate_tokens
from dexterm.engines.ollama_host import OllamaHost
from dexterm.home.ai import is_here

SERVER_FIX = "Start Ollama with a wider window:  OLLAMA_CONTEXT_LENGTH=32768 ollama serve"
_SHORTEN = "Shorten the prompt with | truncate:CHARACTERS."
_KEPT_TOKENS = 4  # Ollama's num_keep


def too_long(size: str, window: int, fix: str) -> PromptTooLong:
    return PromptTooLong(
        f"The prompt ({size}) does not fit the model's {window:,}-token window.", f"{_SHORTEN}\n{fix}"
    )


def require_room(prompt: str, window: int, fix: str, own_tokens: int = 0) -> None:
    """`own_tokens` is what the harness adds: its instructions and its tools."""
    if (tokens := estimate_tokens(prompt) + own_tokens) > window:
        included = f", {own_tokens:,} of them the harness's own" if own_tokens else ""
        raise too_long(f"about {tokens:,} tokens{included}", window, fix)


def was_cut(prompt_tokens: int, window: int) -> bool:
    """Ollama 0.24 fills the window with what it keeps. From 0.30.11 it fills exactly half."""
    return prompt_tokens >= window or prompt_tokens == window - (window - _KEPT_TOKENS) // 2


async def server_window(url: str, model: str) -> int:
    """Load a local model as a request without options would, and give the window that it got."""
    async with OllamaHost(url) as host:
        await host.model(model)
        if not (window := await host.load(model)):
            raise EngineError(
                f"Ollama at {host.address} does not say how wide its window is.", "Upgrade Ollama."
            )
        return window


def is_self_hosted(url: str) -> bool:
    """On this machine, or on one nearby: no hosted service takes plain HTTP."""
    return url.startswith("http:") or is_here(url)


async def window_if_ollama(url: str | None, model: str) -> int | None:
    """For a server of the user's own that was given as another API, and may be Ollama all the same."""
    if url and model and is_self_hosted(url):
        root, version = url.rstrip("/").removesuffix("/v1"), None
        with suppress(EngineError):
            async with OllamaHost(root) as host:
                version = await host.version()
        if version:
            return await server_window(root, model)
    return None
