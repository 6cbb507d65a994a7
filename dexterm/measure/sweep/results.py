"""What a sweep found."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError
from dexterm.home.strategies.writing import save_strategy
from dexterm.measure.statistics import Estimate
from dexterm.measure.sweep.setting_run import SettingResult
from dexterm.measure.sweep.space import Setting, shown
from dexterm.measure.sweep.verdict import CONFIDENCE, SweepVerdict, judge


class Row(NamedTuple):
    setting: Setting
    result: SettingResult

    @property
    def has_traded(self) -> bool:
        """In a losing market, buying nothing would beat every idea, so such a setting is ranked last."""
        return bool(self.result.train.totals["buys"])


@dataclass(repr=False)
class Sweep:
    rows: list[Row]  # the most profitable on the earlier coins first
    start: Row
    about: str
    train_coins: int
    holdout_coins: int
    invalid: int  # settings of the grid whose values contradict each other
    reused: int  # settings whose results an earlier sweep had saved
    asked: int  # questions put to the model

    @property
    def winner(self) -> Strategy:
        return self.rows[0].setting.strategy

    @cached_property
    def verdict(self) -> SweepVerdict:
        coins = self.train_coins, self.holdout_coins
        return judge(self.rows[0].result, self.start.result, len(self.rows), *coins)

    def interval(self, row: Row) -> Estimate | None:
        """Of its held-out profit."""
        held = row.result.holdout
        return held.sums.estimate(self.holdout_coins, CONFIDENCE) if held else None

    @cached_property
    def notices(self) -> list[str]:
        """What must be known before the figures are read."""
        results, found = [row.result for row in self.rows], []
        idle = sum(not row.has_traded for row in self.rows)
        if idle == len(self.rows):
            found.append(
                "No setting bought any of the earlier coins. To see which gate or missing fact kept them "
                "out, run one with `dexterm autotrade run`."
            )
        elif idle:
            found.append(f"Settings that bought none of the earlier coins are ranked last: {idle:,}.")
        for cap, count in Counter(cap for result in results for cap in result.train.closed_by).most_common():
            found.append(
                f"caps.{cap} ended a day's entries early for {count:,} of the settings, so later coins went "
                "untried. To test the idea on all of them, raise it with --set."
            )
        if stuck := max(part.totals["unpriced_positions"] for result in results for part in result.parts):
            found.append(
                f"A setting ends with up to {stuck:,} of its positions unsold, because their price was lost. "
                "They count at their last price."
            )
        if failures := max(result.failures for result in results):
            found.append(f"Up to {failures:,} of the coins got no valid answer, which kept them out.")
        if self.invalid:
            found.append(f"Settings whose values contradict each other were left out: {self.invalid:,}.")
        return found

    def _run(self, row: Row) -> dict[str, Any]:
        held, interval = row.result.holdout, self.interval(row)
        return {
            "set": row.setting.values,
            "train": row.result.train.totals,
            "holdout": held.totals if held else None,
            "holdout_interval_lamports": [interval.low, interval.high] if interval else None,
        }

    @property
    def runs(self) -> list[dict[str, Any]]:
        return list(map(self._run, self.rows))

    @property
    def summary(self) -> dict[str, Any]:
        """What `dexterm sweep --json` prints."""
        return {
            "strategy": self.start.setting.strategy.name,
            "train_coins": self.train_coins,
            "holdout_coins": self.holdout_coins,
            "confidence": CONFIDENCE,
            "invalid_settings": self.invalid,
            "reused_settings": self.reused,
            "questions_asked": self.asked,
            "notices": self.notices,
            "verdict": {"edge": self.verdict.finding == "edge"} | self.verdict._asdict(),
            "start": self._run(self.start),
            "runs": self.runs,
        }

    @property
    def has_winner(self) -> bool:
        return self.verdict.finding != "nothing_bought"

    def save(self, name: str) -> Path:
        """Keep the winner as one of the user's own strategies, with the verdict in its opening comment."""
        if not self.has_winner:
            raise DextermError(f"Nothing was saved as {name}. {self.verdict.headline}", *self.verdict.reasons)
        origin = f"{self.start.setting.strategy.name} with {shown(self.rows[0].setting.values)}"
        lines = [f"From a sweep. {self.verdict.headline}", f"It is {origin}", *self.verdict.reasons]
        return save_strategy(self.winner, name, "\n".join(lines))

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.rows):,} settings. {self.verdict.headline}>"
