import asyncio
from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dexterm.core.events import End, Event
from dexterm.core.prompts import Cards
from dexterm.core.records import Fill
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps
from dexterm.engines.session import RawReply, Session
from dexterm.home.strategies import PRESETS, load_strategy
from dexterm.runner.backtest import backtest
from dexterm.tape.format import decoder, run_header
from dexterm_fakes.market import simulate
from tests.scripted import says

EVENTS = 2_500


class ReadsTheCard(Session):
    """Its answer and its thinking time hang on the card, so a leak into a card would show in the fills."""

    agent = "scripted"

    async def ask(self, phase, card):
        action = "tighten" if phase == "position" else "wait" if "trend: quiet" in card else "enter"
        text, _ = says(action, size_pct=3) if action == "enter" else says(action)
        return RawReply(text, cost_usd=0.0, latency_ms=sum(card.encode()) % 4_000)


def lines_before_the_end(market):
    strategy, lines = load_strategy(str(PRESETS / "scalp.toml")), []
    core = run_header(Rules(strategy, RunnerCaps()), "scripted", None).core()
    asyncio.run(backtest(core, market, ReadsTheCard(Cards(strategy).briefing()), lines.extend))
    return lines[: [type(line) for line in lines].index(End)]


@pytest.fixture(scope="module")
def whole():
    market = [decoder(Event).decode(msgspec.json.encode(line)) for line in islice(simulate(3, 3_600), EVENTS)]
    lines = lines_before_the_end(market)
    assert sum(type(line) is Fill for line in lines) >= 10
    return market, lines


@settings(max_examples=12)
@given(cut=st.integers(1, EVENTS - 1))
def test_cutting_a_market_at_any_time_changes_no_earlier_line(whole, cut):
    market, lines = whole
    shorter = lines_before_the_end(market[:cut])
    assert shorter == lines[: len(shorter)]
    assert len(shorter) >= sum(line.t < market[cut - 1].t for line in lines)
