"""Which facts a file can give, as its import, a run's summary and the analyst tell it."""

from random import Random

import pytest

from dexterm.analyst.recorded import RecordedSource
from dexterm.core.facts import ALL_FACTS
from dexterm.tape.market import open_market
from tests.scripted import BUYER, CREATOR, A, B
from tests.tape.test_history import T, save, trades_of

OF_THE_CREATOR = {"creator_sells", "creator_pct", "creator_launches", "creator_dumps"}
OF_WALLETS = {"holders", "top10_pct", "buyers", "followed", "avoided_pct"}
OF_THE_LAUNCH = {"snipers_pct", "bundled_pct"}


def full_rows(mint=A, later_s=0):
    rows = trades_of(mint, Random(1), 12, per_second=2)
    return [
        row
        | {"time": row["time"] + later_s, "creator": CREATOR, "name": "Otter", "slot": row["time"] + later_s}
        for row in rows
    ]


@pytest.mark.parametrize(
    ("dropped", "unknown"),
    [
        (None, set()),
        ("slot", {"bundled_pct"}),
        ("name", {"name_copies"}),
        ("creator", OF_THE_CREATOR | OF_THE_LAUNCH),
        ("wallet", (OF_THE_CREATOR - {"creator_launches"}) | OF_WALLETS | OF_THE_LAUNCH),
    ],
)
def test_an_import_says_which_facts_a_missing_column_costs(dexterm, tmp_path, dropped, unknown):
    save(tmp_path / "t.csv", [{key: row[key] for key in row if key != dropped} for row in full_rows()])
    told = dexterm("tape", "import", "t.csv", "--out", "m.tape", "--json").json
    assert (set(told["unknown_facts"]), set(told["facts"])) == (unknown, ALL_FACTS.keys() - unknown)


@pytest.fixture
def prices(tmp_path):
    rows = [
        {"time": T + second, "mint": A, "market_cap": 40 + second, "name": "Otter"} for second in range(3)
    ]
    return save(tmp_path / "prices.csv", rows)


def test_bare_prices_give_only_the_facts_of_a_price_or_a_name(dexterm, prices):
    told = dexterm("tape", "import", prices, "--out", "m.tape", "--json").json
    of_a_price = {"market_cap_sol", "liquidity_sol", "momentum_pct", "curve_pct", "off_peak_pct"}
    assert set(told["facts"]) == of_a_price | {"name_copies"}


@pytest.mark.parametrize(
    ("fact", "fix"),
    [
        ("bundled_pct", "the creator, slots, and each trade's side"),
        ("creator_launches", "each coin's creator"),
        ("volume_sol", "each trade's side and SOL"),
        ("avoided_pct", "each trade's side, size and wallet"),
    ],
)
def test_a_run_that_lacks_a_fact_says_what_would_give_it(dexterm, prices, fact, fix):
    sets = ["--set", f"entry.max_{fact}=1", "--set", f"wallets.avoid={BUYER}"]
    (prices.parent / "open.toml").write_text('name = "open"')
    told = dexterm("autotrade", "run", "open.toml", "--paper", "--engine", "rules", "--market", prices, *sets)
    assert f"{fact} was unknown for 1 coin. Use a market that has {fix}" in " ".join(
        (told.out + told.err).split()
    )


async def test_the_dossier_has_the_facts_that_are_known_and_owns_up_to_a_launch_unseen(tmp_path, prices):
    market = open_market(save(tmp_path / "t.csv", full_rows(B) + full_rows(A, later_s=9)))
    counted = (await RecordedSource(market.events()).dossier(A)).as_text().split()
    assert {"creator_launches=1", "name_copies=1", "creator_dumps=0"} <= set(counted)
    unseen = (await RecordedSource(open_market(prices).events()).dossier(A)).as_text().split()
    assert {"snipers_pct=unknown", "bundled_pct=unknown"} <= set(unseen)
