"""Strangers' text and odd figures neither act nor break the layout."""

import gzip
import json
from itertools import islice

import pytest
from based58 import b58encode
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from dexterm.tui.app import Terminal
from dexterm.tui.chart import draw
from dexterm.tui.series import Series
from tests.tui.user import launch, using

HOSTILE = [
    "[@click=app.quit]quit[/]",
    "[/]",
    "\x1b[2J\x1b]0;title\x07\x9b31m",
    "\u202eright to left",
    "two\nlines\tand\rmore\u2028",
    "Z" + "\u0301" * 400,
    "👨‍👩‍👧🏳️‍🌈👍🏽" * 9,
    "宽" * 90,
    "back\\",
]
UNSAFE = {*map(chr, range(0x20)), *map(chr, range(0x7F, 0xA0)), "\u202e", "\u2028", "\u200d", "\ufe0f"}


def list_coins(live, names):
    for number, (name, symbol) in enumerate(names):
        launch(live, b58encode(number.to_bytes(32, "little")[:31] + b"\xff").decode(), name, symbol, 31)


def check(user):
    assert user.is_square(), user.screen
    assert not UNSAFE & set("".join(user.rows))
    assert {row[-1] for row in user.rows[1:-1]} <= set("│╮╯"), user.screen


async def test_markup_and_escape_codes_in_a_name_are_only_text(rig):
    live = await rig()
    list_coins(live, zip(HOSTILE, HOSTILE, strict=True))
    async with using(Terminal(), (130, 24)) as user:
        await user.sees("9 listed", "[@click=a", "[/]")
        for _ in HOSTILE:
            check(user)
            await user.press("j")
        await user.sees("╭─ [@click=app.qui… [@click=app.quit]q")
        await user.press("b")
        await user.sees("BUY [@click=app.qui…")


@pytest.mark.slow
async def test_every_real_odd_name_keeps_its_row(rig, real_data):
    with gzip.open(real_data / "names" / "odd_names_2024-11.jsonl.gz") as file:
        names = [(coin["name"], coin["symbol"]) for coin in map(json.loads, file)]
    for start in range(0, len(names), 1_200):  # a second apart, and a quiet coin is forgotten in half an hour
        live, batch = await rig(), list(islice(names, start, start + 1_200))
        list_coins(live, batch)
        async with using(Terminal(), (160, 64)) as user:
            await user.sees(f"{len(batch):,} listed")
            for _ in range(0, len(batch) + 59, 59):
                check(user)
                await user.press("pagedown")
        await live.close()


@settings(max_examples=30)
@given(st.lists(st.floats(0, 1e30), min_size=1, max_size=20), st.integers(30, 120), st.integers(3, 12))
def test_a_chart_of_any_figures_fits_its_pane(values, width, height):
    lines = draw(list(enumerate(values)), len(values), [], width, height)
    rows = ["".join(words for words, _ in runs) for runs in lines]
    assert len(rows) == height
    assert max(map(cell_len, rows)) <= width


def test_a_long_series_stays_small_and_keeps_its_spikes():
    series = Series(limit=100)
    for t in range(10_000):
        series.add(t, {1_234: 99.0, 4_321: -99.0}.get(t, t % 7))
    assert len(series.points) <= 100
    assert {(0, 0), (1_234, 99.0), (4_321, -99.0), (9_999, 3)} <= set(series.points)


def test_a_trade_heard_after_a_later_price_breaks_neither_the_series_nor_its_chart():
    series = Series([(9_000, 2.0)], limit=4)
    for t in (1_000, 8_996, 8_997, 8_999, 9_001):
        series.add(t, 1.0)
        assert len(draw(series.points, 9_001, [], 40, 5)) == 5
    assert series.points[-1] == (9_001, 1.0)
