"""A test's fake Ollama as its markers and pytest's options ask for it."""

import re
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
    """Only a file's whole name is shared. Tests under one name would otherwise record over each other."""
    folder = test.path.parent / "cassettes" / test.path.stem
    if name and str(name).endswith((".jsonl", ".gz")):
        return folder / name
    function, bracket, parameters = test.name.partition("[")
    classes = [node.name for node in test.listchain() if isinstance(node, pytest.Class)]
    whole = ".".join([*classes, function])
    if name:
        folder, stem = (folder / name).parent, Path(name).name
        is_own = any(marker.name == "ollama_cassette" for marker in test.own_markers)
        whole = stem if is_own else f"{stem}.{whole}"
    whole += bracket + parameters
    safe = re.sub(r"[^\w.\[\]-]", "_", whole, flags=re.ASCII)[:_MAX_NAME_LENGTH]
    if safe != whole or parameters != parameters.lower():
        # Two parameters may differ only in what a file's name cannot hold, or in case, which macOS ignores.
        safe += f"-{zlib.crc32(whole.encode()):08x}"
    return folder / f"{safe}.jsonl"
