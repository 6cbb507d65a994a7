from dataclasses import dataclass
from functools import cache
from json import loads

import pytest

from dexterm.cli.main import run
from dexterm.tape.format import Header
from dexterm.tape.market import open_market
from dexterm.tape.write import write_tape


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


@pytest.fixture(scope="session")
def market_tape(tmp_path_factory):
    """The tape of a CSV's text, made once, since an import takes longer than most of the runs on it."""

    @cache
    def of(text):
        (path := tmp_path_factory.mktemp("market") / "market.csv").write_text(text)
        market, tape = open_market(path), path.with_suffix(".tape")
        write_tape(tape, Header(holds="market", about=market.about), market.events())
        return tape

    return of
