"""The pytest plugin. Each fixture imports its fake when first asked for, so other suites pay nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from dexterm_fakes import ClaudeShim, CodexShim, FakeOllama
    from dexterm_fakes.shims.redirect import Redirect

_CHECKS = pytest.StashKey[list[Callable[[], None]]]()
_OLLAMA = pytest.StashKey["FakeOllama"]()
_REDIRECT = pytest.StashKey["Redirect"]()
_PASSED = pytest.StashKey[bool]()
_MARKERS = {
    "fake_ollama": "(**settings): run with a fake Ollama made with these, such as any_model=True",
    "ollama_cassette": "(name=None, **settings): record a real Ollama once, and play the cassette after that",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("dexterm-fakes")
    modes = "once records a missing cassette (the default), none never records, rewrite records anew"
    upstream = "the real Ollama that cassettes record (default: OLLAMA_HOST)"
    group.addoption("--ollama-record", choices=("once", "none", "rewrite"), help=modes)
    group.addoption("--ollama-upstream", metavar="URL", help=upstream)
    parser.addini("ollama_record", modes)
    parser.addini("ollama_upstream", upstream)
    parser.addini("ollama_any_model", "the fake Ollama holds every model asked for", "bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    for name, description in _MARKERS.items():
        config.addinivalue_line("markers", name + description)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Verify scripts as part of the test, which then fails, where a teardown could only add an error."""
    __tracebackhide__ = True
    try:
        with _variables_kept(item):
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


@contextmanager
def _variables_kept(item: pytest.Item) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        if fake := item.stash.get(_OLLAMA, None):
            from dexterm_fakes.ollama.clients import restore_variables

            restore_variables(fake.url, patch)
        if (redirect := item.stash.get(_REDIRECT, None)) and "ANTHROPIC_BASE_URL" not in os.environ:
            redirect.apply(patch)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call":
        item.stash[_PASSED] = report.passed
        if (fake := item.stash.get(_OLLAMA, None)) and fake.cassette:
            fake.cassette.wind_down()
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None]:
    """Save a recording only once every fixture has ended well too."""
    yield
    if (fake := item.stash.get(_OLLAMA, None)) and fake.cassette and item.stash.get(_PASSED, False):
        fake.cassette.save()


@pytest.fixture(autouse=True)
def _fake_ollama_first(request: pytest.FixtureRequest) -> None:
    """Start the fake before any fixture that makes a client from the environment."""
    if "fake_ollama" in request.fixturenames or any(map(request.node.get_closest_marker, _MARKERS)):
        request.getfixturevalue("fake_ollama")


@pytest.fixture
def redirect_claude() -> bool:
    """Whether `fake_ollama` and `claude_shim` point a real `claude` at themselves. Override it to say no."""
    return True


@pytest.fixture
def fake_ollama(request: pytest.FixtureRequest) -> Iterator[FakeOllama]:
    """A fresh fake Ollama at `fake_ollama.url` and at OLLAMA_HOST.

    An unexpected request, or a reply that is swallowed or never played, fails the test.
    """
    from dexterm_fakes.ollama.clients import point_clients_at
    from dexterm_fakes.ollama.markers import fake_for
    from dexterm_fakes.shims.redirect import Redirect

    fake = request.node.stash[_OLLAMA] = fake_for(request.node)
    fake.start()
    request.node.stash.setdefault(_CHECKS, []).append(fake.verify)
    with pytest.MonkeyPatch.context() as patch:
        point_clients_at(fake.url, patch)
        if request.getfixturevalue("redirect_claude"):
            folder = request.getfixturevalue("tmp_path_factory").mktemp("claude")
            _redirect(request, Redirect(fake.url, folder, "fake-tools"), patch)
        yield fake
    fake.stop()


@pytest.fixture
def claude_shim(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[ClaudeShim]:
    """A scripted `claude`, first on PATH. A real one, such as the Agent SDK's, is given the same script."""
    from dexterm_fakes import ClaudeShim

    with ClaudeShim() as shim, ExitStack() as stack:
        _install(shim, request, monkeypatch)
        if request.getfixturevalue("redirect_claude"):
            from dexterm_fakes.shims.bridge import Bridge
            from dexterm_fakes.shims.redirect import Redirect

            _redirect(request, Redirect(stack.enter_context(Bridge(shim)), shim.bin_dir), monkeypatch)
        yield shim


@pytest.fixture
def codex_shim(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[CodexShim]:
    """A scripted `codex`, first on PATH."""
    from dexterm_fakes import CodexShim

    with CodexShim() as shim:
        _install(shim, request, monkeypatch)
        yield shim


def _redirect(request: pytest.FixtureRequest, redirect: Redirect, patch: pytest.MonkeyPatch) -> None:
    request.node.stash[_REDIRECT] = redirect
    redirect.apply(patch)


def _install(shim: ClaudeShim | CodexShim, request: pytest.FixtureRequest, patch: pytest.MonkeyPatch) -> None:
    patch.setenv("PATH", str(shim.bin_dir), prepend=os.pathsep)
    request.node.stash.setdefault(_CHECKS, []).append(shim.verify)
