"""The smallest cases of the faults that the simulation has found in the core and its checker."""

import pytest

from dexterm.core import orders
from dexterm.core.events import Arm, Control, Mandate, Migration, Request, Tap, Tick, Trade
from dexterm.core.records import Fill
from dexterm.tape.audit import Audit
from dexterm.tape.format import run_header
from tests.scripted import SOL, A, B, C, at, quote, run, says
from tests.simulation.world import copy, restored_book

MIDNIGHT_S = 12 * 3_600


def test_an_ask_on_the_stroke_of_midnight_counts_against_the_new_day():
    market = [quote(MIDNIGHT_S - 30, 40), quote(MIDNIGHT_S, 40, B), quote(MIDNIGHT_S + 5, 40, C)]
    done = run(market, [says("skip")] * 3, runner={"max_turns_per_day": 1})
    assert [ask.mint for ask in done.asks] == [A, B]


def test_a_cancelled_order_does_not_lend_its_approval_to_a_later_one_with_its_id():
    mandate = Mandate("m", "approve", SOL, SOL, SOL, SOL, at(600))
    events = [
        *(Control(at(0), "agent_on"), Arm(at(0), mandate), quote(0, 40), quote(0, 40, B)),
        *(Request(at(1), "same", "agent", A, "buy", SOL // 10), Tap(at(1), "same", True)),
        *(Control(at(1.1), "kill"), Control(at(1.2), "release")),
        *(Request(at(1.3), "same", "agent", B, "buy", SOL // 10), Tick(at(100))),
    ]
    done = run(events, slots=0)
    assert (done.buys, done.reasons) == ([], ["killed", "not_approved"])


def test_a_confirmed_jump_in_price_is_in_the_restored_book():
    jump = quote(6, 240)
    done = run([quote(0, 40), quote(5, 240), jump], exits={"take_profit": []})
    assert restored_book(done.header, done.lines).positions[A].pool == jump.pool


def test_a_straggler_from_a_finished_curve_is_not_in_the_restored_book():
    done = run([last := quote(0, 40), Migration(at(5), A), quote(6, 45, side="buy")])
    assert restored_book(done.header, done.lines).positions[A].pool == last.pool


def after_a_rotation(*events):
    """A buy that arrived at 2 s waits for a newer quote as a part begins. Gives fills and breaches."""
    first = run([], fills={"latency_ms": 1_000}).header
    core, delayed = first.core(), quote(0, 40, venue="dex", delay_ms=1_000)
    for event in (delayed, Request(at(1), "mine", "user", A, "buy", SOL // 10), Tick(at(2))):
        core.step(event)
    header = copy(run_header(first.rules(), "scripted", None, book=core.book, checkpoint=core.state))
    core, audit, fills, breaches = header.core(), Audit(header), [], []
    for event in events:
        records = core.step(event)
        fills += [record.order for record in records if type(record) is Fill]
        breaches += [breach.rule for breach in [audit.step(event, records)] if breach]
    return fills, breaches


@pytest.mark.parametrize(
    "events",
    [
        [Trade(at(5), A, 2 * SOL, 5 * 10**13, venue="dex", delay_ms=1_000)],
        [Request(at(4.5), "mine", "user", B, "buy", SOL), quote(5, 40, venue="dex", delay_ms=1_000)],
    ],
    ids=["it is cut again as it fills", "its id is repeated"],
)
def test_a_later_line_does_not_date_an_order_from_an_earlier_part(events):
    assert after_a_rotation(*events) == (["mine"], [])


def test_an_order_from_an_earlier_part_is_caught_filling_on_an_old_quote(monkeypatch):
    monkeypatch.setattr(orders, "_quote_predates", lambda order, coin: coin.last.t < order.due_ms)
    assert after_a_rotation(quote(5, 40, venue="dex", delay_ms=30_000)) == (["mine"], ["delayed"])
