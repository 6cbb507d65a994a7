"""A run as people read it: each line in words, and the summary."""

from typing import get_args

import pytest

from dexterm.core import events, records
from dexterm.tape.describe import describe
from tests.scripted import NOON, SOL, A, B, quote, run, says

WORDS = [
    (events.Lookup(0, A, holders=1200, top10_pct=31.4), "1,200 holders, the top ten hold 31%"),
    (events.Lookup(0, A), "nothing was found"),
    (events.Migration(0, A), "its curve is complete, and it cannot trade until its DEX pool is quoted"),
    (events.Gap(0, "curve", True, "timed\x1b out"), "the curve feed was lost: timed out"),
    (events.Gap(0, "dex", False), "the dex feed is back"),
    (events.Control(0, "kill"), "the kill switch was thrown"),
    (events.Usage(0, 0.25, 40), "hosted models have cost $0.2500 today, and 40% of the plan is used"),
    (events.Request(0, "1", "agent", A, "buy", SOL), "the agent asked to buy for 1.0000 SOL"),
    (events.Request(0, "1", "user", A, "sell", sell_pct=50), "the user asked to sell 50%"),
    (events.Tick(0), "a timer came due"),
    (events.End(0), "the run ended"),
    (records.Decision(0, A, "tighten", 0.5), "chose to tighten, and the stop moved up"),
    (records.Approval(1_000, A, "1", SOL, 61_000), "a buy for 1.0000 SOL waits up to 60 s for a tap"),
    (records.Halt(0, "max_loss_streak"), "max_loss_streak was reached: no more entries this UTC day"),
    (records.Day(NOON, 10 * SOL), "2026-01-01 opened with 10.0000 SOL"),
    (records.Balance(0, SOL, 2 * SOL, 0, 0, 0, 3), "closed with 2.0000 SOL: 1.0000 SOL in cash and 3 open"),
]


@pytest.mark.parametrize(("line", "words"), WORDS)
def test_a_line_is_told_in_words(line, words):
    assert describe(line) == words


def test_each_control_has_words_of_its_own():
    actions = get_args(events.Action)
    assert len({describe(events.Control(0, action)) for action in actions}) == len(actions)


def test_a_buy_that_was_cut_and_then_refused_is_not_counted_among_the_fills(dexterm, tmp_path):
    market = [quote(0, 50), quote(5, 50, B), quote(6.5, 90, B), quote(10, 50)]
    done = run(market, [says("enter", size_pct=100)] * 2)
    assert len(done.clamps) == 2 and done.reasons == ["slippage"]
    assert "1 bought (1 cut to size)" in dexterm("tape", "show", done.save(tmp_path / "run.tape")).out
