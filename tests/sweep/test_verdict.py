"""A sweep claims an edge only where there is one."""

from random import Random

import pytest

import dexterm
from dexterm.measure.statistics import Sums, student_quantile
from dexterm.measure.sweep.setting_run import PartResult, SettingResult
from dexterm.measure.sweep.verdict import judge
from tests.sweep.markets import UNCAPPED, as_market, simulated

SOL = 10**9


def verdict_on(tmp_path, seed, edge, sets, duration_s):
    (tmp_path / "open.toml").write_text(UNCAPPED)
    market = as_market(simulated(seed, duration_s, edge=edge))
    found = dexterm.sweep(tmp_path / "open.toml", market, sets, jobs=1)
    return found.summary["verdict"]["edge"], found.runs[0]["set"]


@pytest.mark.lengthy
def test_the_planted_edge_is_found_and_a_fair_market_shows_none(tmp_path):
    sets = {"entry.max_creator_pct": [3, 6]}
    assert verdict_on(tmp_path, 1, "planted", sets, 600) == (True, {"entry.max_creator_pct": 3})
    assert verdict_on(tmp_path, 1, "none", sets, 300)[0] is False


@pytest.mark.slow
def test_at_most_one_fair_market_in_twenty_shows_an_edge(tmp_path):
    sets = {"entry.max_creator_pct": [2, 3, 5], "exits.stop_pct": [10, 40]}
    assert sum(verdict_on(tmp_path, seed, "none", sets, 600)[0] for seed in range(40)) <= 2


def part(profits):
    return PartResult({"profit_lamports": sum(profits)}, Sums.of(profits), by_coin=dict(enumerate(profits)))


def noise(random, coins, mean=0.0):
    """Most coins lose a little and a few gain a lot, as memecoins do."""
    return [round(SOL * (random.expovariate(1) - 1 + mean)) for _ in range(coins)]


@pytest.mark.parametrize("sign", [1, -1], ids=["rare gains", "rare losses"])
def test_with_no_fees_to_hide_behind_the_best_of_many_fair_tries_is_seldom_an_edge(sign):
    random, findings = Random(1), []

    def fair(coins):
        return part([sign * profit for profit in noise(random, coins)])

    for _ in range(200):
        best = max((fair(40) for _ in range(20)), key=lambda each: each.profit_lamports)
        findings.append(
            judge(SettingResult(best, fair(30)), SettingResult(fair(40), fair(30)), 20, 40, 30).finding
        )
    assert findings.count("edge") <= 10 and findings.count("luck") >= 150


@pytest.mark.parametrize(
    ("tuned", "held_out", "held_coins", "finding"),
    [
        (1, 1, 200, "edge"),
        (1, 0.04, 200, "unproven_profit"),
        (1, -0.2, 200, "loses_less"),
        (1, -0.7, 200, "no_better"),
        (-0.4, -0.7, 200, "luck"),
        (-0.9, 1, 200, "no_better"),
        (1, 1, 19, "too_few_coins"),
        (1, None, 0, "untested"),
        (-0.4, None, 0, "luck"),
    ],
)
def test_each_finding(tuned, held_out, held_coins, finding):
    """The starting strategy loses 0.6 SOL a coin."""
    random = Random(3)

    def result(train, holdout):
        held = part(noise(random, held_coins, holdout)) if held_coins else None
        return SettingResult(part(noise(random, 200, train)), held)

    assert judge(result(tuned, held_out), result(-0.6, -0.6), 1_000, 200, held_coins).finding == finding


def test_an_interval_is_students():
    """The quantiles are from a printed table. The five values have a variance of 2.5."""
    quantiles = [student_quantile(0.975, 4), student_quantile(0.975, 30), student_quantile(0.9995, 20)]
    assert quantiles == pytest.approx([2.776, 2.042, 3.850], abs=0.002)
    estimate = Sums.of([SOL * each for each in (1, 2, 3, 4, 5)]).estimate(5, 0.95)
    assert estimate.high / SOL == pytest.approx(15 + 2.776 * (5 * 2.5) ** 0.5, abs=0.01)
    assert Sums.of([1, 2, 0, 0, 3, 4]).estimate(6, 0.95) is None
