"""A fault costs only the piece of work that met it. The app goes on, and with it the exits."""

import pytest

from dexterm.tui.app import Terminal
from tests.runner.rig import MINT, OTHER
from tests.tui.user import launch, using

SLOW = pytest.mark.slow


def broken(*args, **kwargs):
    raise ZeroDivisionError("planted")


@pytest.mark.parametrize(
    ("where", "keys"),
    [
        ("dexterm.analyst.live.LiveSource.dossier", ["enter"]),
        ("dexterm.home.watchlist.unwatch", ["w"]),
        ("dexterm.tui.orders.buy_form", ["b"]),
        pytest.param("dexterm.tui.orders.typed_sol", ["b", "enter"], marks=SLOW),
        pytest.param("dexterm.runner.client.Client.detail", ["enter"], marks=SLOW),
        pytest.param("dexterm.runner.client.Client.funnel", ["3"], marks=SLOW),
        pytest.param("dexterm.tui.views.book.pairs", ["2"], marks=SLOW),
        pytest.param("dexterm.tui.views.coins.red_flags", ["O"], marks=SLOW),
        pytest.param("dexterm.tui.chart.draw", ["2"], marks=SLOW),
    ],
)
async def test_a_fault_is_told_and_the_app_goes_on(rig, monkeypatch, unexpected, where, keys):
    live = await rig()
    launch(live, MINT, "Otter", "OTTER", 40)
    async with using(Terminal()) as user:
        await user.sees("OTTER")
        with monkeypatch.context() as patch:
            patch.setattr(where, broken)
            await user.press(*keys)
            await user.sees("Unexpected fault", "ZeroDivisionError")
        await user.press("escape", "1")
        launch(live, OTHER, "Whale", "WHALE", 40)
        await user.sees("WHALE")
    assert {str(fault) for fault in unexpected} == {"planted"}
    unexpected.clear()
