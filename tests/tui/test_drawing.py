"""Lines are kept from one frame to the next, and must never be out of date."""

import pytest

from dexterm.core.machine import FORGET_MS
from dexterm.tui.app import Terminal
from tests.runner.rig import MINT, OTHER
from tests.tui.user import launch, using


@pytest.mark.parametrize("no_color", [False, True])
async def test_tables_and_charts_are_grey_under_no_color(rig, monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", "1") if no_color else monkeypatch.delenv("NO_COLOR", raising=False)
    launch(await rig(), MINT, "Pepe", "PEPE", 31, 40)
    async with using(Terminal(), (160, 48)) as user:
        await user.sees("PEPE", "┤")
        styles = {each.style for strip in user.app.screen._compositor.render_strips() for each in strip}
    colours = {
        colour.get_truecolor() for style in styles for colour in (style.color, style.bgcolor) if colour
    }
    assert all(red == green == blue for red, green, blue in colours) == no_color


async def test_the_list_behind_a_dialog_follows_the_market_and_the_terminals_size(rig):
    live = await rig()
    launch(live, MINT, "Pepe", "PEPE", 31)
    async with using(Terminal()) as user:
        await user.sees("PEPE")
        await user.press("b")
        launch(live, OTHER, "Plum", "PLUM", 32)
        assert "CHECKS" not in await user.sees("Amount", "PLUM")
        await user.pilot.resize_terminal(160, 48)
        await user.sees("Amount", "PLUM", "CHECKS", "TOP10")
        assert (len(user.rows), user.is_square()) == (48, True)


async def test_a_forgotten_coin_leaves_the_list_and_every_ranking(rig):
    live = await rig()
    launch(live, MINT, "Pepe", "PEPE", 31)
    async with using(Terminal()) as user:
        await user.sees("PEPE")
    picture = user.app.link.picture
    assert [coin.mint for coin in picture.ranks["market_cap_sol"]] == [MINT]
    live.clock.ms += FORGET_MS
    picture.learn_status(await user.app.link.client.status())
    picture.forget_the_dead()
    assert not picture.coins
    assert not any(picture.ranks.values())
