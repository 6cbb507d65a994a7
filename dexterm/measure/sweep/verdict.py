"""Whether a sweep found anything. The winner is chosen on the earlier coins and judged on the newer ones."""

from typing import Literal, NamedTuple

from dexterm.measure.statistics import Estimate, Sums
from dexterm.measure.sweep.setting_run import PartResult, SettingResult
from dexterm.tape.describe import sol, sol_figure

CONFIDENCE = 0.95
LEAST_COINS = 20  # on fewer, one lucky coin decides, and an interval cannot be trusted

Finding = Literal[
    "edge",
    "unproven_profit",
    "loses_less",
    "luck",
    "no_better",
    "too_few_coins",
    "untested",
    "nothing_bought",
]


class SweepVerdict(NamedTuple):
    finding: Finding
    headline: str
    reasons: list[str]


def _lead(winner: PartResult, start: PartResult) -> Sums:
    """Coin by coin, so that what both made on the same coin cancels."""
    mints = {*winner.by_coin, *start.by_coin}
    return Sums.of(winner.by_coin.get(mint, 0) - start.by_coin.get(mint, 0) for mint in mints)


def interval_text(estimate: Estimate) -> str:
    return f"{sol_figure(estimate.low, 3, signed=True)} to {sol_figure(estimate.high, 3, signed=True)}"


def _with_interval(sums: Sums, coins: int, too_few: str = "too few coins") -> str:
    estimate = sums.estimate(coins, CONFIDENCE)
    interval = (
        f"{CONFIDENCE:.0%} interval {interval_text(estimate)}" if estimate else f"{too_few} for an interval"
    )
    return f"{sol(sums.total, signed=True)} ({interval})"


def _is_above_zero(sums: Sums, coins: int) -> bool:
    estimate = sums.estimate(coins, CONFIDENCE)
    return estimate is not None and estimate.low > 0


def _luck_lamports(lead: Sums, coins: int, tries: int) -> int | None:
    """A lead that luck gives any of so many tries in one sweep out of 20 at most, by Bonferroni's bound."""
    estimate = lead.estimate(coins, 1 - 2 * (1 - CONFIDENCE) / tries)
    return estimate.high - estimate.value if estimate else None


def judge(
    winner: SettingResult, start: SettingResult, tries: int, train_coins: int, holdout_coins: int
) -> SweepVerdict:
    """The held-out coins are asked about one setting only, so more tries bring no more false claims."""
    if not winner.train.sums.count:  # such a setting ranks last, so none bought any
        advice = "To see what kept the coins out, backtest one setting with `dexterm autotrade run`."
        return SweepVerdict("nothing_bought", _HEADLINES["nothing_bought"], [advice])
    lead = _lead(winner.train, start.train)
    luck = _luck_lamports(lead, train_coins, tries)
    is_luck = luck is None or lead.total <= luck
    so_many = "1 try" if tries == 1 else f"{tries:,} tries"
    reach = "It rests on too few coins to tell from luck."
    if luck is not None:
        reach = f"Luck alone can give the best of {so_many} a lead of {sol(luck)}."
    reasons = [
        f"On the coins it was tuned on, the winner led the starting strategy by {sol(lead.total)}. {reach}"
    ]
    if lead.total <= 0:
        reasons = ["On the earlier coins, no setting that bought any beat the starting strategy."]
    finding: Finding = "luck" if is_luck else "untested"
    if winner.holdout and start.holdout:
        held, held_lead = winner.holdout.sums, _lead(winner.holdout, start.holdout)
        reasons += [
            f"The winner traded {held.count:,} of the held-out coins, and made "
            f"{_with_interval(held, holdout_coins)}.",
            "Against the starting strategy there, it made "
            f"{_with_interval(held_lead, holdout_coins, 'they differ on too few coins')}.",
        ]
        if held.count < LEAST_COINS:
            finding = "too_few_coins"
        elif not _is_above_zero(held_lead, holdout_coins):
            finding = "luck" if is_luck else "no_better"
        elif _is_above_zero(held, holdout_coins):
            finding = "edge"
        else:
            finding = "unproven_profit" if held.total > 0 else "loses_less"
    if lead.total <= 0:
        finding = "no_better"
    return SweepVerdict(finding, _HEADLINES[finding].format(tries=so_many), reasons)


_HEADLINES: dict[Finding, str] = {
    "edge": "The winner held up: on coins it had not seen, it made a profit and beat the starting strategy.",
    "unproven_profit": "No evidence of an edge: the winner beat the start, but its profit may be chance.",
    "loses_less": "No edge: the winner lost on the held-out coins, only less than the starting strategy.",
    "luck": "No evidence of an edge: the winner's lead is what {tries} would give by luck.",
    "no_better": "The winner is no better than the starting strategy, as far as these coins can show.",
    "too_few_coins": f"No evidence of an edge: the winner traded fewer than {LEAST_COINS} held-out coins.",
    "untested": "The winner's lead is more than luck explains, but it is untested: no coins were held out.",
    "nothing_bought": "There is no winner: no setting bought any of the coins that it was tuned on.",
}
