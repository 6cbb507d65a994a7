import pytest

from dexterm.telegram import api, attend
from dexterm_fakes.telegram import FakeTelegram


@pytest.fixture
def telegram(monkeypatch):
    monkeypatch.setattr(api, "FIRST_RETRY_S", 0.005)
    monkeypatch.setattr(attend, "RECHECK_S", 0.01)
    with FakeTelegram() as fake:
        yield fake
