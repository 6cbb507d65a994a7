"""Clients of the ollama package find a test's fake, however early they were made."""

import pytest

from dexterm_fakes import FakeOllama
from dexterm_fakes.ollama.clients import point_clients_at

pytestmark = pytest.mark.live


@pytest.fixture
def ollama():
    return pytest.importorskip("ollama")


def test_an_early_or_kept_client_follows_each_fake_and_another_servers_is_left(ollama, monkeypatch):
    with FakeOllama() as usual, FakeOllama() as other, FakeOllama() as first, FakeOllama() as second:
        monkeypatch.setenv("OLLAMA_HOST", usual.url)
        with ollama.Client() as early, ollama.Client(other.url) as apart:
            with pytest.MonkeyPatch.context() as patch:
                point_clients_at(first.url, patch)
                kept = ollama.Client()
                early.list(), apart.list()
            with pytest.MonkeyPatch.context() as patch, kept:
                point_clients_at(second.url, patch)
                early.list(), kept.list()
            assert not usual.requests
            early.list()
    assert [len(each.requests) for each in (usual, other, first, second)] == [1, 1, 1, 2]


def test_ollamas_own_port_written_in_the_code_becomes_the_fakes(ollama):
    with FakeOllama() as fake, pytest.MonkeyPatch.context() as patch:
        point_clients_at(fake.url, patch)
        # Nothing is sent, so that a failure cannot reach a real server.
        with ollama.Client("http://localhost:11434") as client:
            assert client._client.base_url == fake.url
