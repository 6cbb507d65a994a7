import gc

import pytest
from msgspec import structs

from dexterm.core import prompts
from dexterm.core.events import Gap, Hole, Reply, Tick
from dexterm.core.records import Ask, Fill
from dexterm.errors import DextermError
from dexterm.tape.format import Header, run_header
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from dexterm.tape.write import write_tape
from tests.core.test_holes import PERCENT, trades
from tests.scripted import CREATOR, SOL, A, B, C, at, listing, quote, run, says
from tests.simulation import faults
from tests.tape.samples import MARKET, drop_lines, edit, two_asks


def test_a_difference_shows_both_records_the_field_and_what_led_to_it(dexterm, tape):
    edit(tape, '"max_trade_sol":"0.5"', '"max_trade_sol":"0.25"')
    found = dexterm("replay", tape, "--json").json
    assert [found["difference"][side]["lamports"] for side in ("expected", "actual")] == [SOL // 2, SOL // 4]
    assert [line["kind"] for line in found["leading"]][:5] == ["listing", "trade", "trade", "ask", "reply"]
    assert {line["mint"] for line in found["leading"]} == {A}
    for line in found["leading"]:
        assert f'"kind":"{line["kind"]}"' in tape.read_text().splitlines()[line["line"] - 1]
    shown = dexterm("replay", tape)
    assert shown.code == 1
    assert "500000000 → 250000000" in shown.out


def test_a_record_missing_from_the_tape_is_a_difference(dexterm, tape):
    difference = dexterm("replay", drop_lines(tape, '"reason":"stop"'), "--json").json["difference"]
    assert (difference["expected"], difference["actual"]["reason"]) == (None, "stop")


def test_an_ask_whose_reply_was_taken_off_the_tape_has_no_recorded_reply(dexterm, tape):
    difference = dexterm("replay", drop_lines(tape, '"kind":"reply"'), "--json").json["difference"]
    assert difference["actual"]["reason"] == "no_recorded_reply"


def test_a_changed_prompt_is_only_a_notice(dexterm, tape, monkeypatch):
    monkeypatch.setitem(
        prompts.FACTS, "market_cap_sol", prompts.FACTS["market_cap_sol"]._replace(label="worth")
    )
    found = dexterm("replay", tape, "--json")
    assert (found.code, found.json["changed_prompts"]) == (0, 2)


def test_guarantees_catch_a_fault_that_the_tape_agrees_with(dexterm, tmp_path, monkeypatch):
    faults.clamp_forgets_the_trade_cap(monkeypatch)
    tape = two_asks().save(tmp_path / "faulty.tape")
    assert dexterm("replay", tape).code == 0
    found = dexterm("replay", tape, "--guarantees", "--json")
    assert (found.code, found.json["difference"]["breach"]["rule"]) == (1, "max_trade_sol")


@pytest.mark.parametrize("moment", ["+3.5s", "12:00:03.5", "2026-01-01T13:00:03.500+01:00", at(3.5)])
def test_until_shows_the_order_that_was_on_its_way(dexterm, tape, moment):
    standing = dexterm("replay", tape, "--until", moment, "--json").json["standing"]
    assert (standing["t"], standing["book"]["positions"]) == (at(3.5), {})
    assert [(order["mint"], order["lamports"]) for order in standing["orders"]] == [(A, SOL // 2)]


def test_until_does_not_reach_a_later_difference(dexterm, tape):
    edit(tape, '"stop_pct":25', '"stop_pct":5')
    early = dexterm("replay", tape, "--until", "+9s")
    assert (early.code, dexterm("replay", tape, "--until", "+15s").code) == (0, 1)
    assert "holding" in early.out


@pytest.mark.parametrize("moment", ["soon", "90", "25:00", "1999-01-01", ""])
def test_until_refuses_what_is_no_time_on_the_tape(dexterm, tape, moment):
    refused = dexterm("replay", tape, f"--until={moment}")
    assert refused.code == 2
    assert "+90s" in refused.err


@pytest.mark.parametrize("name", [A, "AAAA", "AAAA…AAAA", "$otr", "Otter"])
def test_why_follows_a_trade_from_the_gates_to_its_exit(dexterm, tape, name):
    told = dexterm("tape", "show", tape, "--why", name, "--json").json
    kinds = " ".join(line["kind"] for line in told["lines"])
    assert kinds == "listing gates trade gates ask reply decision clamp fill trade trade fill"
    assert [line["t"] for line in told["lines"] if line["kind"] == "trade"] == [at(2), at(20), at(20.5)]
    assert told["outcome"] == "traded, sold on stop"


def test_why_says_first_that_its_tape_was_edited(dexterm, tape):
    assert "edited" not in dexterm("tape", "show", tape, "--why", A).out
    assert dexterm("tape", "show", edit(tape, "Otter", "Other"), "--why", A).out.startswith(
        "This tape was edited"
    )
    assert dexterm("tape", "show", tape, "--why", A, "--json").json["condition"] == "edited"


def test_why_says_that_a_held_coin_has_lost_its_price(dexterm, tmp_path):
    tape = run([quote(0, 50), quote(5, 50), Gap(at(9), "curve", True)]).save(tmp_path / "gap.tape")
    assert "still held, with no price to sell at" in dexterm("tape", "show", tape, "--why", A).out


def test_why_gives_the_figures_of_a_gate_and_a_clamp(dexterm, tape):
    assert "✗ market_cap_sol 30 (at least 35)" in " ".join(
        dexterm("tape", "show", tape, "--why", C).out.split()
    )
    bought = dexterm("tape", "show", tape, "--why", A).out
    assert "max_trade_sol: 10.0000 SOL to 0.5000 SOL" in bought
    assert "price -30.0% since the first buy" in bought
    assert "not traded: skip" in dexterm("tape", "show", tape, "--why", B).out


def test_why_marks_the_gate_that_a_hole_closed(dexterm, tmp_path):
    first, _, third = trades((CREATOR, 4), (B, 2), (C, 1))
    market = [listing(0, launch=True), first, Hole(0, A, "buy", 2 * PERCENT), third]
    done = run(
        [structs.replace(event, t=at(0)) for event in market], entry={"min_holders": 2, "max_holders": 2}
    )
    told = dexterm("tape", "show", done.save(tmp_path / "hole.tape"), "--why", A).out
    assert "unknown_holders" in told and "✓ holders" not in told
    assert "missing trades leave it in doubt" in told


def test_why_leaves_out_a_gap_that_ended_before_the_coin_appeared(dexterm, tmp_path):
    gaps = [Gap(at(1), "curve", True), Gap(at(2), "dex", True), Gap(at(3), "curve", False)]
    done = run([*gaps, quote(4, 40), Tick(at(9))], [says("skip")])
    told = dexterm("tape", "show", done.save(tmp_path / "gaps.tape"), "--why", A, "--json").json
    assert [line["venue"] for line in told["lines"] if line["kind"] == "gap"] == ["dex"]


def test_coin_tells_what_the_core_does_now_and_why_what_was_recorded(dexterm, tape):
    edit(tape, '"max_trade_sol":"0.5"', '"max_trade_sol":"0.25"')
    assert "cut to 0.2500 SOL" in dexterm("replay", tape, "--coin", A).out
    assert "cut to 0.5000 SOL" in dexterm("tape", "show", tape, "--why", A).out


def test_an_unknown_or_ambiguous_coin_is_named_as_such(dexterm, tape):
    assert 'no coin "Zebra"' in dexterm("tape", "show", tape, "--why", "Zebra").err
    twins = dexterm("tape", "show", edit(tape, "Too small", "Otter"), "--why", "otter")
    assert twins.code == 1
    assert A in twins.err and C in twins.err


def test_a_part_replays_a_reply_to_an_ask_from_the_part_before(dexterm, tmp_path):
    whole = two_asks()
    core, cut = whole.header.core(), whole.lines.index(whole.asks[0]) + 1
    for event in MARKET[:5]:
        core.step(event)
    header = run_header(core.rules, "scripted", None, book=core.book, checkpoint=core.state)
    write_tape(tmp_path / "part.tape", header, whole.lines[cut:])
    found = dexterm("replay", "part.tape", "--guarantees", "--json").json
    assert (found["matches"], found["fills"]) == (True, len(whole.of(Fill)))


def test_a_forgotten_coin_that_comes_back_gets_its_second_reply(dexterm, tmp_path):
    done = run([quote(0, 40), quote(3_000, 40), Tick(at(3_010))], [says("skip"), says("enter", size_pct=1)])
    assert [ask.ordinal for ask in done.asks] == [1, 1]
    assert dexterm("replay", done.save(tmp_path / "back.tape"), "--json").json["fills"] == 1


def test_replay_holds_on_to_no_reply_that_it_has_passed_or_not_reached(tmp_path, monkeypatch):
    monkeypatch.setattr("dexterm.tape.read.BLOCK_BYTES", 512)  # it looks ahead a block at a time
    caps = {"max_turns_per_day": 10**6}
    done = run([quote(0, 40), Tick(at(600))], runner=caps, decision={"review_s": 2})
    assert len(done.of(Ask)) > 250
    exchanges = Replay(Tape(done.save(tmp_path / "long.tape"))).exchanges()
    for _ in range(100):
        next(exchanges)
    reachable, frontier = {}, [exchanges]
    while frontier:
        fresh = {id(each): each for each in gc.get_referents(*frontier) if id(each) not in reachable}
        reachable |= fresh
        frontier = [each for each in fresh.values() if not callable(each) and "__name__" not in _keys(each)]
    assert 0 < sum(type(each) is Reply for each in reachable.values()) < 5


def _keys(value):
    return value if type(value) is dict else ()


def test_a_wrong_year_is_not_ticked_through_with_a_position_that_cannot_be_sold():
    with pytest.raises(DextermError, match="Nothing happens for 11,574 days"):
        run([quote(0, 50), Gap(at(5), "curve", True), quote(10**9, 50)])


def test_a_long_silence_with_nothing_held_is_no_fault():
    done = run([quote(0, 50), quote(10**8, 50, B), quote(10**8 + 5, 50, B)])
    assert [(fill.mint, fill.side) for fill in done.of(Fill)] == [(A, "buy"), (A, "sell"), (B, "buy")]


def test_a_market_is_not_replayed(dexterm, tmp_path):
    write_tape(tmp_path / "market.tape", Header(holds="market"), MARKET)
    refused = dexterm("replay", "market.tape")
    assert refused.code == 1
    assert "holds a market" in refused.err


def test_until_matches_at_every_moment_of_a_sound_tape(tape):
    moments = {line.t + shift for line in Tape(tape) for shift in (-1, 0, 1)}
    assert [t for t in moments if Replay(Tape(tape), until_ms=t).run().difference] == []
