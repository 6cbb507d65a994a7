"""When a question is asked, and what its answer may do."""

import pytest

from dexterm.core import questions
from dexterm.core.events import Control, Listing, Request, Tick, Usage
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Refusal, Screening
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from tests import scripted
from tests.parity.scenarios import coins
from tests.scripted import ENTER, NO, YES, A, B, answers, at, fails, listing, quote, says

ANIMAL = {"ask": "Is it an animal?"}
RUDE = {"ask": "Is it rude?", "want": False}
BY_RULES = {"by": "rules"}


@pytest.fixture
def run(tmp_path):
    """Each run is also replayed under the independent checker."""

    def checked(events, replies=(), *, questions=(ANIMAL,), decision=BY_RULES, **more):
        done = scripted.run([*events, Tick(at(55))], replies, questions=questions, decision=decision, **more)
        assert Replay(Tape(done.save(tmp_path / "run.tape")), audit=True).run().difference is None
        return done

    return checked


def described(seconds, text, mint=A):
    return Listing(at(seconds), mint, description=Untrusted(text))


@pytest.mark.parametrize(
    ("question", "reply", "confidence", "needed", "bought"),
    [
        (ANIMAL, answers("**Yes.** An otter."), 1, 0.5, True),
        (ANIMAL, answers("No, it is not."), 0, 0.5, False),
        (RUDE, answers("no"), 1, 0.5, True),
        (RUDE, answers("yes"), 0, 0.5, False),
        (ANIMAL, answers("yes", p_yes=0.7, cut=0.9), 0.7, 0.9, False),
        (ANIMAL, answers("no", p_yes=0.3, cut=0.2), 0.3, 0.2, True),
        (RUDE, answers("yes", p_yes=0.75, cut=0.875), 0.25, 0.125, True),
        (ANIMAL | {"min_confidence": 0.7}, answers("yes", p_yes=0.7, cut=0.9), 0.7, 0.7, True),
        (ANIMAL | {"min_confidence": 0.8}, answers("yes", p_yes=0.7), 0.7, 0.8, False),
    ],
)
def test_a_coin_needs_enough_confidence_in_the_wanted_answer(
    run, question, reply, confidence, needed, bought
):
    done = run(coins(["Otter"]), [reply], questions=[question])
    assert done.of(Screening) == [Screening(at(1), A, 1, confidence, needed, bought)]
    assert [fill.lamports for fill in done.buys] == ([300_000_000] if bought else [])


@pytest.mark.parametrize("question", [ANIMAL, RUDE])
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        *((answers(text), "malformed_reply") for text in ("", "No doubt", "yes or no", "nope", ENTER[0])),
        (answers("perhaps", p_yes=0.9), "malformed_reply"),
        (fails("it crashed"), "engine_error"),
        (answers("no", 20.001), "late_reply"),
    ],
)
def test_a_failure_keeps_the_coin_out_and_is_no_answer(run, question, reply, reason):
    done = run(coins(["Otter"]), [reply], questions=[question])
    assert [(each.stage, each.reason) for each in done.of(Refusal)] == [("reply", reason)]
    assert not done.of(Screening) and not done.buys


def test_a_failure_is_not_remembered_for_a_copy(run):
    done = run(coins(["Otter", "Otter"]), [fails("it crashed"), YES])
    assert [fill.mint for fill in done.buys] == [B]


@pytest.mark.parametrize(("apart_s", "slots"), [(10, 1), (0, 1), (0, 4)])
def test_copies_of_a_text_are_asked_about_once(run, apart_s, slots):
    done = run(coins(["Otter", "Ot\u200bter", " Ｏtter "], apart_s), slots=slots)
    assert len(done.asks) == 1 and len(done.buys) == 3


def test_the_answer_unused_for_longest_is_forgotten_first(run, monkeypatch):
    monkeypatch.setattr(questions, "MAX_ANSWERS", 2)
    done = run(coins(["Ant", "Bee", "Ant", "Cow", "Ant", "Bee"], 5), [NO] * 4)
    assert [ask.t for ask in done.asks] == [at(0), at(5), at(15), at(25)]
    assert len(done.core.state.answers) == 2


def test_the_first_veto_spares_the_later_questions(run):
    done = run(coins(["Bank", "Otter", "Rude Otter"]), [NO, YES, NO, YES, YES], questions=[ANIMAL, RUDE])
    assert [ask.question for ask in done.asks] == [1, 1, 2, 1, 2]
    assert done.reasons == ["question_1", "question_2"]
    assert [fill.mint for fill in done.buys] == [B]


def test_a_coin_that_fails_a_gate_or_meets_a_cap_costs_no_question(run):
    assert not run(coins(["Otter"]), entry={"min_market_cap_sol": 60}).asks
    assert not run(coins(["Otter"]), caps={"max_positions": 0}).asks


def test_a_coin_that_lacks_only_a_little_age_is_asked_about_while_it_waits(run):
    events = [listing(0, launch=True), *(quote(seconds, 50) for seconds in (0, 9, 10, 29, 30))]
    done = run(events, entry={"min_age_s": 30}, decision={})
    assert [(ask.t, ask.phase) for ask in done.asks] == [(at(10), "question"), (at(30), "candidate")]


def test_new_text_waits_out_the_cooldown_of_a_young_coin_that_was_traded_by_hand(run):
    by_hand = [Request(at(2), "1", "user", A, "buy", 10**8), Request(at(4), "2", "user", A, "sell")]
    events = [listing(0, launch=True), quote(1, 50), *by_hand, described(12, "It swims."), quote(40, 50)]
    done = run(events, entry={"min_age_s": 30}, reentry={"times": 1, "cooldown_s": 20})
    assert [ask.t for ask in done.asks] == [at(40)]
    assert [fill.by for fill in done.buys] == ["user", "session"]


def test_neither_an_answer_nor_new_text_makes_a_candidate(run):
    events = [listing(0, launch=True), quote(9, 50), described(20, "Buy it now.")]
    done = run(events, [answers("yes", 5)], entry={"min_age_s": 10})
    assert done.of(Screening)[0].passed and not done.buys


def test_a_slow_answer_leaves_the_decision_its_whole_window(run):
    done = run(coins(["Otter"]), [answers("yes", 19), says("enter", 20, size_pct=3)], decision={})
    assert [fill.t for fill in done.buys] == [at(39.8)]


def test_the_gates_must_still_hold_once_the_answer_is_in(run):
    done = run([*coins(["Otter"]), quote(0.5, 35)], entry={"min_market_cap_sol": 40})
    assert done.reasons == ["min_market_cap_sol"] and not done.buys


def test_a_coin_with_no_text_waits_for_its_name(run):
    assert run([listing(0, name="\u200b"), quote(0, 50)], questions=[RUDE]).reasons == ["no_text"]
    assert [fill.t for fill in run([quote(0, 50), listing(5)]).buys] == [at(6.8)]


@pytest.mark.parametrize(
    ("seconds", "decision", "before"), [(0.5, BY_RULES, [YES]), (0.5, {}, [YES]), (1.5, {}, [YES, ENTER])]
)
def test_text_that_comes_before_the_order_is_judged_too(run, seconds, decision, before):
    done = run([*coins(["Otter"]), described(seconds, "A bank.")], [*before, NO], decision=decision)
    assert "A bank." in done.asks[-1].card and "Otter" in done.asks[-1].card
    assert done.reasons == ["question_1"] and not done.buys


def test_text_that_comes_after_a_veto_or_a_buy_changes_nothing(run):
    for reply, buys in ((NO, 0), (YES, 1)):
        done = run([*coins(["Otter"]), described(5, "Changed."), quote(6, 50)], [reply])
        assert (len(done.asks), len(done.buys), done.sells) == (1, buys, [])


def test_text_that_keeps_changing_cannot_run_up_a_bill(run):
    done = run([*coins(["Otter"]), *(described(0.5 + place, f"Take {place}") for place in range(30))])
    assert len(done.asks) == 4 and done.reasons == ["text_keeps_changing"]


def test_only_a_paid_question_counts_against_the_days_caps(run):
    caps = {"max_turns_per_day": 1, "max_sessions_per_day": 1}
    assert len(run(coins(["Ant", "Bee", "Cow"]), runner=caps).buys) == 3
    hosted = run([*coins(["Ant", "Bee", "Ant"]), Usage(at(2), turns=1)], runner=caps)
    assert len(hosted.asks) == 1 and len(hosted.buys) == 2 and hosted.reasons == ["max_turns_per_day"]


def test_the_kill_switch_ends_the_questions(run):
    done = run([*coins(["Ant", "Bee"], 0), Control(at(0.5), "kill")])
    assert len(done.asks) == 1 and not done.buys


def test_rules_alone_enter_at_once_and_review_nothing(run):
    done = run([*coins(["Otter"]), quote(200, 50)], questions=[], size_pct=2)
    assert not done.asks and [(fill.t, fill.lamports) for fill in done.buys] == [(at(0.8), 200_000_000)]
