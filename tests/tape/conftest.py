import pytest

from tests.tape.samples import two_asks


@pytest.fixture
def tape(tmp_path):
    return two_asks().save(tmp_path / "run.tape")
