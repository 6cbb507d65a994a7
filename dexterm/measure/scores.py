"""An evaluation in figures, and what they do and do not show. A failure is never counted as an answer."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from msgspec import Struct

from dexterm.core.state import Rules
from dexterm.measure.evaluation import Evaluation
from dexterm.measure.reading import Agreement, Flips, QuestionScore, agreement, flips, question_scores
from dexterm.measure.statistics import Estimate, luck, quantile, totals
from dexterm.measure.trials import (
    BROKEN,
    LATE,
    Blind,
    CoinHistory,
    Trial,
    TrialOutcome,
    gates_alone,
    trade_coin,
)

NO_EVIDENCE = "no evidence that the model helps"
# Below these a bootstrap of memecoin profits, which a few coins dominate, is far too sure of itself.
MIN_COINS, MIN_ENTERED = 30, 10


class ReplyCounts(Struct):
    """Every ask, of any kind. The times are of decisions, and a late one counts as the whole window."""

    asks: int
    valid: int
    in_window: int
    failures: dict[str, int]
    last_failure: str | None
    median_ms: int | None
    p95_ms: int | None
    cost_usd: float | None


class Profit(Struct):
    """Totals over the coins, in lamports."""

    coins: int
    entered: int
    open: int
    unpriced: int  # of the open ones, which count at their last price
    model: Estimate
    gates: Estimate
    random: Estimate
    over_gates: Estimate
    over_random: Estimate
    helps: bool
    verdict: str


class Score(Struct):
    agent: str
    model: str | None
    finished: bool
    reused_asks: int
    replies: ReplyCounts
    agreement: Agreement
    questions: list[QuestionScore]
    flips: Flips
    profit: Profit


def replies(outcomes: Sequence[TrialOutcome]) -> ReplyCounts:
    failed = [each for each in outcomes if each.failure]
    times = sorted(
        each.latency_ms for each in outcomes if each.failure != BROKEN and each.phase != "question"
    )
    unpriced = any(each.cost_usd is None and each.failure not in (LATE, BROKEN) for each in outcomes)
    return ReplyCounts(
        asks=len(outcomes),
        valid=len(outcomes) - len(failed),
        in_window=sum(each.failure not in (LATE, BROKEN) for each in outcomes),
        failures=dict(Counter(str(each.failure) for each in failed).most_common()),
        last_failure=failed[-1].detail if failed else None,
        median_ms=quantile(times, 0.5) if times else None,
        p95_ms=quantile(times, 0.95) if times else None,
        cost_usd=None if unpriced else round(sum(each.cost_usd or 0 for each in outcomes), 6),
    )


def _random_picks(model: Sequence[Trial], blind: Sequence[Trial]) -> list[int]:
    """By coin, what picking at random would earn on average, staking as much in all as the model did.

    That is `rate` of what entering every coin earns, so there is no luck of one draw in it. The second
    term adds up to nothing: it carries the uncertainty of `rate` into the intervals (the delta method).
    """
    staked = max(1, sum(trial.stake_lamports for trial in blind))
    rate = sum(trial.stake_lamports for trial in model) / staked
    gain = sum(trial.profit_lamports for trial in blind) / staked
    return [
        round(rate * every.profit_lamports + gain * (own.stake_lamports - rate * every.stake_lamports))
        for own, every in zip(model, blind, strict=True)
    ]


def _beyond_luck(
    gap: Estimate, model: Sequence[Trial], blind: Sequence[Trial], confidence: float, seed: int
) -> Estimate:
    """Widen the lead over random picks to what shuffling the model's picks can reach.

    The bootstrap alone is too sure of a model that skips a few coins and happens to miss no big winner.
    """
    filled = [(own, every) for own, every in zip(model, blind, strict=True) if every.stake_lamports]
    gains = [every.profit_lamports / every.stake_lamports for _, every in filled]
    worst, best = luck([own.stake_lamports for own, _ in filled], gains, confidence, seed)
    return Estimate(gap.value, min(gap.low, gap.value - best), max(gap.high, gap.value - worst))


def profit(
    model: Sequence[Trial], gates: Sequence[Trial], blind: Sequence[Trial], confidence: float, seed: int
) -> Profit:
    """The three are the same coins in the same order, and each difference is taken coin by coin."""
    own, alone = ([trial.profit_lamports for trial in trials] for trials in (model, gates))
    picked = _random_picks(model, blind)
    gaps = ([ours - theirs for ours, theirs in zip(own, other, strict=True)] for other in (alone, picked))
    earned, by_gates, by_luck, over_gates, over_random = totals([own, alone, picked, *gaps], confidence, seed)
    over_random = _beyond_luck(over_random, model, blind, confidence, seed)
    entered = sum(trial.stake_lamports > 0 for trial in model)
    doubt = _doubt(len(model), entered, {"random picks": over_random, "the gates alone": over_gates})
    helps = "the model helps on this market: it beat both the gates alone and random picks"
    verdict = (
        f"{NO_EVIDENCE}: {doubt}" if doubt else helps + (", though it lost money" if earned.value < 0 else "")
    )
    still_open = sum(trial.open for trial in model)
    unpriced = sum(trial.unpriced for trial in model)
    estimates = (earned, by_gates, by_luck, over_gates, over_random)
    return Profit(len(model), entered, still_open, unpriced, *estimates, helps=not doubt, verdict=verdict)


def _doubt(coins: int, entered: int, gaps: dict[str, Estimate]) -> str | None:
    if coins and not entered:
        return "it entered no coin"
    if coins < MIN_COINS:
        return f"it takes {MIN_COINS} coins to tell, and there were {coins}"
    if entered < MIN_ENTERED:
        return f"it takes {MIN_ENTERED} entries to tell, and it made {entered}"
    if worse := [name for name, gap in gaps.items() if gap.high < 0]:
        return f"it did worse than {' and '.join(worse)}"
    if level := [name for name, gap in gaps.items() if gap.low <= 0]:
        return f"it cannot be told from {' or '.join(level)}"
    return None


async def enter_all(
    rules: Rules, coins: Sequence[CoinHistory], size_pct: int, latency_ms: int
) -> list[Trial]:
    rules = rules._replace(strategy=gates_alone(rules.strategy))
    session = Blind(rules.strategy, size_pct, latency_ms)
    return [await trade_coin(rules, session, history) for history in coins]


async def score(
    evaluation: Evaluation,
    coins: Sequence[CoinHistory],
    gates: Sequence[Trial],
    confidence: float,
    seed: int,
) -> Score:
    done = len(evaluation.traded)
    entries = [each for trial in evaluation.traded for each in trial.outcomes if each.action == "enter"]
    blind = gates[:done]
    if entries:  # at the model's own size and pace, so that only its choices tell it from random picks
        size_pct = median_low(each.size_pct for each in entries)
        latency_ms = median_low(each.latency_ms for each in entries)
        blind = await enter_all(evaluation.rules, coins[:done], size_pct, latency_ms)
    return Score(
        evaluation.session.agent,
        evaluation.session.model,
        evaluation.finished,
        evaluation.reused,
        replies(evaluation.outcomes),
        agreement(evaluation.decided, confidence),
        question_scores(evaluation.answered, confidence),
        flips(evaluation.retold, confidence),
        profit(evaluation.traded, gates[:done], blind, confidence, seed),
    )
