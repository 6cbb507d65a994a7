"""Intervals and tests. Each takes independent observations: coins, or generated cases."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import ceil, comb, sqrt
from operator import mul
from random import Random
from statistics import NormalDist

from msgspec import Struct

RESAMPLES = 2_000
LEAST_FOR_INTERVAL = 5


class Estimate(Struct, frozen=True):
    value: int
    low: int
    high: int


class Sums(Struct, frozen=True):
    """All that an interval needs of one value a coin. Coins that are not counted here have 0."""

    count: int
    total: int
    squares: float

    @classmethod
    def of(cls, values: Iterable[int]) -> "Sums":
        counted = [value for value in values if value]
        return cls(len(counted), sum(counted), float(sum(value * value for value in counted)))

    def estimate(self, coins: int, confidence: float) -> Estimate | None:
        """Student's interval of the total over as many coins again. Only those counted add to its freedom."""
        if self.count < LEAST_FOR_INTERVAL:
            return None
        spread = sqrt(max(0, self.squares - self.total**2 / coins) * coins / (coins - 1))
        reach = round(student_quantile((1 + confidence) / 2, self.count - 1) * spread)
        return Estimate(self.total, self.total - reach, self.total + reach)


def student_quantile(share: float, freedom: int) -> float:
    """By the Cornish-Fisher expansion (Abramowitz and Stegun, 26.7.5)."""
    z = NormalDist().inv_cdf(share)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / pow(float(freedom), power) for power, term in enumerate(terms, 1))


def quantile(ordered: Sequence[int], share: float) -> int:
    """By nearest rank, so that it is always a value that was seen."""
    return ordered[max(0, ceil(share * len(ordered)) - 1)]


def totals(columns: Sequence[Sequence[int]], confidence: float, seed: int) -> list[Estimate]:
    """Each column's sum of one value a coin, and its percentile interval when the coins are drawn again."""
    dice, coins = Random(seed), list(zip(*columns, strict=True))
    if not coins:
        return [Estimate(0, 0, 0) for _ in columns]
    draws = (map(sum, zip(*dice.choices(coins, k=len(coins)), strict=True)) for _ in range(RESAMPLES))
    return [
        Estimate(sum(column), *_middle(sums, confidence))
        for column, sums in zip(columns, zip(*map(tuple, draws), strict=True), strict=True)
    ]


def luck(stakes: Sequence[int], gains: Sequence[float], confidence: float, seed: int) -> tuple[int, int]:
    """How far below and above the average these stakes end, when dealt to the coins at random."""
    dice, dealt, mean = Random(seed), list(stakes), sum(gains) / max(1, len(gains))

    def deal() -> int:
        dice.shuffle(dealt)
        return round(sum(map(mul, dealt, gains)) - mean * sum(stakes))

    return _middle((deal() for _ in range(RESAMPLES)), confidence)


def _middle(draws: Iterable[int], confidence: float) -> tuple[int, int]:
    ordered, tail = sorted(draws), (1 - confidence) / 2
    return quantile(ordered, tail), quantile(ordered, 1 - tail)


def share_interval(hits: int, tries: int, confidence: float) -> tuple[float, float]:
    """Wilson's, which stays wide at 0 and at 100%, where a bootstrap would claim certainty."""
    if not tries:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    middle, reach = hits + z * z / 2, z * sqrt(hits * (tries - hits) / tries + z * z / 4)
    return max(0.0, (middle - reach) / (tries + z * z)), min(1.0, (middle + reach) / (tries + z * z))


def sign_test(wins: int, losses: int) -> float:
    """The chance of at least this many wins from a fair coin."""
    tosses = wins + losses
    return sum(comb(tosses, heads) for heads in range(wins, tosses + 1)) / (1 << tosses)


def ranking(higher: Sequence[float], lower: Sequence[float]) -> float | None:
    """The AUC: the share of pairs in which the one that should be higher is. A tie counts half."""
    if not higher or not lower:
        return None
    ordered = sorted(lower)
    beaten = sum(bisect_left(ordered, value) + bisect_right(ordered, value) for value in higher)
    return beaten / 2 / len(higher) / len(lower)


def best_cut(higher: Sequence[float], lower: Sequence[float]) -> float:
    """The value, halfway between two that were seen, that parts them with the best balanced accuracy."""
    highs, lows = sorted(higher), sorted(lower)
    cuts = [(below + above) / 2 for below, above in pairwise(sorted({*highs, *lows}))]
    return max(
        cuts,
        key=lambda cut: bisect_left(lows, cut) / len(lows) - bisect_left(highs, cut) / len(highs),
        default=highs[0],
    )
