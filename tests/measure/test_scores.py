"""The statistics, against values from tables and against models known to be no better than chance."""

from pathlib import Path
from random import Random

import pytest

from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.errors import CutShortWarning
from dexterm.measure import statistics
from dexterm.measure.scores import enter_all, profit, replies
from dexterm.measure.statistics import share_interval, sign_test, totals
from dexterm.measure.trials import Blind, Trial, TrialOutcome, candidates, sample, trade_coin
from dexterm.tape.market import open_market
from tests.measure.markets import coin, write_market

STAKE = 10**8
SKIPPED = Trial(())


def long_shots(dice, count):
    """Most lose, and a few pay many times over."""
    return [Trial((), STAKE, round(STAKE * (dice.lognormvariate(-0.8, 1.1) - 1))) for _ in range(count)]


def test_the_share_interval_and_the_sign_test_match_their_tables():
    assert share_interval(8, 10, 0.95) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert share_interval(0, 10, 0.95) == pytest.approx((0, 0.2775), abs=1e-4)
    assert sign_test(8, 2) == 56 / 1024


def test_the_bootstrap_matches_the_binomial_and_repeats_with_its_seed():
    [estimate] = totals([[0, 1] * 50], 0.95, seed=1)
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((50, 40, 60), abs=1)
    values = [range(0, 5000, 37)]
    assert totals(values, 0.95, seed=1) == totals(values, 0.95, seed=1) != totals(values, 0.95, seed=2)


def test_pairing_finds_a_small_steady_lead_among_wild_coins():
    every = long_shots(Random(0), 40)
    result = profit([Trial((), STAKE, each.profit_lamports + 1000) for each in every], every, every, 0.95, 0)
    assert result.model.low < result.gates.value < result.model.high
    assert (result.over_gates.low, result.over_gates.high, result.helps) == (40_000, 40_000, True)


@pytest.mark.parametrize(("scale", "gain"), [(0.5, -0.3), (2, 0.3)])
def test_betting_less_in_a_falling_market_or_more_in_a_rising_one_is_not_skill(scale, gain):
    every = [Trial((), STAKE, round(STAKE * gain) + number * 2000) for number in range(40)]
    own = [Trial((), round(STAKE * scale), round(each.profit_lamports * scale)) for each in every]
    result = profit(own, every, every, 0.95, 0)
    assert result.over_gates.low > 0
    assert result.verdict == "no evidence that the model helps: it cannot be told from random picks"


def test_a_model_that_picks_the_losers_is_called_worse():
    every = [Trial((), STAKE, STAKE // 2 * (-1) ** number) for number in range(40)]
    own = [each if each.profit_lamports < 0 else SKIPPED for each in every]
    assert profit(own, every, every, 0.95, 0).verdict.endswith("worse than random picks and the gates alone")


@pytest.mark.parametrize("rate", [0.9, *(pytest.param(rate, marks=pytest.mark.slow) for rate in (0.3, 0.6))])
@pytest.mark.lengthy
def test_random_picks_seldom_seem_to_beat_random_picks(rate, monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 80)
    dice, fooled = Random(1), 0
    for seed in range(300):
        every = long_shots(dice, 50)
        own = [each if dice.random() < rate else SKIPPED for each in every]
        fooled += profit(own, every, every, 0.95, seed).over_random.low > 0
    assert fooled <= 13  # 7.5 are due, and the bootstrap alone is fooled over 30 times


def test_a_late_reply_counts_in_the_times_and_an_engine_error_does_not():
    quick = [TrialOutcome("candidate", ms, None, "skip") for ms in range(100, 1000, 100)]
    late = TrialOutcome("candidate", 20_001, None, failure="late_reply")
    figures = replies([*quick, late, *[TrialOutcome("candidate", 1, None, failure="engine_error")] * 5])
    assert (figures.median_ms, figures.p95_ms, figures.in_window, figures.cost_usd) == (500, 20_001, 9, None)


async def test_thinking_time_is_paid_for_and_a_reply_past_the_window_buys_nothing(tmp_path):
    strategy = Strategy(entry={"min_momentum_pct": 20}, decision={"window_s": 35})
    with pytest.warns(CutShortWarning):  # it is written by hand, with no seal
        market = open_market(write_market(Path(tmp_path, "m.tape"), [coin(0, pays=True)]))
    rules, coins = Rules(strategy, RunnerCaps()), sample(market, candidates(strategy, market), 1, seed=0)
    [quick], [slow] = [await enter_all(rules, coins, 2, latency_ms) for latency_ms in (1_000, 29_000)]
    late = await trade_coin(rules, Blind(strategy, 2, 35_001), coins[0])
    assert quick.profit_lamports > 0.2e9
    assert (slow.outcomes[0].action, slow.stake_lamports) == ("enter", 0)  # the price had run away
    assert (late.outcomes[0].failure, late.outcomes[0].action, late.stake_lamports) == ("late_reply", None, 0)
