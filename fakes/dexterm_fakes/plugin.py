"""The pytest plugin. Each fixture imports its fake when first asked for, so other suites pay nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from dexterm_fakes import ClaudeShim, CodexShim, FakeOllama

_CHECKS = pytest.StashKey[list[Callable[[], None]]]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Verify scripts as part of the test, which then fails, where a teardown could only add an error."""
    __tracebackhide__ = True
    try:
        yield
    except Exception as failure:
        for check in item.stash.get(_CHECKS, []):
            try:
                check()
            except AssertionError as likely_cause:
                failure.add_note(str(likely_cause))
        raise
    for check in item.stash.get(_CHECKS, []):
        check()


@pytest.fixture
def fake_ollama(request: pytest.FixtureRequest) -> FakeOllama:
    """A fresh fake Ollama at `fake_ollama.url`. An unexpected request or an unplayed reply fails the test."""
    from dexterm_fakes import FakeOllama

    fake = FakeOllama()
    fake.start()
    request.addfinalizer(fake.stop)
    request.node.stash.setdefault(_CHECKS, []).append(fake.verify)
    return fake


@pytest.fixture
def claude_shim(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[ClaudeShim]:
    """A scripted `claude`, first on PATH."""
    from dexterm_fakes import ClaudeShim

    with ClaudeShim() as shim:
        _install(shim, request, monkeypatch)
        yield shim


@pytest.fixture
def codex_shim(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[CodexShim]:
    """A scripted `codex`, first on PATH."""
    from dexterm_fakes import CodexShim

    with CodexShim() as shim:
        _install(shim, request, monkeypatch)
        yield shim


def _install(shim: ClaudeShim | CodexShim, request: pytest.FixtureRequest, patch: pytest.MonkeyPatch) -> None:
    patch.setenv("PATH", str(shim.bin_dir), prepend=os.pathsep)
    request.node.stash.setdefault(_CHECKS, []).append(shim.verify)
