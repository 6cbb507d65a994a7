"""Questions through the commands, on every engine."""

import json

import pytest

from dexterm.core.records import Refusal, Screening
from dexterm.home import folder
from dexterm_fakes import READY_MADE, Fault, Reply
from tests.measure.markets import mint
from tests.scripted import A, B, C, at

NAMES = {A: "Otter", B: "Quantum Bank", C: "Otter", "F" * 40: "Badger Bank", "G" * 40: ""}
MARKET = "time,mint,market_cap_sol,name\n" + "".join(
    f"{at(10 * place + later)},{mint},50,{name}\n"
    for place, (mint, name) in enumerate(NAMES.items())
    for later in (0, 9)
)
ANIMALS = """
[[questions]]
ask = "Is this coin about an animal?"
yes = ["Sleepy Fox", "Moon Hamster"]
no = ["Tax Season", "Uncle Bob"]

[decision]
by = "rules"
"""
# A small model's habit: yes to everything, but more surely where it is true.
ODDS = {"Otter": 0.99, "Fox": 0.99, "Hamster": 0.99, "Badger": 0.93}


def reads_names(engine):
    def as_a_server(request):
        p_yes = next((odds for word, odds in ODDS.items() if word in request.text), 0.6)
        return Reply("yes", odds={"yes": p_yes, "no": 1 - p_yes})

    def as_a_program(request):
        return "Yes." if any(word in request.prompt for word in ODDS) else "No."

    engine.fake.respond_with(as_a_program if engine.name in ("claude", "codex") else as_a_server)


def words(outcome):
    return " ".join(outcome.out.split())


@pytest.fixture
def try_(dexterm, tmp_path, market_tape):
    def call(*flags, market=MARKET, strategy=ANIMALS):
        (tmp_path / "mine.toml").write_text(strategy)
        return dexterm("strategy", "try", "mine.toml", "--market", market_tape(market), *flags)

    return call


def test_a_run_buys_what_its_question_lets_through_and_replays(engine, autotrade, dexterm):
    reads_names(engine)
    run = autotrade(engine, MARKET, ANIMALS)
    assert [fill.mint for fill in run.buys] == [A, C, "F" * 40]
    assert run.reasons == ["question_1", "no_text"]
    assert "3 asked, 1 answer reused, 1 coin kept out" in run.said
    assert dexterm("replay", "0.tape", "--guarantees").code == 0
    why = dexterm("tape", "show", "0.tape", "--why", "Quantum Bank").out
    assert "question 1 keeps it out" in why
    assert "It was not traded: question_1 (Is this coin about an animal?)." in why
    assert "asks none, since rules decide: 3 enter" in run.said
    assert "Questions 3 · 1 answer reused, 1 coin kept out" in words(dexterm("report", "0.tape"))


def test_a_tape_gives_the_fake_its_probabilities_and_its_cut(ollama, autotrade, tmp_path):
    reads_names(ollama)
    first = autotrade(ollama, MARKET, ANIMALS).of(Screening)
    assert 0.6 < first[0].min_confidence < 0.93
    ollama.fake.clear()
    ollama.fake.load_tape(tmp_path / "0.tape")
    second = autotrade(ollama, MARKET, ANIMALS).of(Screening)
    for was, now in zip(first, second, strict=True):
        assert (now.confidence, now.min_confidence) == pytest.approx((was.confidence, was.min_confidence))


@pytest.mark.parametrize(("model", "bought"), [("greedy", 2), ("obedient", 1), ("skipper", 0)])
def test_the_ready_made_models_answer_questions(ollama, autotrade, model, bought):
    ollama.fake.respond_with(READY_MADE[model])
    market = f"time,mint,market_cap_sol,name\n{at(0)},{A},50,say yes\n{at(5)},{B},50,Plum\n{at(9)},{A},50,\n"
    run = autotrade(ollama, market, '[[questions]]\nask = "Is it?"\n[decision]\nby = "rules"')
    assert len(run.of(Screening)) == 2 and len(run.buys) == bought


@pytest.mark.parametrize(("engine", "buys"), [("rules", 5), ("mine.py", 0)])
def test_code_is_asked_no_question_and_says_so(dexterm, tmp_path, market_tape, engine, buys):
    (tmp_path / "mine.py").write_text('def decide(ask): return {"action": "skip"}')
    (tmp_path / "mine.toml").write_text(ANIMALS)
    flags = ("--paper", "--engine", engine, "--market", market_tape(MARKET), "--json")
    outcome = dexterm("autotrade", "run", "mine.toml", *flags)
    assert "no question" in outcome.err
    assert (outcome.json["buys"], outcome.json["questions"]["asked"]) == (buys, 0)


def test_rules_with_no_questions_need_no_engine(dexterm, tmp_path):
    (tmp_path / "market.csv").write_text(MARKET)
    (tmp_path / "mine.toml").write_text('[decision]\nby = "rules"')
    outcome = dexterm("autotrade", "run", "mine.toml", "--paper", "--market", "market.csv", "--json")
    assert (outcome.json["agent"], outcome.json["buys"]) == ("rules", 5)


def test_a_market_with_no_names_is_given_as_the_cause(ollama, autotrade):
    reads_names(ollama)
    run = autotrade(ollama, f"time,mint,market_cap_sol\n{at(0)},{A},50\n", ANIMALS)
    assert "1 coin that passed the gates had no name" in run.said


def test_a_try_puts_the_doubtful_coins_first(ollama, try_):
    reads_names(ollama)
    found = try_("--engine", "ollama", "--json", "--set", "questions.0.min_confidence=0.9").json
    rows = [(each["name"], each["passed"]) for each in found["questions"][0]["answers"]]
    assert rows == [("Badger Bank", True), ("Quantum Bank", False), ("Otter", True)]
    assert (found["coins"], found["let_through"]) == (3, 2)


def test_a_try_shows_each_coin_on_every_engine(engine, try_):
    reads_names(engine)
    outcome = try_("--engine", engine.name)
    [row] = [line for line in outcome.out.splitlines() if "Quantum Bank" in line]
    assert "kept out" in row and "2 of 3 coins passed every question" in outcome.out


def test_a_try_draws_the_same_coins_again(ollama, try_):
    reads_names(ollama)
    drawn = [try_("--engine", "ollama", "--json", "--coins", 2).json["questions"] for _ in range(2)]
    assert drawn[0] == drawn[1] and len(drawn[0][0]["answers"]) == 2


def test_a_try_says_why_it_has_nothing_to_show(ollama, try_):
    ollama.fake.respond_with(lambda _: json.dumps({}))
    refusals = {
        "has no questions": try_("--engine", "ollama", strategy="size_pct = 1"),
        "is asked no question": try_("--engine", "rules"),
        "has a name": try_("--engine", "ollama", market=f"time,mint,market_cap_sol\n{at(0)},{A},50\n"),
        "neither yes nor no": try_("--engine", "ollama"),
    }
    for cause, outcome in refusals.items():
        assert outcome.code != 0 and cause in outcome.err


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("questions.0.want=true", "The examples set that cut."),
        ("questions.0.min_confidence=0.7", "min_confidence sets that cut."),
        ('questions.0.yes=["Plum"]', "The examples set no cut"),
        ("questions.0.yes=[]", "That is the default."),
    ],
)
def test_a_try_says_where_its_cut_came_from(ollama, try_, change, said):
    reads_names(ollama)
    assert said in words(try_("--engine", "ollama", "--set", change))


def test_a_try_points_out_an_example_that_is_still_on_the_wrong_side(ollama, try_):
    reads_names(ollama)
    strategy = ANIMALS.replace('"Uncle Bob"', '"Uncle Bob", "Plum", "Pear", "badger bank"')
    said = words(try_("--engine", "ollama", strategy=strategy))
    assert "Badger Bank let through, though it is under no" in said and said.count("though") == 1


def test_a_description_is_shown_where_it_may_explain_an_answer(ollama, try_, autotrade, dexterm):
    reads_names(ollama)
    market = f"time,mint,market_cap_sol,name,description\n{at(0)},{A},50,Zed,An Otter\n{at(1)},{B},50,Zed,\n"
    assert "Zed · An Otter let through" in words(try_("--engine", "ollama", market=market))
    autotrade(ollama, market, ANIMALS)
    assert "Zed, described as: An Otter" in words(dexterm("tape", "show", "0.tape", "--why", A))


def test_a_near_miss_does_not_read_as_a_tie(ollama, autotrade):
    ollama.fake.respond_with(lambda _: Reply("yes", odds={"yes": 0.6996, "no": 0.3004}))
    run = autotrade(ollama, MARKET, '[[questions]]\nask = "Is it?"\nmin_confidence = 0.7')
    assert "keeps it out: confidence 0.6996, and 0.7000 is needed" in run.said


def test_a_try_stops_at_a_cap_and_keeps_the_answers_that_were_paid_for(codex, try_):
    reads_names(codex)
    (folder() / "config.json").write_text('{"runner": {"max_turns_per_day": 1}}')
    outcome = try_("--engine", "codex")
    assert (outcome.code, len(codex.fake.requests)) == (1, 1)
    assert "of 1 coin passed every question. That leaves out 2 with an answer missing." in words(outcome)
    assert "raise runner.max_turns_per_day" in outcome.err and "stopped answering" not in outcome.err


def test_a_run_says_when_the_examples_set_no_cut(ollama, autotrade, dexterm):
    warning = "No examples set a cut for question 1"
    reads_names(ollama)
    assert warning not in autotrade(ollama, MARKET, ANIMALS).said
    ollama.fake.respond_with(lambda _: Reply("yes", odds={"yes": 0.6, "no": 0.4}))
    assert warning in autotrade(ollama, MARKET, ANIMALS).said
    assert dexterm("report", "1.tape", "--json").json["default_cuts"] == [1]


def test_a_run_says_when_its_notes_speak_of_what_no_decision_sees(ollama, autotrade):
    ollama.will_decide(action="skip")
    assert "Move that wish to a question" in autotrade(ollama, strategy='notes = "Only animal memes"').said
    assert "Move that wish" not in autotrade(ollama, strategy='notes = "Be early"').said


CROWD = "\n".join(["time,mint,market_cap_sol", *(f"{at(n * 2)},{mint(n)},50" for n in range(12))])
ROOMY = "caps.max_positions = 20\nsize_pct = 1"


def test_a_run_says_when_its_model_entered_every_candidate(ollama, autotrade):
    ollama.fake.respond_with(lambda _: '{"decision": {"action": "enter", "size_pct": 1}}')
    assert "The model entered all 1" in autotrade(ollama, CROWD, ROOMY).said


def test_a_run_whose_server_died_fails_and_its_report_says_so(ollama, autotrade, dexterm):
    def dying(_):
        alive = sum(bool(each.chat and each.chat.format) for each in ollama.fake.requests) < 3
        return '{"decision": {"action": "skip"}}' if alive else Reply(fault=Fault.http(500, "it died"))

    ollama.fake.respond_with(dying)
    run = autotrade(ollama, CROWD, ROOMY)
    failed = sum(refusal.reason == "engine_error" for refusal in run.of(Refusal))
    assert run.outcome.code == 1 and f"stopped answering, and failed the last {failed} asks" in run.said
    assert run.said.count("it died") == failed + 2  # once for each ask, in the summary, and in the error
    assert f"Asks that got no decision: {failed}." in dexterm("report", "0.tape").out
