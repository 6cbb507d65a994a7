"""DEX pairs in the feed."""

import pytest

from dexterm.core.coin import Coin
from dexterm.core.events import Gap, Listing, Lookup, Trade
from dexterm.tape.format import decoder, encode
from dexterm_fakes.market import FakeMarket, simulate
from tests.market.scene import MINT, SOL, address, answering, launch, migration, pooled, running, trade, until

WRAPPED_SOL = "So11111111111111111111111111111111111111112"


def pair(name, sol, tokens=1e8, dex="raydium", quote=WRAPPED_SOL, **fields):
    return {
        "chainId": "solana",
        "dexId": dex,
        "pairAddress": address(name),
        "baseToken": {"address": MINT},
        "quoteToken": {"address": quote},
        "priceNative": str(sol / tokens),
        "liquidity": {"usd": sol * 300, "base": tokens, "quote": sol},
    } | fields


async def polled(market, times):
    def count():
        return sum(service == "dexscreener" for service, _ in list(market.requests))

    before = count()
    await until(lambda: count() >= before + times)


async def test_a_trending_pair_is_listed_priced_and_looked_up_without_the_stream(market):
    facts = {"momentum_pct": 12.5, "buy_ratio": 1.5, "holders": 900, "creator_pct": 2.0, "authorities": 1}
    day_old = {"kind": "listing", "t": 86_400_000, "born_ms": 0, "mint": MINT, "name": "Otter"}
    market.push(day_old, pooled(500), {"kind": "lookup", "t": 0, "mint": MINT, "top10_pct": 25, **facts})
    market.push(trade(40, address("still on its curve")))
    async with running(market.urls, ["dex"]) as heard:
        await heard.next(Lookup, mint=MINT, top10_pct=25, **facts)
    listing, quote, first = heard[:3]
    assert (listing.name.raw, listing.supply) == ("Otter", 10**15)
    assert listing.t - listing.born_ms == pytest.approx(86_400_000, abs=15_000)
    assert (quote.venue, quote.sol, quote.fee_bps + quote.creator_fee_bps) == ("dex", 500 * SOL, 110)
    assert (first.holders, first.authorities) == (None, None)
    assert {event.mint for event in heard} == {MINT}
    assert "stream" not in dict(market.requests)


async def test_the_simulators_established_pairs_are_found_by_the_first_request():
    with FakeMarket(simulate(1, 60, pairs=3)) as market:
        async with running(market.urls, ["dex"], discover_s=600) as heard:
            await until(lambda: len({quote.mint for quote in heard.of(Trade, venue="dex")}) == 3)
    assert all(listing.t - listing.born_ms > 3_600_000 for listing in heard.of(Listing))


async def test_a_graduate_becomes_a_candidate_and_keeps_its_launchs_age(market):
    async with running(market.urls, ["curve", "dex"]) as heard:
        await until(lambda: market.subscribers)
        market.push(launch(), trade(114), migration(), pooled(80))
        await heard.next(Trade, venue="dex")
    assert len(heard.of(Listing, launch=True)) == 1
    assert {listing.born_ms for listing in heard.of(Listing)} == {None}


async def test_an_absurd_quote_is_not_confirmed_by_its_cached_echo(market):
    market.push(pooled(100, dex="raydium"))
    async with running(market.urls, watch=[MINT]) as heard:
        await heard.next(Trade)
        market.fault("dexscreener", "absurd", times=3)
        await polled(market, 6)
    coin = Coin(MINT, 0, 60_000)
    assert [(quote.sol // SOL, coin.absorb(quote)) for quote in heard.of(Trade)] == [
        (100, True),
        (50_000, False),
        (100, True),
    ]


@pytest.mark.parametrize("fault", ["refuse", "garbage", "drop", "stall"])
async def test_a_failing_price_service_is_a_gap_and_the_price_is_sent_again_after_it(market, fault):
    market.push(pooled(100, dex="raydium"))
    async with running(market.urls, watch=[MINT], lookup_timeout_s=0.3 if fault == "stall" else 10) as heard:
        await heard.next(Trade)
        market.fault("dexscreener", fault)
        assert "DexScreener" in (await heard.next(Gap, venue="dex", open=True)).cause
        market.heal()
        await until(lambda: len(heard.of(Trade)) == 2)
    assert [type(event) for event in heard if type(event) in (Gap, Trade)] == [Trade, Gap, Gap, Trade]


async def test_a_run_that_can_find_no_pairs_says_why(market):
    market.fault("geckoterminal", "refuse")
    async with running(market.urls, ["dex"]) as heard:
        await heard.next(Gap, venue="dex", open=True, cause="GeckoTerminal answered HTTP 503.")


async def test_a_held_pair_is_priced_with_the_rpc_node_down(market):
    market.push(pooled(100))
    market.fault("rpc", "refuse")
    async with running(market.urls, ["dex"], [MINT]) as heard:
        await heard.next(Trade, sol=100 * SOL)


async def test_a_pair_just_bought_keeps_its_prices_while_the_rpc_node_stalls(market):
    market.push(pooled(100))
    market.fault("rpc", "stall")
    async with running(market.urls, ["dex"], silence_s=600) as heard:
        await heard.next(Trade)
        heard.feed.watch([MINT])
        await until(lambda: "rpc" in dict(market.requests))
        market.push(pooled(70))
        await heard.next(Trade, sol=70 * SOL)


async def test_a_position_stays_in_its_own_sol_pool_when_others_are_deeper(market):
    pairs = [
        pair("concentrated", 900, labels=["CLMM"]),
        pair("usdc", 800, quote=address("usdc")),
        pair("own", 50),
    ]
    async with answering(lambda path: pairs[:1] if "/tokens/v1" in path else pairs) as other:
        urls = market.urls | {"dexscreener_url": other["dexscreener_url"]}
        async with running(urls, watch=[MINT]) as heard:
            await heard.next(Trade)
            pairs[:] = [pair("newer", 700), pair("own", 45)]
            await until(lambda: len(heard.of(Trade)) == 2)
    assert [(quote.sol, quote.fee_bps) for quote in heard.of(Trade)] == [(50 * SOL, 30), (45 * SOL, 30)]


async def test_a_pool_opened_for_a_coin_still_on_its_curve_does_not_price_it(market):
    market.push(launch(), trade(40))
    async with answering(lambda path: [pair("decoy", 900)]) as other:
        urls = market.urls | {"dexscreener_url": other["dexscreener_url"]}
        async with running(urls, watch=[MINT]) as heard:
            await heard.next(Lookup)
    assert [quote.venue for quote in heard.of(Trade)] == ["curve"]


@pytest.mark.parametrize(
    ("answer", "lamports"),
    [
        (pair("drained", 2, dex="pumpswap", priceNative="0.00001"), 2 * SOL),
        (pair("emptied", 50, liquidity={"base": 0, "quote": 0}), 1),
    ],
    ids=["500 times too high", "emptied"],
)
async def test_a_price_that_the_pool_cannot_pay_is_not_believed(market, answer, lamports):
    async with answering(lambda path: [answer]) as other:
        urls = market.urls | {"dexscreener_url": other["dexscreener_url"]}
        async with running(urls, watch=[MINT]) as heard:
            assert (await heard.next(Trade)).sol == lamports


async def test_a_held_coin_that_is_minted_without_end_is_still_priced_in_lines_that_read_back(market):
    flooded = pair("own", 50, tokens=1e14, fdv=1e15, priceUsd="1", pairCreatedAt=10**15)
    async with answering(lambda path: [flooded]) as other:
        urls = market.urls | {"dexscreener_url": other["dexscreener_url"]}
        async with running(urls, watch=[MINT]) as heard:
            listing, quote = await heard.next(Listing, born_ms=None), await heard.next(Trade)
    assert quote.sol / quote.tokens == pytest.approx(50 * SOL / 1e20, abs=0, rel=1e-6)
    assert decoder(list[Listing | Trade]).decode(encode([listing, quote])) == [listing, quote]


async def test_a_coin_with_more_units_than_a_tape_can_hold_is_no_candidate(market):
    usual = address("usual")
    market.push(
        {"kind": "listing", "t": 0, "mint": MINT, "supply": 88 * 10**18}, pooled(100), pooled(90, usual)
    )
    async with running(market.urls, ["dex"]) as heard:
        await heard.next(Trade)
        await polled(market, 2)
    assert {event.mint for event in heard} == {usual}


async def test_watched_coins_with_no_usable_pool_take_turns_and_leave_requests_for_a_position(market):
    others, asked = [address(number) for number in range(9)], []
    in_usdc = [pair(mint, 50, quote=address("usdc"), baseToken={"address": mint}) for mint in others]
    async with answering(lambda path: asked.append(path) or [pair("own", 50), *in_usdc]) as other:
        urls = market.urls | {"dexscreener_url": other["dexscreener_url"]}
        async with running(urls, watch=[MINT, *others], report_s=600):
            await until(lambda: {path.rpartition("/")[2] for path in asked} >= set(others))
    assert "sss" not in "".join("s" if "/token-pairs/" in path else "-" for path in asked)
