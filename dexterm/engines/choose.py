"""Which engine a surface gets, and opening it. A choice is never swapped for another engine."""

import os
from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from dexterm.core.prompts import Briefing, Cards
from dexterm.core.state import Rules
from dexterm.core.strategy import Strategy
from dexterm.engines.engine import Engine
from dexterm.engines.function import Decide, FunctionSession, load_decide
from dexterm.engines.guard import admit
from dexterm.engines.local import LocalEngine
from dexterm.engines.local_session import LocalSession
from dexterm.engines.profiles import effective_profile
from dexterm.engines.rules import RulesSession
from dexterm.engines.session import ModelSession, Session
from dexterm.errors import DextermError, UsageError
from dexterm.home.ai import AiSettings, Profile, Surface, load_settings
from dexterm.home.config import load_config
from dexterm.home.engine_table import AUTO, ENGINES, LOCAL, RULES

ANALYST_VARIABLE = "DEXTERM_ANALYST_ENGINE"


class NoEngine(DextermError):
    pass


class EngineChoice(NamedTuple):
    name: str
    source: str


def choice_for(surface: Surface, flag: str | None = None) -> EngineChoice:
    """The first setting that speaks for a surface. It may say `auto`."""
    settings = load_settings()
    choice = EngineChoice(settings.surfaces.get(surface, settings.engine), "ai.json")
    if flag:
        choice = EngineChoice(flag, "The call")
    elif surface == "analyst":
        if wanted := os.environ.get(ANALYST_VARIABLE, "").strip().lower():
            choice = EngineChoice(wanted, ANALYST_VARIABLE)
        elif configured := load_config().analyst.engine:
            choice = EngineChoice(configured, "config.json")
    if choice.name not in (AUTO, *ENGINES):
        others = (RULES, "a Python file that defines decide") if flag and surface == "autotrade" else (AUTO,)
        cause = f'{choice.source} names "{choice.name}", which is not an engine.'
        raise UsageError(cause, f"Choose one of: {', '.join([*ENGINES, *others])}")
    return choice


def engine_class(name: str) -> type[Engine]:
    found: type[Engine] = resolve_name(ENGINES[name])
    return found


def is_local(name: str | None) -> bool:
    """Whether it is a model on the user's own server, which a profile limits."""
    return name in LOCAL


def every_engine(settings: AiSettings) -> Iterator[Engine]:
    return (engine_class(name)(settings) for name in ENGINES)


def engine_for(surface: Surface, flag: str | None = None) -> str:
    if (name := choice_for(surface, flag).name) != AUTO:
        return name
    missing = []
    for engine in every_engine(load_settings()):
        if engine.is_installed():
            return engine.name
        missing.append(engine)
    missing.sort(key=lambda engine: engine.hosted)  # what costs nothing comes first
    ways = [f"{engine.title + ':':20} {engine.install}" for engine in missing]
    ways.append("Autotrade can also run on its gates alone, with no model:  --engine rules")
    raise NoEngine("No AI engine is installed.", "\n".join(ways))


def local_engine(settings: AiSettings, model: str | None = None) -> LocalEngine:
    """The local engine that ai.json names, or else the first in the table."""
    names = [name for name in (settings.engine, *settings.surfaces.values(), *ENGINES) if name in ENGINES]
    return next(each(settings, model) for each in map(engine_class, names) if issubclass(each, LocalEngine))


def on_engine(settings: AiSettings, name: str | None) -> AiSettings:
    """The same settings, as they stand for one local engine that a flag or a surface has chosen."""
    return settings.model_copy(update={"engine": name}) if is_local(name) else settings


async def current_profile(model: str | None = None, engine: str | None = None) -> Profile:
    """The profile at this moment. The server is asked for the digest only where `full` hangs on it."""
    settings, digest = on_engine(load_settings(), engine), None
    if settings.restrictions == "full" and settings.full_for:
        async with aclosing(local_engine(settings, settings.full_for.model)) as opened:
            digest = await opened.digest()
    return effective_profile(settings, digest, model)


def open_engine(surface: Surface, name: str | None = None, model: str | None = None) -> Engine:
    """An engine that the guard has admitted, for `async with`. What is not given comes from the settings."""
    settings = load_settings()
    engine = engine_class(engine_for(surface, name))(settings, model)
    engine.purpose = surface
    admit(surface, None if engine.hosted else settings.restrictions)
    if isinstance(engine, LocalEngine):
        engine.require_model()
    return engine


def model_session(engine: Engine, briefing: Briefing) -> Session:
    return (
        LocalSession(engine, briefing) if isinstance(engine, LocalEngine) else ModelSession(engine, briefing)
    )


def trading_session(strategy: Strategy, engine: str | Decide | None, model: str | None = None) -> Session:
    """A session, not yet opened. `engine` is a name, `rules`, a function, or a Python file that has one."""
    admit("autotrade")
    briefing = Cards(strategy).briefing()
    needs_no_model = strategy.decision.by == "rules" and not strategy.questions
    if engine == RULES or (needs_no_model and not engine):
        return RulesSession(briefing, strategy.advised_pct)
    if not callable(engine) and not (engine and engine.endswith(".py")):
        return model_session(open_engine("autotrade", engine, model), briefing)
    if model:
        raise UsageError("A decide function has no model.", "Leave the model out.")
    if callable(engine):
        return FunctionSession(briefing, engine)
    file = Path(engine).expanduser()
    return FunctionSession(briefing, load_decide(file), file)


def rules_for(strategy: Strategy, session: Session | None) -> Rules:
    """With no session, a run only minds the book."""
    runner = load_config().runner
    if session is None:
        return Rules(strategy, runner.caps, slots=0)
    if not session.reads:
        strategy = strategy.model_copy(update={"questions": ()})
    if isinstance(session, FunctionSession):  # which was given in order to decide
        strategy = strategy.model_copy(
            update={"decision": strategy.decision.model_copy(update={"by": "model"})}
        )
    return Rules(strategy, runner.caps, runner.slots or session.slots, metered=session.metered)
