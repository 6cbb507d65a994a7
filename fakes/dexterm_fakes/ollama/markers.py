"""A test's fake Ollama as its markers and pytest's options ask for it, and the way clients find it."""

import os
import re
import sys
import zlib
from pathlib import Path
from typing import Any

import pytest

from dexterm_fakes.ollama.fake import FakeOllama

_MAX_NAME_LENGTH = 120


def fake_for(test: pytest.Item) -> FakeOllama:
    fake = FakeOllama(**_settings(test, "fake_ollama"))
    if test.config.getini("ollama_any_model"):
        fake.accept_any_model()
    if marker := test.get_closest_marker("ollama_cassette"):
        from dexterm_fakes.ollama.cassette import Cassette

        settings = _settings(test, marker.name)
        for name, option in (("mode", "ollama_record"), ("upstream", "ollama_upstream")):
            if chosen := test.config.getoption(option) or settings.get(name) or test.config.getini(option):
                settings[name] = chosen
        fake.use_cassette(Cassette(_cassette_path(test, *marker.args), **settings))
    return fake


def _settings(test: pytest.Item, marker: str) -> dict[str, Any]:
    """A test's own marker adds to its class's and its module's."""
    outermost_first = reversed(list(test.iter_markers(marker)))
    return {name: value for each in outermost_first for name, value in each.kwargs.items()}


def _cassette_path(test: pytest.Item, name: str | Path | None = None) -> Path:
    folder = test.path.parent / "cassettes" / test.path.stem
    if name:
        return folder / (name if str(name).endswith((".jsonl", ".gz")) else f"{name}.jsonl")
    classes = [node.name for node in test.listchain() if isinstance(node, pytest.Class)]
    whole = ".".join([*classes, test.name])
    safe = re.sub(r"[^\w.\[\]-]", "_", whole, flags=re.ASCII)[:_MAX_NAME_LENGTH]
    if safe != whole:
        # Two parameters may differ only in what a file's name cannot hold.
        safe += f"-{zlib.crc32(whole.encode()):08x}"
    return folder / f"{safe}.jsonl"


def variables(url: str) -> dict[str, str]:
    """As the ollama package and langchain, litellm, and pydantic-ai read them."""
    return {"OLLAMA_HOST": url, "OLLAMA_API_BASE": url, "OLLAMA_BASE_URL": f"{url}/v1"}


def point_clients_at(url: str, patch: pytest.MonkeyPatch) -> None:
    for name, value in variables(url).items():
        patch.setenv(name, value)
    # `ollama.chat` and its fellows share a client that read OLLAMA_HOST when the package was imported.
    shared = getattr(getattr(sys.modules.get("ollama"), "_client", None), "_client", None)
    if hasattr(shared, "base_url"):
        patch.setattr(shared, "base_url", url)


def restore_variables(url: str, patch: pytest.MonkeyPatch) -> None:
    """A suite's own fixture may have emptied the environment, and clients would then try a real server."""
    for name, value in variables(url).items():
        if name not in os.environ:
            patch.setenv(name, value)
