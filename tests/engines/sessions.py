"""Each engine's real session, for tests that go below the commands."""

from dexterm.engines.choose import model_session
from dexterm.engines.claude import Claude
from dexterm.engines.codex import Codex
from dexterm.engines.ollama import Ollama
from dexterm.home.ai import AiSettings


def claude_session(briefing, model=None):
    return model_session(Claude(AiSettings(), model), briefing)


def codex_session(briefing, model=None):
    return model_session(Codex(AiSettings(), model), briefing)


def ollama_session(briefing, model, url, ctx=None):
    return model_session(Ollama(AiSettings(host=url, ctx=ctx), model), briefing)
