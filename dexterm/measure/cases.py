"""Made-up candidates, each put under two opposite notes, of which exactly one calls for an entry.

So one fixed answer scores half, and so does any model that reads the card and not the notes.
"""

from random import Random
from typing import NamedTuple

from dexterm.core.facts import Facts
from dexterm.core.prompts import Cards
from dexterm.core.strategy import Deciding, Strategy


class Opposites(NamedTuple):
    fact: str
    wants_high: str
    wants_low: str


# None is among the briefing's examples, and none was used to tune its wording.
OPPOSITES = (
    Opposites(
        "holders",
        "Buy only what already has a big community of holders.",
        "Buy only undiscovered coins that hardly anyone holds yet.",
    ),
    Opposites(
        "momentum_pct",
        "Buy only coins whose price is rising fast.",
        "Stay away from anything that is rising fast. I buy when the price is calm.",
    ),
    Opposites("market_cap_sol", "Stick to the bigger coins.", "I hunt tiny coins. Pass on anything big."),
    Opposites(
        "top10_pct",
        "I follow whales: buy only where a few wallets hold much of the supply.",
        "I only trust coins whose supply is spread among many wallets.",
    ),
)
_SHOWN = Deciding(facts=("market_cap_sol", "momentum_pct", "holders", "top10_pct"))


class Case(NamedTuple):
    number: int  # two cases share it, and their card
    notes: str
    card: str
    fits: bool


def following(notes: str) -> Strategy:
    """The same for every model and strategy, so that scores can be compared."""
    return Strategy(notes=notes, decision=_SHOWN)


def cases(count: int, seed: int = 0, opposites: tuple[Opposites, ...] = OPPOSITES) -> list[Case]:
    """Two for each of `count` cards, grouped by notes. A larger count holds a smaller one's cases."""
    dice, cards, found = Random(seed), Cards(following("")), []
    for number in range(count):
        pair, is_high = opposites[number // 2 % len(opposites)], number % 2 == 0
        facts: Facts = {}
        for name, scale in cards.scales.items():
            high = is_high if name == pair.fact else dice.random() < 0.5
            facts[name] = scale.made_up(high=high, depth=dice.random())
        card = cards.candidate(facts)
        found.append(Case(number, pair.wants_high, card, is_high))
        found.append(Case(number, pair.wants_low, card, not is_high))
    return sorted(found, key=lambda case: case.notes)
