"""A cassette is recorded once and played after that. Another fake stands in for the real server."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from dexterm_fakes import Cassette, FakeOllama, Recorder, Reply, ToolCall
from dexterm_fakes.cli import app
from dexterm_fakes.ollama.clients import ollama_url
from tests.fakes.talk import TOOLS, body, chat, lines, pieces, said, send, text_of

FIRST_RELEASE = Path(__file__).with_name("recording-0.1.0.jsonl")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cassette.jsonl"


@pytest.fixture
def using(fake_ollama, file):
    @contextmanager
    def cassette(path=file, **settings):
        with FakeOllama(cassette=Cassette(path, upstream=fake_ollama.url, **settings)) as fake:
            yield fake

    return cassette


def command(*arguments):
    return CliRunner().invoke(app, ["cassette", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("name", ["a.jsonl", "new/folder/a.jsonl.gz"])
def test_once_records_then_plays_and_rewrite_replaces(fake_ollama, using, tmp_path, name):
    fake_ollama.script("first", "second")
    answers = []
    for mode in ("once", "once", "none", "rewrite", "once"):
        with using(tmp_path / name, mode=mode) as fake:
            answers.append(said(fake))
    assert answers == ["first", "first", "first", "second", "second"]


def test_none_never_reaches_the_real_server(fake_ollama, using, file):
    with pytest.raises(AssertionError, match="There is no cassette"), using(mode="none") as fake:
        chat(fake)
    assert (fake_ollama.requests, file.exists()) == ([], False)


def test_a_recording_that_goes_wrong_leaves_the_old_cassette(fake_ollama, using, file):
    with using() as fake:
        chat(fake)
    before = file.read_bytes()
    fake_ollama.stop()
    with pytest.raises(AssertionError, match="no answer from the upstream"), using(mode="rewrite") as fake:
        chat(fake)
    assert file.read_bytes() == before


def test_recording_twice_replaces_unless_asked_to_append(fake_ollama, file):
    sizes = []
    for append in (False, False, True):
        with Recorder(fake_ollama.url, file, append=append) as proxy:
            chat(proxy), chat(proxy)
        sizes.append(len(file.read_text().splitlines()))
    assert sizes == [2, 2, 4]


def test_another_kind_of_file_is_never_replaced(fake_ollama, file):
    file.write_text("my notes")
    with pytest.raises(ValueError, match="not a cassette"):
        Recorder(fake_ollama.url, file)
    with pytest.raises(ValueError, match="not a cassette"):
        Cassette(file, mode="rewrite", upstream=fake_ollama.url)
    assert file.read_text() == "my notes"


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("2026-03-01T09:15:00.123+01:00", "2027-11-20T23:01:59Z"),
        ("2026-03-01 09:15:00.5", "2027-11-20 23:01:59"),
        ("Monday, March 2, 2026 at 9:15 AM", "Friday, May 21, 2027 at 11:05 PM"),
        ("Mon Mar  2 09:15:00 2026", "Fri May 21 11:05:00 2027"),
        ("2 March 2026", "21 May 2027"),
        ("March 2026", "September 2027"),
        ("20260301_091500", "20271120T230159Z"),
        ("03/01/2026", "11/20/2027"),
        ("1772356500.25", "1826751719000"),
    ],
)
def test_a_timestamp_can_be_ignored_and_other_numbers_still_count(using, then, now):
    with using() as fake:
        chat(fake, f"It is {then}. Buy 5.")
    with using(ignore_timestamps=True) as fake:
        assert "message" in chat(fake, f"It is {now}. Buy 5.")
    for settings, text in (
        ({}, f"It is {now}. Buy 5."),
        ({"ignore_timestamps": True}, f"It is {now}. Buy 6."),
    ):
        with pytest.raises(AssertionError, match="ollama-record=rewrite"), using(**settings) as fake:
            chat(fake, text)


def test_a_pattern_and_a_field_can_be_ignored(using):
    with using() as fake:
        chat(fake, "order-17", options={"seed": 1, "top_k": 3})
    with using(ignore=r"order-\d+", ignore_fields=["options.seed"]) as fake:
        assert "message" in chat(fake, "order-204", options={"top_k": 3})
    with using(ignore_fields=["messages.*.content", "options"]) as fake:
        assert "message" in chat(fake, "anything")


def test_an_unplayed_entry_fails_unless_allowed_or_a_look_up(using):
    with using() as fake:
        send(fake, "/api/tags"), chat(fake, "a"), chat(fake, "b")
    with pytest.raises(AssertionError, match="never played: the recorded POST"), using() as fake:
        chat(fake, "a")
    with using(allow_unplayed=True) as fake:
        chat(fake, "a")
    with pytest.raises(AssertionError, match="more often than recorded"), using() as fake:
        chat(fake, "b"), chat(fake, "a"), chat(fake, "a")


@pytest.mark.parametrize(
    ("secret", "settings"),
    [
        ("from-the-environment", {}),
        ("sk-" + "abcd1234" * 3, {}),
        ('gü"ven 🔑', {"secrets": ['gü"ven 🔑']}),
        ("pin=123456", {"secrets": [re.compile(r"pin=\S+")]}),
    ],
)
def test_a_secret_is_kept_out_even_when_streamed_token_by_token(
    fake_ollama, using, file, monkeypatch, secret, settings
):
    monkeypatch.setenv("SHOP_API_KEY", "from-the-environment")
    fake_ollama.respond_with(lambda request: Reply(request.text, fault="split"))
    ask = body(f"月 {secret}", stream=True)
    with using(**settings) as fake:
        assert text_of(lines(pieces(fake, ask)[0])) == f"月 {secret}"
    assert re.fullmatch(r"月 \*+", json.loads(json.loads(file.read_text())["body"])["messages"][0]["content"])
    with using(**settings) as fake:
        assert re.fullmatch(r"月 \*+", text_of(lines(pieces(fake, ask)[0])))


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("SECRET_KEY_BASE", "{}"),
        ("OPENAI_API_KEY_STAGING", "{}"),
        ("PGPASSWORD", "{}"),
        ("SMTP_PASS", "{}"),
        ("BOT_TOKEN_2", "{}"),
        ("OTHER", "postgres://shop:{}@db/orders"),
        ("OTHER", "redis://:{}@cache:6379"),
        ("OTHER", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.{}"),
        ("OTHER", "sk_test_{0}{0}"),
        ("OTHER", "-----BEGIN EC PRIVATE KEY-----\n{0}\n{0}\n-----END EC PRIVATE KEY-----"),
    ],
)
def test_secrets_as_apps_really_hold_them_are_kept_out(using, file, monkeypatch, variable, text):
    monkeypatch.setenv(variable, "madeUp0123456")
    for _ in ("record", "play"):
        with using() as fake:
            assert "message" in chat(fake, f"See http://shop:80/a and {text.format('madeUp0123456')} now")
    assert "madeUp" not in file.read_text() and "See http://shop:80/a and " in file.read_text()


def test_a_script_beside_a_cassette_is_named_as_the_mistake(using):
    with pytest.raises(AssertionError, match="a script or a cassette, not both"), using() as fake:
        fake.script("unheard")
        chat(fake)


def test_a_cassette_plays_where_the_secret_is_another_or_a_dummy(using, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "0123456789abcdef")
    with using() as fake:
        chat(fake, "Use 0123456789abcdef now")
    monkeypatch.delenv("SHOP_TOKEN")
    with using() as fake:
        assert "message" in chat(fake, "Use dummy now")
    with pytest.raises(AssertionError), using() as fake:
        chat(fake, "Use dummy or else now")


def test_token_ids_do_not_spell_a_secret_out(using, file):
    with using(secrets=["hunter2"]) as fake:
        send(fake, "/api/generate", {"model": "fake-tools", "prompt": "hunter2", "stream": False})
    answer = json.loads("".join(text for _, text in json.loads(file.read_text())["chunks"]))
    assert set("".join(map(str, answer["context"]))) == {"1"}


def test_a_recording_of_the_first_release_plays(fake_ollama):
    fake_ollama.load_recording(FIRST_RELEASE)
    assert send(fake_ollama, "/api/version").json() == {"version": "0.24.0"}
    assert text_of(lines(pieces(fake_ollama, body(stream=True))[0])) == "to the 月"
    assert said(fake_ollama, "My key is sk-0123456789abcdef") == "Noted."


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("box", "http://box:11434"),
        ("[::1]:1", "http://[::1]:1"),
        ("https://box/ollama", "https://box/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    assert ollama_url(host) == url


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["/api/chat", "/v1/chat/completions", "/v1/messages"])
def test_show_joins_a_stream_into_words_that_cannot_drive_the_terminal(
    fake_ollama, using, file, path, stream
):
    fake_ollama.script(Reply("One \x1b[2J two", tool_calls=[ToolCall("get_price", {"mint": "m"})]))
    tools = [{"name": "get_price"}] if path == "/v1/messages" else TOOLS
    with using() as fake:
        send(fake, path, body("Price?", tools=tools, stream=stream, max_tokens=99))
    shown = command("show", file).output
    assert "> user: Price?\n" in shown and "< reply: One \\x1b[2J two\n" in shown
    assert re.search(r'tool call: get_price .*"mint": ?"m"', shown)
    assert json.loads(command("show", file, "--json").output)[0]["path"] == path


def test_diff_sees_words_and_not_ids_or_times(fake_ollama, using, tmp_path):
    fake_ollama.script("same", "same", "other")
    for name in "abc":
        with using(tmp_path / name) as fake:
            send(fake, "/v1/chat/completions", body(stream=True))
    assert command("diff", tmp_path / "a", tmp_path / "b").exit_code == 0
    different = command("diff", tmp_path / "a", tmp_path / "c")
    assert different.exit_code == 1 and "-< reply: same\n+< reply: other\n" in different.output


PROJECT = """
import json, os, urllib.request, pytest

@pytest.fixture
def ask():
    url = os.environ["OLLAMA_HOST"] + "/api/generate"
    def send(prompt):
        data = json.dumps({"model": "fake-tools", "prompt": prompt, "stream": False}).encode()
        return json.load(urllib.request.urlopen(url, data))["response"]
    yield send
    send("goodbye")

@pytest.mark.ollama_cassette
class TestApp:
    @pytest.mark.parametrize("word", ["a/b", "a:b"])
    def test_echo(self, ask, word):
        assert ask(word) == word

@pytest.mark.ollama_cassette("named")
def test_failing(ask):
    assert ask("a") == "b"

@pytest.mark.ollama_cassette("word")
@pytest.mark.parametrize("word", ["a", "A"])
def test_named_echo(ask, word):
    assert ask(word) == word

@pytest.mark.ollama_cassette("pair")
class TestPair:
    def test_echo_one(self, ask):
        assert ask("one") == "one"

    def test_echo_two(self, ask):
        assert ask("two") == "two"

@pytest.fixture
def spoiled():
    yield
    raise RuntimeError

@pytest.mark.ollama_cassette
def test_ending_badly(ask, spoiled):
    ask("a")

@pytest.mark.fake_ollama(window=64)
def test_unrecorded(ask):
    assert "simulated" in ask("a")
"""


@pytest.mark.lengthy
def test_the_marker_gives_each_test_that_passes_its_own_cassette(fake_ollama, tmp_path):
    def run_pytest(*arguments):
        options = ["-q", "--tb=no", "--assert=plain", "-p", "dexterm_fakes.plugin", *arguments]
        command = [sys.executable, "-m", "pytest", *options]
        alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=tmp_path, env=alone, capture_output=True, text=True).stdout

    (tmp_path / "test_app.py").write_text(PROJECT)
    fake_ollama.respond_with(lambda request: request.text)
    assert "1 failed, 8 passed, 1 error in" in run_pytest()
    names = [each.name for each in (tmp_path / "cassettes/test_app").iterdir()]
    assert len({name.lower() for name in names}) == len(names)
    assert sorted(re.sub(r"(-\w{8})?\.jsonl", "", name) for name in names) == [
        *["TestApp.test_echo[a_b]"] * 2,
        *["pair.TestPair.test_echo_one", "pair.TestPair.test_echo_two", "word[A]", "word[a]"],
    ]
    fake_ollama.stop()
    assert "6 passed, 3 deselected in" in run_pytest("--ollama-record=none", "-k", "echo")
