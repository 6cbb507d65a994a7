"""Which engine a surface gets, and whether it may have it. A choice is never swapped for another engine."""

import os
import shutil
from typing import Literal, NamedTuple, get_args

from dexterm.core.prompts import Cards
from dexterm.core.strategy import Strategy
from dexterm.engines.programs import INSTALL
from dexterm.engines.session import Session
from dexterm.errors import DextermError, UsageError
from dexterm.home.ai import AiSettings, EngineName, Surface, load_settings
from dexterm.home.config import load_config
from dexterm.home.documents import check

Engine = Literal["ollama", "claude", "codex"]
RunEngine = Literal["ollama", "claude", "codex", "rules"]

ANALYST_VARIABLE = "DEXTERM_ANALYST_ENGINE"
SUGGESTED_MODELS = "qwen3:8b (5 GB), qwen3:14b, mistral-small3.2, or the light qwen3:4b"


class NoEngine(DextermError):
    pass


class EngineChoice(NamedTuple):
    name: EngineName
    source: str


def choice_for(surface: Surface, flag: EngineName | None = None) -> EngineChoice:
    """The first setting that speaks for a surface. It may say `auto`."""
    settings = load_settings()
    if flag:
        return EngineChoice(flag, "the command line")
    if surface == "analyst":
        if wanted := os.environ.get(ANALYST_VARIABLE, "").strip().lower():
            for name in get_args(EngineName):
                if name == wanted:
                    return EngineChoice(name, ANALYST_VARIABLE)
            fix = f"Set it to one of: {', '.join(get_args(EngineName))}"
            raise UsageError(f'{ANALYST_VARIABLE} is "{wanted}", which is not an engine.', fix)
        if configured := load_config().analyst.engine:
            return EngineChoice(configured, "config.json")
    return EngineChoice(settings.surfaces.get(surface, settings.engine), "ai.json")


def installed_engine(settings: AiSettings) -> Engine:
    """What `auto` means on this machine."""
    if shutil.which("claude"):
        return "claude"
    if shutil.which("codex"):
        return "codex"
    if settings.model or settings.host != AiSettings().host or shutil.which("ollama"):
        return "ollama"
    raise NoEngine(
        "No AI engine is installed.",
        f"Ollama (local, $0):  {INSTALL['ollama']}\n"
        f"Claude Code:         {INSTALL['claude']}\n"
        f"Codex:               {INSTALL['codex']}\n"
        "Autotrade can also run on its gates alone, with no model:  --engine rules",
    )


def engine_for(surface: Surface, flag: EngineName | None = None) -> Engine:
    name = choice_for(surface, flag).name
    return installed_engine(load_settings()) if name == "auto" else name


def local_model(settings: AiSettings, flag: str | None = None) -> str:
    if name := check(AiSettings, {"model": flag}, "--model").model if flag else settings.model:
        return name
    raise DextermError(
        "No local model is chosen.",
        f"Suggested: {SUGGESTED_MODELS}.\n"
        "Pull one yourself, then choose it:  ollama pull qwen3:8b && dexterm ai model qwen3:8b",
    )


def trading_session(strategy: Strategy, engine: RunEngine | None, model: str | None) -> Session:
    """A session, not yet opened, for autotrade. What is not given comes from ai.json."""
    briefing, settings = Cards(strategy).briefing(), load_settings()
    match engine or engine_for("autotrade"):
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
    from dexterm.engines.profiles import allows

    if not allows(settings.restrictions, "paper"):
        cause = f'A local model at the "{settings.restrictions}" profile may not run autotrade sessions.'
        raise DextermError(cause, "Raise it:  dexterm ai restrictions paper")
    return OllamaSession(briefing, local_model(settings, model), settings.host, settings.ctx)
