"""Made-up candidates whose right answer follows from a strategy. They show that a model reads the card."""

from collections.abc import Iterator
from itertools import cycle
from math import isfinite
from random import Random
from typing import NamedTuple

from dexterm.core.facts import FACTS, Facts
from dexterm.core.firewall import Untrusted
from dexterm.core.gates import Range, ranges
from dexterm.core.prompts import ADVICE, Cards
from dexterm.core.strategy import Strategy

_NAMES = ("Maple", "Rocket Cat", "Pebble", "Sir Waffles", "Juno", "Blue Whale", "Nacho", "Orbit", "Tofu Dog")


class Case(NamedTuple):
    name: Untrusted
    facts: Facts
    card: str
    right: str


def _value(dice: Random, wanted: Range, *, miss: bool) -> float:
    """Clearly on one side of the bound, so that rounding on the card cannot blur it."""
    _, _, low, high = wanted
    bound, inwards = (low, 1) if isfinite(low) else (high, -1)
    step = abs(bound) * dice.uniform(0.2, 0.6)
    return bound - inwards * (step or 1) if miss else min(high, bound + inwards * step)


def cases(strategy: Strategy, seed: int = 0) -> Iterator[Case]:
    """Without end: enter, wait and skip in turn, as far as the strategy has preferences to miss."""
    dice, cards, preferences = Random(seed), Cards(strategy), ranges(strategy.prefer)
    for misses in cycle(range(min(len(preferences), 2) + 1)):
        missed = dice.sample(preferences, misses)
        facts: Facts = {name: dice.uniform(*fact.usual) for name, fact in FACTS.items()}
        facts |= {wanted.fact: _value(dice, wanted, miss=wanted in missed) for wanted in preferences}
        name = Untrusted(dice.choice(_NAMES))
        yield Case(name, facts, cards.candidate(name, facts), ADVICE[cards.grade(facts)])
