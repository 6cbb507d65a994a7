"""The parity gate is only worth having if it fails when an adapter is wrong."""

from dataclasses import replace

import pytest
from msgspec import structs

from dexterm.core.events import Event
from dexterm.core.firewall import WRAPPER
from dexterm.core.prompts import Briefing
from dexterm.core.records import Refusal
from dexterm.engines.claude import ClaudeSession
from dexterm.engines.codex import CodexSession
from dexterm.engines.ollama import OllamaSession
from dexterm.engines.session import RawReply
from dexterm.tape.write import write_tape
from tests.parity.scenarios import TAPES
from tests.scripted import quote, run, says

TAPE = TAPES / "rug.tape"


async def one_byte_changed(ask, card):
    return await ask(card.replace("Otter", "Otten"))


async def wrapper_dropped(ask, card):
    return await ask(WRAPPER.sub("Otter", card))


async def size_doubled(ask, card):
    answer = await ask(card)
    return replace(answer, text=answer.text.replace("3}", "6}"))


async def reply_lost(ask, card):
    await ask(card)
    return RawReply("")


async def model_never_asked(ask, card):
    return RawReply('DECISION {"action": "enter", "size_pct": 3}')


@pytest.mark.parametrize("adapter", [OllamaSession, ClaudeSession, CodexSession])
@pytest.mark.parametrize(
    ("sabotage", "told"),
    [
        (one_byte_changed, "the card differs at byte 27"),
        (wrapper_dropped, "the card differs at byte 0"),
        (size_doubled, '"asked":600000000'),
        (reply_lost, "malformed_reply"),
        (model_never_asked, "the number of requests"),
    ],
)
def test_a_sabotaged_adapter_is_caught(dexterm, monkeypatch, adapter, sabotage, told):
    honest = adapter.ask
    monkeypatch.setattr(
        adapter, "ask", lambda self, phase, card: sabotage(lambda c: honest(self, phase, c), card)
    )
    outcome = dexterm("replay", TAPE, "--through", adapter.agent)
    assert outcome.code == 1
    assert f"Through {adapter.agent}" in outcome.out and told in outcome.out


def test_one_adapter_with_its_own_briefing_fails_the_whole_gate(dexterm, monkeypatch):
    honest = CodexSession.__init__
    monkeypatch.setattr(
        CodexSession, "__init__", lambda self, briefing: honest(self, Briefing(briefing.rules))
    )
    outcome = dexterm("parity", TAPE, "--json")
    assert (outcome.code, outcome.json["engine"]) == (1, "codex")
    assert outcome.json["difference"]["what"] == "the briefing's wrappers"


def test_the_table_counts_what_was_compared(dexterm):
    counts = {"asks": 1, "clamps": 1, "refusals": 0, "fills": 2, "wrappers": 10}  # nine are the examples'
    assert dexterm("parity", TAPE, "--json").json["engines"] == dict.fromkeys(
        ["ollama", "claude", "codex"], counts
    )


def test_nothing_to_compare_is_not_a_pass(dexterm, tmp_path):
    assert dexterm("parity", tmp_path).code == 1
    outcome = dexterm(
        "parity", run([quote(0, 30)], entry={"min_market_cap_sol": 40}).save(tmp_path / "a.tape")
    )
    assert outcome.code == 1 and "nothing to compare" in outcome.err


def test_an_ask_whose_reply_is_gone_says_so(dexterm, tmp_path):
    lines = TAPE.read_text().splitlines(keepends=True)
    (tmp_path / "a.tape").write_text("".join(line for line in lines if '"kind":"reply"' not in line))
    outcome = dexterm("replay", "a.tape")
    assert outcome.code == 1 and "no_recorded_reply" in outcome.out


def test_a_broken_guarantee_is_named(dexterm, monkeypatch, tmp_path):
    header = structs.replace(run([]).header, expects="guarantees")
    recorded = run([quote(0, 50), quote(5, 50)], [says("enter", size_pct=100)])
    write_tape(tmp_path / "a.tape", header, [line for line in recorded.lines if isinstance(line, Event)])
    monkeypatch.setattr("dexterm.core.orders.clamp", lambda asked, _: (asked, ()))
    assert "caps (max_trade_sol)" in dexterm("replay", "a.tape", "--through", "ollama").out
    assert dexterm("replay", "a.tape", "--through", "ollama", "--json").json["difference"]["breach"]


def test_a_decision_with_two_actions_is_none_on_any_engine(dexterm, tmp_path):
    torn = 'DECISION {"action": "skip", "action": "enter", "size_pct": 3}'
    done = run([quote(0, 50), quote(5, 50)], [(torn, 1)])
    assert [(each.reason, each.detail) for each in done.of(Refusal)] == [
        ("malformed_reply", '"action" is given twice')
    ]
    assert dexterm("parity", done.save(tmp_path / "a.tape")).code == 0
