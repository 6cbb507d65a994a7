"""Files whose every cell can be read, and that must still not become a false market."""

import sqlite3
from contextlib import closing
from random import Random

import pytest

from dexterm.core.events import Hole, Trade
from dexterm.errors import DextermError
from dexterm.tape.market import open_market
from tests.fuzzing import tries
from tests.scripted import A, B
from tests.tape.test_history import START_SOL, START_TOKENS, T, only, save, trades_of, without

ROWS = trades_of(A, Random(1), 8, 1)
LAUNCH = {"sol_reserves": START_SOL, "token_reserves": START_TOKENS}


@pytest.fixture
def read(tmp_path):
    return lambda rows: list(open_market(save(tmp_path / "trades.csv", rows)).events())


def each_with(**cells):
    return [
        row | {key: value(row) if callable(value) else value for key, value in cells.items()} for row in ROWS
    ]


def timed(*times):
    return [{"time": time, "mint": A, "mcap": 40} for time in times]


REFUSED = {
    "line 6: sol_reserves .* is in whole SOL": ROWS[:4] + each_with(sol_reserves=30.5)[4:],
    "does not fit the reserves": each_with(sol_amount=lambda row: row["sol_amount"] * 150),
    "what was paid for the tokens": each_with(sol_reserves=lambda row: row["sol_reserves"] - START_SOL),
    "those before each trade": [
        row | {key: last[key] for key in LAUNCH} for last, row in zip([LAUNCH, *ROWS], ROWS, strict=False)
    ],
    "buys and sells are swapped": each_with(side=lambda row: "sell" if row["side"] == "buy" else "buy"),
    "not a slot with all its digits": each_with(slot="3.21E+08"),
    "is not true or false": each_with(mayhem="WAHR"),
    "as prices are": [{"time": T, "mint": A, "mcap": 0.00004}],
    "line 4: .* day first or month first": timed(
        "09/13/2025 10:00:01", "14/09/2025 10:00:02", "10/09/2025 9:00:03"
    ),
    "day first or year first": timed("25-09-20 10:00:01"),
    "is not a whole date and time": [row | {"date": "2025-09-20"} for row in timed("12:17.2")],
    "line 3: mint .* is blank": [*timed(T), {"time": "Sat Sep 20 2025 06:30:00", "mint": "", "mcap": 41}],
}


@pytest.mark.parametrize("told", REFUSED)
def test_what_would_be_misread_is_refused(read, told):
    with pytest.raises(DextermError, match=told):
        read(REFUSED[told])


def test_slots_and_real_sol_may_be_written_as_any_number_may(read):
    trade = only(Trade, read(each_with(slot="321,000,589", real_sol_reserves="0,5")))[-1]
    assert (trade.slot, trade.real_sol) == (321_000_589, 500_000_000)


@pytest.mark.parametrize(("lamports", "units"), [(5_000, 0), (2_040_000, 10**6)], ids=["a fee", "rent"])
def test_a_cost_beside_a_tiny_buy_does_not_graduate_its_coin(read, lamports, units):
    rows = without(ROWS, *LAUNCH)
    events = read([*rows, rows[2] | {"side": "buy", "sol_amount": lamports, "token_amount": units}])
    assert {trade.venue for trade in only(Trade, events)} == {"curve"} and not only(Hole, events)
    assert only(Trade, events)[-1].sol == pytest.approx(ROWS[-1]["sol_reserves"])


def test_dust_leaves_a_graduated_coins_price_where_it_was(read):
    buy = {"time": T, "mint": A, "side": "buy", "sol_amount": 6 * 10**8, "token_amount": 10**12}
    first, dust = only(Trade, read([buy, buy | {"time": T + 1, "sol_amount": 0, "token_amount": 1}]))
    assert (first.venue, dust.venue, dust.pool.price) == ("dex", "dex", pytest.approx(first.pool.price))


def test_dust_is_no_launch(read):
    later = without(ROWS[4:], *LAUNCH)
    listing, *events = read(
        [later[0] | {"time": T, "side": "buy", "sol_amount": 0, "token_amount": 1}, *later]
    )
    assert not listing.launch
    assert [event.sol for event in events] == pytest.approx([row["sol_reserves"] for row in ROWS[3:]])


def test_a_table_that_has_gained_a_column_is_read_with_the_older_one(tmp_path):
    with closing(sqlite3.connect(tmp_path / "t.db")) as database:
        database.executescript(
            f"""CREATE TABLE old (time, mint, mcap); CREATE TABLE new (id, mint, time, mcap);
            INSERT INTO old VALUES ({T}, '{A}', 40), ({T + 1}, '{A}', 41);
            INSERT INTO new VALUES (1, '{B}', {T + 2}, 42)"""
        )
    assert open_market(tmp_path / "t.db").trades == 3


@pytest.mark.parametrize("last", ["mint", "wallet", "token_amount", "slot"])
def test_a_last_cell_that_has_lost_its_end_is_refused(tmp_path, last):
    rows = [without([row], last)[0] | {last: row[last]} for row in each_with(slot=321_000_589)]
    path = save(tmp_path / "t.csv", rows)
    path.write_bytes(path.read_bytes().rstrip()[:-3])
    with pytest.raises(DextermError, match=r"line 9.*cut short"):
        open_market(path)


@pytest.mark.parametrize("count", [3, pytest.param(200, marks=pytest.mark.slow)])
def test_one_spoiled_cell_is_refused_or_changes_no_other_coin(read, count):
    rows = ROWS + trades_of(B, Random(2), 8, 1)
    clean = [event for event in read(rows) if event.mint == A]
    for chance, attempt in tries(count, DextermError):
        place, column = chance.randrange(8, 16), chance.choice(list(rows[0]))
        cell = str(rows[place][column])
        typo = chance.choice(
            ["", "0", cell[:-3], cell + "000", cell[:2] + "." + cell[2:], cell[:2] + "," + cell[2:]]
        )
        with attempt:
            events = read([*rows[:place], rows[place] | {column: typo}, *rows[place + 1 :]])
            assert [event for event in events if event.mint == A] == clean
