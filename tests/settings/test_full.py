"""The full profile holds only for the model that a person confirmed."""

import io
import json

import pytest

from dexterm.engines.choose import current_profile
from dexterm_fakes import Model

WAYS = [("ai", "engine", "ollama", "--full"), ("ai", "restrictions", "full")]


class Repulled(Model):
    digest = "f" * 64


def profile(dexterm):
    return dexterm("ai", "status", "--json").json["profile"]


@pytest.fixture
def confirmed(local, terminal):
    assert terminal(*WAYS[0], types=["ENABLE FULL"]).code == 0
    return local


@pytest.mark.parametrize("command", WAYS)
def test_full_explains_the_risk_and_takes_the_typed_words(dexterm, local, terminal, home, command):
    done = terminal(*command, types=["ENABLE FULL"])
    assert "Small models" in done.out.partition("Type ENABLE FULL")[0]
    assert (done.code, profile(dexterm)) == (0, "full")
    kept = json.loads((home / "ai.json").read_text())["full_for"]
    assert kept == {"model": "fake-tools", "digest": Model("fake-tools").digest}


@pytest.mark.parametrize("command", WAYS)
def test_a_pipe_other_words_and_words_typed_ahead_change_nothing(
    dexterm, local, terminal, home, monkeypatch, command
):
    before = (home / "ai.json").read_text()
    monkeypatch.setattr("sys.stdin", io.StringIO("ENABLE FULL\n"))
    assert "needs a person at a terminal" in dexterm(*command).err
    assert terminal(*command, types=["enable full"]).code == 1
    assert terminal(*command, ahead="ENABLE FULL\n").code == 1
    assert (home / "ai.json").read_text() == before


def test_another_model_runs_at_paper_until_confirmed(dexterm, confirmed, terminal):
    assert "runs at paper" in dexterm("ai", "model", "fake-thinking").out
    assert profile(dexterm) == "paper"
    terminal(*WAYS[1], types=["ENABLE FULL"])
    assert profile(dexterm) == "full"
    dexterm("ai", "model", "fake-tools")
    assert profile(dexterm) == "paper"


def test_other_weights_under_the_same_name_run_at_paper(dexterm, confirmed):
    dexterm("ai", "model", "Fake-Tools:latest")
    assert profile(dexterm) == "full"
    confirmed.add(Repulled("fake-tools"))
    assert profile(dexterm) == "paper"


async def test_tools_see_the_profile_of_the_moment_and_of_the_model_that_calls(confirmed):
    assert [await current_profile(), await current_profile("fake-thinking")] == ["full", "paper"]
    confirmed.add(Repulled("fake-tools"))
    assert await current_profile() == "paper"


def test_lowering_forgets_the_confirmation_and_full_by_hand_runs_at_paper(dexterm, confirmed, home, by_hand):
    dexterm("ai", "ctx", 4096)
    assert profile(dexterm) == "full"
    dexterm("ai", "restrictions", "observe")
    by_hand("ai.json", json.loads((home / "ai.json").read_text()) | {"restrictions": "full"})
    assert profile(dexterm) == "paper"
    assert "not confirmed" in dexterm("ai", "restrictions").out


def test_full_is_not_offered_for_a_model_that_is_not_there(dexterm, local, terminal):
    dexterm("ai", "model", "absent")
    done = terminal(*WAYS[0], types=["ENABLE FULL"])
    assert (done.code, done.out, "ollama pull absent" in done.err) == (1, "", True)
    assert dexterm("ai", "engine", "claude", "--full").code == 2
