import json

import pytest

from dexterm.home import folder
from dexterm.tui import dialogs, faults, frame
from dexterm_fakes.market import FakeMarket
from tests.runner import rig as rigging
from tests.runner.rig import rig  # noqa: F401
from tests.scripted import NOON


@pytest.fixture(scope="session")
def empty_market():
    with FakeMarket() as market:
        yield market


@pytest.fixture(autouse=True)
def unexpected(monkeypatch):
    """The app outlives any fault, so a test must fail on each one that it did not cause and clear."""
    met, describe = [], faults.unexpected
    monkeypatch.setattr(faults, "unexpected", lambda fault: (met.append(fault), describe(fault))[1])
    yield met
    if met:
        raise met[0]


@pytest.fixture(autouse=True)
def surroundings(home, empty_market, monkeypatch):
    """Look-ups go to a fake that knows no coin, and nothing on screen depends on the real clock."""
    (folder() / "config.json").write_text(json.dumps({"market": empty_market.urls}))
    monkeypatch.setattr(rigging, "now_ms", lambda: NOON)
    monkeypatch.setattr(dialogs, "QUIET_S", 0)
    monkeypatch.setattr(frame, "FLASH_S", 3_600)
