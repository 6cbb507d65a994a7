"""A small model leans one way on every card, and its probabilities still tell the cards apart."""

from pathlib import Path

import pytest

from dexterm.core.events import Reply as TapedReply
from dexterm.core.prompts import Cards
from dexterm.core.records import Fill
from dexterm.core.strategy import Question, Strategy
from dexterm.engines.confidence import cut_between, cut_for_notes
from dexterm.home.ai import change_settings
from dexterm.tape.read import Tape
from dexterm_fakes import Fault, Reply
from tests.engines.sessions import ollama_session
from tests.measure.markets import STRATEGY, coin, mint, write_market
from tests.measure.readers import saying

CROWD = Strategy(notes="Follow the crowd.", size_pct=4, decision={"facts": ["holders"]})
MANY, FEW = "holders: many (200)", "holders: few (9)"
ENTER, SKIP = 'DECISION {"action": "enter", "size_pct": 4}', 'DECISION {"action": "skip"}'


def leaning(word, good, bad, sign="many"):
    def respond(request):
        p_enter = good if sign in request.text else bad
        return Reply(saying(word), odds={"enter": p_enter, "skip": 1 - p_enter})

    return respond


def test_a_question_is_cut_halfway_between_its_examples_in_log_odds():
    assert cut_between([81 / 82], [1 / 2]) == pytest.approx(0.9)


@pytest.mark.parametrize(("facts", "cards"), [(1, 2), (3, 8), (7, 8), (8, 16)])
def test_no_made_up_card_is_asked_twice(facts, cards):
    shown = ["age_s", "market_cap_sol", "liquidity_sol", "momentum_pct", "buy_ratio", "holders", "top10_pct"]
    strategy = Strategy(notes="Be early.", decision={"facts": [*shown, "buyers"][:facts]})
    spread = Cards(strategy).briefing().spread
    assert len(spread) == len(set(spread)) == cards


@pytest.mark.parametrize(("yes", "no"), [([0.9], []), ([0.0, 0.0], [0.0]), ([0.2], [0.8])])
def test_examples_that_the_model_cannot_tell_apart_set_no_cut(yes, no):
    assert cut_between(yes, no) is None


def test_the_notes_cut_is_the_average_leaning_within_bounds():
    assert cut_for_notes([1 / 2, 1 / 82]) == pytest.approx(0.1)
    assert cut_for_notes([0.3, 0.2, 0.25]) is None
    assert cut_for_notes([1e-3, 1e-7]) == pytest.approx(0.047, abs=0.001)


@pytest.mark.parametrize(
    ("model", "on_many", "on_few"),
    [
        pytest.param(leaning("skip", 0.3, 0.005), ENTER, SKIP, id="timid"),
        pytest.param(leaning("enter", 0.995, 0.7), ENTER.replace("4", "2"), SKIP, id="eager"),
        pytest.param(leaning("skip", 0.01, 1e-7), SKIP, SKIP, id="sure that nothing fits"),
        pytest.param(leaning("skip", 0.3, 0.2), SKIP, SKIP, id="unmoved by the facts"),
        pytest.param(lambda _: saying("skip"), SKIP, SKIP, id="no rival words"),
    ],
)
async def test_only_a_leaning_is_corrected(fake_ollama, model, on_many, on_few):
    fake_ollama.respond_with(model)
    async with ollama_session(Cards(CROWD).briefing(), "fake-tools", fake_ollama.url) as session:
        await session.warm()
        assert [(await session.ask("candidate", card)).text for card in (MANY, FEW)] == [on_many, on_few]


async def test_both_kinds_of_ask_share_one_prefix_and_the_cuts_are_found_once(fake_ollama):
    question = Question(ask="A pet?", yes=("Dog",), no=("Tax",))
    briefing = Cards(CROWD.model_copy(update={"questions": (question,)})).briefing()
    fake_ollama.respond_with(leaning("skip", 0.3, 0.005))
    async with ollama_session(briefing, "fake-tools", fake_ollama.url) as session:
        await session.warm()
        await session.warm()
        await session.answer(question, "Question: A pet?")
        await session.ask("position", "Position held 9s")
    chats = [request.chat.messages for request in fake_ollama.requests if request.prompt]
    assert len(chats) == 2 + 2 + 1 + 2
    assert all(each[:-1] == chats[0][:-1] for each in chats)


def test_what_the_cut_decided_is_on_the_tape_and_replays(dexterm, fake_ollama):
    change_settings(host=fake_ollama.url, restrictions="paper", engine="ollama", model="fake-tools")
    fake_ollama.respond_with(leaning("skip", 0.005, 0.3, sign="surging"))
    Path("s.toml").write_text(STRATEGY)
    write_market(Path("m.tape"), [coin(0, pays=False), coin(1, pays=True)])
    dexterm("autotrade", "run", "s.toml", "--paper", "--market", "m.tape", "--out", "run.tape")
    assert {line.mint for line in Tape(Path("run.tape")) if type(line) is Fill} == {mint(1)}
    skipped, entered = (line for line in Tape(Path("run.tape")) if type(line) is TapedReply)
    assert skipped.p_yes < skipped.cut == entered.cut < entered.p_yes == pytest.approx(0.3)
    assert (dexterm("replay", "run.tape").code, dexterm("parity", "run.tape").code) == (0, 0)
    assert "against a cut of" in " ".join(dexterm("tape", "show", "run.tape", "--why", mint(1)).out.split())
    fake_ollama.clear()
    fake_ollama.load_tape("run.tape")
    again = dexterm("autotrade", "run", "s.toml", "--paper", "--market", "m.tape", "--json")
    assert again.json["buys"] == 1


async def test_a_model_that_only_answers_questions_is_not_told_how_to_write_a_decision(fake_ollama):
    question = Question(ask="A pet?")
    briefing = Cards(Strategy(questions=(question,), decision={"by": "rules"})).briefing()
    async with ollama_session(briefing, "fake-tools", fake_ollama.url) as session:
        await session.answer(question, "Question: A pet?")
    for told in (fake_ollama.requests[-1].chat.messages[0].content, briefing.as_text()):
        assert "yes or no" in told
        assert "decision" not in told.lower()


async def test_one_failed_card_does_not_leave_a_backtest_without_its_cut(fake_ollama):
    fake_ollama.respond_with(leaning("skip", 0.3, 0.005))
    fake_ollama.script(Reply(fault=Fault.http(500, "the model is still loading")))
    async with ollama_session(Cards(CROWD).briefing(), "fake-tools", fake_ollama.url) as session:
        await session.warm()
        assert (await session.ask("candidate", MANY)).text == ENTER
