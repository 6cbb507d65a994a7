"""The settings in ai.json, a command each."""

from typing import Any

from dexterm.cli.screen import say
from dexterm.engines.settings import EngineName, Profile, change_settings, load_settings


def _setting(field: str, value: Any) -> None:
    settings = load_settings() if value is None else change_settings(**{field: value})
    say(f"{field}: {getattr(settings, field) or 'not set'}")


def engine(name: EngineName | None = None, /) -> None:
    _setting("engine", name)


def model(name: str | None = None, /) -> None:
    _setting("model", name)


def host(url: str | None = None, /) -> None:
    _setting("host", url)


def ctx(tokens: int | None = None, /) -> None:
    _setting("ctx", tokens)


def restrictions(profile: Profile | None = None, /) -> None:
    _setting("restrictions", profile)
