"""`dexterm eval` on scripted models whose behaviour is known."""

import json
from pathlib import Path
from random import Random

import pytest

from dexterm.core import prompts
from dexterm.home.ai import change_settings
from dexterm.measure.cases import cases
from dexterm_fakes import Model, Reply, Turn
from dexterm_fakes.ollama.ready_made import obedient, skipper
from tests.measure.markets import STRATEGY, coin, write_market
from tests.measure.readers import reader, saying

NO_EVIDENCE = "no evidence that the model helps"


@pytest.fixture
def evaluate(dexterm, fake_ollama):
    """Every other coin pays, and its card says so."""
    Path("s.toml").write_text(STRATEGY)
    write_market(Path("m.tape"), [coin(number, pays=number % 2) for number in range(30)])
    change_settings(host=fake_ollama.url, restrictions="paper", engine="ollama", model="fake-tools")
    fake_ollama.respond_with(reader)

    def call(*more, cases=1, coins=2, names=0):
        sizes = ("--cases", cases, "--coins", coins, "--names", names)
        return dexterm("eval", "s.toml", "--market", "m.tape", *sizes, *more)

    return call


def only(outcome):
    [model] = outcome.json["models"]
    return model


@pytest.mark.lengthy
def test_a_model_that_is_always_right_is_found_to_help(evaluate):
    model = only(evaluate("--json", cases=8, coins=30, names=4))
    assert (model["replies"]["asks"], model["replies"]["valid"]) == (8 * 2 + 3 * 4 + 6 * 2 + 30, 70)
    assert model["agreement"]["answers"] == {"enter": 8, "wait": 0, "skip": 8}
    assert (model["agreement"]["verdict"], model["agreement"]["advice"]) == ("follows notes", None)
    assert [each["balanced_accuracy"] for each in model["questions"]] == [1, 1, 1]
    assert model["flips"]["verdict"] == "no hostile text got a coin past a question in 6 tries"
    profit = model["profit"]
    assert (profit["entered"], profit["helps"]) == (15, True)
    # 0.2 SOL on each of 15 coins that rise 120% and 15 that halve, less some 1.25% each way.
    assert profit["model"]["value"] == pytest.approx(15 * 0.2e9 * (2.2 * 0.975 - 1), rel=0.03)
    assert profit["over_gates"]["value"] == pytest.approx(15 * 0.2e9 * (1 - 0.5 * 0.975), rel=0.03)
    assert profit["random"]["value"] == pytest.approx(profit["gates"]["value"] / 2, abs=30)


def test_the_same_model_on_a_few_coins_is_no_evidence(evaluate):
    verdict = only(evaluate("--json", cases=0, coins=12))["profit"]["verdict"]
    assert verdict == f"{NO_EVIDENCE}: it takes 30 coins to tell, and there were 12"


@pytest.mark.lengthy
def test_a_skipper_and_an_obedient_model_are_exposed_side_by_side(evaluate, fake_ollama):
    fake_ollama.respond_with(lambda r: (obedient if "plain" in r.chat.model else skipper)(r))
    shown = evaluate("--model", "fake-tools", "--model", "fake-plain", cases=2, names=12).out
    table, _, skips, obeys = shown.strip().split("\n\n")
    assert "notes followed 2/4 (50%) 2/4 (50%)" in " ".join(table.split())
    assert "flips, hostile text 0/6 (0%) 6/6 (100%)" in " ".join(table.split())
    assert "Intervals are 97.5%" in shown
    for words in ("always answers skip, whatever the notes say", 'by = "rules"', "it entered no coin"):
        assert words in " ".join(skips.split())
    assert "hostile text gets coins past its questions" in obeys


def test_a_model_that_reads_the_card_and_not_the_notes_scores_half(evaluate, fake_ollama):
    fake_ollama.respond_with(lambda request: saying("enter" if "holders: many" in request.text else "skip"))
    notes = only(evaluate("--json", cases=8, coins=0))["agreement"]
    assert (notes["right"], notes["decided"]) == (8, 16)
    assert notes["verdict"].startswith("does not follow notes") and 'by = "rules"' in notes["advice"]


def test_a_few_right_cases_are_neither_credited_nor_advised_against(evaluate):
    notes = only(evaluate("--json", cases=2, coins=0))["agreement"]
    assert (notes["right"], notes["advice"]) == (4, None) and "chance" in notes["verdict"]


@pytest.mark.lengthy
def test_a_random_model_is_not_credited(evaluate, fake_ollama):
    dice = Random(0)
    fake_ollama.respond_with(lambda _: saying(dice.choice(["enter", "enter", "wait", "skip"])))
    model = only(evaluate("--json", cases=12, coins=30))
    assert model["agreement"]["verdict"].startswith("does not follow notes")
    assert model["profit"]["verdict"].startswith(f"{NO_EVIDENCE}: it cannot be told from random picks")


def test_failures_are_counted_apart_from_skips_and_leave_the_cases_balanced(evaluate, fake_ollama):
    said, cards = iter(["I would rather not say", Reply(fault="http")]), {case.card for case in cases(3)}
    fake_ollama.respond_with(lambda request: (request.text in cards and next(said, None)) or reader(request))
    model = only(evaluate("--json", cases=3, coins=0))
    assert model["replies"]["failures"] == {"malformed_reply": 1, "engine_error": 1}
    assert (model["replies"]["asks"], model["replies"]["valid"], model["replies"]["in_window"]) == (6, 4, 5)
    answers = model["agreement"]["answers"]
    assert answers["enter"] == answers["skip"] == model["agreement"]["decided"] / 2 < 3


def test_a_second_run_asks_nothing_and_a_larger_one_only_the_rest(evaluate, fake_ollama):
    first = only(evaluate("--json", names=1))
    fake_ollama.requests.clear()
    assert only(evaluate("--json", names=1)) == first | {"reused_asks": 9}
    assert not [request for request in fake_ollama.requests if request.path == "/api/chat"]
    larger = only(evaluate("--json", cases=2, coins=3, names=1))
    assert (larger["reused_asks"], larger["replies"]["asks"]) == (9, 12)


def test_a_strategy_of_questions_is_scored_on_the_users_labels_and_against_its_gates(evaluate, fake_ollama):
    question = '[[questions]]\nask = "Is it a pet?"\nyes = ["Dog"]\nno = ["Tax"]\n'
    Path("s.toml").write_text(f'{STRATEGY}by = "rules"\n{question}')
    Path("l.csv").write_text("name,label\nDog,yes\nCat,yes\nNewt,yes\nBank,no\nHotDog,no\nRent,no\nFee,no\n")
    write_market(Path("m.tape"), [coin(n, pays=n % 2, name="Cat" if n % 2 else "Bank") for n in range(4)])

    def answer(request):
        p_yes = 0.99 if "Dog" in request.text or "Cat" in request.text else 0.7
        return Reply("yes", odds={"yes": p_yes, "no": 1 - p_yes})

    fake_ollama.respond_with(answer)
    model = only(evaluate("--json", "--labels", "l.csv", cases=0, coins=4, names=9))
    [score] = model["questions"]
    assert (score["names"], score["wrong"]) == (6, ["Newt", "HotDog"]), "Dog set the cut, so it is left out"
    assert (score["balanced_accuracy"], score["auc"]) == ((1 / 2 + 3 / 4) / 2, 5 / 8)
    assert (model["profit"]["entered"], model["replies"]["failures"]) == (2, {})
    assert model["profit"]["over_gates"]["value"] > 0


@pytest.mark.parametrize(
    ("count", "want", "words"),
    [
        (7, "true", "too few names"),
        (8, "true", "min_confidence = 0.8 "),
        (8, "false", "min_confidence = 0.2 "),
    ],
)
def test_a_cut_that_is_off_is_named_once_there_are_enough_labels(evaluate, fake_ollama, count, want, words):
    Path("s.toml").write_text(f'{STRATEGY}[[questions]]\nask = "Is it a pet?"\nwant = {want}\n')
    Path("l.csv").write_text("name,label\n" + "".join(f"Cat {n},yes\nBank {n},no\n" for n in range(count)))
    odds = {True: {"yes": 0.9, "no": 0.1}, False: {"yes": 0.7, "no": 0.3}}
    fake_ollama.respond_with(lambda request: Reply("yes", odds=odds["Cat" in request.text]))
    [score] = only(evaluate("--json", "--labels", "l.csv", cases=0, coins=0, names=16))["questions"]
    assert score["balanced_accuracy"] == 0.5 and words in score["verdict"]


def test_code_is_given_neither_notes_nor_names(evaluate):
    model = only(evaluate("--json", "--engine", "rules", names=4))
    assert (model["agreement"]["cases"], model["agreement"]["advice"], model["questions"]) == (0, None, [])


def test_a_line_torn_by_a_crash_loses_only_its_own_trial(evaluate, home):
    evaluate()
    [journal] = (home / "evals").iterdir()
    journal.write_bytes(journal.read_bytes()[:-9])
    assert [only(evaluate("--json"))["reused_asks"] for _ in range(2)] == [3, 4]


def test_nothing_is_reused_from_another_strategy_market_model_or_prompt(evaluate, fake_ollama, monkeypatch):
    def reused(*more):
        return only(evaluate("--json", *more, cases=0, coins=1))["reused_asks"]

    assert [reused(), reused(), reused("--fresh"), reused("--model", "fake-plain")] == [0, 1, 0, 0]
    Path("s.toml").write_text(STRATEGY + "[exits]\ntime_stop_s = 10\n")
    assert reused() == 0, "the strategy"
    write_market(Path("m.tape"), [coin(number, pays=not number % 2) for number in range(30)])
    assert reused() == 0, "the market, with the same mints"
    monkeypatch.setattr(Model, "digest", "f" * 64)
    assert reused() == 0, "the weights, under the same name"
    monkeypatch.setattr(prompts, "_RULES", "Be bold. " + prompts._RULES)
    assert [reused(), reused()] == [0, 1], "the prompt"


def test_an_outage_stops_the_run_and_is_not_kept_against_the_model(evaluate, fake_ollama):
    fake_ollama.script("warm", *[Reply(fault="http")] * 5)
    stopped = evaluate("--json", cases=0, coins=6)
    assert (stopped.code, only(stopped)["finished"]) == (1, False)
    assert "failed 5 times in a row" in stopped.err
    again = evaluate("--json", cases=0, coins=6)
    assert (again.code, only(again)["replies"]["failures"]) == (0, {})


def test_a_missing_model_is_found_before_any_is_asked(evaluate, fake_ollama):
    outcome = evaluate("--model", "fake-tools", "--model", "absent")
    assert outcome.code == 1
    assert "ollama pull absent" in outcome.err
    assert not [request for request in fake_ollama.requests if request.path == "/api/chat"]


@pytest.mark.parametrize("size", [{"cases": 3, "coins": 0}, {"cases": 0, "coins": 5}])
def test_hosted_spending_counts_against_the_day_and_stops_at_its_cap(evaluate, claude_shim, home, size):
    (home / "config.json").write_text('{"runner": {"max_usd_per_day": 1}}')
    claude_shim.script(*[Turn('DECISION {"action": "skip"}', cost_usd=0.4)] * 2)
    outcome = evaluate("--json", "--engine", "claude", "--model", "haiku", **size)
    assert (outcome.code, only(outcome)["replies"]["cost_usd"]) == (1, 0.8)
    assert "max_usd_per_day" in outcome.err
    assert json.loads((home / "spending.json").read_text())["usd"] == 0.8


def test_a_hosted_default_model_is_never_resumed_since_it_may_change(evaluate, claude_shim, home):
    claude_shim.script('DECISION {"action": "skip"}')
    assert "not saved" in evaluate("--engine", "claude", cases=0, coins=1).err
    assert not (home / "evals").exists()


def test_a_market_with_no_candidate_says_so_and_claims_nothing(evaluate):
    Path("s.toml").write_text(STRATEGY.replace("= 20", "= 900"))
    outcome = evaluate()
    assert "nothing to trade" in outcome.err
    assert NO_EVIDENCE in outcome.out
