"""Each fact beside a plain count, on real trades and on a simulated market, whole and with holes."""

from collections import Counter, defaultdict
from functools import cache
from random import Random

import pytest
from msgspec import structs

from dexterm.core.book import Book
from dexterm.core.chain import Chain
from dexterm.core.events import Gap, Hole, Listing, MarketEvent, Migration, Tick, Trade
from dexterm.core.facts import ALL_FACTS, FACTS, all_facts, facts
from dexterm.core.group import Group
from dexterm.core.machine import Core
from dexterm.core.records import Record
from dexterm.core.state import Rules, State
from dexterm.core.strategy import Bounds, Entry, RunnerCaps, Strategy
from dexterm.tape.format import decoder, encode, plain
from dexterm.tape.market import open_market
from dexterm_fakes.market import simulate
from dexterm_fakes.market.traits import TRAITS
from tests.core import plain_count
from tests.core.test_holes import PERCENT, trades
from tests.scripted import BUYER, CREATOR, SOL, A, B, C, at, listing, quote, run

WINDOW_S = 20


@cache
def simulated():
    lines = simulate(4, 200, launches_per_min=20, hostile_share=0, traits={**TRAITS, "serial": 0.6})
    return [decoder(MarketEvent).decode(encode(line)) for line in lines]


def lists_for(events):
    """The wallets that trade most, dealt in turn."""
    counts = Counter(event.wallet for event in events if type(event) is Trade and event.wallet)
    busiest = [wallet for wallet, _ in counts.most_common(200)]
    return {"follow": busiest[::2], "avoid": busiest[1::2]}


def watcher(**strategy):
    return Core(Rules(Strategy(**strategy), RunnerCaps(), slots=0), Book(SOL))


def beside_the_plain_count(truth, heard, every):
    """At some curve trades that were heard: the coin, the time, and the plain count of the true market."""
    wallets = lists_for(truth)
    core = watcher(wallets=wallets, entry={"window_s": WINDOW_S})
    lines = [plain(event) for event in truth if type(event) in (Listing, Trade)]
    listings = {line["mint"]: line for line in lines if line["kind"] == "listing"}
    own, places = defaultdict(list), {}
    for trade in (event for event in truth if type(event) is Trade):
        own[trade.mint].append(plain(trade))
        places[id(trade)] = len(own[trade.mint])
    before_launch = cache(lambda mint: plain_count.before_launch(lines, mint))
    for number, event in enumerate(heard):
        core.step(event)
        if number % every or type(event) is not Trade or event.venue != "curve":
            continue
        if (launch := listings[event.mint]).get("launch"):
            so_far = own[event.mint][: places[id(event)]]
            counted = plain_count.own_facts(launch, so_far, WINDOW_S * 1000, *map(set, wallets.values()))
            yield core.state.coins[event.mint], event.t, counted | before_launch(event.mint)


def test_every_fact_equals_a_plain_count_on_a_simulated_market():
    values = defaultdict(set)
    for coin, now_ms, counted in beside_the_plain_count(simulated(), simulated(), every=7):
        assert all_facts(coin, now_ms) == pytest.approx(counted, abs=1e-9)
        for name, value in counted.items():
            values[name].add(value)
    assert {name for name in ALL_FACTS if len(values[name] - {None}) < 2} == {"authorities"}


@pytest.mark.parametrize(
    ("file", "never_told"),
    [("pump_trades_exact_2025-09", {"name_copies"}), ("pump_trades_2025-02", {"bundled_pct"})],
)
def test_every_fact_equals_a_plain_count_on_real_trades(real_data, file, never_told):
    events = list(open_market(real_data / f"trades/{file}.csv.gz").events())
    compared = Counter()
    for coin, now_ms, counted in beside_the_plain_count(events, events, every=5):
        if coin.unseen is None and coin.balances is not None:  # no trade or transfer is missing
            assert all_facts(coin, now_ms) == pytest.approx(counted, abs=1e-6)
            compared.update(name for name, value in counted.items() if value is not None)
    assert {name for name in ALL_FACTS if compared[name] < 30} == never_told


def with_holes(events, seed):
    """One trade in eight is lost, but never two of a coin's in a row, nor its last on the curve."""
    dice, chains, lost_last = Random(seed), defaultdict(lambda: Chain(launched=True)), set()
    left = Counter(event.mint for event in events if type(event) is Trade and event.venue == "curve")
    for event in events:
        if type(event) is not Trade or event.venue != "curve":
            yield event
            continue
        left[event.mint] -= 1
        if event.mint not in lost_last and left[event.mint] and dice.random() < 1 / 8:
            lost_last.add(event.mint)
        else:
            lost_last.discard(event.mint)
            yield from chains[event.mint].follow(event)


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30))])
def test_under_holes_the_true_value_lies_in_each_span(seed):
    mayhem = {event.mint for event in simulated() if type(event) is Listing and event.mayhem}
    truth = [event for event in simulated() if event.mint not in mayhem]
    # A seller is told by the size of its sale, and another coin's hole shows only at that coin's next trade.
    spanned = {name for name, fact in FACTS.items() if fact.span} - {"creator_sells", "creator_dumps"}
    open_spans = set()
    for coin, now_ms, counted in beside_the_plain_count(truth, with_holes(truth, seed), every=3):
        for name in ("off_peak_pct", "curve_pct", "creator_launches", "name_copies"):
            assert ALL_FACTS[name].read(coin, now_ms) == pytest.approx(counted[name], abs=1e-4), name
        for name in spanned:
            if ends := FACTS[name].span(coin, now_ms):
                assert ends[0] - 1e-4 <= counted[name] <= ends[1] + 1e-4, name
                if ends[0] < ends[1]:
                    open_spans.add(name)
    assert open_spans == spanned


def test_cutting_a_market_short_changes_no_earlier_fact_or_decision():
    events = simulated()[:2_500]
    entry = {"min_buyers": 4, "max_snipers_pct": 9, "max_creator_launches": 1, "max_name_copies": 0}
    strategy = {"entry": entry, "prefer": {"min_volume_sol": 3, "max_off_peak_pct": 10}}
    whole = run(events, **strategy)
    assert len(whole.buys) > 1 and {"max_creator_launches", "max_name_copies"} <= set(whole.reasons)
    for cut in (events[600].t, events[1_500].t):
        short = run([event for event in events if event.t < cut], **strategy)
        last_ms = max(line.t for line in short.lines if type(line) is Trade)
        earlier = [
            [line for line in each.lines if isinstance(line, Record) and line.t < last_ms]
            for each in (short, whole)
        ]
        assert earlier[0] == earlier[1] != []


def test_a_checkpoint_carries_every_fact():
    events, wallets = simulated()[:1_500], lists_for(simulated())
    first = watcher(wallets=wallets)
    for event in events[:1_000]:
        first.step(event)
    second = Core(first.rules, Book(SOL), decoder(State).decode(encode(first.state)))
    second.memory = type(first.memory)(first.memory.coins.values())
    for event in events[1_000:]:
        known = []
        for core in (first, second):
            core.step(event)
            known.append(all_facts(core.state.coins[event.mint], event.t))
        assert known[0] == known[1]


def known_after(*events, **strategy):
    core = watcher(**strategy)
    for event in events:
        core.step(event)
    return {
        name: value for name, value in all_facts(core.state.coins[A], event.t).items() if value is not None
    }


def sized(*steps, **more):
    return [structs.replace(trade, lamports=SOL, **more) for trade in trades(*steps)]


LAUNCH = Listing(0, A, creator=CREATOR, launch=True, slot=7)
LISTS = {"follow": [BUYER], "avoid": [B]}


def test_bare_prices_tell_nothing_of_wallets_or_volume():
    launch = listing(0, creator=CREATOR, launch=True, slot=7)
    known = known_after(launch, quote(1, 80), quote(100, 60), wallets=LISTS)
    assert known.keys() == {
        *("age_s", "market_cap_sol", "liquidity_sol", "momentum_pct", "authorities", "curve_pct"),
        *("off_peak_pct", "creator_launches", "creator_dumps", "name_copies"),
    }
    assert known["off_peak_pct"] == pytest.approx(25)
    assert "off_peak_pct" not in known_after(quote(1, 80))


def test_a_coin_met_in_mid_life_has_a_volume_only_after_a_whole_window():
    made = sized((B, 1), (C, 1), (B, 1), (C, -1))
    assert not {"volume_sol", "buyers"} & known_after(*made[:2], entry={"window_s": 2}).keys()
    known = known_after(*made, entry={"window_s": 2}, wallets=LISTS)
    assert (known["volume_sol"], known["buyers"]) == (2, 1)
    assert not {"snipers_pct", "bundled_pct", "followed", "avoided_pct", "creator_launches"} & known.keys()


def test_a_gap_hides_the_counts_until_the_reserves_vouch_for_them():
    first, second = sized((CREATOR, 4), (BUYER, 2), slot=7)
    counted = {"volume_sol", "buyers", "snipers_pct", "bundled_pct", "followed", "avoided_pct"}
    gap = [Gap(0, "curve", True), Gap(500, "curve", False)]
    assert not counted & known_after(LAUNCH, first, *gap, wallets=LISTS).keys()
    known = known_after(LAUNCH, first, *gap, second, wallets=LISTS)
    assert {name: known[name] for name in counted} == dict.fromkeys(counted, 2) | {
        "followed": 1,
        "avoided_pct": 0,
    }


def test_a_graduate_keeps_its_bundle_and_an_old_pair_has_no_curve():
    first, second, third = sized((CREATOR, 4), (BUYER, 2), (B, 1), slot=7)
    on_dex = Trade(9_000, A, 85 * SOL, 2 * 10**14, venue="dex")
    known = known_after(LAUNCH, first, second, structs.replace(third, slot=8), Migration(5_000, A), on_dex)
    assert (known["curve_pct"], known["bundled_pct"], known.get("snipers_pct")) == (100, 2, None)
    assert "curve_pct" not in known_after(on_dex)


def test_a_coin_that_everyone_sold_has_no_holders():
    known = known_after(LAUNCH, *sized((CREATOR, 4), (CREATOR, -4)))
    assert (known["holders"], known["top10_pct"], known["creator_pct"]) == (0, 0, 0)


def test_a_followed_wallets_sale_is_noticed_even_in_a_hole():
    *bought, sale, other = sized((CREATOR, 4), (BUYER, 3), (BUYER, -3), (C, 1))
    for last, sold_ms in (([], None), ([sale], 2_000), ([Hole(3_000, A, "sell", 3 * PERCENT), other], 3_000)):
        core = watcher(wallets=LISTS)
        for event in (LAUNCH, *bought, *last):
            core.step(event)
        assert core.state.coins[A].followed_sold_ms == sold_ms


@pytest.mark.parametrize(("count", "units"), [(1, 20), (10, 155), (12, 177), (30, 210)])
def test_the_largest_of_a_group_are_never_understated(count, units):
    group = Group()
    assert group.largest(count) == 0
    for balance in range(1, 21):
        group.put(f"wallet {balance}", balance)
    assert group.largest(count) == units >= sum(range(20, max(0, 20 - count), -1))


def test_unread_trades_are_let_go_every_minute():
    core = watcher()
    for event in (listing(0, launch=True), *sized((B, 1), (C, 1), t=at(1))):
        core.step(event)
    flow = core.state.coins[A].flow
    assert len(flow.waiting) == 2
    core.step(Tick(at(130)))
    assert flow.waiting == []


def test_old_trades_are_let_go():
    core = watcher()
    read, unread = sized((B, 1), (C, 1), t=at(1))
    for event in (listing(0, launch=True), read):
        core.step(event)
    assert facts(core.state.coins[A], at(1))["buyers"] == 1
    for event in (unread, Tick(at(400))):
        core.step(event)
    flow = core.state.coins[A].flow
    assert (flow.bought_ms, flow.buy_times, flow.lamports.times, flow.waiting) == ({}, [], [], [])
    assert facts(core.state.coins[A], at(400))["volume_sol"] == 0


def test_a_fact_made_from_text_is_only_a_ceiling_and_reaches_no_decision():
    assert [field for field in Entry.model_fields if "name_copies" in field] == ["max_name_copies"]
    assert not [field for field in Bounds.model_fields if "name_copies" in field]
    market = [listing(0, B), listing(1, A), quote(2, 50)]
    copied, fresh = run(market), run(market[1:])
    assert "name_copies" not in facts(copied.core.state.coins[A], at(2))
    assert [ask.card for ask in copied.asks] == [ask.card for ask in fresh.asks] != []
    assert run(market, entry={"max_name_copies": 0}).reasons.count("max_name_copies") == 1


def test_a_quote_that_agrees_with_the_last_trade_leaves_the_buy_ratio_known():
    core, seen = watcher(), trades((B, 1), (C, 1), (B, 1), (C, -1))
    for event in (listing(0, launch=True), *(structs.replace(each, t=at(1)) for each in seen)):
        core.step(event)
    core.step(Trade(at(2), A, seen[-1].sol, seen[-1].tokens))
    assert facts(core.state.coins[A], at(2))["buy_ratio"] == 2  # counted from the first trade's mark
    core.step(quote(3, 31))
    assert facts(core.state.coins[A], at(3))["buy_ratio"] is None


def test_a_quiet_coins_facts_do_not_change_when_old_prices_are_dropped():
    core = watcher()
    for event in (
        listing(0, launch=True),
        *(structs.replace(each, t=at(1)) for each in trades((B, 1), (C, 1))),
    ):
        core.step(event)
    coin = core.state.coins[A]
    before = all_facts(coin, at(400))
    coin.forget(at(400))
    assert all_facts(coin, at(400)) == before and before["buy_ratio"] == 0
