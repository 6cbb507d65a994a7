import pytest

from dexterm.runner import store
from tests.runner.rig import rig

__all__ = ["rig"]


@pytest.fixture(autouse=True)
def no_wait_for_a_held_book(monkeypatch):
    monkeypatch.setattr(store, "LOCK_PAUSE_S", 0)
