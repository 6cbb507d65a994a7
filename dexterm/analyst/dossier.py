"""What dexterm knows of a coin, and the red flags that code raises on it."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from msgspec import Struct

from dexterm.core.events import Address
from dexterm.core.facts import ALL_FACTS, Doubts
from dexterm.core.firewall import NO_TEXT, Untrusted, wrap

Figures = Mapping[str, float | None]

# A fact, the value from which it is a hard red flag, and the flag.
RED_FLAGS = (
    ("rugged", 1, "it has already been rugged"),
    ("mint_authority", 1, "more tokens can still be minted"),
    ("freeze_authority", 1, "holders can still be frozen"),
    ("one_authority", 1, "its mint or its freeze authority is still live"),
    ("transfer_fee_pct", 5, "every transfer is taxed 5% or more"),
    ("liquidity_pulled_pct", 50, "half or more of its liquidity was pulled"),
    ("creator_sells", 1, "its creator has sold"),
    ("creator_pct", 20, "its creator holds 20% or more"),
    ("top10_pct", 50, "ten wallets hold 50% or more"),
    ("danger_risks", 1, "RugCheck rates a risk as dangerous"),
)
# Silence about one of these would read as good news.
_ALWAYS_STATED = (
    "holders",
    "top10_pct",
    "creator_pct",
    "mint_authority",
    "freeze_authority",
    "snipers_pct",
    "bundled_pct",
)
_IN_A_ROW = (
    *("age_s", "market_cap_sol", "market_cap_usd", "liquidity_sol", "liquidity_usd"),
    *("momentum_pct", "change_h1_pct", "holders", "top10_pct", "top10_pct_at_least"),
)
_OFTEN_CLAIMED = (*_ALWAYS_STATED, "creator_sells", "creator_dumps")
_STATEMENT = re.compile(
    r"^(?:Now: )?Dossier of (\w{32,44})\b.*\n(.*)|^(\w{32,44}) +(\w+=.*)", flags=re.MULTILINE
)


class Dossier(Struct, frozen=True, omit_defaults=True):
    """A fact that is absent is unknown. `gaps` says which sources gave no answer."""

    mint: Address
    name: Untrusted = NO_TEXT
    symbol: Untrusted = NO_TEXT
    facts: dict[str, float] = {}
    description: Untrusted = NO_TEXT
    links: tuple[Untrusted, ...] = ()
    risks: tuple[Untrusted, ...] = ()
    gaps: tuple[str, ...] = ()

    @property
    def red_flags(self) -> tuple[str, ...]:
        return tuple(
            flag if _at_least(self.facts, fact) >= limit else f"trades are missing, so it may be that {flag}"
            for fact, limit, flag in RED_FLAGS
            if self.facts.get(fact, 0) >= limit
        )

    def as_text(self) -> str:
        lines = [
            f"Dossier of {self._title()}",
            pairs({**self.facts, **{fact: self.facts.get(fact) for fact in _ALWAYS_STATED}}),
            f"Hard red flags: {'; '.join(self.red_flags) or 'none in what is known'}",
            *(f"Risk: {wrap(risk, 'risk')}" for risk in self.risks),
            *(f"Link {number}: {wrap(link, 'social')}" for number, link in enumerate(self.links, 1)),
            *([f"About: {wrap(self.description, 'description')}"] if self.description else []),
            *(f"Missing: {gap}" for gap in self.gaps),
        ]
        return "\n".join(lines)

    def as_row(self) -> str:
        shown = {fact: self.facts[fact] for fact in _IN_A_ROW if fact in self.facts}
        flags = f" Hard red flags: {'; '.join(self.red_flags)}" if self.red_flags else ""
        return f"{self._title()} {pairs(shown)}{flags}"

    def _title(self) -> str:
        names = ([wrap(self.name, "name")] if self.name else []) + (
            [wrap(self.symbol, "symbol")] if self.symbol else []
        )
        return " ".join([self.mint, *names])


def known(figures: Figures) -> dict[str, float]:
    return {name: float(value) for name, value in figures.items() if value is not None}


def _at_least(facts: dict[str, float], fact: str) -> float:
    return facts.get(f"{fact}_at_least", facts.get(fact, 0))


def merged(*sources: dict[str, float]) -> dict[str, float]:
    """A later source outranks an earlier one, but cannot lower a fact below a red flag that is certain."""
    facts: dict[str, float] = {}
    for source in sources:
        for fact in source:
            facts.pop(f"{fact}_at_least", None)
        facts |= source
    for fact, limit, _ in RED_FLAGS:
        if (worst := max(_at_least(source, fact) for source in sources)) >= limit > facts.get(fact, 0):
            facts[fact] = worst
    return facts


def from_core(facts: Figures, doubts: Doubts) -> dict[str, float]:
    """Where trades are missing, the core gives the most that a share could be, so the least goes with it."""
    figures = known(facts)
    figures |= {
        f"{fact}_at_least": least for fact, (least, _) in doubts.items() if least < figures.get(fact, 0)
    }
    # The core counts the two authorities together, which tells them apart only if they agree.
    match figures.pop("authorities", None):
        case 0 | 2 as count:
            figures |= {"mint_authority": count / 2, "freeze_authority": count / 2}
        case 1:
            figures["one_authority"] = 1
    return figures


def figure(value: float | None) -> str:
    """Four significant digits or the whole number, and never an exponent, which small models misread."""
    if value is None:
        return "unknown"
    return f"{value:.0f}" if abs(value) >= 1000 else f"{Decimal(f'{value + 0.0:.4g}'):f}"


def pairs(figures: Figures) -> str:
    """The one form in which figures reach a model, so that a cited figure can be found again by name."""
    return " ".join(f"{name}={figure(value)}" for name, value in figures.items())


def flagged(coins: Iterable[Dossier]) -> dict[str, tuple[str, ...]]:
    return {coin.mint: coin.red_flags for coin in coins if coin.red_flags}


def unknown_in(text: str) -> dict[str, tuple[str, ...]]:
    """For each coin with a dossier or a row in what a model was given, the facts that were left open."""
    told: dict[str, set[str]] = {}
    for of_dossier, facts, of_row, row in _STATEMENT.findall(text):
        told.setdefault(of_dossier or of_row, set()).update(re.findall(r"(\w+)=-?\d", facts or row))
    return {
        mint: tuple(fact for fact in _OFTEN_CLAIMED if fact not in facts or f"{fact}_at_least" in facts)
        for mint, facts in told.items()
    }


def in_words(fact: str) -> str:
    return ALL_FACTS[fact].on_card if fact in ALL_FACTS else fact.replace("_", " ")
