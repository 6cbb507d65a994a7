import shutil
from pathlib import Path

import pytest

FIRST = Path(__file__).with_name("0.1.0")


@pytest.fixture
def released(home):
    """A copy of the home that the first release left, as this test's home. Git does not keep its modes."""
    shutil.copytree(FIRST / "home", home)
    for path in (home, *home.rglob("*")):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return home
