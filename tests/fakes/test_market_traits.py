"""The simulator's traits and edges, counted from its lines."""

import json
from collections import Counter, defaultdict
from hashlib import sha256
from statistics import mean, stdev

import pytest

from dexterm_fakes.market import TRAITS, simulate


def by_coin(lines):
    coins = defaultdict(list)
    for line in lines:
        coins[line["mint"]].append(line)
    return list(coins.values())


def test_a_seed_gives_the_market_that_it_always_has():
    lines = json.dumps(list(simulate(1, 900, pairs=1)))
    assert sha256(lines.encode()).hexdigest().startswith("a2f9f148629e661e")


def test_each_trait_shows_in_about_its_share_of_launches():
    coins = by_coin(simulate(1, 1_200, traits=TRAITS, fates={"dud": 1}))
    creators = Counter(listing["creator"] for listing, *_ in coins)
    coins_bought = Counter(wallet for _, _, *rest in coins for wallet in {line["wallet"] for line in rest})
    seen = Counter()
    for listing, _, *trades in coins:
        early = [
            line for line in trades if listing["slot"] < line["slot"] and line["t"] < listing["t"] + 3_000
        ]
        seen["sniped"] += any(coins_bought[line["wallet"]] > 5 and line["side"] == "buy" for line in early)
        seen["bundled"] += sum(line["slot"] == listing["slot"] for line in trades) >= 3
        seen["serial"] += creators[listing["creator"]] > 1
        seen["mayhem"] += "mayhem" in listing
        seen["holder_reward"] += "holder_reward" in listing
    for trait, count in seen.items():
        assert count / len(coins) == pytest.approx(TRAITS[trait], abs=0.06), trait


def test_a_copy_takes_an_earlier_coins_name_and_symbol():
    listings = [line for line in simulate(1, 60, traits={"copy": 1}) if "launch" in line]
    assert len({(line["name"].lower(), line["symbol"]) for line in listings}) == 1
    assert len({line["name"] for line in listings}) == 3


@pytest.mark.parametrize("edge", [None, "none"])
def test_a_mayhem_curve_strays_from_its_real_sol_and_never_pays_more(edge):
    strays = 0
    for _, *lines in by_coin(simulate(2, 600, traits={"mayhem": 1}, edge=edge)):
        held = 0
        for line in (line for line in lines if "side" in line):
            held += line["lamports"] if line["side"] == "buy" else -line["lamports"]
            assert line["real_sol"] == held >= 0
            assert line["units"] > 0
            strays += line["sol"] - held != 30 * 10**9
    assert strays > 1_000


def returns(coins):
    """From the first price that could be bought at to the last, in standard errors from zero."""
    growths = []
    for listing, *trades in coins:
        opening = [line for line in trades if line["t"] == listing["t"]][-1]
        growths.append(trades[-1]["sol"] / trades[-1]["tokens"] / (opening["sol"] / opening["tokens"]) - 1)
    return mean(growths) / stdev(growths) * len(growths) ** 0.5


@pytest.mark.parametrize("edge", ["none", "planted"])
def test_the_creators_stake_foretells_the_price_only_where_an_edge_is_planted(edge):
    coins = by_coin(simulate(3, 1_200, edge=edge))
    modest = returns([coin for coin in coins if coin[1]["units"] <= 3 * 10**13])
    greedy = returns([coin for coin in coins if coin[1]["units"] > 3 * 10**13])
    if edge == "planted":
        assert modest > 5 > -5 > greedy
    else:
        assert max(abs(modest), abs(greedy)) < 2.5


@pytest.mark.parametrize("setting", [{"edge": "big"}, {"traits": {"snipers": 1}}, {"traits": {"copy": 15}}])
def test_an_unknown_edge_or_trait_is_refused(setting):
    with pytest.raises(ValueError, match=r"The edge is|A trait is"):
        next(simulate(1, 1, **setting))
