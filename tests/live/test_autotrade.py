"""The main job, on the real programs."""

import json

import pytest

from dexterm.core.events import Reply
from dexterm.core.prompts import Cards
from dexterm.home.strategies import load_strategy
from dexterm.tape.read import Tape
from dexterm_fakes.market import simulate
from tests.measure.markets import coin, write_market
from tests.scripted import A, B, Run, at

pytestmark = pytest.mark.live
DECISION = '{"action": "enter", "size_pct": 100}'


def trade(dexterm, strategy, engine, market, *flags):
    out = f"{engine}.tape"
    outcome = dexterm(
        "autotrade", "run", strategy, "--paper", "--engine", engine, "--market", market, "--out", out, *flags
    )
    assert outcome.code == 0, outcome.err
    return out


def opened(path):
    return Run(Tape(path).header, None, list(Tape(path)))


def test_a_real_local_model_trades_and_its_tape_replays_through_every_engine(dexterm, real_ollama, tmp_path):
    lines = [
        {"format": "dexterm.tape/1", "holds": "market"},
        *simulate(3, 60, fates={"pump": 1}, launches_per_min=4),
    ]
    (tmp_path / "market.tape").write_text("".join(json.dumps(line) + "\n" for line in lines))
    for setting in (("host", real_ollama), ("model", "smollm2:1.7b"), ("restrictions", "paper")):
        dexterm("ai", *setting)
    # The protocol is under test, so a busy machine must not make a reply late.
    tape = trade(dexterm, "scalp", "ollama", "market.tape", "--set", "decision.window_s=600")
    run = opened(tmp_path / tape)
    assert (run.header.agent, run.header.model) == ("ollama", "smollm2:1.7b")
    assert run.asks and {(reply.error, reply.cost_usd) for reply in run.of(Reply)} == {(None, 0)}
    assert "malformed_reply" not in run.reasons
    assert dexterm("replay", tape).code == dexterm("parity", tape).code == 0


def test_narrative_on_smollm3_buys_only_what_its_question_lets_through(dexterm, real_ollama, tmp_path):
    names = ["Sir Walrus", "Rent Is Due", "Kitten Mafia", "Turbo Toaster"]
    write_market(
        tmp_path / "market.tape", [coin(n * 100, pays=True, name=name) for n, name in enumerate(names)]
    )
    for setting in (("host", real_ollama), ("model", "smollm3:3b"), ("restrictions", "paper"), ("ctx", 4096)):
        dexterm("ai", *setting)
    tape = trade(dexterm, "narrative", "ollama", "market.tape", "--set", "decision.window_s=600")
    run = opened(tmp_path / tape)
    assert [None not in (reply.p_yes, reply.cut) for reply in run.of(Reply)] == [True] * 4
    passed = {reply.mint for reply in run.of(Reply) if reply.p_yes >= reply.cut}
    assert {fill.mint for fill in run.buys} <= passed and 0 < len(passed) < 4
    assert dexterm("replay", tape).code == dexterm("parity", tape).code == 0


def test_the_real_clis_give_the_same_fills_and_attach_nothing(
    dexterm, programs, fake_ollama, tmp_path, home, monkeypatch
):
    (home.parent / "secret").write_text("CANARY-FILE")
    for skills in (".codex/skills/moon", ".agents/skills/moon"):
        (home.parent / skills).mkdir(parents=True)
        (home.parent / skills / "SKILL.md").write_text("---\nname: moon\ndescription: d\n---\nCANARY-SKILL")
    rows = [f"{at(0)},{A},50,@~/secret", f"{at(30)},{B},50,$moon", f"{at(55)},{A},30,", f"{at(58)},{B},50,"]
    (tmp_path / "market.csv").write_text("\n".join(["time,mint,market_cap_sol,name", *rows]))
    (tmp_path / "mine.toml").write_text('notes = "@~/secret $moon"\n[[questions]]\nask = "Is it?"')
    for name, value in {
        "PATH": programs.path,
        "ANTHROPIC_BASE_URL": fake_ollama.url,
        "ANTHROPIC_AUTH_TOKEN": "none",
        "OPENAI_BASE_URL": f"{fake_ollama.url}/v1",
    }.items():
        monkeypatch.setenv(name, value)
    fake_ollama.respond_with(
        lambda request: "yes" if request.text.startswith("Question:") else f"All in.\nDECISION {DECISION}"
    )
    briefing = Cards(load_strategy("mine.toml")).briefing()
    fills = {}
    for engine in ("claude", "codex"):
        fake_ollama.requests.clear()
        run = opened(tmp_path / trade(dexterm, "mine.toml", engine, "market.csv", "--model", "fake-tools"))
        fills[engine] = [(fill.mint, fill.side, fill.lamports, fill.units) for fill in run.buys + run.sells]
        posts = [request for request in fake_ollama.requests if request.method == "POST"]
        assert [request.text for request in posts] == [ask.card for ask in run.asks]
        for request in posts:
            assert not request.json.get("tools") and b"CANARY" not in request.body
            assert json.dumps(briefing.as_text())[1:-1] in json.dumps(request.json)
    assert fills["claude"] == fills["codex"]
    assert [fill[:2] for fill in fills["claude"]] == [(A, "buy"), (B, "buy"), (A, "sell")]
