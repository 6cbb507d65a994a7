"""Replies come from a script, a function, a file or a tape, and a mismatch fails the test."""

import gzip
import json

import pytest

from dexterm_fakes import FakeOllama, Reply
from tests.fakes.talk import TOOLS, body, chat, said, send

DECIDING = {"type": "object", "properties": {"decision": {"type": "object"}, "comment": {"type": "string"}}}


def test_queued_replies_come_first_and_loading_takes_none(fake_ollama):
    async def echo(request):
        return request.text.upper()

    fake_ollama.respond_with(echo)
    fake_ollama.script(Reply("for B", when="B"), "not JSON")
    assert chat(fake_ollama, messages=[])["done_reason"] == "load"
    assert [said(fake_ollama, text, format="json") for text in ("A", "c", "B")] == ["not JSON", "C", "for B"]


def test_a_request_is_kept_byte_for_byte(fake_ollama):
    raw = b'{ "model":"nope" ,\n"x":"\xff"}'
    send(fake_ollama, "/api/chat?beta=true", {}, content=raw, headers={"X-Trace": "7"})
    [seen] = fake_ollama.requests
    assert (seen.method, seen.path, seen.query, seen.body) == ("POST", "/api/chat", "beta=true", raw)
    assert (seen.headers["x-trace"], seen.json) == ("7", None)


def test_an_unexpected_request_shows_the_nearest_match():
    with pytest.raises(AssertionError) as failure, FakeOllama() as fake:
        fake.script(Reply("a", when="sell everything"), Reply("b", when="price of BONK"))
        assert send(fake, "/api/chat", body("price of BONC")).status_code == 500
    assert "-price of BONK\n+price of BONC" in str(failure.value)
    assert "never played: 'a' when 'sell everything'" in str(failure.value)


def test_a_reply_function_that_raises_fails_the_test(fake_ollama):
    fake_ollama.respond_with(lambda request: request.json["missing"])
    chat(fake_ollama)
    with pytest.raises(AssertionError, match="KeyError"):
        fake_ollama.verify()
    fake_ollama.clear()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_file_holds_what_python_can(fake_ollama, tmp_path, encoding):
    replies = ["é", {"tool_calls": [{"name": "get_price"}]}, {"fault": {"kind": "http", "status": 418}}]
    file = tmp_path / "script.json"
    file.write_text(
        json.dumps({"models": [{"name": "m:1"}], "replies": replies}, ensure_ascii=False), encoding
    )
    fake_ollama.load_script(file)
    assert said(fake_ollama, model="m:1") == "é"
    assert chat(fake_ollama, tools=TOOLS)["message"]["tool_calls"][0]["function"]["name"] == "get_price"
    assert send(fake_ollama, "/api/chat", body()).status_code == 418


@pytest.mark.parametrize(
    ("loader", "content", "cause"),
    [
        ("load_script", b'[{"txt": "a"}]', "replies.0.txt: unknown key"),
        ("load_script", b'[{"fault": "boom"}]', "replies.0.fault: .*'stall'"),
        ("load_script", b'[{"fault": {"kind": "cut", "at": "x"}}]', r"replies.0.fault.at: .*integer"),
        ("load_script", b'[{"delay_s": NaN}]', "delay_s is 0 or more"),
        ("load_script", b'["a",]', "not valid JSON"),
        ("load_script", b"[" * 100_000, "not valid JSON"),
        ("load_script", None, "cannot be read: No such file"),
        ("load_tape", b"", "not a tape"),
        ("load_tape", b'{"format": "dexterm.tape/1"}\n{"kind": "ask"}', "line 2: mint"),
        ("load_tape", gzip.compress(b"{}"), "end its name in .gz"),
        ("load_recording", b"[]", "line 1: expected a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, loader, content, cause):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        getattr(FakeOllama(), loader)(tmp_path / "file")


@pytest.fixture(params=["run.tape", "run.tape.gz"])
def tape(request, tmp_path):
    def line(kind, mint, ordinal, **more):
        return {"kind": kind, "t": 1, "mint": mint, "phase": "candidate", "ordinal": ordinal, **more}

    records = [
        {"format": "dexterm.tape/1", "model": "small:1b"},
        line("ask", "A", 0, card="card A"),
        line("ask", "B", 0, card="card B"),
        line("reply", "B", 0, text="", error="timeout"),
        line("reply", "A", 0, text='Say "no".\nDECISION {"action":"wait"}', error=None),
        line("ask", "A", 1, card="card A"),
        line("reply", "A", 1, text='Go.\nDECISION {"action":"enter","size_pct":5}', error=None),
    ]
    with (gzip.open if request.param.endswith("gz") else open)(tmp_path / request.param, "wt") as file:
        file.writelines(json.dumps(each) + "\n" for each in records)
    return tmp_path / request.param


def test_a_tape_answers_each_card_in_the_form_asked_for(fake_ollama, tape):
    fake_ollama.load_tape(tape)
    chat(fake_ollama, "warm up", options={"num_predict": 1})
    first = said(fake_ollama, "card A", model="small:1b", format=DECIDING)
    assert json.loads(first) == {"decision": {"action": "wait"}, "comment": 'Say "no".'}
    assert said(fake_ollama, "card A") == 'Go.\nDECISION {"action":"enter","size_pct":5}'
    with pytest.raises(AssertionError, match="never played: the tape's reply to candidate B"):
        fake_ollama.verify()
    assert chat(fake_ollama, "card B") == {"error": "timeout"}
