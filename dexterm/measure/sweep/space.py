"""The settings that a sweep may try: for each key, a list of values or a range."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import product
from math import prod
from typing import Any, NamedTuple

from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import Strategy
from dexterm.errors import UsageError
from dexterm.home.strategies.overrides import outer_keys, overridden, read_value, value_of

MAX_SETTINGS = 10_000
DEFAULT_TRIALS = 100
FRACTION_DIGITS = 2  # a range that may hold fractions has 100 to 1,000 steps
_CORNERS_TRIED = 243
_NUMBER = r"\s*([+-]?\d{1,18}(?:\.\d{1,9})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}")

Values = dict[str, Any]


class Setting(NamedTuple):
    """One try: the values that were set, and the strategy that they make."""

    values: Values
    strategy: Strategy


class Axis(NamedTuple):
    key: str
    values: Sequence[Any]
    is_range: bool = False


def _range(base: Strategy, key: str, low: Decimal, high: Decimal) -> Axis:
    if low > high:
        raise UsageError(f"The range {low}..{high} of {key} runs backwards.", f"Write it as {high}..{low}")
    written_whole = low == int(low) and high == int(high)
    if written_whole and not any(_holds_fractions(base, key, int(end)) for end in (low, high)):
        return Axis(key, range(int(low), int(high) + 1), is_range=True)
    step = Decimal(10) ** max(-9, (high - low).adjusted() - FRACTION_DIGITS)
    steps = [low + step * number for number in range(int((high - low) / step) + 1)]
    numbers = [int(each) if each == int(each) else float(each) for each in (*steps, high)]
    return Axis(key, list(dict.fromkeys(numbers)), is_range=True)


def _holds_fractions(base: Strategy, key: str, sample: int) -> bool:
    with suppress(UsageError):
        return isinstance(value_of(overridden(base, {key: sample}), key), float | Decimal)
    return False


def _listed(text: str) -> list[Any]:
    """Commas part the values, but not within quotes or brackets."""
    values = read_value(f"[{text}]")
    return (
        values if isinstance(values, list) else [read_value(part) for part in text.split(",") if part.strip()]
    )


def _plain(value: Any) -> Any:
    """As JSON can hold it. NumPy's numbers have `item`."""
    if isinstance(value, Decimal):
        return float(value)
    return value.item() if hasattr(value, "item") else value


def axis(base: Strategy, key: str, given: Any) -> Axis:
    """`given` is the text of a `--set`, any collection of values, or one value."""
    holds_a_list = isinstance(value_of(base, key), tuple)
    if isinstance(given, str) and (ends := _RANGE.fullmatch(given)):
        return _range(base, key, Decimal(ends[1]), Decimal(ends[2]))
    if isinstance(given, str) and _RANGE.match(given):
        cause = f'The range "{Untrusted(given).shown()}" of {key} has more than its two ends.'
        raise UsageError(cause, "Give a range such as 10..30, or each step as a list:  10,15,20,25,30")
    if isinstance(given, range) and given[MAX_SETTINGS:]:
        return Axis(key, given, is_range=True)
    if isinstance(given, str):
        values = _listed(given)
        if len(values) == 1 and isinstance(values[0], list) and not holds_a_list:
            values = values[0]
    elif isinstance(given, Iterable) and not isinstance(given, Mapping):
        values = list(map(_plain, given))
    else:
        values = [_plain(given)]
    if not values:
        raise UsageError(f"{key} is given no value.", "Give a list such as 10,20,30 or a range such as 5..60")
    return Axis(key, list({repr(value): value for value in values}.values()))


def _axes(base: Strategy, given: Mapping[str, Any]) -> list[Axis]:
    """A key may lie within a list that another key fixes."""
    fixed = {}
    for key in outer_keys(given):
        values = axis(base, key, given[key]).values
        if len(values) > 1:
            raise UsageError(f"Both {key} and a part of it are swept.", f"Give {key} one value.")
        fixed[key] = values[0]
    shaped = overridden(base, fixed)
    return [axis(shaped, key, values) for key, values in given.items()]


class Space:
    def __init__(self, base: Strategy, given: Mapping[str, Any], trials: int | None) -> None:
        if not given:
            fix = "Give a list or a range:  --set exits.stop_pct=10,20,30  --set entry.min_holders=5..60"
            raise UsageError("There is nothing to sweep.", fix)
        if trials is not None and not 1 <= trials <= MAX_SETTINGS:
            raise UsageError(f"A sweep makes 1 to {MAX_SETTINGS:,} trials.", "Change --trials.")
        self.base, self.axes = base, _axes(base, given)
        self.size = prod(len(each.values) for each in self.axes)
        if trials is None and any(each.is_range for each in self.axes):
            trials = DEFAULT_TRIALS
        self.tries = min(self.size, trials or self.size)
        if self.tries > MAX_SETTINGS:
            cause = f"This grid has {self.size:,} settings; the limit is {MAX_SETTINGS:,}."
            raise UsageError(cause, "Shorten the lists, or search it:  --trials 500")
        self.edges = list(self._edges())
        fixed = {each.key: each.values[0] for each in self.axes if len(each.values) == 1}
        self.start = Setting({}, base)  # what the winner must beat
        # A cap that is lifted for every setting is lifted for it too, or that alone could win.
        if self.size > 1:
            with suppress(UsageError):
                self.start = Setting(fixed, overridden(base, fixed))

    @property
    def is_grid(self) -> bool:
        """Whether every setting is tried."""
        return self.tries == self.size

    def setting(self, places: Sequence[int]) -> Setting | None:
        """By its place on each axis. It is None if its values contradict each other."""
        with suppress(UsageError):
            return self._setting(places)
        return None

    def _setting(self, places: Sequence[int]) -> Setting:
        values = {each.key: each.values[place] for each, place in zip(self.axes, places, strict=True)}
        return Setting(values, overridden(self.base, values))

    def grid(self) -> Iterator[Setting]:
        every = product(*(range(len(each.values)) for each in self.axes))
        return filter(None, map(self.setting, every))

    def _edges(self) -> Iterator[Setting]:
        """A setting for each listed value and each end of a range. A value that fits in none is a mistake."""
        for number, each in enumerate(self.axes):
            for place in (0, -1) if each.is_range else range(len(each.values)):
                others = [(0, -1, len(other.values) // 2) for other in self.axes]
                choices = [*others[:number], (place,), *others[number + 1 :]]
                tries = zip(range(_CORNERS_TRIED), product(*choices), strict=False)
                found = next(filter(None, (self.setting(places) for _, places in tries)), None)
                yield found or self._setting([choice[0] for choice in choices])


def shown(values: Values) -> str:
    return " ".join(f"{key}={shown_value(value)}" for key, value in values.items())


def shown_value(value: Any) -> str:
    """As `--set` takes it."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}={shown_value(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(shown_value, value)) + "]"
    if isinstance(value, float | Decimal) and value == int(value):
        return str(int(value))
    return Untrusted(value).shown(60) if isinstance(value, str) else str(value).lower()
