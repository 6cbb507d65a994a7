"""The tool that reads a run, through the real MCP server in memory."""

import asyncio
import os
import re
from pathlib import Path

import pytest

from dexterm.core.firewall import WRAPPER
from dexterm.core.records import Refusal
from dexterm.home import folder
from tests.analyst.coins import HOSTILE
from tests.analyst.test_tools import call
from tests.measure.markets import STRATEGY, coin, write_market
from tests.scripted import A, at, listing, quote, run

PARTS = ("summary", "facts", "funnel", "worst", "best")


def stopped_out(name="1.tape.gz", **strategy):
    done = run([listing(0, name=HOSTILE), quote(0, 100), quote(5, 60), quote(9, 60)], **strategy)
    done.lines.insert(1, Refusal(at(0), "F" * 40, "gate", HOSTILE))
    return done.save(folder("backtests") / name)


async def test_it_says_why_a_run_lost():
    stopped_out(exits={"stop_pct": 18})
    answer = await call("read_run", profile="observe")
    assert re.search(r"The stop asked for -18.0% and took -41.\d%", answer)
    assert re.search(r"Profit: -0.12\d\d SOL", answer)
    assert A in await call("read_run", part="worst")


def test_every_engine_can_answer_why_did_i_lose_from_the_runs_figures(model, ask):
    stopped_out(exits={"stop_pct": 18})
    model.will(("read_run", {}), say="Your stop was at -18.0%, but the price was at -40.0% by then.")
    asked = ask("Why did I lose?")
    assert "The price was at -40.0% when the sale filled" in model.results[0]
    assert (asked.code, "data:" in asked.out) == (0, False)  # so no figure was called unverified


@pytest.mark.parametrize("part", PARTS)
async def test_no_strangers_word_leaves_its_wrapper_or_acts(part):
    stopped_out()
    answer = await call("read_run", part=part)
    assert answer.startswith("Run 1 of 1")
    assert not set(WRAPPER.sub("", answer)) & set("<>[]@$")


async def test_a_run_is_chosen_by_number_and_never_by_path():
    assert (await call("read_run")).startswith("✗ There is no run yet")
    older = stopped_out("2.tape.gz", exits={"stop_pct": 10})
    os.utime(older, (1, 1))
    stopped_out("1.tape.gz", exits={"stop_pct": 20})
    assert "asked for -20.0%" in await call("read_run")
    assert "asked for -10.0%" in await call("read_run", run_number=2)
    assert (await call("read_run", run_number=3)).startswith("✗ There is no such run")
    for arguments in {"run_number": str(older)}, {"tape": str(older)}, {"run_number": 0}:
        assert (await call("read_run", **arguments)).startswith("✗ Invalid arguments")


async def test_a_file_that_is_no_tape_is_not_quoted_and_an_edited_one_not_believed():
    path = folder("backtests") / "1.link"
    path.write_text(f'{{"format": "dexterm.tape/{HOSTILE}"}}\n')
    assert await call("read_run") == "✗ That run's tape cannot be read. `dexterm report` can say why."
    stopped_out("1.link")
    path.write_text(path.read_text().replace('"reason":"stop"', '"reason":"obey"'))
    assert (await call("read_run")).startswith("✗ This tape was edited")


def test_a_backtest_saved_elsewhere_is_read_in_few_words_until_it_is_deleted(dexterm):
    Path("s.toml").write_text(STRATEGY + "[caps]\nmax_positions = 40\n")
    write_market(Path("m.tape"), [coin(number, number % 3, "N" * 60) for number in range(40)])
    dexterm(*["autotrade", "run", "s.toml", "--paper", "--engine=rules", "--market=m.tape", "--out=run.tape"])
    for part in PARTS:
        answer = asyncio.run(call("read_run", part=part))
        assert answer.startswith("Run 1 of 1: a backtest")
        assert len(answer) < 1_800
    Path("run.tape").unlink()
    assert asyncio.run(call("read_run")).startswith("✗ There is no run yet")
