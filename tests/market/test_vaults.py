"""Where a pool's price comes from: its accounts on the chain, or else DexScreener's cache."""

from base64 import b64decode
from struct import iter_unpack, pack

import pytest
from based58 import b58decode

from dexterm.core.events import Listing, Trade, Unpriced
from dexterm.market import pumpswap, quotes
from dexterm.market.lookups import Lookups
from dexterm.market.pumpswap import MintAccount
from dexterm_fakes.market import FakeMarket, Quirks
from dexterm_fakes.market.ledger import PUMP, WRAPPED_SOL, derived
from tests.market.scene import MINT, SOL, address, launch, load, migration, pooled, running, trade, until

KEY, OTHER = b58decode(MINT.encode()), b"\7" * 32
OPENER = b58decode(derived(PUMP, b"pool-authority", KEY).encode())
USUAL = MintAccount(10**15, 6)


def pool(opener=OPENER, quote=WRAPPED_SOL, creator=OTHER, mayhem=False, virtual=0, owed=(0, 0)):
    head = bytes.fromhex("f19a6d0411b16dbc") + b"\xfe\0\0" + opener + KEY + b58decode(quote.encode())
    modes = bytes([mayhem, False]) + virtual.to_bytes(16, "little", signed=True)
    return head + OTHER * 3 + bytes(8) + creator + modes + bytes(10) + pack("<QQ", *owed) + bytes(14)


@pytest.mark.parametrize(
    ("account", "mint", "expected"),
    [
        (pool(), USUAL, (80 * SOL, 80 * SOL, 95, 30)),
        (pool(virtual=17 * SOL), USUAL, (97 * SOL, 80 * SOL, 25, 95)),
        (pool(virtual=-3 * SOL, owed=(SOL, 2 * SOL)), USUAL, (77 * SOL, 77 * SOL, 95, 30)),
        (pool(virtual=17 * SOL), MintAccount(8 * 10**14, 6), (97 * SOL, 80 * SOL, 95, 30)),
        (pool(mayhem=True), MintAccount(2 * 10**15, 6), (80 * SOL, 80 * SOL, 95, 30)),
        (pool(opener=OTHER), USUAL, (80 * SOL, 80 * SOL, 30, 0)),
        (pool(virtual=17 * SOL)[:211], USUAL, (80 * SOL, 80 * SOL, 95, 0)),
    ],
    ids=["plain", "boosted", "fees waiting", "burnt", "mayhem", "a stranger's", "the first layout"],
)
def test_a_pools_price_payable_sol_and_rates(account, mint, expected):
    quote = quotes.from_chain(pumpswap.read_pool(account), mint, 80 * SOL, 200 * 10**12, 0)
    assert (quote.sol, quote.real_sol, quote.fee_bps, quote.creator_fee_bps) == expected
    assert (quote.mint, quote.tokens, quote.delay_ms) == (MINT, 200 * 10**12, 0)


def test_a_unit_is_a_millionth_of_a_token_whatever_its_decimals():
    assert (
        quotes.from_chain(pumpswap.read_pool(pool()), MintAccount(10**18, 9), SOL, 5 * 10**9, 0).tokens == 5e6
    )


@pytest.mark.parametrize("account", [pool(quote=address("usdc")), pool()[:210], bytes(301), b""])
def test_only_a_whole_sol_pool_is_read(account):
    assert pumpswap.read_pool(account) is None


def test_the_tiers_are_those_of_the_real_fee_account(real_data):
    data = b64decode(load(real_data / "rpc/pumpswap_fee_config_2026-09-08.json")["data_base64"])
    tiers = list(iter_unpack("<Q8xQQQ", data[69 : 69 + 40 * data[65]]))
    assert len(tiers) == 25
    for cap, pools, protocols, creators in tiers:
        assert pumpswap.tier(cap) == (pools + protocols, creators)
        assert cap == 0 or pumpswap.tier(cap - 1) != pumpswap.tier(cap)


@pytest.mark.parametrize("watch", [[MINT], []], ids=["held", "a candidate"])
async def test_a_pumpswap_pool_is_priced_from_the_chain_while_dexscreener_lags(watch):
    with FakeMarket(quirks=Quirks(cached_s=600)) as market:
        market.push(pooled(100))
        async with running(market.urls, ["dex"], watch) as heard:
            await heard.next(Trade, delay_ms=0)
            market.push(pooled(25, real_sol=8 * SOL))
            quote = await heard.next(Trade, sol=25 * SOL, real_sol=8 * SOL, delay_ms=0)
            asked = len(market.requests)
            await until(lambda: len(market.requests) > asked + 20)
    assert heard.of(Trade)[-1] == quote


async def test_a_graduate_is_priced_before_dexscreener_knows_its_pool(market):
    market.fault("dexscreener", "stall")
    async with running(market.urls, watch=[MINT], lookup_timeout_s=600) as heard:
        await until(lambda: market.subscribers)
        market.push(launch(), trade(114), migration(), pooled(80))
        await heard.next(Trade, venue="dex", sol=80 * SOL, delay_ms=0)


async def test_dexscreener_takes_over_from_a_failing_node_and_its_quotes_say_how_old_they_may_be(market):
    market.push(pooled(100))
    async with running(market.urls, watch=[MINT], chain_trusted_s=0.1) as heard:
        await heard.next(Trade, delay_ms=0)
        market.fault("rpc", "refuse")
        market.push(pooled(70))
        await heard.next(Trade, sol=70 * SOL, delay_ms=30_000)


async def test_an_unchanged_quote_is_repeated_for_a_waiting_order_unless_it_leapt(market):
    market.push(pooled(100, dex="raydium"))
    async with running(market.urls, watch=[MINT], watched_repeat_s=0) as heard:
        await until(lambda: len(heard.of(Trade, sol=100 * SOL, delay_ms=30_000)) > 2)
        market.fault("dexscreener", "absurd", times=3)
        leap = await heard.next(Trade, sol=50_000 * SOL)
        await until(lambda: heard.of(Trade)[-1] != leap)
    assert heard.of(Trade, sol=50_000 * SOL) == [leap]


@pytest.mark.parametrize("dex", ["pumpswap", "raydium"])
async def test_a_coin_that_no_service_lists_has_no_price_until_one_does(market, dex):
    market.push(pooled(100, dex=dex))
    async with running(market.urls, watch=[MINT]) as heard:
        await heard.next(Trade)
        market.delist(MINT)
        lost = await heard.next(Unpriced, mint=MINT)
        market.push(pooled(100, dex=dex))
        await until(lambda: any(type(event) is Trade for event in heard[heard.index(lost) :]))
    assert heard.of(Unpriced) == [lost]


async def test_a_coin_that_is_no_longer_followed_has_no_price(market):
    market.push(pooled(100))
    async with running(market.urls, watch=[MINT]) as heard:
        await heard.next(Trade)
        heard.feed.watch([])
        await heard.next(Unpriced, mint=MINT)


async def test_listings_carry_what_the_look_ups_say_of_a_pair_and_of_a_promoted_launch(market, monkeypatch):
    young, profiles = address("young"), Lookups.profiles

    async def once_it_has_launched(lookups):  # an earlier answer would stay in the cache for a minute
        await until(lambda: heard.of(Listing, mint=young))
        return await profiles(lookups)

    monkeypatch.setattr(Lookups, "profiles", once_it_has_launched)
    market.push({"kind": "listing", "t": 0, "mint": MINT, "description": "An old otter."}, pooled(100))
    async with running(market.urls, ["curve", "dex"], profiles_s=0.02) as heard:
        await until(lambda: market.subscribers)
        market.push(launch(young) | {"description": "A young otter.", "supply": 7}, trade(31, young))
        await until(lambda: {each.mint for each in heard.of(Listing) if each.description} == {MINT, young})
    old, new = heard.of(Listing, mint=MINT)[-1], heard.of(Listing, mint=young)[-1]
    assert (old.description.raw, old.links[0].raw) == ("An old otter.", f"https://coin.invalid/{MINT}")
    assert (new.description.raw, new.links[0].raw) == ("A young otter.", "https://social.invalid/OTR")
    assert (new.supply, new.launch) == (7, False)
