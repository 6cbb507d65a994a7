import csv
import gzip

from hypothesis import given
from hypothesis import strategies as st

from dexterm.core.pool import Pool
from tests.scripted import SOL, quote, run

LAUNCH = Pool(30 * SOL, 1_073 * 10**12)


def test_every_real_trade_and_its_fees_come_out_to_the_lamport(real_data):
    with gzip.open(real_data / "trades/pump_trades_exact_2025-09.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        sol, units, buying = int(row["amount_in_sol"]), int(row["amount_in_token"]), row["is_buy"] == "true"
        sign = 1 if buying else -1
        before = Pool(
            int(row["virtual_sol_reserves"]) - sign * sol,
            int(row["virtual_token_reserves"]) + sign * units,
            int(row["fee_basis_points"]),
            int(row["creator_fee_basis_points"]),
        )
        assert (before.cost(units) if buying else before.proceeds(units)) == sol
        assert before.fees(sol) == (int(row["fee_amount"]), int(row["creator_fee_amount"]))
    assert len(rows) == 2_501


def test_a_buy_and_each_fee_round_up_and_a_sale_rounds_down():
    pool = Pool(1_000, 700, 95, 30)
    # 100 units cost 1,000 * 100 / 600 = 166.7, and 200 fetch 1,000 * 200 / 900 = 222.2.
    assert (pool.cost(100), pool.proceeds(200)) == (167, 222)
    assert pool.cost(200) == 401  # the program adds a lamport even where the division is exact
    assert (pool.fees(10_000), pool.fees(10_001)) == ((95, 30), (96, 31))


def test_one_sol_at_launch():
    # 1 SOL / 1.0125 is 987,654,320 lamports; its fees round up to 9,382,717 and 2,962,963.
    assert LAUNCH.buy(SOL) == (987_654_319 * 1_073 * 10**12 // 30_987_654_319, 12_345_680)


@given(st.integers(1, 50 * SOL), st.integers(0, 200), st.integers(0, 200))
def test_a_buy_never_gets_more_than_its_budget_pays_for(budget, fee_bps, creator_bps):
    pool = Pool(LAUNCH.sol, LAUNCH.tokens, fee_bps, creator_bps)
    units, _ = pool.buy(budget)
    assert not units or pool.cost(units) + sum(pool.fees(pool.cost(units))) <= budget


def test_an_instant_round_trip_costs_only_fees():
    done = run([quote(0, 50), quote(10, 50)], exits={"time_stop_s": 1})
    [buy], [sale] = done.buys, done.sells
    assert 0 <= buy.lamports - sale.lamports - buy.fee_lamports - sale.fee_lamports <= 3
    assert done.core.book.cash_lamports == 10 * SOL + sale.profit_lamports
