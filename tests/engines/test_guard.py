"""Every way to a model meets the kill switch and the real day's caps."""

import asyncio
import json
import re
from pathlib import Path

import pytest

from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask
from dexterm.engines.guard import POLICIES
from dexterm.engines.spending import RESERVES_USD, spent_today
from dexterm.home import folder, kill_switch
from dexterm.runner.turn import take_turn
from dexterm_fakes import Fault, Reply, Turn
from tests.engines.conftest import ONE_COIN
from tests.engines.sessions import claude_session
from tests.scripted import A, B, C, at

THREE_DAYS = "time,mint,market_cap_sol\n" + "".join(
    f"{at(day * 86_400 + s)},{mint},50\n" for day, mint in enumerate([A, B, C]) for s in (0, 30)
)
ON_A_FILE = ("--engine", "claude", "--market", "market.tape")


def set_caps(**caps):
    (folder() / "config.json").write_text(json.dumps({"runner": caps}))


@pytest.fixture
def market(tmp_path, market_tape):
    (tmp_path / "market.tape").symlink_to(market_tape(ONE_COIN))
    (tmp_path / "mine.toml").write_text("size_pct = 3")


@pytest.mark.parametrize("cap", ["max_turns_per_day", "max_sessions_per_day"])
def test_hosted_asks_count_against_the_real_day_across_runs_and_market_days(codex, ollama, autotrade, cap):
    set_caps(**{cap: 2})
    for engine in (codex, ollama):
        engine.will_decide(action="skip")
    assert autotrade(codex, THREE_DAYS).reasons == ["skip", "skip", cap]
    assert autotrade(codex).reasons == [cap]
    assert len(codex.fake.requests) == 2
    assert autotrade(ollama, THREE_DAYS).reasons == ["skip"] * 3


@pytest.mark.parametrize("words", [("eval", "mine.toml"), ("ai", "agent", "Trade")])
def test_the_kill_switch_refuses_a_command_and_stops_one_under_way(dexterm, claude_shim, market, words):
    claude_shim.respond_with(lambda _: kill_switch.throw() or Turn(fault="hang"))
    stopped, refused = (dexterm(*words, *ON_A_FILE) for _ in range(2))
    assert (stopped.code, "kill switch stopped" in stopped.out + stopped.err) == (1, True)
    assert (refused.code, "kill switch is on" in refused.err) == (1, True)
    assert len(claude_shim.requests) == 1


def test_a_question_is_answered_past_the_switch_and_the_caps_and_still_counts(dexterm, claude_shim, market):
    set_caps(max_turns_per_day=1)
    kill_switch.throw()
    claude_shim.respond_with(lambda _: Turn("Fine.", cost_usd=0.25))
    assert [dexterm("ai", "ask", "Safe?", *ON_A_FILE).code for _ in range(2)] == [0, 0]
    assert (spent_today().turns, spent_today().usd) == (2, 0.5)


async def test_asks_under_way_or_cut_off_hold_the_dearest_cost_so_far(claude_shim):
    set_caps(max_usd_per_day=1)
    claude_shim.respond_with(
        lambda r: Turn("ok", cost_usd=0.4) if r.prompt == "first" else Turn(fault="hang")
    )
    async with claude_session(Briefing("Rules.")) as session:
        await take_turn(session, Ask(0, A, "candidate", 1, 60_000, "first"))
        turns = await asyncio.gather(
            *(take_turn(session, Ask(0, A, "candidate", 1, 50, "x")) for _ in range(4))
        )
    assert sum("max_usd_per_day" in reply.error for reply, _ in turns) == 3
    assert (spent_today().turns, spent_today().usd) == (2, 0.8)


def test_no_ask_starts_that_would_pass_the_dollar_cap(claude_shim, claude, autotrade):
    set_caps(max_usd_per_day=1)
    claude_shim.respond_with(lambda _: Turn('DECISION {"action": "skip"}', cost_usd=0.4))
    assert autotrade(claude, THREE_DAYS).reasons == ["skip", "skip", "max_usd_per_day"]
    assert spent_today().usd == 0.8


def test_an_agent_is_told_what_is_left_and_needs_its_reserve_to_start(dexterm, claude_shim, market):
    set_caps(max_usd_per_day=1)
    claude_shim.respond_with(lambda _: Turn("Done.", cost_usd=0.6))
    first, second = (dexterm("ai", "agent", "Trade", *ON_A_FILE) for _ in range(2))
    [request] = claude_shim.requests
    assert (first.code, "--max-budget-usd=0.8750" in request.argv) == (0, True)
    assert "have cost $0.60 today, and this may cost $0.60" in second.err


@pytest.mark.parametrize(("key", "usd"), [("", 0), ("sk-mine", 0.02)])
def test_codex_is_charged_its_reserve_where_a_key_pays_for_it(codex, autotrade, monkeypatch, key, usd):
    monkeypatch.setenv("CODEX_API_KEY", key)
    codex.will_decide(action="skip")
    assert (autotrade(codex).reasons, spent_today().usd) == (["skip"], usd)


def test_parity_spends_nothing_and_needs_no_allowance(dexterm, claude, autotrade):
    set_caps(max_turns_per_day=1)
    claude.will_decide(action="skip")
    autotrade(claude)
    kill_switch.throw()
    assert (dexterm("parity", "0.tape").code, spent_today().turns) == (0, 1)


def test_a_warm_up_that_never_ends_is_an_error(ollama, autotrade, monkeypatch):
    monkeypatch.setattr("dexterm.engines.local_session.WARM_TIMEOUT_S", 0.1)
    ollama.fake.respond_with(lambda _: Reply("x", fault=Fault("stall", at=0)))
    run = autotrade(ollama)
    assert run.outcome.code == 1 and "did not load" in run.said


def test_the_docs_give_each_policy_as_it_is():
    page = (Path(__file__).parents[2] / "docs/engines.md").read_text()
    for purpose, policy in POLICIES.items():
        row = re.search(rf"^\| {purpose} \|.*", page, re.MULTILINE | re.IGNORECASE)[0].split(" | ")
        assert [cell == "yes" for cell in row[2:5]] == [policy.killable, policy.capped, policy.counted]
        assert purpose not in RESERVES_USD or row[5] == f"${RESERVES_USD[purpose]:.2f}"
