"""The app, attached over its socket to a runner whose market and clock are moved by hand."""

import asyncio
import json
from functools import partial

import pytest

from dexterm.core.firewall import Untrusted
from dexterm.core.records import Fill
from dexterm.home import folder, kill_switch, watchlist
from dexterm.home.strategies import load_strategy, proposals
from dexterm.runner import mandates
from dexterm.runner.client import Client
from dexterm.tui import dialogs
from dexterm.tui.app import Terminal
from dexterm.tui.views.autotrade import AS_SET, AutotradeView
from dexterm_fakes.market import FakeMarket, simulate
from tests.runner.rig import MINT, OTHER, SOL, THIRD, mandate
from tests.runner.test_owner import Loading
from tests.tui.user import launch, using


def three_coins(live):
    launch(live, MINT, "Otter", "OTTER", 31, 33, 36, 35, 40)
    launch(live, OTHER, "Whale", "WHALE", 45, 50)
    launch(live, THIRD, "Plum", "PLUM", 31)


def order_of(screen):
    return sorted((name for name in ("OTTER", "WHALE", "PLUM") if name in screen), key=screen.index)


async def test_coins_are_sorted_filtered_watched_and_opened(rig, snapshot):
    live = await rig()
    async with using(Terminal()) as user:
        await user.sees("Waiting for the first trade")
        three_coins(live)
        assert await user.sees("3 listed") == snapshot(name="trending")
        await user.press("right")
        assert order_of(user.screen) == ["PLUM", "WHALE", "OTTER"]
        await user.press("o")
        assert order_of(user.screen) == ["WHALE", "OTTER", "PLUM"]
        await user.burst("O", "slash", *"$whal", "enter")  # w and a are hotkeys anywhere but in the filter
        assert order_of(user.screen) == ["WHALE"]
        await user.press("w", "escape", "left", "left")
        assert order_of(await user.sees("[watchlist]", "1 listed")) == ["WHALE"]
        assert [(coin.mint, coin.by) for coin in watchlist.watched()] == [(OTHER, "user")]
        await user.press("enter")
        assert await user.sees("35.8% ", "⚑ its creator", "? DexScreener") == snapshot(name="page")


async def test_sorting_on_past_the_fixed_columns_shows_each_other_fact(rig):
    live = await rig()
    async with using(Terminal()) as user:
        await user.sees("Waiting for the first trade")
        three_coins(live)
        assert "CURVE" not in await user.sees("3 listed")
        await user.burst(*"o" * 7)
        assert order_of(await user.sees("↓CURVE", "54%")) == ["WHALE", "OTTER", "PLUM"]


@pytest.mark.slow
async def test_the_cursor_stays_on_a_coin_that_was_acted_on_while_the_list_moves(rig):
    live = await rig()
    async with using(Terminal()) as user:
        await user.sees("Waiting")
        launch(live, THIRD, "Plum", "PLUM", 31)
        await user.sees("PLUM")
        await user.press("w")
        launch(live, MINT, "Otter", "OTTER", 31, 32, 33)
        screen = await user.sees("2 listed", "▌★  PLUM")
        assert screen.index("OTTER") < screen.index("▌★  PLUM")


async def test_a_manual_buy_is_clamped_and_sold_through_the_owners_fills(rig, snapshot):
    live = await rig()
    tick = partial(live.advance, 800)
    async with using(Terminal()) as user:
        await user.sees("Waiting")
        three_coins(live)
        await user.sees("OTTER")
        await user.burst("b", *"1,5", "enter")
        await user.sees("not an amount of SOL")
        await user.press("ctrl+u")
        await user.enter("2 SOL")
        await user.until(lambda: live.owner.core.state.orders)
        await tick()
        await user.sees("cut to 0.5000 SOL", "9.99 SOL")
        live.trade(MINT, sol=42)
        await user.press("2")
        assert await user.sees("POSITIONS", "+7.") == snapshot
        await user.press("s", "enter")
        await user.sees("OTTER: sold", meanwhile=tick)
    bought, sold = live.of(Fill)
    assert (bought.lamports, bought.by, sold.units) == (SOL // 2, "user", bought.units)


async def test_a_run_is_followed_paused_flattened_and_stopped(rig, snapshot):
    live = await rig(engine="rules", strategy={"size_pct": 9}, resident=True)
    tick = partial(live.advance, 800)
    launch(live, MINT, "Otter", "OTTER", 40)
    await live.advance()
    await tick()
    await live.advance(1)
    async with using(Terminal(), (140, 30)) as user:
        await user.press("3")
        # The fill comes from the tape: it was before the app opened.
        assert await user.sees("bought 0.5000", "1 filled") == snapshot
        await user.press("p")
        await user.sees("PAUSED")
        await user.press("f", "ctrl+y")
        await user.sees("sold -0.01", meanwhile=tick)
        await user.press("x", "ctrl+y")
        await user.sees("idle", "r run")
        await user.press("r", "down", "left", "enter")
        await user.sees("scalp · rules")
    assert not live.owner.core.book.positions


async def test_proposals_and_mandates_take_a_deliberate_key(rig, snapshot, monkeypatch):
    live = await rig()
    proposals.propose("scalp", {"exits.stop_pct": 15, "size_pct": 4}, Untrusted("[b]Stops\x1b[2J are late."))
    proposals.propose("swing", {"size_pct": 50})
    async with using(Terminal()) as user:
        await user.press("4")
        assert await user.sees("stop_pct = 15") == snapshot(name="proposal")
        await user.press("y")
        await user.sees("LOOSER")
        await user.press("ctrl+y")
        await user.sees("size_pct = 50")
        await user.press("n", "d", "enter", "y")
        assert await user.sees("ARM THE MANDATE") == snapshot(name="arming")

        await user.paste("y\rARM\r\x19")
        await user.press("y", "enter")
        monkeypatch.setattr(dialogs, "QUIET_S", 3_600)
        await user.press("ctrl+y")  # hard on the heels of other keys, as in a paste that is not marked
        assert "ARM THE MANDATE" in user.screen
        assert live.owner.core.book.mandate is None
        monkeypatch.setattr(dialogs, "QUIET_S", 0)
        await user.press("ctrl+y", "t", "ctrl+y")
        await user.sees("ARMED", "ON")
        assert (live.owner.core.book.mandate.total_lamports, live.owner.core.state.agent_paper) == (SOL, True)
        await user.press("v")
        await user.sees("none armed")
    assert (load_strategy("scalp").exits.stop_pct, proposals.pending(), mandates.drafts()) == (15, [], [])
    assert load_strategy("swing").size_pct != 50


async def test_an_agents_words_run_beside_the_buy_that_the_user_approves(rig, snapshot, tmp_path):
    live, thoughts = await rig(), tmp_path / "thoughts.jsonl"
    await live.client.arm(mandate("approve", expires_ms=live.clock.ms + 3_600_000))
    await live.client.control("agent_on")
    three_coins(live)
    async with using(Terminal(thoughts=thoughts)) as user:
        await user.sees("waiting for the file")
        said = [
            {"kind": "text", "t": 1, "text": "Otter is [red]rising"},
            {"kind": "text", "t": 2, "text": "\x1b[31m fast."},
            {"kind": "call", "t": 3, "tool": "paper_buy", "arguments": {"sol": 0.1}},
        ]
        thoughts.write_text(
            "not a line\n" + "".join(json.dumps(line) + "\n" for line in said) + '{"kind": "te'
        )
        await live.agent.order(MINT, "buy", lamports=SOL // 10, wait_s=0)
        await user.press("4")
        await user.sees("OTTER for 0.1000 SOL")
        await user.press("y", "ctrl+y")
        await user.sees("Approved")
        await live.advance(800)
        assert await user.sees("OTTER bought", "Nothing waits", "0.10 of") == snapshot


@pytest.mark.parametrize(
    "keys",
    [
        ["b"],
        *(
            pytest.param(keys, marks=pytest.mark.slow)
            for keys in ([], ["2"], ["3"], ["4"], ["enter"], ["slash"], ["colon"], ["question_mark"])
        ),
    ],
    ids=str,
)
async def test_the_kill_key_works_anywhere(rig, keys):
    live = await rig()
    three_coins(live)
    async with using(Terminal()) as user:
        await user.sees("OTTER")
        await user.press(*keys, "ctrl+k")
        await user.sees("KILLED")
        assert (kill_switch.killed(), live.owner.core.state.killed) == (True, True)
        await user.press("escape", "R", "ctrl+y")
        await user.sees("Released")
    assert (kill_switch.killed(), live.owner.core.state.killed) == (False, False)


@pytest.mark.slow
async def test_the_app_takes_over_from_a_runner_that_stops_and_warns_before_leaving_a_position(
    rig, monkeypatch
):
    monkeypatch.setattr("dexterm.tui.link.POLL_S", 3_600)
    live = await rig()
    live.trade(MINT)
    await live.settle(live.client.order(MINT, "buy", lamports=SOL // 10))
    with FakeMarket(simulate(1, 60, pairs=2), speed=10) as market:
        (folder() / "config.json").write_text(json.dumps({"market": market.urls}))
        async with using(Terminal(), (140, 30)) as user:
            await user.sees("attached")
            await user.pilot.pause(0.2)  # asyncio leaks a connection that arrives just as its server closes
            await live.close()
            await user.sees("live market", " buy ")
            assert list((await Client().status()).book.positions) == [MINT]
            await user.press("left", "left")
            await user.until(lambda: "[pairs]" in user.screen and "No coin" not in user.screen)
            await user.press("enter", "t")
            await user.until(lambda: "1m candles" in user.screen and "No price" not in user.screen)
            await user.press("q")
            await user.sees("QUIT", "(1 open)")
    assert (await Client().book_status()).pid is None


async def test_a_mandate_takes_amounts_as_a_buy_does_and_names_the_field_that_is_wrong(rig):
    await rig()
    async with using(Terminal()) as user:
        await user.sees("Waiting")
        await user.press("4", "d")
        await user.enter("1,5")
        await user.sees("In total, SOL: that is not an amount")
        await user.press("ctrl+u")
        await user.enter("1.5 SOL")
        await user.sees("1.5 SOL over 24 h")
    assert mandates.drafts()[0].mandate(0).total_lamports == 3 * SOL // 2


async def test_a_broken_watchlist_hides_no_proposal_and_is_told_once(rig):
    await rig()
    proposals.propose("swing", {"size_pct": 50})
    (folder() / "watchlist.json").write_text("{")
    async with using(Terminal()) as user:
        await user.sees("Waiting", "watchlist.json")
        await user.press("4")
        assert "size_pct = 50" in user.screen
        await user.press("n")
        await user.sees("Rejected.")


async def test_quitting_from_a_dialog_still_warns_the_owner_of_an_open_position(rig):
    live = await rig()
    live.trade(MINT)
    await live.settle(live.client.order(MINT, "buy", lamports=SOL // 10))
    async with using(Terminal()) as user:
        await user.sees("1 listed")
        user.app.link.role = "owner"
        await user.press("b", "ctrl+c")
        assert "(1 open)" in user.screen
        await user.press("ctrl+c")
    assert user.app.return_code == 0


async def test_a_run_under_the_kill_switch_names_the_key_that_releases_it(rig):
    """The command would release the live book's switch, which with --market is another one."""
    await rig()
    async with using(Terminal()) as user:
        await user.sees("Waiting")
        await user.press("ctrl+k", "3")
        await user.sees("KILLED")
        await user.press("r")
        assert "no run can start. R releases" in user.screen


async def test_a_model_that_is_loading_shows_and_can_be_given_up(rig):
    live = await rig(resident=True)
    async with using(Terminal()) as user:
        await user.sees("Waiting")
        await user.press("3")
        starting = asyncio.create_task(live.owner.run.start(live.owner.core.rules, Loading()))
        assert "idle" not in await user.sees("starting", "reading its briefing", "x stop")
        await user.press("x", "ctrl+y")
        await user.sees("idle", "r run")
    assert "stopped while its model loaded" in str(starting.exception())


async def test_a_strategy_that_asks_nothing_runs_with_no_engine_installed(rig):
    await rig(resident=True)
    (folder() / "strategies").mkdir()
    (folder() / "strategies/gates.toml").write_text('decision.by = "rules"')
    async with using(Terminal()) as user:
        await user.sees("Waiting")
        await user.press("3")
        user.app.query_one(AutotradeView)._run("gates", AS_SET)
        await user.sees("gates is running on rules.")
