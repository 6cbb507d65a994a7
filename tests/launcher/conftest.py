import pytest

from dexterm.cli.pipeline.launcher import run
from dexterm_fakes import FakeOllama, Model
from tests.conftest import Outcome
from tests.launcher.stand_ins import StandIns


@pytest.fixture
def server():
    """What the private `ollama serve` stands for."""
    with FakeOllama(window=32_768) as fake:
        fake.add(Model("coder:4b", context_length=131_072))
        yield fake


@pytest.fixture
def stand_ins(server, tmp_path, monkeypatch):
    programs = StandIns(tmp_path / "bin with $pace")
    programs.serve(server.url)
    programs.install("claude")
    monkeypatch.setenv("PATH", str(programs.folder))
    monkeypatch.setattr("dexterm.pipeline.launcher.store.SERVICE_STORES", (tmp_path / "service",))
    return programs


@pytest.fixture
def launch(stand_ins, capsys):
    def call(*arguments):
        return Outcome(run(list(arguments)), *capsys.readouterr())

    return call
