"""Missing trades: how they are found as trades arrive, and what they leave in doubt."""

import pytest
from msgspec import structs

from dexterm.core.chain import Chain
from dexterm.core.coin import Coin
from dexterm.core.events import Gap, Hole, Listing, Trade
from dexterm.core.facts import facts
from dexterm.core.gates import Gates
from dexterm.core.strategy import Entry
from tests.scripted import BUYER, CREATOR, A, B, C

PERCENT = 10**13


def trades(*steps):
    """Each step is a wallet and the share of the supply that it buys, or sells if negative."""
    tokens, made = 1_073 * 10**12, []
    for second, (wallet, percent) in enumerate(steps):
        units = round(percent * PERCENT)
        tokens -= units
        side = "buy" if units > 0 else "sell"
        made.append(Trade(second * 1000, A, 3219 * 10**22 // tokens, tokens, side, None, abs(units), wallet))
    return made


def coin_after(events):
    coin = Coin(A, 0, 60_000)
    coin.describe(Listing(0, A, creator=CREATOR, launch=True))
    for event in events:
        {Trade: coin.absorb, Hole: coin.miss, Gap: coin.cross}[type(event)](event)
    return coin


def missing(step):
    """The creator holds 4%, two others 10% and 1.7%, and the trade after the lost one buys 1% more."""
    made, chain = trades((CREATOR, 4), (BUYER, 10), (B, 1.7), step, (C, 1)), Chain(launched=True)
    return coin_after(event for trade in made[:3] + made[4:] for event in chain.follow(trade))


def test_the_chain_drops_repeats_and_late_trades_and_sizes_holes():
    first, second, third, fourth = trades((CREATOR, 4), (BUYER, 2), (B, 1), (BUYER, -2))
    chain = Chain(launched=True)
    heard = [chain.follow(trade) for trade in (first, first, third, second, fourth)]
    assert heard == [[first], [], [Hole(third.t, A, "buy", 2 * PERCENT), third], [], [fourth]]


def test_the_same_trade_made_again_is_told_from_a_repeat_by_its_signature():
    buy, sale, again = trades((BUYER, 2), (BUYER, -2), (BUYER, 2))
    chain = Chain(launched=True)
    heard = [chain.follow(*each) for each in ((buy, "a"), (sale, "b"), (again, "a"), (again, "c"))]
    assert heard == [[buy], [sale], [], [again]]


def test_a_trade_from_an_earlier_slot_is_stale():
    first, _, third = trades((CREATOR, 4), (BUYER, 2), (B, 1))
    chain = Chain()
    chain.follow(structs.replace(third, slot=9))
    assert chain.follow(structs.replace(first, slot=7)) == []


@pytest.mark.parametrize(
    ("lost", "gates", "reason"),
    [
        (("F" * 40, 3), {"min_holders": 4, "max_top10_pct": 20, "max_creator_pct": 7}, None),
        (("F" * 40, 3), {"max_creator_sells": 0}, None),
        (("F" * 40, 3), {"min_holders": 5}, "unknown_holders"),
        (("F" * 40, 3), {"min_holders": 6}, "min_holders"),
        (("F" * 40, 3), {"max_top10_pct": 19}, "unknown_top10_pct"),
        (("F" * 40, 3), {"max_creator_pct": 6}, "unknown_creator_pct"),
        ((B, -1.7), {"max_creator_sells": 0, "min_holders": 3}, None),
        ((B, -1.7), {"min_holders": 4}, "unknown_holders"),
        ((BUYER, -7), {"max_creator_sells": 0}, None),
        ((CREATOR, -4), {"max_creator_sells": 0}, "max_creator_sells"),
        ((CREATOR, -4), {"max_creator_sells": 1}, None),
        ((CREATOR, -1.3), {"max_creator_sells": 0}, "unknown_creator_sells"),
        ((CREATOR, -1.3), {"max_creator_sells": 0, "unknown": "allow"}, "unknown_creator_sells"),
    ],
)
def test_a_gate_passes_only_if_it_holds_whoever_made_the_missing_trade(lost, gates, reason):
    assert Gates(Entry(**gates)).failed(missing(lost), 5_000) == reason


@pytest.mark.parametrize(
    ("gap_s", "lost", "holders"), [(1, False, 3), (600, False, 3), (1, True, 2), (600, True, None)]
)
def test_counts_outlast_a_gap_if_the_reserves_show_what_was_missed(gap_s, lost, holders):
    first, *later = trades((CREATOR, 4), (BUYER, 10), (B, 2))
    gap = [Gap(0, "curve", True), Gap(gap_s * 1000, "curve", False)]
    assert facts(coin_after([first, *gap]), 0)["holders"] is None, "nothing has shown it yet"
    later = [structs.replace(trade, t=trade.t + gap_s * 1000) for trade in later[lost:]]
    assert facts(coin_after([first, *gap, *later]), later[-1].t)["holders"] == holders


def test_a_net_buy_may_hide_the_creators_sale_and_any_number_of_buyers():
    made = trades((CREATOR, 4), (CREATOR, -4), (BUYER, 3), (B, 3), (C, 1))
    first, last = (structs.replace(trade, lamports=10**9) for trade in (made[0], made[-1]))
    coin = coin_after([first, Hole(last.t, A, "buy", 2 * PERCENT), last])
    assert facts(coin, 5_000)["creator_sells"] is None
    for gate, fact in (({"max_buyers": 3}, "buyers"), ({"max_volume_sol": 4}, "volume_sol")):
        assert Gates(Entry(**gate)).failed(coin, 5_000) == f"unknown_{fact}"
        assert Gates(Entry(**gate)).failed(coin, 65_000) is None, "the hole has left the window"


def test_the_top_ten_follow_sales():
    crowd = [(letter * 40, 1) for letter in "GHJKLMNPQRST"]
    coin = coin_after(trades((CREATOR, 4), (BUYER, 10), *crowd, (BUYER, -9.5)))
    assert facts(coin, 20_000)["top10_pct"] == 13


def test_the_creators_sale_is_noticed_however_long_the_gap():
    first, _, last = trades((CREATOR, 4), (CREATOR, -4), (B, 2))
    gap = [Gap(0, "curve", True), Gap(600_000, "curve", False)]
    known = facts(coin_after([first, *gap, structs.replace(last, t=600_000)]), 600_000)
    assert (known["creator_sells"], known["holders"]) == (1, None)
