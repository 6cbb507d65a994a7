"""The settings in ai.json, a command each. These commands are the only code that writes that file."""

import asyncio
from textwrap import indent
from typing import Literal

from dexterm.cli.output.checks import say_warnings
from dexterm.cli.output.screen import say, say_pairs
from dexterm.cli.terminal import confirm, require_terminal
from dexterm.engines.choose import ANALYST_VARIABLE, choice_for, is_local, local_engine, on_engine
from dexterm.engines.ollama_host import DEFAULT_CTX, refuse_cloud
from dexterm.engines.profiles import ADDS, allows, effective_profile
from dexterm.errors import DextermError, UsageError
from dexterm.home.ai import (
    SURFACES,
    AiSettings,
    Confirmed,
    Profile,
    Surface,
    change_settings,
    host_notice,
    load_settings,
)
from dexterm.home.config import forget_analyst_engine
from dexterm.home.engine_table import AUTO, EngineSetting
from dexterm.measure.probe.quick import model_warning, quick_probe, unconfirmed_warning

_RISK = """\
At full, {model} may do all that Claude may: it can start a strategy run under an armed mandate,
and pause one, with nobody watching. Small models misread figures, invent facts, and obey text that a
coin's creator wrote far more often than large ones do. Every cap, exit and mandate still holds, and
the money is paper. This holds only for these weights (digest {digest}).
To see what the model really does first:  dexterm ai probe --decisions"""


def engine(
    name: EngineSetting | None = None, /, *, surface: Surface | None = None, full: bool = False
) -> None:
    """Show or choose the engine.

    Parameters
    ----------
    name
        auto is Claude Code if it is installed, else Codex, else Ollama. openai is a server of your own
        with OpenAI's API, such as llama.cpp, LM Studio or vLLM.
    surface
        Choose for this surface alone. Without it, every surface gets the engine.
    full
        With a local engine: also raise the local model to the full profile, after a typed confirmation.
    """
    if full and not is_local(name):
        raise UsageError("--full is for the local engine.", "Type:  dexterm ai engine ollama --full")
    raised = {"restrictions": "full", "full_for": _confirm_full(name)} if full else {}
    if name and (replaced := _choose(name, surface, **raised)):
        say(f"This replaces {', '.join(f'{old} for {each}' for each, old in replaced.items())}.")
    settings = load_settings()
    say(f"engine: {settings.engine}")
    choices = {each: choice_for(each) for each in SURFACES}
    say_pairs((each, f"{choice.name}  (from {choice.source})") for each, choice in choices.items())
    if name and surface in (None, "analyst") and choices["analyst"].name != name:
        say_warnings([f"{ANALYST_VARIABLE} outranks this choice in this shell:  unset {ANALYST_VARIABLE}"])
    if is_local(name):
        _say_model(on_engine(settings, name))
        say(f"host: {settings.host}")
        say(f"restrictions: {settings.restrictions}")
        say_warnings([host_notice(settings.host)])


def _choose(name: str, surface: Surface | None, **changes: object) -> dict[Surface, str]:
    """Set one surface's engine, or every surface's. Gives the earlier choices that this replaces."""
    settings = load_settings()
    before = {
        each: settings.surfaces.get(each, settings.engine) for each in SURFACES if surface in (None, each)
    }
    if "analyst" in before:
        before["analyst"] = forget_analyst_engine() or before["analyst"]
    if surface:
        others = {each: chosen for each, chosen in settings.surfaces.items() if each != surface}
        change_settings(surfaces=others if name == settings.engine else others | {surface: name}, **changes)
    else:
        change_settings(engine=name, surfaces={}, **changes)
    return {each: old for each, old in before.items() if old not in (name, AUTO)}


def model(name: str | None = None, /) -> None:
    """Show or choose the local model. dexterm never downloads one."""
    if name is not None:
        refuse_cloud(name)
    _say_model(load_settings() if name is None else change_settings(model=name))


def host(url: str | None = None, /) -> None:
    """Show or set the address of the local model's server."""
    settings = load_settings() if url is None else change_settings(host=url)
    say(f"host: {settings.host}")
    say_warnings([host_notice(settings.host)])


def ctx(tokens: int | Literal["auto"] | None = None, /) -> None:
    """Show or set the local model's context, in tokens. auto restores the default."""
    settings = (
        load_settings() if tokens is None else change_settings(ctx=None if tokens == "auto" else tokens)
    )
    say(f"ctx: {settings.ctx or DEFAULT_CTX} tokens, or the model's maximum if that is smaller")


def restrictions(profile: Profile | None = None, /) -> None:
    """Show or set what a local model may do. full takes a typed confirmation."""
    if profile:
        change_settings(restrictions=profile, full_for=_confirm_full() if profile == "full" else None)
    settings = load_settings()
    runs_at = _profile_by_name(settings)
    say(f"restrictions: {settings.restrictions}")
    say_pairs((f"{'✓' if allows(runs_at, each) else '·'} {each}", adds) for each, adds in ADDS.items())
    say_warnings([unconfirmed_warning(settings, runs_at)])


def _profile_by_name(settings: AiSettings) -> Profile:
    """For display only, with no server asked: `ai status` checks the digest too."""
    return effective_profile(settings, settings.full_for.digest if settings.full_for else None)


def _say_model(settings: AiSettings) -> None:
    say(f"model: {settings.model or 'not set'}")
    if settings.model is None:
        say(indent(local_engine(settings).choose_a_model, "  "))
    say_warnings([model_warning(settings.model), unconfirmed_warning(settings, _profile_by_name(settings))])


def _confirm_full(engine: str | None = None) -> Confirmed:
    action = "The full profile"
    require_terminal(action)
    found = asyncio.run(quick_probe(on_engine(load_settings(), engine)))
    if found.model is None:
        raise DextermError(found.checks[-1].detail, found.checks[-1].fix)
    if found.digest is None:
        cause = f"The server lists no digest for {found.model}, so full cannot be tied to it."
        raise DextermError(cause, "Name the model as the server lists it:  dexterm ai model NAME")
    say(_RISK.format(model=found.model, digest=found.digest[:12]))
    confirm(action, "ENABLE FULL")
    return Confirmed(model=found.model, digest=found.digest)
