"""The smallest cases of the faults that the simulation has found in the core."""

from dexterm.core.events import Arm, Control, Mandate, Migration, Request, Tap, Tick
from tests.scripted import SOL, A, B, C, at, quote, run, says
from tests.simulation.world import restored_book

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
