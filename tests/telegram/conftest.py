import pytest

from dexterm.runner.telegram import api, attend, outbox
from dexterm_fakes import FakeTelegram


@pytest.fixture
def telegram(monkeypatch):
    monkeypatch.setattr(api, "FIRST_RETRY_S", 0.005)
    monkeypatch.setattr(attend, "RECHECK_S", 0.01)
    monkeypatch.setattr(outbox, "SPACING_S", 0.0001)
    with FakeTelegram() as fake:
        yield fake
