"""Each fault reaches the client as it is described."""

import json
import select

import httpx
import pytest

from dexterm_fakes import FakeOllama, Fault, Reply
from tests.fakes.talk import PLAIN_HTTP, body, left_waiting, lines, pieces, send, text_of

TEXT = "alpha beta gamma"
STREAM = body(stream=True)


def test_a_cut_leaves_half_a_line_after_the_chosen_character(fake_ollama):
    fake_ollama.script(Reply(TEXT, fault=Fault("cut", at=8)))
    arrived, cut = pieces(fake_ollama, STREAM)
    assert (cut, text_of(lines(arrived))) == (True, "alpha be")
    assert b"".join(arrived).endswith(b'"content":"')


def test_an_error_is_a_line_under_200_once_the_stream_has_begun(fake_ollama):
    fake_ollama.script(*(Reply(TEXT, fault=Fault("error", at=at, text="XML syntax error")) for at in (-1, 0)))
    late, early = (send(fake_ollama, "/api/chat", STREAM) for _ in range(2))
    assert (late.status_code, text_of(lines([late.content]))) == (200, "alpha beta gamm")
    assert lines([late.content])[-1] == early.json() == {"error": "XML syntax error"}
    assert early.status_code == 500


def test_no_done_ends_cleanly_without_a_final_line(fake_ollama):
    fake_ollama.respond_with(lambda _: Reply(TEXT, fault="no_done"))
    arrived, cut = pieces(fake_ollama, STREAM)
    assert (cut, text_of(lines(arrived)), {each["done"] for each in lines(arrived)}) == (False, TEXT, {False})
    assert send(fake_ollama, "/api/chat", body()).json()["done"] is False


def test_garbage_is_one_bad_line_among_good_ones(fake_ollama):
    fake_ollama.script(Reply(TEXT, fault=Fault("garbage", at=5)))
    first, bad, *rest = send(fake_ollama, "/api/chat", STREAM).content.splitlines()
    assert text_of(map(json.loads, [first, *rest])) == TEXT
    with pytest.raises(ValueError):
        json.loads(bad)


def test_split_breaks_a_character_across_chunks_and_loses_nothing(fake_ollama):
    fake_ollama.script(Reply("月🚀\u2028", fault="split"))
    arrived, _ = pieces(fake_ollama, STREAM)
    assert text_of(lines(arrived)) == "月🚀\u2028"
    assert any(piece.endswith("🚀".encode()[:1]) for piece in arrived)


def test_a_stall_at_the_start_sends_not_even_a_status_line(fake_ollama):
    fake_ollama.script(
        Reply(TEXT, fault=Fault("stall", at=0)), Reply(TEXT, fault=Fault("stall", seconds=0.01))
    )
    with left_waiting(fake_ollama, lambda request: request.fault) as socket:
        assert select.select([socket], [], [], 0.02)[0] == []
    assert text_of(lines(pieces(fake_ollama, STREAM)[0])) == TEXT


def test_an_http_fault_is_worded_by_each_api(fake_ollama):
    fake_ollama.script(Reply(fault="http"), *[Reply(fault=Fault.http(429, "slow down"))] * 2)
    busy = send(fake_ollama, "/api/chat", STREAM)
    assert (busy.status_code, busy.json()["error"][:11]) == (503, "server busy")
    claude = send(fake_ollama, "/v1/messages", body(max_tokens=9))
    assert claude.json()["error"] == {"type": "rate_limit_error", "message": "slow down"}
    assert send(fake_ollama, "/v1/chat/completions", body()).json()["error"]["message"] == "slow down"


def test_a_client_that_follows_a_redirect_is_seen_to(fake_ollama):
    fake_ollama.script(Reply(fault="redirect"))
    send(fake_ollama, "/api/chat", STREAM, follow_redirects=True)
    assert [each.path for each in fake_ollama.requests] == ["/api/chat", "/moved"]


@pytest.mark.parametrize("kind", ["error", "no_done", "cut"])
@pytest.mark.parametrize(
    ("path", "last"),
    [
        ("/v1/chat/completions", b"[DONE]"),
        ("/v1/messages", b"message_stop"),
        ("/v1/responses", b".completed"),
    ],
)
def test_a_compatible_stream_just_lacks_its_terminator(fake_ollama, path, last, kind):
    fake_ollama.script(TEXT, Reply(TEXT, fault=Fault(kind, text="the cause")))
    ask = body(stream=True, max_tokens=99, input="Hi")
    good, bad = (b"".join(pieces(fake_ollama, ask, path)[0]) for _ in range(2))
    assert (last in good, b"alpha" in bad, last in bad, b"the cause" in bad) == (True, True, False, False)


def test_a_reply_that_is_not_streamed_can_be_cut_too(fake_ollama):
    fake_ollama.script(Reply(TEXT, fault="cut"))
    assert pieces(fake_ollama, body())[1]


def test_a_seed_repeats_its_faults():
    def drawn(seed):
        with FakeOllama() as fake:
            fake.inject_faults(0.5, seed=seed, kinds=["error", "no_done", "cut"])
            finished = [b'"done":true' in b"".join(pieces(fake, STREAM)[0]) for _ in range(8)]
        assert finished == [each.fault is None for each in fake.requests]
        return [each.fault for each in fake.requests]

    assert drawn(1) == drawn(1) != drawn(2)


def test_stopping_cuts_a_stalled_stream_and_refuses_the_next(fake_ollama):
    fake_ollama.script(Reply(TEXT, fault="stall"))
    with httpx.stream("POST", fake_ollama.url + "/api/chat", json=STREAM, **PLAIN_HTTP) as response:
        fake_ollama.stop()
        with pytest.raises(httpx.TransportError):
            response.read()
    with pytest.raises(httpx.ConnectError):
        send(fake_ollama, "/")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kinds": []}, "at least one"),
        ({"kinds": ["stal"]}, "no fault 'stal'"),
        ({"stall_s": -1}, "0 seconds"),
    ],
)
def test_faults_that_cannot_be_drawn_are_refused_before_any_request(fake_ollama, options, cause):
    with pytest.raises(ValueError, match=cause):
        fake_ollama.inject_faults(0.5, **options)
