"""Running settings: on which shortlist, in which process, and with which answers."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from dexterm.core.events import MarketEvent
from dexterm.core.state import Rules
from dexterm.core.strategy import Entry, Strategy
from dexterm.measure.sweep.answers import Answers, Asker
from dexterm.measure.sweep.parts import Split
from dexterm.measure.sweep.setting_run import SettingResult, run_setting
from dexterm.measure.sweep.shortlist import counting, first_gates, loosest, shortlist
from dexterm.measure.sweep.workers import Shared, Workers, call_here

LEAST_SHORTLISTS = 4  # held in memory at once


class _Listed(NamedTuple):
    gates: Entry  # the loosest that the shortlist covers
    shortlist: Shared


class SettingRuns:
    """Each shortlist also covers the strategies in `edges`, so that a search need not make it again."""

    def __init__(
        self,
        events: Sequence[MarketEvent],
        parts: Split,
        edges: Sequence[Strategy],
        workers: Workers,
        asker: Asker | None,
    ) -> None:
        self._events, self._parts = Shared(events), Shared(parts)
        self._edges, self._workers, self._asker = list(map(first_gates, edges)), workers, asker
        self._listed: dict[str, _Listed] = {}

    def results(
        self, every: Sequence[Rules], *, by_coin: bool = False
    ) -> Generator[tuple[int, SettingResult]]:
        """Each one's number and result, as it ends."""
        groups: dict[str, list[int]] = {}
        for number, rules in enumerate(every):
            groups.setdefault(counting(rules.strategy), []).append(number)
        keys, at_once = list(groups), max(LEAST_SHORTLISTS, self._workers.count)
        for start in range(0, len(keys), at_once):
            batch = keys[start : start + at_once]
            self._make_shortlists({key: [every[number].strategy for number in groups[key]] for key in batch})
            calls: dict[int, tuple[object, ...]] = {
                number: (self._events, self._parts, self._listed[key].shortlist, every[number], by_coin)
                for key in batch
                for number in groups[key]
            }
            yield from self._run(calls)

    def _run(self, calls: dict[int, tuple[object, ...]]) -> Iterator[tuple[int, SettingResult]]:
        """Only this process asks the model. The first setting asks most of what the others will need."""
        numbers, asker = list(calls), self._asker
        if asker:
            first = numbers.pop(0)
            yield first, self._run_asking(calls[first])
        answers, unanswered = Shared(Answers(asker.replies if asker else {})), []
        with closing(
            self._workers.map(run_setting, [(*calls[each], answers) for each in numbers])
        ) as results:
            for place, result in results:
                if result:
                    yield numbers[place], result
                else:
                    unanswered.append(numbers[place])
        for number in sorted(unanswered):
            yield number, self._run_asking(calls[number])

    def _run_asking(self, call: tuple[object, ...]) -> SettingResult:
        result = call_here(run_setting, (*call, self._asker))
        assert result, "the asker leaves nothing unanswered"
        return result

    def _make_shortlists(self, groups: dict[str, list[Strategy]]) -> None:
        self._listed = {key: listed for key, listed in self._listed.items() if key in groups}
        wanted: dict[str, list[Entry]] = {}
        for key, strategies in groups.items():
            entries, listed = list(map(first_gates, strategies)), self._listed.get(key)
            if listed is None or loosest([listed.gates, *entries]) != listed.gates:
                wanted[key] = entries + self._edges
        keys = list(wanted)
        calls = [(self._events, groups[key][0], wanted[key]) for key in keys]
        with closing(self._workers.map(shortlist, calls)) as made:
            for place, found in made:
                self._listed[keys[place]] = _Listed(loosest(wanted[keys[place]]), Shared(found))
