"""Replay and parity of chats can fail: each test breaks one thing, and it is found."""

import pytest

from dexterm.analyst import dossier, server
from dexterm.analyst.local import LocalChat
from dexterm_fakes import Reply, ToolCall
from tests.analyst.coins import OTTER, RUG, verdict


@pytest.fixture
def chat(local, ask):
    local.will(("coin_dossier", {"mint": OTTER}), ("read_page", {"mint": OTTER}), say=f"VERDICT {verdict()}")
    assert ask("Safe?", "--mint", RUG, "--json", "--out", "chat.tape").code == 0
    return "chat.tape"


def test_a_chat_replays_shows_and_verifies(chat, dexterm):
    assert "1 question, 2 tool calls, 0 refusals" in dexterm("replay", chat).out
    assert "holders=4" in dexterm("tape", "show", chat).out
    assert dexterm("tape", "show", chat, "--json").json["lines"][-1]["verdict"]["verdict"] == "avoid"
    assert dexterm("tape", "verify", chat).code == 0


def test_replay_finds_a_red_flag_that_code_no_longer_raises(chat, dexterm, monkeypatch):
    monkeypatch.setattr(dossier, "RED_FLAGS", ())
    replayed = dexterm("replay", chat, "--json")
    assert (replayed.code, replayed.json["difference"]["what"]) == (1, "the answer")


def test_parity_finds_a_tool_error_that_one_engine_words_otherwise(chat, dexterm, monkeypatch):
    text = server.types.TextContent
    monkeypatch.setattr(
        server.types, "TextContent", lambda **block: text(**block | {"text": block["text"].rstrip(".")})
    )
    found = dexterm("replay", chat, "--through", "claude", "--json").json
    assert (found["passed"], found["difference"]["what"]) == (False, "the tool results")


def test_parity_finds_a_wrapper_that_one_engine_changes(chat, dexterm, monkeypatch):
    generate = LocalChat._generate

    def unescaping(self, request, *rest, **more):
        request.messages[1]["content"] = request.messages[1]["content"].replace("&#64;", "@")
        return generate(self, request, *rest, **more)

    monkeypatch.setattr(LocalChat, "_generate", unescaping)
    found = dexterm("replay", chat, "--through", "ollama", "--json").json
    assert found["difference"]["what"] == "the message"


def test_a_turn_stopped_by_refusals_passes_parity(local, ask, dexterm):
    calls = [ToolCall("top_holders", {"mint": OTTER})] * 2 + [ToolCall("Bash"), ToolCall("start_run")]
    local.fake.script(Reply(tool_calls=calls))
    assert ask("Go on", "--out", "chat.tape").code == 1
    assert dexterm("parity", "chat.tape").code == 0
