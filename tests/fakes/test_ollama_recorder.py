"""What the recorder saves, the fake serves again."""

import json

import pytest

from dexterm_fakes import FakeOllama, Fault, Recorder, Reply
from tests.fakes.talk import body, pieces, send

KEY = "sk-0123456789abcdef"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "recording.jsonl"


@pytest.mark.parametrize("fault", [None, "split", "cut", "garbage"])
def test_a_stream_comes_back_in_the_same_pieces(fake_ollama, file, fault):
    fake_ollama.script(Reply("to the 月", fault=fault))
    with Recorder(fake_ollama.url, file) as proxy:
        live = pieces(proxy, body(stream=True))
    with FakeOllama() as again:
        again.load_recording(file)
        assert pieces(again, dict(reversed(body(stream=True).items()))) == live
    assert (len(live[0]) > 1, live[1]) == (True, fault == "cut")


def test_a_pause_is_recorded_where_it_was(fake_ollama, file):
    fake_ollama.script(Reply("one two", fault=Fault("stall", at=3, seconds=0.05)))
    with Recorder(fake_ollama.url, file) as proxy:
        pieces(proxy, body(stream=True))
    chunks = json.loads(file.read_text())["chunks"]
    assert min(ms for ms, text in chunks if " two" in text) >= 50


def test_credentials_are_forwarded_and_never_saved(fake_ollama, file):
    fake_ollama.respond_with(lambda _: Reply(fault=Fault.http(401, f"bad key {KEY}")))
    with Recorder(fake_ollama.url, file) as proxy:
        send(proxy, "/api/chat", body(), headers={"Authorization": f"Bearer {KEY}"})
        send(proxy, f"/api/chat?api_key={KEY}", body(KEY))
    assert fake_ollama.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert (file.read_text().count("bad key ****"), KEY in file.read_text()) == (2, False)
    assert file.stat().st_mode & 0o077 == 0


def test_a_changed_request_fails_and_shows_what_changed(fake_ollama, file):
    with Recorder(fake_ollama.url, file) as proxy:
        send(proxy, "/api/version")
        send(proxy, "/api/chat", body("old"))
    with pytest.raises(AssertionError) as failure, FakeOllama() as again:
        again.load_recording(file)
        assert [send(again, "/api/version").status_code for _ in range(2)] == [200, 200]
        assert send(again, "/api/chat", body("new")).status_code == 500
    assert '-   "content": "old",\n+   "content": "new",' in str(failure.value)
    assert "never played: the recorded POST /api/chat" in str(failure.value)


def test_a_dead_upstream_is_a_502_and_is_not_saved(fake_ollama, file):
    with Recorder(fake_ollama.url, file) as proxy:
        fake_ollama.stop()
        assert send(proxy, "/").status_code == 502
    assert file.read_text() == ""
