"""What is remembered of creators and names, and for how long."""

import pytest
from msgspec import structs

from dexterm.core import memory
from dexterm.core.events import Hole, Listing
from dexterm.core.facts import all_facts
from dexterm.core.firewall import Untrusted
from dexterm.core.gates import Gates
from dexterm.core.strategy import Entry
from tests.core.test_facts import LAUNCH, known_after, sized, watcher
from tests.core.test_holes import PERCENT
from tests.scripted import BUYER, CREATOR, A, B, C, listing

DAY_S = 86_400


@pytest.mark.parametrize(
    ("first", "second", "copies"),
    [
        ("Joke Coin", "JOKECOIN", 1),
        ("Joke Coin", "$joke-coin 🚀", 1),
        ("Joke Coin", "J\u043ek\u00e9\u200bCoin", 1),
        ("Joke Coin", "\uff2aoke Coin", 1),
        ("Joke Coin", "Joke Coin 2", 0),
        ("🐸", "🐸", 1),
        ("🐸", "🐶", 0),
        ("狗狗", "猫猫", 0),
    ],
)
def test_a_copy_is_known_through_its_disguise(first, second, copies):
    assert known_after(listing(0, B, first), listing(1, A, second))["name_copies"] == copies


def test_a_coin_with_the_same_name_and_symbol_counts_once():
    names = [
        (B, "Otter", "OT"),
        (C, "Seal", "OT"),
        (BUYER, "Otter", ""),
        (CREATOR, "Seal", ""),
        (A, "Otter", "OT"),
    ]
    listings = (listing(0, mint, name, symbol=Untrusted(symbol)) for mint, name, symbol in names)
    assert known_after(*listings)["name_copies"] == 3


@pytest.mark.parametrize(("after_s", "count"), [(DAY_S - 1, 1), (DAY_S, 0)])
def test_a_coin_is_remembered_for_a_day(after_s, count):
    known = known_after(listing(0, B, creator=CREATOR), listing(after_s, A, creator=CREATOR))
    assert (known["creator_launches"], known["name_copies"]) == (count, count)


def test_a_coin_that_is_listed_again_counts_neither_itself_nor_later_ones():
    order = [(0, A), (1, B), (2, B), (7_200, A)]
    known = known_after(*(listing(seconds, mint, creator=CREATOR) for seconds, mint in order))
    assert (known["creator_launches"], known["name_copies"]) == (0, 0)


def test_a_flood_of_launches_is_kept_in_bounds(monkeypatch):
    monkeypatch.setattr(memory, "MAX_REMEMBERED", 10)
    kept = memory.Memory()
    for number in range(100):
        kept.apply(listing(number, f"mint {number}", f"name {number}", creator=CREATOR))
    assert (len(kept.coins), kept.coins["mint 99"].past.launches) == (10, 9)
    assert (len(kept._names), sum(map(len, kept._launches.values()))) == (10, 1)


def next_coin_after(events):
    core = watcher()
    first_buy = structs.replace(sized((CREATOR, 1))[0], t=9_000, mint=B)
    for event in (LAUNCH, *events, Listing(9_000, B, creator=CREATOR, launch=True), first_buy):
        core.step(event)
    return core.state.coins[B]


@pytest.mark.parametrize(
    ("sold_pct", "hole", "dumps", "refusal"),
    [
        (3, None, 0, None),
        (4, None, 1, "max_creator_dumps"),
        (1, ("sell", 2), 0, None),
        (1, ("sell", 3), 1, "unknown_creator_dumps"),
        (4, ("buy", 1), 1, "unknown_creator_dumps"),
    ],
)
def test_a_dump_is_a_sale_of_everything_and_a_hole_may_hide_one(sold_pct, hole, dumps, refusal):
    *bought, sale = sized((CREATOR, 4), (BUYER, 9), (CREATOR, -sold_pct))
    holes = [Hole(sale.t, A, hole[0], hole[1] * PERCENT)] if hole else []
    coin = next_coin_after([*bought, *holes, sale])
    assert all_facts(coin, 9_000)["creator_dumps"] == dumps
    assert Gates(Entry(max_creator_dumps=0, unknown="allow")).failed(coin, 9_000) == refusal


def test_a_feed_without_wallets_cannot_say_that_a_creator_kept_its_coins():
    known = known_after(Listing(0, B, creator=CREATOR, launch=True), LAUNCH, *sized((None, 4)))
    assert (known["creator_launches"], known.get("creator_dumps")) == (1, None)
