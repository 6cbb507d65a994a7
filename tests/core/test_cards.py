"""What a decision's card and briefing say."""

import pytest
from pydantic import ValidationError

from dexterm.core.facts import FACTS
from dexterm.core.prompts import Cards
from dexterm.core.strategy import Strategy


def card(values, **settings):
    return Cards(Strategy(**settings)).candidate(dict.fromkeys(FACTS) | values)


def test_a_strategy_chooses_its_facts_and_their_order():
    values = {"holders": 212, "creator_sells": 0, "momentum_pct": -12.4, "age_s": 150}
    assert card(
        values, decision={"facts": ["holders", "creator_sells", "momentum_pct", "age_s", "buyers"]}
    ) == (
        "holders: many (212), creator's sales: none (0), price trend: falling (-12%), "
        "age: medium (150s), buyers: unknown"
    )


def test_by_default_it_shows_the_cap_and_what_is_gated_or_preferred_but_nothing_made_from_text():
    settings = {"entry": {"min_holders": 5, "max_name_copies": 2}, "prefer": {"min_buy_ratio": 1}}
    assert card({}, **settings) == "market cap: unknown, holders: unknown, buys: unknown"


@pytest.mark.parametrize(("name", "words"), [("name_copies", "strangers' text"), ("holder", "is not a fact")])
def test_only_a_fact_that_strangers_cannot_write_may_be_chosen(name, words):
    with pytest.raises(ValidationError, match=words):
        Strategy(decision={"facts": [name]})


def test_a_preference_moves_the_word_and_is_stated_in_it():
    settings = {"notes": "Be early.", "prefer": {"min_holders": 300}, "decision": {"facts": ["holders"]}}
    assert card({"holders": 212}, **settings) == "holders: few (212)"
    assert (
        Cards(Strategy(**settings)).briefing().notes
        == "Be early. Avoid a coin with holders: few (under 300)."
    )


def test_the_words_follow_a_gate_that_no_young_coin_passes():
    cards = [card({"market_cap_sol": cap}, entry={"min_market_cap_sol": 500}) for cap in (600, 5_000)]
    assert cards == ["market cap: small (600)", "market cap: large (5000)"]


def test_a_position_has_figures_and_no_advice():
    assert Cards(Strategy()).position(61, -20, 22) == (
        "Position held 61s, gain: -20%, fall from peak: large (22%), stop: near"
    )
