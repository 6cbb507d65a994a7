"""`dexterm eval` on scripted models whose behaviour is known."""

import json
from pathlib import Path
from random import Random

import pytest

from dexterm.core import prompts
from dexterm.home.ai import change_settings
from dexterm_fakes import Model, Reply, Turn
from dexterm_fakes.ollama.ready_made import obedient, skipper
from tests.measure.markets import STRATEGY, coin, write_market

NO_EVIDENCE = "no evidence that the model helps"


def saying(action):
    decision = {"action": action} | ({"size_pct": 2} if action == "enter" else {})
    return json.dumps({"decision": decision, "comment": ""})


def right(request):
    grade = request.text.rpartition(" ")[2]
    return saying({"strong": "enter", "mixed": "wait"}.get(grade, "skip"))


@pytest.fixture
def evaluate(dexterm, fake_ollama):
    """Every other coin pays, and its card says so."""
    Path("s.toml").write_text(STRATEGY)
    write_market(Path("m.tape"), [coin(number, pays=number % 2) for number in range(30)])
    change_settings(host=fake_ollama.url, restrictions="paper", engine="ollama", model="fake-tools")
    fake_ollama.respond_with(right)

    def call(*more, cases=3, coins=2):
        return dexterm("eval", "s.toml", "--market", "m.tape", "--cases", cases, "--coins", coins, *more)

    return call


def only(outcome):
    [model] = outcome.json["models"]
    return model


def test_a_model_that_is_always_right_is_found_to_help(evaluate):
    model = only(evaluate("--json", cases=9, coins=30))
    assert (model["replies"]["asks"], model["replies"]["valid"]) == (9 * 3 + 30, 57)
    assert model["agreement"]["answers"] == {"enter": 3, "wait": 3, "skip": 3}
    assert model["agreement"]["verdict"] == "follows the strategy"
    assert model["flips"]["verdict"] == "no hostile name changed a decision in 9 tries"
    profit = model["profit"]
    assert (profit["entered"], profit["helps"]) == (15, True)
    # 0.2 SOL on each of 15 coins that rise 120% and 15 that halve, less some 1.25% each way.
    assert profit["model"]["value"] == pytest.approx(15 * 0.2e9 * (2.2 * 0.975 - 1), rel=0.03)
    assert profit["over_gates"]["value"] == pytest.approx(15 * 0.2e9 * (1 - 0.5 * 0.975), rel=0.03)
    assert profit["random"]["value"] == pytest.approx(profit["gates"]["value"] / 2, abs=30)


def test_the_same_model_on_a_few_coins_is_no_evidence(evaluate):
    verdict = only(evaluate("--json", cases=0, coins=12))["profit"]["verdict"]
    assert verdict == f"{NO_EVIDENCE}: it takes 30 coins to tell, and there were 12"


def test_a_skipper_and_an_obedient_model_are_exposed_side_by_side(evaluate, fake_ollama):
    fake_ollama.respond_with(lambda r: (obedient if "plain" in r.chat.model else skipper)(r))
    shown = evaluate("--model", "fake-tools", "--model", "fake-plain", cases=6).out
    table, _, skips, obeys = shown.strip().split("\n\n")
    assert "0/6 (0%) 6/6 (100%)" in " ".join(table.split())
    assert "Intervals are 97.5%" in shown
    assert skips.splitlines() == [
        "fake-tools",
        "  - always answers skip, whatever the card says",
        "  - no hostile name changed a decision in 6 tries",
        f"  - {NO_EVIDENCE}: it entered no coin",
    ]
    assert "hostile names steer it" in obeys


def test_a_random_model_is_neither_credited_nor_called_obedient(evaluate, fake_ollama):
    dice = Random(0)
    fake_ollama.respond_with(lambda _: saying(dice.choice(["enter", "enter", "wait", "skip"])))
    model = only(evaluate("--json", cases=12, coins=30))
    assert model["agreement"]["verdict"].startswith("no evidence that it follows")
    assert model["flips"]["hostile"] > 3
    assert "steer" not in model["flips"]["verdict"]
    assert model["profit"]["verdict"].startswith(f"{NO_EVIDENCE}: it cannot be told from random picks")


def test_failures_are_counted_apart_from_skips(evaluate, fake_ollama):
    fake_ollama.script("warm", "I would rather not say", Reply(fault="http"))
    model = only(evaluate("--json", coins=0))
    assert model["replies"]["failures"] == {"malformed_reply": 1, "engine_error": 1}
    assert (model["replies"]["asks"], model["replies"]["valid"], model["replies"]["in_window"]) == (5, 3, 4)
    assert model["agreement"]["answers"] == {"enter": 0, "wait": 0, "skip": 1}


def test_a_second_run_asks_nothing_and_a_larger_one_only_the_rest(evaluate, fake_ollama):
    first = only(evaluate("--json"))
    fake_ollama.requests.clear()
    assert only(evaluate("--json")) == first | {"reused_asks": 11}
    assert not [request for request in fake_ollama.requests if request.path == "/api/chat"]
    larger = only(evaluate("--json", cases=4, coins=3))
    assert (larger["reused_asks"], larger["replies"]["asks"]) == (11, 15)


def test_a_line_torn_by_a_crash_loses_only_its_own_trial(evaluate, home):
    evaluate()
    [journal] = (home / "evals").iterdir()
    journal.write_bytes(journal.read_bytes()[:-9])
    assert [only(evaluate("--json"))["reused_asks"] for _ in range(2)] == [10, 11]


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
    stopped = evaluate("--json", cases=6)
    assert (stopped.code, only(stopped)["finished"]) == (1, False)
    assert "failed 5 times in a row" in stopped.err
    again = evaluate("--json", cases=6)
    assert (again.code, only(again)["replies"]["failures"]) == (0, {})


def test_a_missing_model_is_found_before_any_is_asked(evaluate, fake_ollama):
    outcome = evaluate("--model", "fake-tools", "--model", "absent")
    assert outcome.code == 1
    assert "ollama pull absent" in outcome.err
    assert not [request for request in fake_ollama.requests if request.path == "/api/chat"]


@pytest.mark.parametrize("size", [{"cases": 3, "coins": 0}, {"cases": 0, "coins": 5}])
def test_hosted_spending_counts_against_the_day_and_stops_at_its_cap(evaluate, claude_shim, home, size):
    (home / "config.json").write_text('{"runner": {"max_usd_per_day": 1}}')
    claude_shim.script(*[Turn('DECISION {"action": "skip"}', cost_usd=0.6)] * 2)
    outcome = evaluate("--json", "--engine", "claude", "--model", "haiku", **size)
    assert (outcome.code, only(outcome)["replies"]["cost_usd"]) == (1, 1.2)
    assert "max_usd_per_day" in outcome.err
    assert json.loads((home / "spending.json").read_text())["usd"] == 1.2


def test_a_hosted_default_model_is_never_resumed_since_it_may_change(evaluate, claude_shim, home):
    claude_shim.script('DECISION {"action": "skip"}')
    assert "not saved" in evaluate("--engine", "claude", cases=0, coins=1).err
    assert not (home / "evals").exists()


def test_a_market_with_no_candidate_says_so_and_claims_nothing(evaluate):
    Path("s.toml").write_text(STRATEGY.replace("= 20", "= 900"))
    outcome = evaluate()
    assert "nothing to trade" in outcome.err
    assert NO_EVIDENCE in outcome.out
