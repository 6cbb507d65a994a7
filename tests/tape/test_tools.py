import sys

import pytest

from dexterm.core import prompts
from dexterm.core.events import Reply
from dexterm.core.records import Ask, Fill, Refusal
from dexterm.engines.session import ModelSession
from dexterm.tape.read import Tape
from dexterm.tape.replay import events_of
from tests.scripted import SOL, A, B, at, quote, run, says
from tests.simulation import faults
from tests.simulation.long_run import write_long_run
from tests.tape.samples import GATES, MARKET, REPLIES, edit, two_asks


def lines(path, kind):
    return [line for line in Tape(path) if type(line) is kind]


def test_diff_finds_a_run_the_same_as_its_gzipped_copy(dexterm, tape, tmp_path):
    assert dexterm("tape", "diff", tape, two_asks().save(tmp_path / "copy.tape.gz")).code == 0


def test_diff_names_the_setting_the_coin_and_the_records_that_differ(dexterm, tape, tmp_path):
    other = two_asks(exits={"stop_pct": 5}).save(tmp_path / "other.tape")
    found = dexterm("tape", "diff", tape, other, "--json")
    assert (found.code, found.json["same_market"], list(found.json["coins"])) == (1, True, [A])
    assert found.json["settings"] == {"strategy.exits.stop_pct": [25, 5]}
    changes = [(change["only_in"], change["kind"], change["t"]) for change in found.json["changes"]]
    assert changes == [("second", "fill", at(10.8)), ("first", "fill", at(20.8))]
    assert "strategy.exits.stop_pct" in dexterm("tape", "diff", tape, other).out


def test_diff_notices_another_market_behind_the_same_records(dexterm, tape, tmp_path):
    other = run([*MARKET, quote(25, 29)], REPLIES, entry=GATES).save(tmp_path / "other.tape")
    found = dexterm("tape", "diff", tape, other, "--json")
    assert (found.code, found.json["same_market"], found.json["changed"]) == (1, False, 0)


def test_bless_shows_an_intended_change_and_makes_the_tape_pass(dexterm, tape):
    edit(tape, '"max_trade_sol":"0.5"', '"max_trade_sol":"0.25"').chmod(0o644)
    before = tape.read_bytes()
    assert (dexterm("tape", "bless", tape, "--dry-run").code, tape.read_bytes()) == (1, before)
    shown = dexterm("tape", "bless", tape).out.splitlines()
    assert [row[0] for row in shown if "bought for 0.5000" in row or "bought for 0.2500" in row] == ["-", "+"]
    assert lines(tape, Fill)[0].lamports == SOL // 4
    assert (dexterm("replay", tape).code, dexterm("tape", "verify", tape).code) == (0, 0)
    assert tape.stat().st_mode & 0o777 == 0o644
    assert "up to date" in dexterm("tape", "bless", tape).out


def test_a_changed_prompt_is_blessed_with_the_recorded_replies(dexterm, tape, monkeypatch):
    replies = lines(tape, Reply)
    monkeypatch.setitem(
        prompts.FACTS, "market_cap_sol", prompts.FACTS["market_cap_sol"]._replace(label="worth")
    )
    assert dexterm("tape", "bless", tape.parent).code == 0
    assert lines(tape, Reply) == replies
    assert all("worth" in ask.card for ask in lines(tape, Ask))


def test_bless_moves_a_reply_with_its_ask_and_invents_none(dexterm, tape):
    edit(tape, '"min_market_cap_sol":35.0', '"min_market_cap_sol":29.0')
    assert "with no recorded reply, 1 ask will trade nothing" in dexterm("tape", "bless", tape).out
    assert [reply.t for reply in lines(tape, Reply) if reply.mint == A] == [at(1)]
    assert "no_recorded_reply" in [refusal.reason for refusal in lines(tape, Refusal)]
    assert dexterm("replay", tape).code == 0


def test_bless_refuses_a_broken_guarantee(dexterm, tape, monkeypatch):
    before = tape.read_bytes()
    faults.clamp_forgets_the_trade_cap(monkeypatch)
    refused = dexterm("tape", "bless", tape)
    assert (refused.code, tape.read_bytes()) == (1, before)
    assert "max_trade_sol" in refused.err


def test_bless_leaves_the_tapes_in_the_home_alone(dexterm, home):
    home.mkdir()
    assert "bless the copy" in dexterm("tape", "bless", two_asks().save(home / "live.tape")).err


@pytest.mark.parametrize("events", [4_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_a_long_run_shrinks_to_a_tape_that_passes_once_the_fault_is_gone(dexterm, tmp_path, events):
    with pytest.MonkeyPatch.context() as planted:
        faults.clamp_forgets_the_trade_cap(planted)
        write_long_run(tmp_path / "long.tape.gz", events)
        found = dexterm("tape", "shrink", "long.tape.gz", "--keep", "broken", "--json").json
        assert dexterm("replay", "long.small.tape").code == 1
    assert found["events_before"] >= events
    assert len(list(events_of(Tape(tmp_path / "long.small.tape")))) == found["events"] <= 20
    assert dexterm("replay", "long.small.tape").code == 0
    assert dexterm("tape", "bless", "long.small.tape").code == 0
    assert dexterm("replay", "long.small.tape", "--json").json["clamps"] == 1


def test_a_refusal_is_kept_with_records_made_afresh(dexterm, tmp_path):
    crowd = [quote(n, 40, "123456789"[n] * 40) for n in range(9)]
    market = [*crowd, quote(30, 40), quote(31.5, 60), quote(40, 50, B)]
    tape = run(market, [says("skip")] * 9).save(tmp_path / "run.tape")
    assert dexterm("tape", "shrink", tape, "--keep", "refusal=slippage", "--out", "small.tape").code == 0
    small = tmp_path / "small.tape"
    assert {getattr(line, "mint", A) for line in Tape(small)} == {A}
    assert [refusal.reason for refusal in lines(small, Refusal)] == ["slippage"]
    assert dexterm("replay", small).code == 0


def test_a_command_s_exit_status_is_kept(dexterm, tape, tmp_path):
    keep = """exit=0 grep -q '"reason":"stop"' {}"""
    assert dexterm("tape", "shrink", tape, "--keep", keep, "--json").json["events"] <= 5
    assert [fill.reason for fill in lines(tmp_path / "run.small.tape", Fill)] == ["enter", "stop"]


OTHER_BUILD = """
from dexterm.cli.main import main
from dexterm.core import clamp
from dexterm.core import orders
orders.ceilings = lambda *given: (c for c in clamp.ceilings(*given) if c.rule != "max_trade_sol")
main()
"""


@pytest.mark.slow
def test_a_difference_between_two_builds_is_kept(dexterm, tape, tmp_path):
    (tmp_path / "other.py").write_text(OTHER_BUILD)
    assert (
        dexterm("tape", "shrink", tape, "--keep", f"build={sys.executable} other.py", "--json").json["events"]
        == 2
    )


def test_a_build_that_cannot_run_is_not_taken_to_disagree(dexterm, tape):
    assert "does not show" in dexterm("tape", "shrink", tape, "--keep", "build=false").err


@pytest.mark.slow
def test_a_difference_between_two_engines_is_kept(dexterm, tape, tmp_path, monkeypatch):
    assert "does not show" in dexterm("tape", "shrink", tape, "--keep", "engines=ollama,codex").err
    ask = ModelSession.ask
    monkeypatch.setattr(
        ModelSession, "ask", lambda self, phase, card: ask(self, phase, card.replace("(40)", "(41)"))
    )
    assert dexterm("tape", "shrink", tape, "--keep", "engines=ollama,codex").code == 0
    assert [ask.mint for ask in lines(tmp_path / "run.small.tape", Ask)] == [A]


@pytest.mark.parametrize(
    ("keep", "code", "cause"),
    [
        ("broken", 1, "does not show"),
        ("crash", 1, "does not show"),
        ("refusal=slippage", 1, "does not show"),
        ("exit=0 no-such-program {}", 1, "no-such-program"),
        ("exit=grep x", 2, "refusal=REASON"),
        ("exit=0 grep 'x", 2, "quotation"),
        ("fast", 2, "refusal=REASON"),
    ],
)
def test_shrink_writes_nothing_when_it_cannot_keep_the_condition(dexterm, tape, keep, code, cause):
    refused = dexterm("tape", "shrink", tape, "--keep", keep)
    assert (refused.code, list(tape.parent.iterdir())) == (code, [tape])
    assert cause in refused.err


def test_shrink_never_writes_over_a_file(dexterm, tape):
    before = tape.read_bytes()
    assert dexterm("tape", "shrink", tape, "--keep", "refusal=skip", "--out", tape).code == 1
    assert tape.read_bytes() == before
