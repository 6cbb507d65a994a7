"""The real programs that .ci/install-programs put in the folder named by DEXTERM_LIVE_PROGRAMS."""

import pytest

from tests.conformance.real import Programs, private_ollama


@pytest.fixture(scope="session")
def programs():
    """`.ollama`, `.claude`, `.codex` and `.models` are paths; `.path` is a PATH on which the CLIs run."""
    return Programs.installed()


@pytest.fixture(scope="session")
def real_ollama(programs):
    """The URL of a real server that only this run uses."""
    with private_ollama(programs) as url:
        yield url
