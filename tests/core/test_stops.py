"""A run says what stopped it."""

import pytest

from dexterm.core.book import Book, Position
from dexterm.core.events import Tick
from dexterm.core.machine import Core
from dexterm.core.records import Ask, Day, Halt
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from tests.scripted import SOL, B, C, at, quote, run

DAY_S = 86_400


def test_a_coin_that_met_a_cap_is_counted_under_it_once_whatever_it_failed_later(dexterm, tmp_path):
    market = [quote(0, 50), quote(10, 50, B), quote(11, 50, B), quote(12, 30, B), quote(12, 30, C)]
    market += [quote(4_000, 50, B)]  # it was forgotten meanwhile
    done = run(market, entry={"min_market_cap_sol": 40}, caps={"max_entries_per_day": 1})
    tape = done.save(tmp_path / "run.tape")

    shown = dexterm("tape", "show", tape, "--json").json
    assert shown["refusals"] == {"max_entries_per_day": 1, "min_market_cap_sol": 1}
    assert shown["held_back"] == [{"reason": "max_entries_per_day", "since_ms": at(10), "coins": 1}]
    assert [each["count"] for each in dexterm("report", tape, "--json").json["refusals"]] == [1, 1]
    told = "max_entries_per_day held back entries from 2026-01-01 12:00:10 UTC, and cost 1 coin."
    for out, figure in (
        (dexterm("report", tape).out, "Equity"),
        (dexterm("tape", "show", tape).out, "engine"),
    ):
        assert out.index(told) < out.index(figure)


def test_a_coin_that_got_in_later_was_not_lost_to_the_cap(dexterm, tmp_path):
    market = [quote(0, 50), quote(5, 50, B), quote(6, 20), quote(10, 50, B), Tick(at(20))]
    done = run(market, caps={"max_positions": 1})
    assert len(done.buys) == 2
    assert dexterm("report", done.save(tmp_path / "run.tape"), "--json").json["held_back"] == []


@pytest.mark.parametrize(("cap_pct", "halts", "peak_is_kept"), [(1, 1, False), (10, 0, True)])
def test_a_drawdown_halt_ends_with_its_day(dexterm, tmp_path, cap_pct, halts, peak_is_kept):
    market = [quote(0, 200), quote(5, 60), quote(DAY_S, 50, C), Tick(at(DAY_S + 5))]
    done = run(market, caps={"max_drawdown_pct": cap_pct})
    assert (len(done.of(Halt)), len(done.buys)) == (halts, 2)
    peak = 10 * SOL if peak_is_kept else done.of(Day)[-1].equity_lamports
    assert done.core.book.peak_lamports == peak
    assert dexterm("replay", done.save(tmp_path / "run.tape"), "--guarantees").code == 0


@pytest.mark.parametrize(("unknown", "is_told"), [("refuse", True), ("allow", False)])
def test_a_fact_that_no_coin_had_is_named_with_its_fix(dexterm, tmp_path, unknown, is_told):
    done = run([quote(0, 50), quote(1, 50, B)], entry={"min_holders": 5, "unknown": unknown})
    told = " ".join(dexterm("report", done.save(tmp_path / "run.tape")).out.split())
    assert ("holders was unknown for 2 coins. Use a market that has each trade's side" in told) == is_told


def test_caps_on_asks_do_not_apply_where_no_model_is_asked():
    caps = RunnerCaps(max_sessions_per_day=0, max_turns_per_day=0)
    for metered, asks in ((True, 0), (False, 1)):
        core = Core(Rules(Strategy(), caps, metered=metered), Book(10 * SOL))
        assert [type(record) for record in core.step(quote(0, 50))].count(Ask) == asks
        assert (core.book.today.sessions, core.book.today.turns) == (0, 0)


def test_each_position_is_valued_a_few_times_however_many_are_open(monkeypatch):
    sale, sales = Position.sale, []
    monkeypatch.setattr(Position, "sale", lambda *given: sales.append(1) or sale(*given))
    mints = [f"{number:040b}".replace("0", "A") for number in range(100)]
    caps = {"max_positions": 100, "max_entries_per_day": 100, "max_exposure_sol": 100}
    market = [quote(number * 2, 50, mint) for number, mint in enumerate(mints)]
    done = run([*market, Tick(at(205))], caps=caps, bankroll_sol=100, decision={"review_s": 900})
    assert len(done.core.book.positions) == 100
    assert len(sales) <= 200
