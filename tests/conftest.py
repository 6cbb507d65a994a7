from dataclasses import dataclass
from json import loads

import pytest

from dexterm.cli.main import run


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def dexterm(capsys, tmp_path, monkeypatch):
    """The real command line, in this process and in an empty folder: `dexterm("tape", "show", path)`."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return call
