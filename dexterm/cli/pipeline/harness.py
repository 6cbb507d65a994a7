"""dexterm harness"""

import asyncio
from typing import Any

from dexterm.cli.output.screen import AsJson, say, say_json, say_table
from dexterm.pipeline.harnesses.harness import CODERS, Harness, Kind
from dexterm.pipeline.harnesses.server import list_models
from dexterm.pipeline.harnesses.settings import Settings, save_harness


def add(
    name: str,
    /,
    *,
    kind: Kind | None = None,
    url: str | None = None,
    key_env: str | None = None,
    model: str | None = None,
    max_output_tokens: int | None = None,
    ctx: int | None = None,
    provider: str | None = None,
) -> None:
    """Add a harness, or change one. An empty text removes that setting.

    Parameters
    ----------
    name
        What steps call it. A built-in harness's name changes that harness.
    kind
        What it is. A new name is an OpenAI-compatible API unless this says otherwise.
    url
        An API's address, such as http://127.0.0.1:1234/v1, or the server that a coding harness uses.
    key_env
        The name of the variable that holds its key. None is needed on this machine.
    model
        Its default model.
    max_output_tokens
        The longest answer. 0 leaves the field out of requests.
    ctx
        The model's window, in tokens.
    provider
        For aider, opencode and goose: a hosted provider in place of Ollama, such as anthropic.
    """
    given = {"kind": kind, "url": url, "key_env": key_env, "model": model, "provider": provider}
    numbers = {"max_output_tokens": max_output_tokens, "ctx": ctx}
    changes = {field: value for field, value in (given | numbers).items() if value is not None}
    harness = save_harness(name, changes)
    say(f"✓ Saved {name}.", "green")
    _say_harnesses([_describe(harness, Settings.load())])


def _describe(harness: Harness, settings: Settings) -> dict[str, Any]:
    lack = harness.lack(settings.env)
    found = {"program": harness.program, "leaves_machine": harness.destination(settings.env)}
    return harness.model_dump() | found | {"ready": not lack, "lack": lack}


def _described() -> list[dict[str, Any]]:
    settings = Settings.load()
    return [_describe(settings.harness(name), settings) for name in settings.names]


def _say_harnesses(harnesses: list[dict[str, Any]]) -> None:
    rows = [
        (
            h["name"],
            h["kind"],
            h["model"] or "",
            h["leaves_machine"] or "this machine",
            h["lack"].partition(". ")[0] or "yes",
        )
        for h in harnesses
    ]
    say_table(["Harness", "Kind", "Default model", "Prompts go to", "Set up"], rows, left=5)


def list_(*, as_json: AsJson = False) -> None:
    """List the harnesses. No server is asked."""
    (say_json if as_json else _say_harnesses)(_described())


def detect(*, as_json: AsJson = False) -> None:
    """Find the coding tools that are installed. Each that is found can be used at once, by its name."""
    coders = [each for each in _described() if each["kind"] in CODERS]
    if as_json:
        return say_json(coders)
    width = max(len(each["name"]) for each in coders)
    for each in coders:
        mark, style = ("✓", "green") if each["ready"] else ("✗", "dim")
        say(f"{mark} {each['name']:{width}}  {each['lack'] or each['program']}", style)
    return None


def models(name: str, /, *, as_json: AsJson = False) -> None:
    """List the models that a harness's server offers.

    Parameters
    ----------
    name
        The harness.
    """
    settings = Settings.load()
    names = asyncio.run(list_models(settings.harness(name), settings.env))
    if as_json:
        say_json(names)
    else:
        say("\n".join(names) or f"{name} offers no model.")
