"""Which settings to try next, where there are too many to try them all. optuna chooses."""

from random import Random

import optuna
from optuna.trial import Trial, TrialState

from dexterm.measure.sweep.space import Setting, Space

MAX_MISSES = 1_000  # in a row: draws that were tried before, or whose values contradict each other


class Search:
    """The same seed and results give the same settings, so a stopped search retraces its saved steps."""

    def __init__(self, space: Space, seed: int) -> None:
        self._space, self._dice = space, Random(seed)
        self._seen: set[tuple[int, ...]] = set()
        self._open: list[Trial] = []
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
        optuna.logging.set_verbosity(verbosity)

    def ask(self, count: int) -> list[Setting]:
        """Up to `count` new settings. Tell their profits before asking again."""
        settings: list[Setting] = []
        while len(settings) < count:
            trial, places = self._suggestion()
            if setting := self._new_setting(places):
                self._seen.add(places)
                self._open.append(trial)
                settings.append(setting)
                continue
            self._study.tell(trial, state=TrialState.FAIL)
            if not self._enqueue_untried():
                break
        return settings

    def tell(self, profits_lamports: list[int]) -> None:
        for trial, profit in zip(self._open, profits_lamports, strict=True):
            self._study.tell(trial, profit)
        self._open = []

    def _suggestion(self) -> tuple[Trial, tuple[int, ...]]:
        trial, places = self._study.ask(), []
        for axis in self._space.axes:
            if axis.is_range:
                places.append(trial.suggest_int(axis.key, 0, len(axis.values) - 1))
            else:
                places.append(trial.suggest_categorical(axis.key, range(len(axis.values))))
        return trial, tuple(places)

    def _new_setting(self, places: tuple[int, ...]) -> Setting | None:
        return None if places in self._seen else self._space.setting(places)

    def _enqueue_untried(self) -> bool:
        """The sampler would go on suggesting its favourite, so the next trial is drawn at random."""
        for _ in range(MAX_MISSES):
            places = {axis.key: self._dice.randrange(len(axis.values)) for axis in self._space.axes}
            if self._new_setting(tuple(places.values())):
                self._study.enqueue_trial(places)
                return True
        return False
