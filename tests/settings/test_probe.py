import json
from itertools import count
from types import SimpleNamespace

import pytest

from dexterm.measure.cases import OPPOSITES, cases
from dexterm.measure.labels import bundled_labels
from dexterm_fakes import READY_MADE, Model, Reply, ToolCall
from tests.measure.readers import fits, reader, saying

CARDS = {case.card for case in cases(6, opposites=OPPOSITES[:1])}
CALL = Reply(tool_calls=[ToolCall("get_holder_count", {"symbol": "DOG"})])


def able(right=12):
    """It gets that many of the probe's decisions right."""
    seen = {}

    def respond(request):
        last = request.chat.messages[-1]
        if request.chat.tools:
            return f"{json.loads(last.content)['holders']:,} wallets." if last.role == "tool" else CALL
        if request.text not in CARDS:
            return reader(request)
        number = seen.setdefault(request.prompt, len(seen))
        return saying("enter" if fits(request) == (number < right) else "skip")

    return respond


@pytest.fixture
def two_names(monkeypatch):
    """For tests of the other checks, since most of a probe's requests go on its question."""
    few = {question: [labels[0], labels[-1]] for question, labels in bundled_labels().items()}
    monkeypatch.setattr("dexterm.measure.probe.decisions.bundled_labels", lambda: few)


def test_an_able_model_passes_with_the_runner_s_own_request(dexterm, local):
    local.add(Model("fake-tools", context_length=131_072))
    local.respond_with(able())
    report = dexterm("ai", "probe", "--json").json

    assert (report["tools"], report["context"], report["warnings"]) == ("works", 32_768, [])
    decided = sorted((each["expected"], each["action"]) for each in report["decisions"])
    assert decided == [("enter", "enter")] * 6 + [("skip", "skip")] * 6
    assert (report["notes"]["verdict"], report["questions"][0]["balanced_accuracy"]) == ("follows notes", 1)
    assert report["fit_for"] == ["observe", "propose", "paper", "full"]
    chats = [request for request in local.requests if request.prompt]
    formats = [list(request.chat.format["properties"]) for request in chats if request.text in CARDS]
    assert formats == [["decision", "comment"]] * 12
    assert not any(request.chat.truncate or request.loaded_model for request in chats), (
        "one window, loaded once"
    )


def test_the_plain_probe_asks_no_trading_question_and_claims_no_trading_bar(dexterm, local):
    dexterm("ai", "restrictions", "paper")
    local.script(CALL, "It has 7319.")
    done = dexterm("ai", "probe")
    assert (done.code, done.out.count("✓")) == (0, 4)
    assert "dexterm ai probe --decisions" in done.out
    assert done.out.endswith("Meets the bar of: observe, propose\n")


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        (["About 42."], 'answered without calling one: "About 42."'),
        ([CALL, CALL], "repeated the call after the result"),
        ([CALL, "Quite a few."], "did not use its result"),
        ([CALL, "assistant\n\n7319"], "leaked its chat template"),
        ([Reply(tool_calls=[ToolCall("wire_funds")], may_be_lost=True)], "neither an answer nor a call"),
        ([Reply(tool_calls=[ToolCall("get_holder_count", {"symbol": 3})])], "wrong arguments"),
        ([CALL, Reply("It has 7319.", fault="error")], "unexpectedly stopped"),
    ],
)
def test_the_probe_reports_what_the_model_really_does(dexterm, local, replies, words):
    local.script(*replies)
    out = dexterm("ai", "probe").out
    assert words in next(line for line in out.splitlines() if line.startswith("✗ tool round trip"))
    assert "propose needs a whole tool round trip" in out


@pytest.mark.parametrize(
    ("model", "right", "best"),
    [
        (Model("m", context_length=2048), 12, None),
        (Model("m", context_length=4096), 12, "observe"),
        (Model("m", context_length=16_384, capabilities=["completion"]), 12, "observe"),
        (Model("m", context_length=16_384), 8, "propose"),
        (Model("m", context_length=16_384), 9, "paper"),
        (Model("m", context_length=8192), 12, "paper"),
        (Model("m", context_length=16_384), 11, "full"),
    ],
)
@pytest.mark.usefixtures("two_names")
@pytest.mark.lengthy
def test_each_profile_has_its_bar(dexterm, local, model, right, best):
    local.add(model)
    local.respond_with(able(right))
    dexterm("ai", "restrictions", "paper")
    report = dexterm("ai", "probe", "--json", "--model", "m").json
    assert [None, *report["fit_for"]][-1] == best
    assert any("below the bar" in each for each in report["warnings"]) == (best not in ("paper", "full"))


def test_one_answer_to_everything_gets_half_and_is_advised_to_leave_deciding_to_rules(dexterm, local):
    local.respond_with(READY_MADE["skipper"])
    out = " ".join(dexterm("ai", "probe", "--decisions").out.split())
    assert "✗ notes 6 of 12 decisions right" in out and 'by = "rules"' in out
    assert "✗ question 8 of 16 names right" in out


@pytest.mark.parametrize(("times_s", "cached"), [((9, 0.6), True), ((9, 8), False), ((0.05, 0.04), None)])
@pytest.mark.usefixtures("two_names")
def test_two_asks_show_whether_the_prefix_is_cached(dexterm, local, monkeypatch, times_s, cached):
    clock = SimpleNamespace(perf_counter=iter([0, times_s[0], 0, times_s[1]]).__next__)
    monkeypatch.setattr("dexterm.measure.probe.caching.time", clock)
    local.respond_with(able())
    report = dexterm("ai", "probe", "--json").json
    [check] = [each for each in report["checks"] if each["name"] == "cache"]
    assert (report["cache"]["cached"], "not being cached" in check["detail"]) == (cached, cached is False)
    first, second = [each.chat.messages for each in local.requests if each.prompt and not each.chat.tools][:2]
    assert first[:-1] == second[:-1] and first[-1] != second[-1]


@pytest.mark.usefixtures("two_names")
def test_a_model_that_ignores_the_schema_gives_no_decision(dexterm, local):
    local.add(Model("fake-tools", ignores_format=True))
    local.respond_with(lambda _: "I would skip it.")
    decisions = dexterm("ai", "probe", "--json").json["decisions"]
    assert {(each["action"], each["error"]) for each in decisions} == {(None, "no DECISION line")}


@pytest.mark.parametrize(("strategy", "warned"), [("scalp", True), ("swing", False)])
@pytest.mark.usefixtures("two_names")
def test_a_decision_slower_than_the_window_is_warned_of(dexterm, local, monkeypatch, strategy, warned):
    monkeypatch.setattr("dexterm.runner.turn.time", SimpleNamespace(perf_counter=count(step=25).__next__))
    local.respond_with(able())
    warnings = dexterm("ai", "probe", "--json", "--strategy", strategy).json["warnings"]
    assert ["25.0 s, longer than the strategy's 20 s window" in each for each in warnings] == [True] * warned


def test_with_no_server_the_json_says_so(dexterm, local, silent_url):
    dexterm("ai", "host", silent_url)
    done = dexterm("ai", "probe", "--json")
    assert (done.code, done.json["finished"], done.json["fit_for"]) == (1, False, [])
    assert "ollama serve" in done.json["checks"][0]["fix"]
