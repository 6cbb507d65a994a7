"""Guarantee 5."""

import pytest

from dexterm.core.events import Control, Tick, Trade
from dexterm.core.records import Balance
from tests.scripted import ENTER, SOL, A, at, quote, run, says

HUNG = says("hold", after_s=3_600)


def pair(seconds, sol, tokens):
    return Trade(at(seconds), A, round(sol * SOL), round(tokens * 10**12), venue="dex")


def test_a_stop_does_not_wait_for_a_model_that_is_still_thinking():
    done = run([quote(0, 50), quote(65, 37), quote(70, 37)], [ENTER, HUNG])
    assert [ask.phase for ask in done.asks] == ["candidate", "position"]
    assert [(fill.t, fill.reason) for fill in done.sells] == [(at(65.8), "stop")]


def test_a_time_stop_fills_on_a_silent_feed_and_under_the_kill_switch():
    done = run([quote(0, 50), Control(at(5), "kill"), Tick(at(100))], exits={"time_stop_s": 30})
    assert [(fill.t, fill.reason) for fill in done.sells] == [(at(32.6), "time_stop")]


def test_a_protective_exit_is_never_refused_for_slippage():
    [sale] = run([quote(0, 200), quote(10, 140), quote(10.5, 30), quote(20, 30)]).sells
    assert round(sale.pool.price * 1e6) == 30


def test_a_jump_past_two_rungs_sells_both_once():
    ladder = [{"gain_pct": 20, "sell_pct": 25}, {"gain_pct": 40, "sell_pct": 25}]
    done = run([quote(0, 50), quote(10, 75), quote(10.1, 76), quote(20, 76)], exits={"take_profit": ladder})
    assert [fill.units for fill in done.sells] == [done.buys[0].units // 2]


def test_pulled_liquidity_is_an_exit_and_pays_no_more_than_the_pool_holds():
    [sale] = run([pair(0, 100, 200), pair(10, 0.1, 0.2), pair(20, 0.1, 0.2)]).sells
    assert sale.reason == "liquidity_drop"
    assert sale.lamports < 0.1 * SOL


@pytest.mark.parametrize("tail", [[], [pair(15, 100, 200)]])
def test_one_absurd_quote_books_no_profit(tail):
    done = run([pair(0, 100, 200), pair(10, 50_000, 200), *tail, Tick(at(70))])
    assert not done.sells and done.of(Balance)[0].equity_lamports < 10 * SOL


def test_nothing_is_bought_on_one_absurdly_low_quote():
    done = run([pair(0, 100, 200), pair(1.5, 100, 100_000), pair(5, 100, 200)])
    assert done.reasons == ["suspect_quote"]


def test_a_position_open_at_the_end_is_unrealised():
    [balance] = run([quote(0, 50), quote(10, 60)]).of(Balance)
    assert (balance.realised_lamports, balance.positions) == (0, 1)
    assert balance.unrealised_lamports == pytest.approx(0.3e9 * (1.2 * 0.9875**2 - 1), rel=0.02)


def test_flatten_sells_everything_and_stays_out():
    done = run([quote(0, 50), Control(at(5), "flatten"), quote(10, 50, "B" * 40), quote(20, 50)])
    assert [fill.reason for fill in done.sells] == ["flatten"]
    assert done.reasons == ["paused"]
