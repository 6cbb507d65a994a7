"""A sweep from start to end: what to try next, and what need not be run again."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

from dexterm.core.state import Rules
from dexterm.core.strategy import Strategy
from dexterm.engines.guard import admit
from dexterm.measure.sweep.answers import Asker
from dexterm.measure.sweep.parts import split
from dexterm.measure.sweep.results import Row, Sweep
from dexterm.measure.sweep.runs import SettingRuns
from dexterm.measure.sweep.saved import Saved, market_digest, name_of
from dexterm.measure.sweep.setting_run import SettingResult
from dexterm.measure.sweep.space import Setting, Space
from dexterm.measure.sweep.workers import Workers
from dexterm.tape.market import Market

LEAST_ROUND = 10  # settings that a search tries before it looks at their results


@dataclass
class SweepProgress:
    """`watch` gets the settings that are done, how many there are, and the questions asked so far."""

    watch: Callable[[int, int, int], None]
    total: int
    done: int = 0
    asked: int = 0

    def count(self, settings: int) -> None:
        self.done += settings
        self.watch(self.done, self.total, self.asked)

    def count_question(self) -> None:
        self.asked += 1
        self.count(0)


def _name(rules: Rules) -> str:
    return name_of([rules.strategy.model_dump(mode="json"), rules.caps.model_dump(mode="json"), *rules[2:]])


@dataclass
class Tuning:
    space: Space
    rules_for: Callable[[Strategy], Rules]
    workers: Workers
    asker: Asker | None
    progress: SweepProgress

    def run(self, market: Market, holdout: float, seed: int, *, fresh: bool) -> Sweep:
        events, space, asker = list(market.events()), self.space, self.asker
        parts = split(events, holdout)
        edges = [self.rules_for(setting.strategy).strategy for setting in space.edges]
        self._runs = SettingRuns(events, parts, edges, self.workers, asker)
        about = [market_digest(events), len(parts.holdout), asker and asker.about]
        self._saved = Saved(SettingResult, None if asker and not asker.about else about, fresh=fresh)
        self._reused = 0

        rows = self._grid() if space.is_grid else self._search(seed)
        rows.sort(key=lambda row: (not row.has_traded, -row.result.train.profit_lamports))
        compared = [rows[0].setting, space.start]
        results = dict(self._runs.results([self.rules_for(each.strategy) for each in compared], by_coin=True))
        winner, start = (Row(setting, results[number]) for number, setting in enumerate(compared))
        invalid = space.size - len(rows) if space.is_grid else 0
        coins = len(parts.train), len(parts.holdout)
        return Sweep(
            [winner, *rows[1:]], start, market.about, *coins, invalid, self._reused, self.progress.asked
        )

    def _grid(self) -> list[Row]:
        settings = list(self.space.grid())
        self.progress.total = len(settings)
        return self._rows(settings)

    def _search(self, seed: int) -> list[Row]:
        from dexterm.measure.sweep.search import Search

        search, rows = Search(self.space, seed), list[Row]()
        while settings := search.ask(min(max(LEAST_ROUND, self.workers.count), self.space.tries - len(rows))):
            tried = self._rows(settings)
            rows += tried
            worst = min(row.result.train.profit_lamports for row in rows)
            search.tell([row.result.train.profit_lamports if row.has_traded else worst for row in tried])
        return rows or self._rows(self.space.edges[:1])

    def _rows(self, settings: Sequence[Setting]) -> list[Row]:
        every = [self.rules_for(setting.strategy) for setting in settings]
        names, results = list(map(_name, every)), self._saved.values
        missing = [number for number, name in enumerate(names) if name not in results]
        self._reused += len(names) - len(missing)
        self.progress.count(len(names) - len(missing))
        with closing(self._runs.results([every[number] for number in missing])) as ended:
            for place, result in ended:
                self._saved.keep(names[missing[place]], result, on_disk=not result.failures)
                self.progress.count(1)
                admit("autotrade")
        return [Row(setting, results[name]) for setting, name in zip(settings, names, strict=True)]
