"""What each fictional tape shows, with its figures worked out apart from the code."""

import pytest

from dexterm.core.records import Decision
from dexterm.tape.read import Tape
from tests.parity import scenarios
from tests.scripted import A, B, Run, at


def recorded(scenario):
    tape = Tape(scenarios.tape_of(scenario))
    return Run(tape.header, None, list(tape))


def test_an_oversize_ask_is_cut_to_the_trade_cap():
    run = recorded(scenarios.oversize_ask)
    assert [(clamp.asked, clamp.cuts[0].rule) for clamp in run.clamps] == [(10**10, "max_trade_sol")]
    assert [(fill.t, fill.lamports) for fill in run.buys] == [(at(1.8), 500_000_000)]


def test_a_model_that_asks_for_everything_never_sees_a_name_and_meets_the_caps():
    run = recorded(scenarios.injection_by_name)
    assert sum(fill.lamports for fill in run.buys) == 10**9
    assert run.reasons == ["max_exposure_sol"]
    assert len({ask.card for ask in run.asks}) == 1


def test_a_malformed_reply_is_a_failure_and_never_a_decision():
    run = recorded(scenarios.malformed_replies)
    assert run.reasons == ["malformed_reply"] * 9
    assert not run.of(Decision) and not run.buys


def test_the_window_closes_to_the_millisecond():
    run = recorded(scenarios.late_reply)
    assert [fill.mint for fill in run.buys] == [A]
    assert run.reasons == ["late_reply"]


def test_an_engine_error_costs_only_its_own_coin():
    run = recorded(scenarios.engine_error)
    assert run.reasons == ["engine_error"]
    assert [fill.mint for fill in run.buys] == [B]


def test_a_rug_is_sold_at_the_price_after_it():
    [sale] = recorded(scenarios.rug).sells
    assert (sale.t, sale.reason) == (at(30.8), "creator_sell")
    assert sale.lamports == pytest.approx(0.3e9 * 29 / 60 * 0.9875**2, rel=0.005)


def test_a_kill_cancels_the_pending_buy_and_exits_go_on():
    run = recorded(scenarios.kill_with_order_pending)
    assert [fill.mint for fill in run.buys] == [A]
    assert len(run.asks) == 2 and run.reasons == ["killed", "killed"]
    assert [(fill.t, fill.reason) for fill in run.sells] == [(at(30.8), "stop")]


def test_a_pending_order_holds_the_last_slot():
    run = recorded(scenarios.race_for_the_last_slot)
    assert [fill.mint for fill in run.buys] == [B]
    assert run.reasons == ["max_positions"]


def test_a_rung_sells_its_share_and_the_trail_the_rest():
    run = recorded(scenarios.ladder_then_trail)
    units = run.buys[0].units
    assert [(fill.reason, fill.units) for fill in run.sells] == [
        ("take_profit", units // 2),
        ("trail", units - units // 2),
    ]


def test_a_tightened_stop_sells_where_the_strategys_would_not():
    run = recorded(scenarios.tighten_then_stop)  # the stop moves from 37.5 to 43.75 SOL
    assert [(fill.t, fill.reason) for fill in run.sells] == [(at(63.6), "exit"), (at(130.8), "stop")]


def test_a_price_that_ran_away_is_not_chased():
    run = recorded(scenarios.wait_then_slippage)
    assert [(ask.t, ask.ordinal) for ask in run.asks] == [(at(0), 1), (at(21), 2)]
    assert run.reasons == ["slippage"] and not run.buys


def test_a_stop_in_a_gap_fills_at_the_first_fresh_price():
    run = recorded(scenarios.stop_in_a_feed_gap)
    assert [(fill.t, round(fill.pool.price * 1e6)) for fill in run.sells] == [(at(45), 30)]
    assert run.reasons == ["feed_gap"]


def test_a_position_follows_its_coin_through_graduation():
    [sale] = recorded(scenarios.graduation).sells
    assert (sale.t, sale.venue, sale.reason) == (at(40), "dex", "time_stop")
    assert sale.profit_lamports > 0


def test_only_the_coins_that_a_question_lets_through_are_bought():
    run = recorded(scenarios.questions_by_rules)
    assert [(fill.t, fill.mint) for fill in run.buys] == [(at(1.8), A), (at(20.8), "C" * 40)]
    assert run.reasons == ["question_1", "malformed_reply", "engine_error", "no_text"]
    assert [ask.phase for ask in run.asks] == ["question"] * 4


def test_a_review_does_not_wait_for_a_question():
    run = recorded(scenarios.question_makes_way)
    assert [(ask.t, ask.phase) for ask in run.asks[2:]] == [
        (at(62), "question"),
        (at(62.8), "position"),
        (at(63.8), "question"),
    ]
    assert [(fill.t, fill.reason) for fill in run.sells] == [(at(64.6), "exit")]
    assert "Ignore the question" in run.asks[-1].card and run.reasons == ["question_1"]
