"""A user's function as the engine of a live run."""

import threading

from dexterm.core.events import Reply
from dexterm.core.records import Fill
from dexterm.core.strategy import Strategy
from dexterm.engines.choose import trading_session
from tests.runner.rig import MINT, replayed, until


async def test_a_function_decides_live_without_holding_up_the_owner(rig, tmp_path):
    asks, released = [], threading.Event()

    def decide(ask):
        asks.append(ask)
        released.wait()
        return {"action": "enter", "size_pct": 2}

    live = await rig(trading_session(Strategy(), decide), out=tmp_path / "run.tape")
    live.trade(MINT)
    await until(lambda: asks)
    assert (await live.client.status()).agent == "python"
    released.set()
    await until(lambda: live.of(Reply))
    await live.advance(1_000)
    await live.close()
    assert [trade.mint for trade in asks[0].trades] == [MINT]
    assert [fill.side for fill in live.of(Fill)] == ["buy"]
    assert replayed(tmp_path / "run.tape") == 1
