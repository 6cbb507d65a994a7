"""The part of docs/backtests.md about sweeps, followed step by step."""

import csv
import re
import shlex
from pathlib import Path

import pytest

from dexterm.home.strategies import load_strategy
from dexterm_fakes.market import simulate

PAGE = (Path(__file__).parents[2] / "docs/backtests.md").read_text().partition("\n## Sweeps\n")[2]


@pytest.mark.lengthy
def test_one_idea_goes_from_a_file_of_trades_to_a_saved_strategy(dexterm, capsys):
    trades = (
        line for line in simulate(1, 360, launches_per_min=8, edge="planted") if line["kind"] == "trade"
    )
    rows = [(line["t"], line["mint"], line["sol"] * 10**6 / line["tokens"]) for line in trades]
    with Path("trades.csv").open("w") as file:
        csv.writer(file).writerows([("time", "mint", "market_cap_sol"), *rows])

    said = {}
    for command in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).replace("\\\n", "").splitlines():
        words = shlex.split(command)[1:]
        done = dexterm(*words)
        assert done.code == 0, done.err
        said[words[0]] = done.out
    tuned = load_strategy("tuned")
    winner = f"entry.min_momentum_pct={tuned.entry.min_momentum_pct:g} exits.stop_pct={tuned.exits.stop_pct}"
    assert f"Winner: {winner}\n" in said["sweep"] and winner in Path("sweep.html").read_text()
    assert dexterm("report", "tuned.tape", "--json").json["buys"] > 0

    [example] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.count("exits.trail_pct") == 4
    assert 5 <= load_strategy("searched").exits.trail_pct <= 40
