"""A run's profit, taken apart: by trade, by the reason for each sale, and by what was known at entry."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from dexterm.core.facts import ALL_FACTS
from dexterm.tape.report.trips import Disposal, RoundTrip

BANDS = 3
MIN_BAND_TRADES = 20  # with fewer, no difference between two bands is called clear
FALSE_ALARMS = 0.05  # shared among all the facts, so that more facts do not mean more lucky ones


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _ratio(above: float, below: float) -> float | None:
    return above / below if below else None


def edge(trades: Sequence[RoundTrip], profit_lamports: int, fee_lamports: int) -> dict[str, Any]:
    """Fees are set against the whole run, and the rest against its closed trades."""
    closed = [trade for trade in trades if trade.closed_ms is not None]
    wins = [trade.profit_lamports for trade in closed if trade.profit_lamports > 0]
    losses = [trade.profit_lamports for trade in closed if trade.profit_lamports <= 0]
    at_stake = -profit_lamports if profit_lamports + fee_lamports <= 0 else profit_lamports + fee_lamports
    return {
        "won": len(wins),
        "lost": len(losses),
        "expectancy_lamports": _mean(wins + losses),
        "expectancy_pct": _mean(trade.gain_pct for trade in closed),
        "mean_win_lamports": _mean(wins),
        "mean_loss_lamports": _mean(losses),
        "profit_factor": _ratio(sum(wins), -sum(losses)),
        "profit_before_fees_lamports": profit_lamports + fee_lamports,
        "fee_share_pct": _ratio(100 * fee_lamports, at_stake),
    }


class ExitRow(NamedTuple):
    """The percentages are means over the sales."""

    reason: str
    sales: int
    profit_lamports: int
    gain_pct: float
    move_pct: float
    stop_pct: float | None


def by_exit(sales: Iterable[Disposal]) -> list[ExitRow]:
    """The costliest first. A position sold in parts is under each part's own reason."""
    groups: dict[str, list[Disposal]] = {}
    for sale in sales:
        groups.setdefault(sale.reason, []).append(sale)
    rows = (
        ExitRow(
            reason,
            len(group),
            sum(sale.profit_lamports for sale in group),
            fmean(sale.gain_pct for sale in group),
            fmean(sale.move_pct for sale in group),
            _mean(sale.stop_pct for sale in group),
        )
        for reason, group in groups.items()
    )
    return sorted(rows, key=lambda row: row.profit_lamports)


class Band(NamedTuple):
    """The trades entered with a fact from `low` to `high`, both included. Both are None for unknown."""

    low: float | None
    high: float | None
    trades: int
    won: int
    profit_lamports: int
    gain_pct: float


class FactRow(NamedTuple):
    fact: str
    bands: list[Band]  # lowest first
    unknown: Band | None
    z: float  # the highest band's mean gain less the lowest's, in standard errors
    clear: bool = False
    same_as: str | None = None  # an earlier fact that parts the trades in just the same way

    def plain(self) -> dict[str, Any]:
        bands = [*self.bands, self.unknown] if self.unknown else self.bands
        about = {"fact": self.fact, "clear": self.clear, "same_as": self.same_as}
        return about | {"bands": [band._asdict() for band in bands]}


def _band(fact: str, trades: Sequence[RoundTrip]) -> Band:
    profits = [trade.profit_lamports for trade in trades]
    ends = trades[0].facts.get(fact), trades[-1].facts.get(fact)
    won, gain_pct = sum(profit > 0 for profit in profits), fmean(trade.gain_pct for trade in trades)
    return Band(*ends, len(trades), won, sum(profits), gain_pct)


def _cuts(values: list[float]) -> list[int]:
    """Where to part sorted values into near-equal bands, with equal values kept together."""
    cuts = {0, len(values)}
    for band in range(1, BANDS):
        even = len(values) * band // BANDS
        ends = bisect_left(values, values[even]), bisect_right(values, values[even])
        inside = [end for end in ends if 0 < end < len(values)]
        cuts.add(min(inside, key=lambda end: abs(end - even), default=0))
    return sorted(cuts)


def _z(low: Sequence[RoundTrip], high: Sequence[RoundTrip]) -> float:
    """Gains have a long tail, so a band's own spread often flatters it. Both together set a floor."""
    groups = [[trade.gain_pct for trade in band] for band in (low, high)]
    means = [fmean(group) for group in groups]

    def spread(gains: list[float]) -> float:
        mean = fmean(gains)
        return sum((gain - mean) ** 2 for gain in gains) / max(1, len(gains) - 1)

    together = spread(groups[0] + groups[1])
    variance = max(
        sum(together / len(group) for group in groups), sum(spread(group) / len(group) for group in groups)
    )
    return (means[1] - means[0]) / sqrt(variance) if variance > 1e-12 else 0.0


def _fact_row(fact: str, trades: Sequence[RoundTrip]) -> FactRow:
    known = sorted((trade for trade in trades if fact in trade.facts), key=lambda trade: trade.facts[fact])
    unknown = [trade for trade in trades if fact not in trade.facts]
    cuts = _cuts([trade.facts[fact] for trade in known]) if known else []
    groups = [known[start:end] for start, end in pairwise(cuts)]
    z = _z(groups[0], groups[-1]) if len(groups) > 1 else 0.0
    return FactRow(fact, [_band(fact, each) for each in groups], _band(fact, unknown) if unknown else None, z)


def _with_twins_named(rows: Iterable[FactRow]) -> Iterator[FactRow]:
    """On a curve, for one, the market cap and the liquidity rise together, and are one lesson."""
    firsts: dict[tuple[tuple[int, int], ...], str] = {}
    for row in rows:
        first = firsts.setdefault(tuple((band.trades, band.profit_lamports) for band in row.bands), row.fact)
        yield row._replace(same_as=first) if first != row.fact and len(row.bands) > 1 else row


def by_fact(trades: Sequence[RoundTrip]) -> list[FactRow]:
    """The fact that best parts winners from losers first. An open trade counts at its value."""
    rows = [_fact_row(fact, trades) for fact in ALL_FACTS] if trades else []
    tried = max(1, sum(len(row.bands) > 1 for row in rows))
    needed = NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / tried)

    def is_clear(row: FactRow) -> bool:
        return abs(row.z) > needed and min(row.bands[0].trades, row.bands[-1].trades) >= MIN_BAND_TRADES

    rows = [row._replace(clear=is_clear(row)) for row in _with_twins_named(rows)]
    return sorted(rows, key=lambda row: (not row.clear, -abs(row.z)))
