"""What clients can do through the owner, in its process and over its socket."""

import asyncio
import stat

import pytest

from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Ask, Fill
from dexterm.core.strategy import Strategy
from dexterm.errors import DextermError
from dexterm.home import kill_switch
from dexterm.runner.client import Client
from dexterm.runner.wire import NoOwner, over_socket
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from tests.runner.rig import MINT, OTHER, SOL, mandate


@pytest.fixture(params=["in-process", "socket"])
def reach(request):
    return lambda live, by="user": live.host.client(by) if request.param == "in-process" else Client(by=by)


async def allow_agents(live, tier="alone"):
    await live.client.arm(mandate(tier))
    await live.client.control("agent_on")


async def test_an_order_is_clamped_and_filled_once_however_often_it_is_sent(rig, reach):
    live = await rig()
    client = reach(live)
    live.trade()
    sent = (client.order(MINT, "buy", lamports=5 * SOL, id="one") for _ in range(2))
    first, second = await live.settle(asyncio.gather(*sent))
    assert first == second == await client.order(MINT, "buy", lamports=5 * SOL, id="one", wait_s=1)
    assert [cut.rule for cut in first.clamps[0].cuts] == ["max_trade_sol"]
    assert (await client.status()).book.cash_lamports == 10 * SOL - SOL // 2
    assert live.watched == {MINT}
    with pytest.raises(DextermError, match="already used"):
        await client.order(MINT, "sell", id="one")


async def test_coins_come_with_their_facts_and_trades(rig, reach):
    live = await rig()
    live.emit(Listing(0, MINT, Untrusted("<b>Frog"), launch=True))
    live.trade(MINT, 31)
    live.trade(MINT, 42)
    await live.advance(3_000)
    live.trade(OTHER)
    client = reach(live)
    assert await client.mints() == [OTHER, MINT]
    coin = await client.coin(MINT)
    assert (coin.name, coin.facts["age_s"], coin.facts["liquidity_sol"]) == (Untrusted("<b>Frog"), 3, 12)
    assert [trade.sol for trade in await client.trades(MINT)] == [31 * SOL, 42 * SOL]
    with pytest.raises(DextermError, match="not valid"):
        await client.trades("not a mint")


async def test_a_reader_who_lags_loses_trades_but_no_fill(rig, reach):
    live = await rig()
    async with reach(live).subscribe(market=True) as lines:
        for _ in range(12_000):
            live.trade()
        await live.settle(live.client.order(MINT, "buy", lamports=SOL // 10))
        seen = []
        async for line in lines:
            seen.append(type(line))
            if type(line) is Fill:
                break
    assert 0 < seen.count(Trade) < 12_000
    assert seen[-1] is Fill


async def test_an_agent_can_only_tighten(rig, reach):
    live = await rig()
    agent = reach(live, "agent")
    await allow_agents(live)
    await agent.control("pause")
    await agent.control("kill")
    forbidden = [agent.control(action) for action in ("resume", "release", "agent_on", "flatten")]
    forbidden += [agent.arm(mandate(total_lamports=9 * SOL)), agent.tap("x", approved=True), agent.stop()]
    forbidden += [agent.start("./mine.toml"), agent.start("scalp", "claude")]
    for call in forbidden:
        with pytest.raises(DextermError, match="An agent may"):
            await call
    status = await agent.status()
    assert (status.paused, status.killed, status.book.mandate, kill_switch.killed()) == (
        True,
        True,
        mandate(),
        True,
    )


async def test_a_run_that_an_agent_starts_buys_under_its_mandate_and_keeps_the_pause(rig, home):
    live = await rig(resident=True)
    (home / "strategies").mkdir()
    (home / "strategies" / "open.toml").write_text(
        'name = "open"\ncaps = {max_positions = 9, max_coin_sol = 0.4}'
    )
    with pytest.raises(DextermError, match="agent_paper_off"):
        await live.agent.start("open", "rules")
    await allow_agents(live)
    await live.client.control("pause")
    await live.agent.start("open", "rules")
    caps = (await live.agent.status()).strategy["caps"]
    assert (caps["max_positions"], caps["max_coin_sol"]) == (5, "0.4")
    live.trade()
    assert not live.of(Ask)
    await live.client.control("resume")
    live.trade()
    await live.advance(800)
    assert [(fill.by, fill.lamports) for fill in live.of(Fill)] == [("agent", SOL // 5)]

    await live.agent.stop()
    assert not (await live.client.status()).running
    await live.agent.start("swing", "rules")
    assert (
        live.owner.core.book.positions[MINT].exits == Strategy().exits != live.owner.core.rules.strategy.exits
    )
    live.trade(sol=31)
    await live.advance(800)
    assert live.of(Fill)[-1].reason == "stop"
    await live.close()
    verdicts = [Replay(Tape(part)).run() for part in parts_in(home / "book")]
    assert [(each.difference, each.counts["fill"]) for each in verdicts] == [(None, 0), (None, 1)] * 2


async def test_an_agents_buy_at_the_approve_tier_waits_for_one_tap(rig):
    live = await rig()
    await allow_agents(live, "approve")
    live.trade()
    pending = await live.agent.order(MINT, "buy", lamports=SOL, wait_s=0, id="a")
    [approval] = (await live.client.status()).approvals
    assert (pending.fill, pending.refusal, approval.order) == (None, None, pending.order)
    await live.client.tap(approval.order, approved=True)
    with pytest.raises(DextermError, match="not waiting"):
        await live.client.tap(approval.order, approved=True)
    assert (await live.settle(live.agent.order(MINT, "buy", lamports=SOL, id="a"))).fill.lamports == SOL // 5


async def test_a_mandate_reaches_the_stored_book_with_no_owner(rig):
    with pytest.raises(NoOwner):
        await Client(by="agent").arm(mandate())
    with pytest.raises(DextermError, match="not valid"):
        await Client().arm(mandate(total_lamports=0))
    await Client().arm(mandate())
    live = await rig(strategy={"bankroll_sol": 50})
    book = (await Client().status()).book
    assert (book.mandate, book.cash_lamports) == (mandate(), 50 * SOL)
    await live.close()
    await Client().control("revoke")
    assert (await Client().book_status()).book.mandate is None


@pytest.mark.parametrize("depth", [0, 120])
async def test_the_socket_is_private_and_outlives_nonsense(rig, home, monkeypatch, depth):
    home /= "d" * depth
    monkeypatch.setenv("DEXTERM_HOME", str(home))
    monkeypatch.setattr("tempfile.tempdir", str(home))
    live = await rig()
    assert stat.S_IMODE((home / "owner.sock").stat().st_mode) == 0o600
    assert b"not valid" in b"".join([line async for line in over_socket(b"\xff{")])
    with pytest.raises(DextermError, match="over 65,536 bytes"):
        await anext(over_socket(b"x" * 100_000))
    monkeypatch.setattr("dexterm.runner.wire.MAX_REQUEST_BYTES", 10**6)  # a client that does not check
    assert [line async for line in over_socket(b"x" * 100_000)] == []
    assert (await Client().status()).pid
    await live.close()
    with pytest.raises(NoOwner):
        await Client().status()


async def test_an_unstored_owner_touches_nothing_in_the_home(rig, home):
    live = await rig(engine="rules", stored=False)
    live.trade()
    await live.advance(800)
    await live.client.control("kill")
    assert len(live.of(Fill)) == 1
    assert not home.exists()
