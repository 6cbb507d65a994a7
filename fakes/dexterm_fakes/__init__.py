"""Test doubles for Ollama, Claude Code, Codex, the market's services and Telegram.

Names are imported on first use, because pytest loads this package into every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dexterm_fakes.market.server import FakeMarket as FakeMarket
    from dexterm_fakes.ollama.cassette import Cassette as Cassette
    from dexterm_fakes.ollama.fake import FakeOllama as FakeOllama
    from dexterm_fakes.ollama.faults import Fault as Fault
    from dexterm_fakes.ollama.models import Model as Model
    from dexterm_fakes.ollama.ready_made import READY_MADE as READY_MADE
    from dexterm_fakes.ollama.recorder import Recorder as Recorder
    from dexterm_fakes.ollama.replies import Embedding as Embedding
    from dexterm_fakes.ollama.replies import Reply as Reply
    from dexterm_fakes.ollama.replies import Request as Request
    from dexterm_fakes.ollama.replies import ToolCall as ToolCall
    from dexterm_fakes.ollama.scheduler import Costs as Costs
    from dexterm_fakes.shims import ClaudeShim as ClaudeShim
    from dexterm_fakes.shims import CodexShim as CodexShim
    from dexterm_fakes.shims import Turn as Turn
    from dexterm_fakes.telegram import FakeTelegram as FakeTelegram

_HOMES = {
    "Cassette": "ollama.cassette",
    "Embedding": "ollama.replies",
    "FakeOllama": "ollama.fake",
    "Fault": "ollama.faults",
    "Model": "ollama.models",
    "READY_MADE": "ollama.ready_made",
    "Recorder": "ollama.recorder",
    "Reply": "ollama.replies",
    "Request": "ollama.replies",
    "ToolCall": "ollama.replies",
    "Costs": "ollama.scheduler",
    "ClaudeShim": "shims",
    "CodexShim": "shims",
    "Turn": "shims",
    "FakeMarket": "market.server",
    "FakeTelegram": "telegram",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
