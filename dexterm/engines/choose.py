"""Which engine a run gets, and whether it may have it."""

import shutil
from typing import Literal

from dexterm.core.prompts import Cards
from dexterm.core.strategy import Strategy
from dexterm.engines.session import Session
from dexterm.engines.settings import PROFILES, AiSettings, load_settings
from dexterm.errors import DextermError

RunEngine = Literal["ollama", "claude", "codex", "rules"]


def installed_engine(settings: AiSettings) -> RunEngine:
    """What `auto` means on this machine."""
    if shutil.which("claude"):
        return "claude"
    if shutil.which("codex"):
        return "codex"
    if settings.model or shutil.which("ollama"):
        return "ollama"
    raise DextermError(
        "No AI engine is installed.",
        "Ollama (local, $0):  https://ollama.com/download\n"
        "Claude Code:         npm install -g @anthropic-ai/claude-code\n"
        "Codex:               npm install -g @openai/codex\n"
        "Or trade on the gates alone, with no model:  --engine rules",
    )


def trading_session(strategy: Strategy, engine: RunEngine | None, model: str | None) -> Session:
    """A session, not yet opened, for autotrade. What is not given comes from ai.json."""
    briefing, settings = Cards(strategy).briefing(), load_settings()
    match engine or (installed_engine(settings) if settings.engine == "auto" else settings.engine):
        case "rules":
            from dexterm.engines.rules import RulesSession

            return RulesSession(briefing, strategy.size_pct)
        case "claude":
            from dexterm.engines.claude import ClaudeSession

            return ClaudeSession(briefing, model)
        case "codex":
            from dexterm.engines.codex import CodexSession

            return CodexSession(briefing, model)
    from dexterm.engines.ollama import OllamaSession

    if PROFILES.index(settings.restrictions) < PROFILES.index("paper"):
        cause = f'A local model at the "{settings.restrictions}" profile may not run autotrade sessions.'
        raise DextermError(cause, "Raise it:  dexterm ai restrictions paper")
    if not (model := model or settings.model):
        raise DextermError("No local model is chosen.", "Choose one:  dexterm ai model qwen3:8b")
    return OllamaSession(briefing, model, settings.host, settings.ctx)
