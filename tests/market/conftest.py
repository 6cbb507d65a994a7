import pytest

from dexterm_fakes.market import FakeMarket


@pytest.fixture
def market():
    with FakeMarket() as market:
        yield market
