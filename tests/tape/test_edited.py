"""A tape that lacks a line, or holds an odd reply, is never taken for a fault of dexterm's."""

import json

import httpx
import pytest

from dexterm.tape.write import write_tape
from tests.scripted import ENTER, quote, run, says

MARKET = [quote(0, 50), quote(5, 50), quote(70, 20), quote(75, 20)]


@pytest.fixture
def without_its_buy(tmp_path):
    made = run(MARKET, [ENTER, says("tighten")])
    made.save(tmp_path / "whole.tape")
    write_tape(tmp_path / "edited.tape", made.header, [line for line in made.lines if line not in made.buys])


@pytest.mark.parametrize("command", ["tape show", "report"])
def test_a_sale_of_what_was_never_bought_is_named(dexterm, without_its_buy, command):
    outcome = dexterm(*command.split(), "edited.tape")
    assert (outcome.code, "that no run could have made" in outcome.err) == (1, True)


def test_diff_finds_the_missing_line_and_bless_restores_it(dexterm, without_its_buy):
    [change] = dexterm("tape", "diff", "whole.tape", "edited.tape", "--json").json["changes"]
    assert (change["only_in"], change["side"]) == ("first", "buy")
    assert dexterm("tape", "bless", "edited.tape").code == 0
    assert dexterm("tape", "diff", "whole.tape", "edited.tape").code == 0


def test_the_checker_agrees_that_a_repeated_key_is_no_decision(dexterm, tmp_path):
    made = run(MARKET, [('DECISION {"action":"skip","action":"enter","size_pct":3}', 1)])
    assert made.reasons == ["malformed_reply"]
    assert dexterm("replay", made.save(tmp_path / "twice.tape"), "--guarantees").code == 0


@pytest.mark.parametrize("dressed", ["**DECISION** {}", "  `DECISION: {}`\r\n", "Fine.\nDECISION{}"])
def test_the_fake_keeps_a_dressed_decision(fake_ollama, tmp_path, dressed):
    made = run(MARKET[:2], [(dressed.format('{"action":"enter","size_pct":3}'), 1)])
    assert made.buys
    fake_ollama.load_tape(made.save(tmp_path / "dressed.tape"))
    ask = {
        "model": "fake-tools",
        "messages": [{"role": "user", "content": made.asks[0].card}],
        "stream": False,
    }
    ask["format"] = {"type": "object", "properties": {"decision": {}}}
    said = httpx.post(f"{fake_ollama.url}/api/chat", json=ask, trust_env=False).json()["message"]["content"]
    assert json.loads(said)["decision"] == {"action": "enter", "size_pct": 3}
