"""A stream that closes, loses trades, and sends frames that are not news."""

import json
from math import inf

import pytest

from dexterm.cli.output.story import is_news
from dexterm.core.events import Gap, Hole, Listing, Trade, Unpriced
from dexterm.market.stream import Lateness
from dexterm_fakes.market import FakeMarket, Quirks, chain, simulate
from tests.market.drops import heard_through_drops, scalped
from tests.market.scene import MINT, SOL, address, launch, running, trade, until


@pytest.mark.lengthy
async def test_nine_in_ten_candidates_outlast_a_socket_that_closes_every_10_to_30_s():
    lines = list(simulate(1, 120, launches_per_min=20, fates={"pump": 1}))
    undisturbed, _ = scalped(await heard_through_drops(lines))
    events = await heard_through_drops(lines, reconnect_ms=500)
    candidates, _ = scalped(events)
    assert sum(type(event) is Hole for event in events) > 10
    assert len(candidates & undisturbed) >= 0.9 * len(undisturbed) > 15


async def test_a_socket_that_has_lasted_is_opened_again_with_no_wait():
    with FakeMarket(quirks=Quirks(closes_after_s=(0.02, 0.03))) as market:
        async with running(market.urls, lasted_s=0, first_retry_s=600) as heard:
            await until(lambda: len(heard.of(Gap, open=False)) > 3)
    assert heard[0].cause == "the RPC node closed the connection"
    assert not any(map(is_news, heard))


async def test_a_socket_that_cannot_be_opened_again_is_news(market):
    async with running(market.urls, lasted_s=0) as heard:
        await until(lambda: market.subscribers)
        market.push(trade(40))
        await heard.next(Trade)
        market.fault("stream", "refuse", times=3)
        await heard.next(Gap, open=False)
    assert [gap.cause for gap in heard if is_news(gap)] == ["the RPC node answered HTTP 503", ""]


async def test_a_watched_coin_whose_curve_is_gone_has_no_price(market):
    market.push(trade(40))
    async with running(market.urls, watch=[MINT], quiet_s=0) as heard:
        await heard.next(Trade)
        market.delist(MINT)
        await heard.next(Unpriced, mint=MINT)


async def test_a_curve_that_is_gone_is_noticed_as_soon_as_it_is_checked(market):
    async with running(market.urls, watch=[MINT], quiet_s=600) as heard:
        await until(lambda: market.subscribers)
        market.push(trade(40))
        await heard.next(Trade, side="buy")
        market.delist(MINT)
        heard.feed.check(MINT)
        await heard.next(Unpriced, mint=MINT)


async def test_repeated_stale_and_never_landed_frames_are_dropped():
    lines = list(simulate(3, 30, traits={}))
    with FakeMarket(lines, speed=inf, quirks=Quirks(stray_share=1)) as market:
        async with running(market.urls) as heard:
            await until(market.played.done)
            market.push(launch())
            await heard.next(Listing, mint=MINT)
    assert [getattr(event, "sol", None) for event in heard[:-1]] == [line.get("sol") for line in lines]


async def test_a_repeated_launch_is_heard_once_and_one_that_never_landed_is_not(market):
    coin = chain.Coin(MINT, MINT, MINT, 0)
    [frame] = chain.Chain(0, Quirks()).frames(coin, launch())
    ghost = json.loads(frame)
    ghost["params"]["result"]["value"]["signature"] = "1" * 64
    async with running(market.urls) as heard:
        await until(lambda: market.subscribers)
        market.send(json.dumps(ghost), frame, frame)
        market.push(trade(40))
        await heard.next(Trade)
    assert len(heard.of(Listing)) == 1


async def test_each_trade_that_a_truncated_log_hides_leaves_a_hole_of_its_size():
    lines = list(simulate(2, 3_600, launches_per_min=1e-9, fates={"rug": 1}))
    with FakeMarket(lines, speed=inf, quirks=Quirks(truncated_share=0.3)) as market:
        async with running(market.urls) as heard:
            await until(market.played.done)
            market.push(launch())
            await heard.next(Listing, mint=MINT)
    moves = [event for event in heard if type(event) in (Hole, Trade)]
    sold = sum(move.units if move.side == "buy" else -move.units for move in moves)
    assert sold == 1_073 * 10**12 - moves[-1].tokens
    assert len(heard.of(Hole)) > 3


async def test_a_trade_that_comes_late_is_a_gap_and_not_a_price(market, monkeypatch):
    async with running(market.urls) as heard:
        await until(lambda: market.subscribers)
        market.push(trade(40))
        await heard.next(Trade)
        with monkeypatch.context() as patch:
            now_s = chain.time()
            patch.setattr(chain, "time", lambda: now_s - 60)
            market.push(trade(90))
        assert "s late" in (await heard.next(Gap, open=True)).cause
        await heard.next(Gap, open=False)
        market.push(trade(41))
        await heard.next(Trade, sol=41 * SOL)
    assert not heard.of(Trade, sol=90 * SOL)


@pytest.mark.parametrize("error_s", [-5_000, 0, 5_000])
def test_lateness_needs_no_true_clock_and_forgives_one_that_drifts(error_s):
    lateness = Lateness()
    assert {lateness.of(error_s + second * 0.99, second) for second in range(5_000)} == {0}
    assert lateness.of(error_s + 4_950 - 30, 5_000) == pytest.approx(30, abs=0.1)


async def test_an_account_from_a_node_that_lags_does_not_undo_a_newer_trade(market):
    async with running(market.urls, watch=[MINT], quiet_s=0) as heard:
        await until(lambda: market.subscribers)
        market.push(trade(50, slot=500_000_000))
        await heard.next(Trade, side="buy")
        market.push(trade(40, slot=499_999_000))
        asked = len(market.requests)
        await until(lambda: len(market.requests) > asked + 5)
    assert not heard.of(Trade, sol=40 * SOL)


async def test_a_busy_stream_that_pauses_is_in_a_gap_while_its_socket_stays_open(market):
    async with running(market.urls, hush_s=0.06, silence_s=600) as heard:
        await until(lambda: market.subscribers)
        market.push(*(trade(40, address(number)) for number in range(300)))
        await until(lambda: len(heard.of(Trade)) == 300)
        market.fault("stream", "stall")
        await until(lambda: type(heard[-1]) is Gap and heard[-1].open)
        assert heard[-1].cause == "the RPC node's stream paused"
        heard.clear()
        market.heal()
        market.push(trade(41))
        await heard.next(Trade)
    assert (heard[0].open, is_news(heard[0])) == (False, False)
