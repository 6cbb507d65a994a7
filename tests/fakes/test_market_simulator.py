import csv
import gzip
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import islice
from math import inf
from statistics import quantiles

import pytest

from dexterm_fakes.market import simulate


@pytest.fixture(scope="module")
def hour():
    return list(simulate(1, 3_600))


@pytest.fixture(scope="module")
def swaps(hour):
    return [line for line in hour if "side" in line]


def test_a_seed_gives_one_market_however_long_it_runs():
    minute = list(simulate(5, 60))
    assert minute == list(islice(simulate(5, inf), len(minute)))
    assert minute != list(simulate(6, 60))


def test_simulating_imports_nothing_heavy():
    code = "import sys; from dexterm_fakes.market import simulate; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"aiohttp", "pydantic", "dexterm"} & set(loaded.split())


@pytest.mark.lengthy
def test_lines_are_in_time_order_within_the_duration(hour):
    times = [line["t"] for line in hour]
    assert times == sorted(times)
    assert 3_590_000 < times[-1] - times[0] <= 3_600_000


@pytest.mark.lengthy
def test_every_trade_follows_the_curve_and_nobody_sells_what_they_lack(swaps):
    pools, balances = defaultdict(lambda: (30 * 10**9, 1_073 * 10**12)), Counter()
    for line in swaps:
        (sol, tokens), units = pools[line["mint"]], line["units"] * (1 if line["side"] == "buy" else -1)
        paid = units * sol // (tokens - units) + 1 if units > 0 else -(-units * sol // (tokens - units))
        assert (line["sol"], line["tokens"], line["lamports"]) == (sol + paid, tokens - units, abs(paid))
        pools[line["mint"]] = line["sol"], line["tokens"]
        balances[line["mint"], line["wallet"]] += units
        assert balances[line["mint"], line["wallet"]] >= 0


def test_a_graduate_sells_out_at_85_sol_and_is_then_quoted_on_a_dex():
    lines = list(simulate(2, 1_200, launches_per_min=1e-9, fates={"graduate": 1}))
    at = [line["kind"] for line in lines].index("migration")
    assert (lines[at - 1]["tokens"], lines[at - 1]["sol"] // 10**6) == (279_900 * 10**9, 115_005)
    assert lines[at + 1]["sol"] // 10**6 == 84_990
    assert {line.get("venue", line["kind"]) for line in lines[at + 1 :]} == {"dex", "lookup"}


def test_a_rug_is_its_creator_selling_everything_at_the_top():
    listing, stake, *rest = simulate(2, 3_600, launches_per_min=1e-9, fates={"rug": 1})
    [at] = [number for number, line in enumerate(rest) if line["wallet"] == listing["creator"]]
    assert (rest[at]["side"], rest[at]["units"]) == ("sell", stake["units"])
    assert rest[-1]["sol"] < rest[at]["sol"] < rest[at - 1]["sol"]


def test_established_pairs_are_quoted_throughout_and_leave_the_launches_as_they_were():
    plain = list(simulate(4, 2_400, launches_per_min=1))
    lines = list(simulate(4, 2_400, launches_per_min=1, pairs=2))
    old = {line["mint"] for line in lines if line.get("born_ms", inf) < line["t"] - 3_600_000}
    assert [line for line in lines if line["mint"] not in old] == plain
    assert Counter(line["mint"] for line in lines if line["mint"] in old and "sol" in line) == dict.fromkeys(
        old, 481
    )
    assert len(old) == 2


@pytest.mark.lengthy
def test_rates_are_those_reported_of_the_real_stream(hour, swaps):
    assert 25 <= sum(line["kind"] == "listing" for line in hour) / 60 <= 40
    assert len(swaps) / 3_600 == pytest.approx(29, rel=0.15)


@pytest.mark.lengthy
def test_trades_resemble_real_ones(real_data, swaps):
    with gzip.open(real_data / "trades/pump_trades_exact_2025-09.csv.gz", "rt") as file:
        real = list(csv.DictReader(file))
    real_buy_share = sum(row["is_buy"] == "true" for row in real) / len(real)
    assert sum(line["side"] == "buy" for line in swaps) / len(swaps) == pytest.approx(
        real_buy_share, abs=0.08
    )
    real_sizes = quantiles((int(row["amount_in_sol"]) for row in real), n=10)
    sizes = quantiles((line["lamports"] for line in swaps), n=10)
    assert all(1 / 1.5 < sizes[decile] / real_sizes[decile] < 1.5 for decile in (0, 4, 8))


@pytest.mark.lengthy
def test_about_as_few_coins_reach_100_sol_as_real_ones(real_data, swaps):
    with gzip.open(real_data / "trades/market_caps_2025-09-08.csv.gz", "rt") as file:
        real = [(row["mint"], float(row["market_cap_sol"])) for row in csv.DictReader(file)]

    def share(caps):
        return len({mint for mint, cap in caps if cap > 100}) / len({mint for mint, _ in caps})

    simulated = [(line["mint"], line["sol"] * 10**6 / line["tokens"]) for line in swaps]
    assert 1 / 1.5 < share(simulated) / share(real) < 1.5
