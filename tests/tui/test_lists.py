"""What every list and log must do, at the smallest size and a large one."""

import pytest

from dexterm.core.firewall import Untrusted
from dexterm.tui.app import Terminal
from dexterm.tui.tickers import Tickers
from tests.runner.rig import MINT, OTHER, THIRD
from tests.tui.user import launch, using


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=str)
async def test_twins_are_told_apart_and_the_gates_and_the_funnel_are_shown(rig, size):
    live = await rig("rules", {"entry": {"min_market_cap_sol": 40}})
    for mint, symbol, sol in ((MINT, "PEPE", 40), (OTHER, "$pepe", 45), (THIRD, "PLUM", 31)):
        launch(live, mint, symbol, symbol, sol)
    await live.advance(900)
    await live.advance(900)
    async with using(Terminal(), size) as user:
        await user.sees("GATES", "✓ passes", "min_market_cap_sol", "PEPE·AAAA", "$pepe·BBBB", "PLUM  ")
        await user.press("2")
        await user.until(lambda: "FILLS" in user.screen and user.screen.count("PEPE·AAAA") == 2)
        await user.press("3")
        screen = await user.sees("PEPE·AAAA", "$pepe·BBBB", "3 launches", "-1 min_market_cap_sol", "2 filled")
        assert "  CLAMP, SOL" in screen
        await user.press("v")
        await user.sees("CAPS USED")


def test_tickers_that_differ_only_past_a_columns_edge_are_twins_too():
    tickers = Tickers()
    tickers.note(MINT, Untrusted("SUPERLONGNAME ONE"))
    assert tickers.name(MINT).startswith("SUPERLONGNAME")
    tickers.note(OTHER, Untrusted("SUPERLONGNAME TWO"))
    assert [tickers.name(mint) for mint in (MINT, OTHER)] == ["SUPERLON·AAAA", "SUPERLON·BBBB"]


async def test_the_log_shows_its_newest_row_while_the_cursor_keeps_an_old_one(rig):
    live = await rig("rules", {"caps": {"max_positions": 20, "max_exposure_sol": 9}})

    def enter(letters):
        for letter in letters:
            launch(live, letter * 40, letter, f"COIN{letter}", 40)

    enter("AB")
    async with using(Terminal()) as user:
        await user.press("3")
        await user.sees("COINA", "COINB")
        await user.press("down")
        enter("C")
        assert "▌12:00:01 COINA" in await user.sees("COINC")
        enter("DEFGHJK")
        await user.sees("COINK", "▌12:00:01 COINA", "⋮ 4 more")
        await user.press("g")
        assert "COINA" not in await user.sees("▌12:00:10 COINK")
