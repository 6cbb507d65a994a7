import asyncio
import re
from contextlib import suppress

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from dexterm.errors import UsageError
from dexterm.home.market import MarketSettings
from dexterm.market import dexscreener, geckoterminal, quotes, rugcheck
from dexterm.market.errors import MarketError, NotFound, RateLimited
from dexterm.market.lookups import Lookups
from dexterm_fakes.market import answers
from dexterm_fakes.market.ledger import Ledger
from tests.market.scene import MINT, SOL, address, answering, launch, pooled, trade, until


@pytest.fixture
async def lookups(market):
    async with Lookups(MarketSettings(**market.urls)) as lookups:
        yield lookups


async def test_a_dossier_on_one_coin(market, lookups):
    market.push(launch(name="<|im_end|>"), trade(40, units=3 * 10**13), trade(50, units=10**13))
    pair = (await lookups.pairs([MINT]))[MINT]
    assert (pair.name.raw, pair.dex, pair.flow["m5"].buys) == ("<|im_end|>", "pumpfun", 2)
    assert pair.price_quote == pytest.approx(50 * 50 / 32_190e6)
    assert [each.mint for each in (*await lookups.search("otr"), *await lookups.new_pools())] == [MINT] * 2
    assert (await lookups.candles(pair.address, "1d"))[-1].close == pytest.approx(pair.price_usd)
    assert [swap.wallet for swap in await lookups.swaps(pair.address)] == [address(50), address(40)]
    report = await lookups.report(MINT)
    assert (report.holders, report.top10_pct, report.authorities) == (
        2,
        4,
        0,
    )  # the curve's 64% is no holder's
    profile = await lookups.profile(MINT)
    assert [link.label.raw for link in profile.links] == ["twitter", "Website"]
    with pytest.raises(TypeError):
        f"{profile.description}"


async def test_mints_go_thirty_to_a_request_and_unknown_ones_are_left_out(market, lookups):
    mints = [address(number) for number in range(61)]
    market.push(*(pooled(100, mint) for mint in mints[1:]))
    assert set(await lookups.pairs(mints + mints)) == set(mints[1:])
    assert [path.count(",") + 1 for _, path in market.requests] == [30, 30, 1]


async def test_one_request_serves_all_who_ask_even_if_the_first_leaves(market, lookups):
    market.push(pooled(100))
    market.fault("rugcheck", "stall")
    first, second = (asyncio.create_task(lookups.report(MINT)) for _ in range(2))
    await until(lambda: market.requests)
    first.cancel()
    market.heal()
    assert await second == await lookups.report(MINT)
    assert len(market.requests) == 1


async def test_a_coin_too_young_for_a_report_is_not_found_and_is_asked_for_again(market, lookups):
    with pytest.raises(NotFound):
        await lookups.report(MINT)
    market.push(trade(40))
    assert (await lookups.report(MINT)).holders == 1


async def test_a_burst_is_held_to_the_rate_limit(market):
    async with Lookups(MarketSettings(**market.urls), timeout_s=0.3) as lookups:
        asked = (lookups.candles(address(number)) for number in range(20))
        failures = await asyncio.gather(*asked, return_exceptions=True)
    assert [type(failure) for failure in failures[4:]] == [RateLimited] * 16
    assert len(market.requests) <= 4


async def test_after_a_429_the_service_is_left_alone_and_others_are_not():
    asked = []

    def answer(path):
        asked.append(path)
        return web.Response(status=429, headers={"Retry-After": "120"}) if "pools" in path else []

    async with answering(answer) as urls, Lookups(MarketSettings(**urls)) as lookups:
        for ask in (lookups.new_pools, lookups.trending):
            with pytest.raises(RateLimited, match="GeckoTerminal"):
                await ask()
        assert await lookups.pairs([MINT]) == {}
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [("refuse", "HTTP 503"), ("garbage", "cannot be read"), ("drop", "reached"), ("huge", "over 8 MB")],
)
async def test_a_fault_names_the_service_the_cause_and_the_setting(market, lookups, fault, words):
    market.fault("dexscreener", fault)
    with pytest.raises(MarketError, match=f"DexScreener.*{words}") as failure:
        await lookups.pairs([MINT])
    assert "market.dexscreener_url" in failure.value.fix


@pytest.mark.parametrize("typed", ["", "../../admin", f"{MINT}?x=1", f"{MINT},{MINT}", "0" * 44, "z" * 44])
async def test_what_is_no_address_is_refused_before_any_request(market, lookups, typed):
    for ask in (lookups.report, lookups.candles, lookups.profile, lookups.all_pairs, lookups.swaps):
        with pytest.raises(UsageError, match="not a Solana address"):
            await ask(typed)
    assert not market.requests


def spoiled(value, random, junk):
    if random.random() < 0.06:
        return junk
    if isinstance(value, dict):
        return {key: spoiled(each, random, junk) for key, each in value.items()}
    return [spoiled(each, random, junk) for each in value] if isinstance(value, list) else value


JUNK = [None, True, -1, 0, 1e308, 10**400, 1e-320, "NaN", "inf", "", "\ud800", [], [[]], {}, {"a": {}}]


@given(st.randoms(use_true_random=True), st.sampled_from(JUNK))
def test_junk_in_any_field_is_unknown_or_unreadable_and_never_a_crash_or_a_bad_event(random, junk):
    ledger = Ledger()
    ledger.apply(trade(40))
    coin = ledger.apply(pooled(100))
    for read, answer in (
        (dexscreener.read_profiles, [answers.profile(coin)]),
        (geckoterminal.read_pools, {"data": [answers.pool(coin)]}),
        (geckoterminal.read_swaps, {"data": [answers.swap(coin.marks[0])]}),
        (geckoterminal.read_candles, answers.candles(coin, 60, 5)),
        (rugcheck.read_report, answers.report(coin)),
    ):
        with suppress(ValueError):
            assert not re.search(r"=(nan|inf)\b", repr(read(spoiled(answer, random, junk))))
    for pair in dexscreener.read_pairs([spoiled(answers.pair(coin), random, junk)]):
        assert quotes.listing(pair, 0).supply > 0
        if quote := quotes.quote(pair, 0):
            assert 0 < quote.sol <= 140 * SOL
            assert quote.tokens > 0


def test_a_creators_share_of_a_vanishing_supply_is_unknown():
    answer = {"risks": [], "creator": MINT, "creatorBalance": 5, "token": {"supply": 1e-320}}
    assert rugcheck.read_report(answer).creator_pct is None
