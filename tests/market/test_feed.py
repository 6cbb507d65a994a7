"""The curve's stream, against the fake market."""

import asyncio
import logging
from math import inf
from time import time

import pytest
from msgspec import structs

from dexterm.core.events import Gap, Listing, Migration, Trade
from dexterm.home.market import MarketSettings
from dexterm.market.feed import MarketFeed
from dexterm_fakes.market import TRAITS, FakeMarket, simulate
from tests.market.scene import MINT, SOL, address, launch, migration, pooled, running, trade, until


async def test_a_simulated_market_arrives_whole_and_in_order_without_its_decoys():
    lines = list(simulate(3, 60, hostile_share=0.5, traits=TRAITS))
    began_ms = time() * 1000
    with FakeMarket(lines, speed=inf, noise=5) as market:
        async with running(market.urls) as heard:
            await until(lambda: len(heard) >= len(lines))
    assert len(lines) > 200
    assert all(any(mode in line for line in lines) for mode in ("mayhem", "holder_reward", "slot"))
    for line, event in zip(lines, heard, strict=True):
        sent = {name: value for name, value in line.items() if name not in ("t", "kind", "holder_reward")}
        got = {name: getattr(value, "raw", value) for name, value in structs.asdict(event).items()}
        assert sent.items() <= got.items()
        assert began_ms - 1 <= event.t <= time() * 1000


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("drop", "the RPC node"),
        ("refuse", "the RPC node"),
        ("stall", "silent"),
        ("garbage", "cannot be read"),
        ("huge", "closed"),
    ],
)
async def test_a_fault_is_one_gap_and_trades_follow_it(market, fault, cause):
    async with running(market.urls, silence_s=0.4 if fault == "stall" else 10) as heard:
        await until(lambda: market.subscribers)
        market.fault("stream", fault)
        assert cause in (await heard.next(Gap, venue="curve", open=True)).cause
        market.heal()
        await heard.next(Gap, venue="curve", open=False)
        market.push(trade(40))
        await heard.next(Trade, sol=40 * SOL)
    assert [type(event) for event in heard[:2]] == [Gap, Gap]


async def test_retries_back_off_to_a_ceiling_within_one_gap(market, monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def note(seconds):
        if seconds > 100:
            waits.append(seconds)
        await sleep(0 if seconds > 100 else seconds)

    monkeypatch.setattr(asyncio, "sleep", note)
    market.fault("stream", "429", times=5)
    async with running(market.urls, first_retry_s=200, last_retry_s=1_000) as heard:
        await heard.next(Gap, open=False)
    ceilings = [200, 400, 800, 1_000, 1_000]
    assert all(0.75 * most <= wait <= most for wait, most in zip(waits, ceilings, strict=True))
    assert [gap.cause for gap in heard] == ["the RPC node answered HTTP 429", ""]


@pytest.mark.parametrize("fault", ["refuse", "drop", "garbage"])
async def test_the_rpc_key_reaches_no_event_or_log(market, caplog, fault):
    caplog.set_level(logging.DEBUG)
    urls = market.urls | {"rpc_url": market.urls["rpc_url"] + "?api-key=hunter2"}
    market.fault("stream", fault)
    market.fault("rpc", fault)
    async with running(urls, watch=[MINT]) as heard:
        await until(lambda: heard.of(Gap) and market.requests.count(("rpc", "/rpc?api-key=hunter2")) > 1)
    assert "hunter2" not in f"{heard} {caplog.text} {MarketSettings(**urls)!r}"


async def test_a_quiet_watched_coin_is_priced_and_named_after_a_restart(market):
    market.push(launch(), trade(45), trade(50, address("not watched")))
    async with running(market.urls, watch=[MINT]) as heard:
        assert (await heard.next(Listing, mint=MINT, launch=False)).name.raw == "Otter"
        await heard.next(Trade)
    [quote] = heard.of(Trade)
    assert (quote.mint, quote.sol, quote.tokens) == (MINT, 45 * SOL, trade(45)["tokens"])
    assert (quote.side, quote.venue) == (None, "curve")


async def test_a_watched_coin_is_priced_in_a_gap_and_after_it_at_its_own_fee_rates(market):
    market.push(launch())
    async with running(market.urls, watch=[MINT]) as heard:
        await until(lambda: market.subscribers and heard.of(Trade))
        market.push(trade(45, creator_fee_bps=5))
        await heard.next(Trade, side="buy")
        market.fault("stream", "refuse")
        market.push(trade(33))
        await heard.next(Trade, sol=33 * SOL, side=None, creator_fee_bps=5)
        market.heal()
        closed = await heard.next(Gap, open=False)
        await until(lambda: any(type(event) is Trade for event in heard[heard.index(closed) :]))


@pytest.mark.parametrize("unseen", [False, True], ids=["on the stream", "in a gap"])
async def test_a_watched_coin_is_followed_through_graduation(market, unseen):
    async with running(market.urls, watch=[MINT]) as heard:
        await until(lambda: market.subscribers)
        market.push(launch(), trade(114))
        await heard.next(Trade, sol=114 * SOL)
        if unseen:
            market.fault("stream", "refuse")
        market.push(migration(), migration())
        await heard.next(Migration)
        market.push(pooled(80))
        quote = await heard.next(Trade, venue="dex")
    assert (quote.sol, quote.tokens, quote.fee_bps + quote.creator_fee_bps) == (80 * SOL, 200 * 10**12, 125)
    assert len(heard.of(Migration)) == 1


async def test_trades_do_not_wait_for_stalled_look_ups(market):
    market.push(pooled(80, address("held")))
    for service in ("dexscreener", "geckoterminal", "rugcheck"):
        market.fault(service, "stall")
    async with running(market.urls, ("curve", "dex"), [address("held")], lookup_timeout_s=600) as heard:
        stalled = {"dexscreener", "geckoterminal"}
        await until(lambda: market.subscribers and stalled <= {name for name, _ in list(market.requests)})
        market.push(trade(40))
        await heard.next(Trade, sol=40 * SOL)
    assert len(heard) == 1


async def test_a_full_disk_in_emit_is_not_taken_for_a_network_fault():
    def emit(event):
        raise OSError("No space left on device")

    with FakeMarket([launch()]) as market, pytest.raises(OSError, match="No space"):
        async with asyncio.timeout(10):
            await MarketFeed(MarketSettings(**market.urls), emit, ["curve"]).run()


@pytest.mark.parametrize(
    "url", ["hunter2", "ftp://node/hunter2", "wss://", "wss://node:hunter2", "wss://a hunter2"]
)
def test_a_bad_rpc_url_is_refused_without_being_quoted(url):
    with pytest.raises(ValueError, match="must be a URL such as wss://HOST") as refusal:
        MarketSettings(rpc_url=url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("typed", ["wss://node.invalid/v2/Key?a=b", " HTTPS://node.invalid/v2/Key?a=b\n"])
def test_either_form_of_a_providers_url_serves_both_protocols(typed):
    settings = MarketSettings(rpc_url=typed)
    assert settings.rpc_as("ws") == "wss://node.invalid/v2/Key?a=b"
    assert settings.rpc_as("http") == "https://node.invalid/v2/Key?a=b"


async def test_a_frame_past_a_tapes_bounds_is_dropped_and_the_stream_goes_on(market):
    huge = 2**63
    odd = [trade(40, **{field: huge}) for field in ("tokens", "lamports", "units", "real_sol")]
    async with running(market.urls) as heard:
        await until(lambda: market.subscribers)
        market.push(launch() | {"supply": huge}, *odd, trade(41))
        await heard.next(Trade, sol=41 * SOL)
    assert len(heard) == 1
