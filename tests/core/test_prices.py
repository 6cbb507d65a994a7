"""Guarantee 11: no fill at a stale or impossible price, and no silent valuation at one."""

import pytest

from dexterm.core.events import Gap, Migration, Reply, Request, Tick, Trade, Unpriced
from dexterm.tape.audit import Audit
from dexterm.tape.format import Header
from dexterm.tape.silence import with_gaps
from dexterm.tape.timeline import Timeline
from dexterm.tape.write import write_tape
from tests.scripted import SOL, A, B, at, listing, quote, run

ALLOW = {"mayhem": "allow"}
DAY_S = 86_400


def delayed(seconds, sol):
    return Trade(at(seconds), A, sol * SOL, 2 * 10**16 // sol, venue="dex", delay_ms=30_000)


def gross(fill):
    return fill.lamports + fill.fee_lamports


@pytest.mark.parametrize(
    "market", [[listing(0, mayhem=True), quote(1, 50)], [quote(0, 50, mayhem=True), quote(1, 50)]]
)
def test_a_mayhem_coin_is_kept_out_unless_allowed(market):
    market = [*market, Tick(at(9))]
    assert (run(market).asks, run(market).reasons) == ([], ["mayhem"])
    assert run(market, entry=ALLOW).core.book.positions[A].mayhem


def test_a_user_may_buy_a_mayhem_coin_by_hand():
    market = [quote(0, 50, mayhem=True), Request(at(1), "o", "user", A, "buy", SOL // 10), Tick(at(9))]
    assert len(run(market).buys) == 1


def test_a_sale_takes_no_more_than_the_curve_really_holds():
    market = [quote(0, 50, real_sol=SOL), quote(5, 150, real_sol=3_600_000), Tick(at(9))]
    done = run(market, entry=ALLOW)
    assert [gross(sale) for sale in done.sells] == [3_600_000]
    held = run(market[:2], entry=ALLOW).core.book.positions[A]
    assert 3_500_000 < held.value_lamports < 3_600_000


@pytest.mark.parametrize("stated", [False, True])
def test_a_standard_curve_that_all_others_have_left_still_holds_our_own_sol(stated):
    empty = Trade(at(0), A, 30 * SOL, 1_073 * 10**12, real_sol=0 if stated else None)
    done = run([empty, Tick(at(9))], exits={"time_stop_s": 2})
    paid_in = done.buys[0].lamports - done.buys[0].fee_lamports
    assert paid_in - 2 <= gross(done.sells[0]) <= paid_in


def test_a_coin_that_lost_its_price_is_sold_only_at_its_next_one():
    market = [quote(0, 50), Unpriced(at(5), A), quote(100, 40)]
    [sale] = run(market, exits={"time_stop_s": 20}).sells
    assert (sale.t, sale.pool) == (at(100), market[-1].pool)


def test_a_position_with_no_price_is_valued_only_with_a_warning(dexterm, tmp_path):
    market = [quote(0, 50), quote(2, 50, B), Unpriced(at(5), A), Tick(at(9))]
    tape = (done := run(market)).save(tmp_path / "run.tape")
    for command in (["report"], ["tape", "show"]):
        assert "1 open position has no current price" in dexterm(*command, tape).out
        figures = dexterm(*command, tape, "--json").json
        assert figures["unpriced_lamports"] == done.core.book.positions[A].value_lamports > 0
    assert [trade["unpriced"] for trade in dexterm("report", tape, "--json").json["trades"]] == [True, False]
    dexterm("report", tape, "--html", "page.html")
    assert "no current price" in (tmp_path / "page.html").read_text()


def test_a_fill_waits_for_a_quote_that_is_newer_than_its_order():
    prices = {0: 200, 10: 200, 31: 200, 32: 202, 40: 100, 60: 100, 70: 100, 71: 60}
    done = run([delayed(seconds, sol) for seconds, sol in prices.items()])
    # The buy arrives at 1.8 s and the stop at 40.8 s. Each shows in the quotes 30 s later.
    fills = [(fill.t, fill.pool.sol // SOL) for fill in (*done.buys, *done.sells)]
    assert fills == [(at(32), 202), (at(71), 60)]


def test_a_buy_whose_newer_quote_never_comes_is_given_up():
    done = run([delayed(0, 200), Tick(at(200))])
    assert (done.buys, done.reasons, done.core.state.orders) == ([], ["no_fresh_quote"], {})


def test_a_silent_market_fills_nothing_until_it_speaks_again(dexterm, tmp_path):
    market = [quote(0, 200), quote(5, 260), quote(10, 260), quote(3.5 * DAY_S, 100)]
    write_tape(tmp_path / "market.tape", Header(holds="market"), market)
    (tmp_path / "any.toml").write_text("size_pct = 1")
    dexterm(
        "autotrade", "run", "any.toml", "--paper", "--engine=rules", "--market=market.tape", "--out=r.tape"
    )
    [trade] = dexterm("report", "r.tape", "--json").json["trades"]
    assert trade["closed_ms"] == at(3.5 * DAY_S)
    assert trade["received_lamports"] < 0.5 * trade["paid_lamports"]
    assert dexterm("replay", "r.tape", "--guarantees").code == 0


def gaps(events):
    return [(event.t, event.venue, event.open) for event in with_gaps(events) if type(event) is Gap]


@pytest.mark.parametrize(
    ("every_s", "silence_s", "is_gap"),
    [(30, 600, False), (30, 601, True), (0.1, 60, False), (0.1, 61, True), (2, 199, False), (2, 201, True)],
)
def test_the_busier_the_market_the_shorter_a_silence_that_is_a_gap(every_s, silence_s, is_gap):
    market = [quote(step * every_s, 50) for step in range(1_001)]
    start_ms, after = market[-1].t, quote(1_000 * every_s + silence_s, 50)
    both = [(t, venue, t == start_ms) for t in (start_ms, after.t) for venue in ("curve", "dex")]
    assert gaps([*market, after]) == (both if is_gap else [])
    assert gaps(with_gaps([*market, after])) == gaps([*market, after])


def test_a_silence_does_not_end_a_gap_that_was_already_open():
    market = [quote(0, 50), Gap(at(1), "curve", True), quote(DAY_S, 50)]
    assert gaps(market) == [(at(1), "curve", True), (at(1), "dex", True), (at(DAY_S), "dex", False)]


def test_a_feed_that_was_slow_to_notice_its_loss_has_its_gap_begin_with_the_silence():
    market = [quote(step / 100, 50) for step in range(1_001)]
    assert gaps([*market, Gap(at(20), "curve", True)])[0] == (at(10), "curve", True)


@pytest.mark.parametrize(
    ("loss", "seconds", "bought"),
    [
        ([Unpriced(at(5), A)], 600, [A]),
        ([Unpriced(at(5), A)], 605, [A, B]),
        ([Migration(at(5), A)], 605, [A, B]),
        ([Unpriced(at(5), A), quote(500, 50)], 605, [A]),
        ([Gap(at(5), "curve", True), Gap(at(900), "curve", False)], 1_499, [A]),
        ([Gap(at(5), "curve", True), Gap(at(900), "curve", False)], 1_500, [A, B]),
    ],
)
def test_a_position_gives_up_its_place_after_ten_minutes_of_feed_with_no_price(loss, seconds, bought):
    market = [quote(0, 50), *loss, quote(seconds, 50, B), Tick(at(seconds + 9))]
    done = run(market, caps={"max_positions": 1})
    assert ([buy.mint for buy in done.buys], done.sells) == (bought, [])
    audit = Audit(done.header)
    steps = Timeline(done.header.core()).play(sorted([*market, *done.of(Reply)], key=lambda event: event.t))
    assert not any(audit.step(*step) for step in steps)
