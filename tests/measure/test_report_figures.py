"""What a report teaches, against arithmetic written apart: on simulated coins, and on real ones."""

import csv
import re
from collections import Counter
from pathlib import Path
from random import Random
from statistics import mean

import pytest

import dexterm as api
from dexterm.core.facts import ALL_FACTS, FACTS
from dexterm.core.records import Fill
from dexterm.core.strategy import Strategy
from dexterm.home import home
from dexterm.tape.format import plain
from dexterm.tape.report import funnel
from dexterm.tape.report.breakdowns import by_fact
from dexterm.tape.report.funnel import Funnel
from dexterm.tape.report.prices import MAX_POINTS, PricePath
from dexterm.tape.report.run import RunLines, RunReport, read_run
from dexterm.tape.report.trips import RoundTrip
from dexterm.tape.write import write_tape
from tests.measure.arithmetic import read_lines, trades_and_sales
from tests.measure.markets import mint, write_market
from tests.released.conftest import FIRST
from tests.runner.rig import MINT, rig  # noqa: F401
from tests.scripted import ENTER, NO, YES, A, B, at, fails, listing, quote, run, says

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the markets' own, of holes and seals

ROOMY = {
    "bankroll_sol": 1_000,
    "size_pct": 1,
    "caps": {
        "max_trade_sol": "0.2",
        "max_positions": 10**4,
        "max_entries_per_day": 10**5,
        "max_exposure_sol": 900,
        "max_daily_loss_sol": 900,
        "max_loss_streak": 10**4,
    },
    "exits": {"stop_pct": 18},
}


def walks(coins=60):
    dice = Random(0)
    for number in range(coins):
        cap, lines = dice.uniform(40, 90), [listing(number, mint(number))]
        for step in range(dice.randrange(3, 30)):
            cap = max(30, cap * dice.lognormvariate(0, 0.16))
            lines.append(quote(number + 2 * step, cap, mint(number)))
        yield plain(lines)


def check_against_arithmetic(dexterm, market):
    strategy = Strategy(**ROOMY, entry={"min_momentum_pct": 5})
    kept = api.backtest(strategy, market, engine="rules", out="run.tape")
    report = dexterm("report", "run.tape", "--json").json
    assert kept.report == report
    lines = read_lines("run.tape")
    trades, sales = trades_and_sales(lines)

    assert {row["reason"] for row in report["by_exit"]} == {reason for reason, _, _ in sales}
    for row in report["by_exit"]:
        own = [sale for sale in sales if sale[0] == row["reason"]]
        assert (row["sales"], row["profit_lamports"]) == (len(own), sum(sale[1] for sale in own))
        assert row["gain_pct"] == pytest.approx(mean(sale[2] for sale in own))
    [stop] = [row for row in report["by_exit"] if row["stop_pct"] is not None]
    assert (stop["reason"], stop["stop_pct"]) == ("stop", pytest.approx(-18))

    closed = [trade["received"] - trade["paid"] for trade in trades if not trade["units"]]
    assert report["expectancy_lamports"] == pytest.approx(mean(closed))
    factor = sum(profit for profit in closed if profit > 0) / -sum(profit for profit in closed if profit < 0)
    assert report["profit_factor"] == pytest.approx(factor)
    fees = sum(line["fee_lamports"] for line in lines if line["kind"] == "fill")
    profit = lines[-2]["equity_lamports"] - 1_000 * 10**9
    whole = profit + fees if profit + fees > 0 else -profit
    assert report["fee_share_pct"] == pytest.approx(100 * fees / whole)

    for row, trade in zip(report["trades"], trades, strict=True):
        extremes = max(trade["gains"]), min(trade["gains"])
        assert (row["best_pct"], row["worst_pct"]) == pytest.approx(extremes, abs=0.05)
    [row] = [row for row in report["by_fact"] if row["fact"] == "momentum_pct"]
    assert sum(band["trades"] for band in row["bands"]) == len(trades)
    for band in row["bands"]:
        own = [trade for trade in trades if band["low"] <= trade["facts"]["momentum_pct"] <= band["high"]]
        assert band["trades"] == len(own) == pytest.approx(len(trades) / 3, abs=len(trades) / 20 + 1)
        assert band["gain_pct"] == pytest.approx(mean(trade["gains"][-1] for trade in own), abs=0.05)

    def coins(**fields):
        return len({line["mint"] for line in lines if "mint" in line and fields.items() <= line.items()})

    steps = {step["step"]: step["coins"] for step in report["funnel"]}
    assert (steps["launches"], steps["model"]) == (coins(), coins(kind="decision", action="enter"))
    assert steps["fills"] == coins(kind="fill")
    return report


def test_the_figures_of_simulated_coins_match_plain_arithmetic(dexterm):
    report = check_against_arithmetic(dexterm, write_market(Path("m.tape"), walks()))
    assert len(report["by_exit"]) >= 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pump_trades_2025-02.csv.gz", "market_caps_2025-09-08.csv.gz"])
def test_the_figures_of_real_coins_match_plain_arithmetic(dexterm, real_data, name):
    check_against_arithmetic(dexterm, real_data / "trades" / name)


def test_the_entry_facts_are_those_that_the_decider_was_given(dexterm):
    given = {}

    def decide(ask):
        if ask.phase == "position":
            return {"action": "hold"}
        given[ask.mint] = dict(ask.facts)
        return {"action": "enter", "size_pct": 1}

    market = write_market(Path("m.tape"), walks(8))
    done = api.backtest(Strategy(**ROOMY, entry={"min_momentum_pct": 5}), market, decide=decide)
    assert done.trades
    for trade in done.trades:
        assert {name: trade[name] for name in FACTS} == given[trade["mint"]]


def report_of(done):
    return RunReport(RunLines(done.header, done.lines), with_prices=True)


def test_the_facts_are_of_the_ask_and_not_of_the_reply_or_the_fill(dexterm):
    run([quote(0, 50), quote(2, 52), quote(3.5, 54), quote(9, 54)], [says("enter", 3, size_pct=3)]).save(
        Path("run.tape")
    )
    dexterm("report", "run.tape", "--csv", "t.csv")
    [row] = csv.DictReader(Path("t.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (float(row["market_cap_sol"]), row["holders"]) == (pytest.approx(50), "")
    assert list(row)[10:] == ["exits", "best_pct", "worst_pct", *ALL_FACTS]


def test_a_coin_that_is_bought_again_has_facts_and_a_chart_for_each_trade():
    market = [quote(0, 100), quote(5, 60), quote(9, 70), quote(15, 40), quote(20, 40)]
    report = report_of(run(market, reentry={"times": 1, "cooldown_s": 1}))
    assert [round(trade.facts["market_cap_sol"]) for trade in report.trades] == [100, 70]
    assert [[fill.side for fill in path.fills] for path in report.prices.paths] == [["buy", "sell"]] * 2
    assert [step.coins for step in report.funnel.steps()] == [1] * 7


def test_the_stop_asked_for_is_where_the_model_had_moved_it(dexterm):
    market = [quote(0, 100), quote(70, 70), quote(80, 70)]
    run(market, [ENTER, says("tighten")], exits={"stop_pct": 20}).save(Path("run.tape"))
    [stop] = dexterm("report", "run.tape", "--json").json["by_exit"]
    assert (stop["stop_pct"], stop["move_pct"]) == pytest.approx((-10, -30))
    assert re.search(r"stop +1 +-0\.09\d\d +-31\.\d% +-10\.0%", dexterm("report", "run.tape").out)


def test_each_coin_is_counted_once_where_it_was_lost():
    small, vetoed, unheard, skipped, slipped, bought, crowded = map(mint, range(7))
    market = [listing(0, small), quote(0, 35, small), quote(30, 50, slipped), quote(32.5, 90, slipped)]
    market += [listing(30, slipped, "Slipped")]
    for seconds, coin in (5, vetoed), (10, unheard), (20, skipped), (40, bought), (50, crowded):
        market += [listing(seconds, coin, f"Coin {seconds}"), quote(seconds, 50, coin)]
    done = run(
        sorted(market, key=lambda line: not hasattr(line, "name")),
        [NO, fails("down"), YES, says("skip"), YES, ENTER, YES, ENTER],
        entry={"min_market_cap_sol": 40},
        questions=[{"ask": "Is it an animal?"}],
        caps={"max_positions": 1},
    )
    live, bought_so_far = Funnel(), []
    for line in done.lines:
        live.add(line)
        bought_so_far.append(live.steps()[-1].coins)
    assert live.steps() == [
        ("launches", 7, {}),
        ("gates", 6, {"min_market_cap_sol": 1}),
        ("room", 5, {"max_positions": 1}),
        ("questions", 3, {"question_1": 1, "engine_error": 1}),
        ("model", 2, {"skip": 1}),
        ("caps", 2, {}),
        ("fills", 1, {"slippage": 1}),
    ]
    assert bought_so_far.index(1) == done.lines.index(done.buys[0])


def test_a_funnel_forgets_old_coins_but_not_their_count(monkeypatch):
    monkeypatch.setattr(funnel, "MAX_COINS", 3)
    live = Funnel()
    for number in range(10):
        live.add(listing(number, mint(number)))
    assert (live.steps()[:2], len(live._places)) == (
        [("launches", 10, {}), ("gates", 0, {"undecided": 10})],
        3,
    )


def made_up_trades(seed, effect=0.0):
    """Long-tailed gains, in which only `effect` ties a gain to a fact."""
    dice = Random(seed)
    for _ in range(90):
        facts = {name: dice.random() for name in list(ALL_FACTS)[:8]}
        received = round(10**6 * (dice.lognormvariate(-0.3, 0.6) + effect * facts["holders"]))
        yield RoundTrip(A, "", 0, paid_lamports=10**6, received_lamports=received, facts=facts)


def test_a_fact_is_seldom_called_clear_by_luck_and_a_real_one_is_found():
    assert sum(any(row.clear for row in by_fact(list(made_up_trades(seed)))) for seed in range(100)) <= 5
    first = by_fact(list(made_up_trades(0, effect=1.5)))[0]
    assert (first.fact, first.clear) == ("holders", True)


def test_equal_values_share_a_band_and_unknown_ones_have_their_own():
    values = [0] * 8 + [1, 2, None]
    trades = [RoundTrip(A, "", 0, facts={} if value is None else {"holders": value}) for value in values]
    [row] = [row for row in by_fact(trades) if row.fact == "holders"]
    assert [band[:3] for band in (*row.bands, row.unknown)] == [(0, 0, 8), (1, 2, 2), (None, None, 1)]


def test_facts_that_rise_together_are_told_once(dexterm):
    market = [quote(seconds, 50 + 9 * number, mint(number)) for number in range(3) for seconds in (0, 9)]
    run(market, slots=3).save(Path("run.tape"))
    shown = " ".join(dexterm("report", "run.tape").out.split())
    assert "liquidity_sol as market_cap_sol" in shown
    assert shown.count("liquidity_sol") == 1


def test_trades_are_dated_only_where_the_run_spans_days(dexterm):
    for later_s, opened in (60, r"\n 12:00:01 "), (86_400, r"\n 01-01 12:00:01 "):
        run([quote(0, 50), quote(later_s, 50, B)]).save(Path("run.tape"))
        assert re.search(opened, dexterm("report", "run.tape").out)


def test_the_page_marks_each_fill_on_its_trades_price(dexterm):
    run([quote(0, 100), quote(11.8, 160), quote(21, 70), quote(31.8, 130), quote(60, 400)]).save(
        Path("run.tape")
    )
    dexterm("report", "run.tape", "--html", "r.html")
    row = Path("r.html").read_text().partition("<details")[2]
    # From the buy at 1.8 s to the last price within 15 s of the last sale; from a cap of 160 down to 70.
    marks = re.findall(r'class="(buy|sell)" d="M(\d+) (\d+)h0"', row)
    assert marks == [("buy", "0", "67"), ("sell", "144", "0"), ("sell", "267", "100")]


def test_a_long_price_path_stays_small_and_keeps_its_extremes():
    path, caps = PricePath(at(0), quote(0, 50).pool.price), [50 + step % 7 for step in range(3_000)]
    caps[700], caps[1_900] = 99, 31
    for step, cap in enumerate(caps):
        path.add(quote(step, cap))
    prices = [price for _, price in path.quotes]
    assert len(prices) <= MAX_POINTS
    assert (max(prices), min(prices)) == (quote(0, 99).pool.price, quote(0, 31).pool.price)


def test_the_first_releases_tapes_report_with_their_entry_facts_unknown(dexterm):
    [backtest] = (FIRST / "home" / "backtests").iterdir()
    for path in backtest, FIRST / "home" / "book":
        report = dexterm("report", path, "--json").json
        assert {trade[name] for trade in report["trades"] for name in ALL_FACTS} == {None}
        assert sum(row["profit_lamports"] for row in report["by_exit"]) == report["realised_lamports"]
        assert "entry facts are unknown" in dexterm("report", path).out


async def test_a_live_books_parts_are_one_run_and_each_knows_the_entry_facts(rig):  # noqa: F811
    for sol, side, size in (40, "buy", {"lamports": 10**8}), (44, "sell", {}):
        live = await rig()
        live.trade(MINT, sol=sol)
        await live.settle(live.client.order(MINT, side, **size))
        await live.close()
    parts = sorted((home() / "book").glob("0*"))
    [whole], [carried] = read_run(home() / "book").trades, read_run(parts[-1], with_prices=True).trades
    assert (whole.carried, carried.carried, whole.exits) == (False, True, ["user"])
    assert whole.facts == carried.facts
    assert whole.facts["liquidity_sol"] == pytest.approx(10)
    assert whole.profit_lamports == live.of(Fill)[0].profit_lamports


def test_a_books_report_starts_after_a_part_that_is_missing(tmp_path):
    for number, coin in (1, A), (3, B):
        done = run([quote(number * 100, 50, coin), quote(number * 100 + 9, 50, coin)])
        write_tape(tmp_path / f"{number:08}-x.tape.gz", done.header, done.lines)
    assert Counter(trade.mint for trade in read_run(tmp_path).trades) == {B: 1}
