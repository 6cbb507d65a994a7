"""The exceptions that become HTTP errors."""

from collections.abc import Iterator
from contextlib import contextmanager


class Rejected(Exception):
    """An error status and Ollama's text for it. Each API wraps the text in its own way."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status, self.text = status, text


class RunnerFailed(Rejected):
    """Raised once generation has begun, when a stream has already chosen its content type."""


class ServerDied(Exception):
    """The request would crash the real server, or hang it for good. The fake drops that one connection."""


class CloudDisabled(Rejected):
    def __init__(self, what: str = "remote model is unavailable") -> None:
        super().__init__(403, f"ollama cloud is disabled: {what}")


@contextmanager
def prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except Rejected as error:
        raise Rejected(error.status, f"{prefix}: {error.text}") from None
