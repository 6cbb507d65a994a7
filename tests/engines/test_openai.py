"""--engine openai, against what each server is known to do."""

import json
from contextlib import ExitStack
from math import log

import pytest

from dexterm.core.events import Reply
from dexterm.engines.choose import current_profile
from dexterm.engines.engine import EngineError, ModelRequest, PromptTooLong, ToolCall, messages
from dexterm.engines.openai import KEY_VARIABLE, OpenAICompatible
from dexterm.engines.spending import spent_today
from dexterm.home import folder
from dexterm.home.ai import Confirmed, change_settings, load_settings
from dexterm_fakes import FakeOllama, Model
from dexterm_fakes import Reply as FakeReply
from dexterm_fakes import ToolCall as FakeCall
from tests.engines.conftest import ONE_COIN, Engine
from tests.engines.servers import WINDOW, chunk, compatible_server, saying

KINDS = ["llama.cpp", "vllm", "lm studio"]
ENTER = '{"decision":{"action":"enter","size_pct":3},"comment":"Fine."}'
OPENAI = Engine("openai", None)


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(kind="llama.cpp", template=""):
            server = stack.enter_context(compatible_server(kind, template))
            change_settings(engine="openai", host=f"{server.url}/v1", model="small", restrictions="paper")
            return server

        yield start


async def complete(text="Hi", **more):
    async with OpenAICompatible(load_settings()) as engine:
        return await engine.complete(ModelRequest(messages("Rules.", text), **more))


@pytest.mark.parametrize("kind", KINDS)
def test_each_server_trades_and_tells_its_window_without_generating(serve, dexterm, autotrade, kind):
    server = serve(kind)
    status = dexterm("ai", "status", "--json", "--parity")
    assert (status.code, status.json["ctx"], server.bodies) == (0, WINDOW, [])
    assert status.json["parity"]["autotrade sessions"]["openai"] == "yes"
    server.respond = lambda _: saying(ENTER[:20], ENTER[20:])
    run = autotrade(OPENAI)
    assert (run.header.agent, [fill.lamports for fill in run.buys]) == ("openai", [300_000_000])
    body = server.bodies[-1]
    assert body["response_format"]["json_schema"]["schema"]["required"] == ["decision", "comment"]
    assert (body["temperature"], body["presence_penalty"], body["repeat_penalty"]) == (0, 0, 1)


@pytest.mark.parametrize(("p_yes", "buys"), [(0.8, 1), (0.2, 0)])
def test_a_question_is_answered_by_the_odds_of_its_answer_and_not_of_its_thoughts(
    serve, autotrade, p_yes, buys
):
    server = serve("vllm")
    answer = ("yes", log(p_yes), {"no": log(1 - p_yes)})
    server.respond = lambda _: [
        chunk(reasoning_content="no", odds=[("no", -0.01)]),
        chunk('"yes"', "stop", odds=[('"', 0), answer, ('"', 0)]),
    ]
    run = autotrade(OPENAI, strategy='decision.by = "rules"\n[[questions]]\nask = "Is it an animal?"')
    assert [reply.p_yes for reply in run.of(Reply) if reply.phase == "question"] == [pytest.approx(p_yes)]
    assert len(run.buys) == buys and server.bodies[-1]["logprobs"] is True


async def test_a_model_is_asked_for_as_the_server_spells_it(serve):
    server = serve("vllm")
    change_settings(model="Small")
    await complete()
    assert server.bodies[0]["model"] == "small"


def test_the_probe_makes_its_round_trip_and_asks_for_decisions(openai, dexterm):
    def respond(request):
        if request.chat.format:
            return ENTER
        if request.chat.messages[-1].role == "tool":
            return request.chat.messages[-1].content
        return FakeReply(tool_calls=[FakeCall("get_holder_count", {"symbol": "DOG"})])

    openai.fake.respond_with(respond)
    dexterm("ai", "engine", "openai")
    report = dexterm("ai", "probe", "--json").json
    assert (report["finished"], report["tools"], report["context"]) == (True, "works", 4_096)
    assert {each.path for each in openai.fake.requests if each.prompt} == {"/v1/chat/completions"}


def test_the_paper_profile_is_needed(serve, autotrade):
    server = serve()
    change_settings(restrictions="propose")
    assert "dexterm ai restrictions paper" in autotrade(OPENAI).said and not server.bodies


async def test_full_is_lost_when_other_weights_are_served_under_the_name(serve):
    server = serve()
    async with OpenAICompatible(load_settings()) as engine:
        confirmed = Confirmed(model="small", digest=await engine.digest())
    change_settings(engine="claude", restrictions="full", full_for=confirmed)
    assert await current_profile(engine="openai") == "full"
    server.routes["/props"]["model_path"] = "/models/other.gguf"
    assert await current_profile(engine="openai") == "paper"


def test_a_model_that_the_server_lacks_is_refused_with_those_that_it_has(serve, dexterm, autotrade):
    server = serve()
    dexterm("ai", "model", "large")
    assert 'has no model "large". It has: small.' in autotrade(OPENAI).said and not server.bodies
    change_settings(model=None)
    assert "It has: small." in dexterm("ai", "status").out


def test_only_its_own_key_is_sent_and_it_is_never_shown_or_taped(
    serve, dexterm, autotrade, monkeypatch, tmp_path
):
    server = serve()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    assert dexterm("ai", "status").code == 0 and set(server.keys) == {None}
    monkeypatch.setenv(KEY_VARIABLE, "sk-mine")
    server.key, failure = "sk-mine", [{"error": {"message": "sk-mine is over its limit"}}]
    server.respond = lambda body: saying("{") if body["max_tokens"] == 1 else failure
    run = autotrade(OPENAI)
    assert "[hidden] is over its limit" in run.of(Reply)[0].error
    server.key = "another"
    said = run.said + dexterm("doctor", "--offline").out + dexterm("ai", "status", "--json").out
    monkeypatch.setenv(KEY_VARIABLE, "sk-mine\nü")
    said += dexterm("ai", "status").out
    assert KEY_VARIABLE in said and "sk-mine" not in said + (tmp_path / "0.tape").read_text()


@pytest.mark.parametrize(
    ("host", "key", "billed"),
    [("https://models.example", "k", True), ("https://models.example", "", False), ("localhost", "k", False)],
)
def test_only_a_server_elsewhere_that_is_sent_a_key_may_charge(host, key, billed):
    assert OpenAICompatible(change_settings(host=host), env={KEY_VARIABLE: key}).billed == billed


@pytest.fixture
def paid_server(serve, monkeypatch):
    """A gateway on this machine: it wants a key, and says nothing of any weights."""
    server = serve("gateway")
    server.key, server.respond = "sk-mine", lambda _: saying(ENTER)
    monkeypatch.setenv(KEY_VARIABLE, "sk-mine")
    return server


@pytest.mark.parametrize(("kind", "billed"), [("llama.cpp", False), ("gateway", True)])
async def test_on_this_machine_only_a_gateway_may_charge_and_that_is_said(serve, kind, billed):
    serve(kind)
    async with OpenAICompatible(load_settings(), env={KEY_VARIABLE: "k"}) as engine:
        assert (engine.billed, "assumed price" in (engine.notice or "")) == (billed, billed)


@pytest.mark.parametrize(
    ("usage", "usd"), [({"cost": 0.3}, 0.3), ({"prompt_tokens": 1_000, "completion_tokens": 40}, 0.006)]
)
async def test_a_request_that_may_be_paid_for_adds_its_cost_or_an_assumed_one(paid_server, usage, usd):
    paid_server.respond = lambda _: [*saying("Hi."), {"usage": usage}]
    await complete()
    assert spent_today().usd == usd


def test_asks_that_fail_on_a_server_that_may_charge_are_not_called_free(paid_server, autotrade):
    paid_server.respond = lambda body: saying("{") if body["max_tokens"] == 1 else [{"error": "No."}]
    assert "cost not reported" in autotrade(OPENAI).said


def test_a_warm_up_counts_against_the_dollar_cap(paid_server, autotrade):
    (folder() / "config.json").write_text(json.dumps({"runner": {"max_usd_per_day": 0.001}}))
    run = autotrade(OPENAI)
    assert (run.outcome.code, "max_usd_per_day" in run.said, paid_server.bodies) == (1, True, [])


def test_a_paid_tool_loop_stops_short_of_the_dollar_cap(paid_server, dexterm, market_tape):
    (folder() / "config.json").write_text(json.dumps({"runner": {"max_usd_per_day": 1}}))

    def search(_):
        words = json.dumps({"words": str(len(paid_server.bodies))})
        call = {"id": "1", "function": {"name": "search_coins", "arguments": words}}
        return [chunk(reason="tool_calls", tool_calls=[call]), {"usage": {"cost": 0.3}}]

    paid_server.respond = search
    worked = dexterm("ai", "agent", "Look", "--market", market_tape(ONE_COIN))
    assert (worked.code, "max_usd_per_day" in worked.err, spent_today().usd) == (1, True, 0.9)


@pytest.mark.parametrize("cap", ["max_turns_per_day", "max_sessions_per_day"])
def test_a_server_that_may_charge_comes_under_the_days_caps(paid_server, autotrade, cap):
    (folder() / "config.json").write_text(json.dumps({"runner": {cap: 1}}))
    first, second = autotrade(OPENAI), autotrade(OPENAI)
    assert (len(first.buys), second.reasons) == (1, [cap])
    assert "cost not reported" in first.said and "$0" not in first.said + second.said


def test_a_server_that_may_charge_is_counted_in_a_chat_and_keeps_its_profile(
    paid_server, dexterm, autotrade, market_tape
):
    assert autotrade(OPENAI).buys
    before = spent_today().turns
    asked = dexterm("ai", "ask", "Safe?", "--market", market_tape(ONE_COIN))
    assert (spent_today().turns, "small · cost not reported" in asked.out) == (before + 1, True)
    change_settings(restrictions="propose")
    assert "may not run autotrade sessions" in autotrade(OPENAI).said


def test_doctor_checks_the_local_engine_that_is_in_use(serve, dexterm):
    serve()
    done = dexterm("doctor", "--offline")
    assert (done.code, "✓ OpenAI-compatible" in done.out, "Ollama" in done.out) == (0, True, False)
    dexterm("ai", "engine", "ollama", "--surface", "agent")
    done = dexterm("doctor", "--offline")
    assert done.out.splitlines()[-1] == "To fix: Ollama (local AI)." and "ai engine openai" in done.out
    assert dexterm("ai", "status").code == 1


def test_a_server_on_another_machine_is_announced(serve, dexterm, monkeypatch):
    serve()
    monkeypatch.setattr("dexterm.engines.local.host_notice", lambda _: "Prompts cross the network.")
    for command in ("ai status", "doctor --offline"):
        assert "cross the network" in dexterm(*command.split()).out


def test_ollamas_cloud_is_refused_on_this_route_too(autotrade):
    with FakeOllama(cloud=True, models=[Model("innocent", remote_host="https://cloud.test")]) as fake:
        change_settings(host=fake.url, model="innocent", restrictions="paper")
        assert "cloud" in autotrade(OPENAI).said
        assert not any(request.left_machine for request in fake.requests)


async def test_vllm_is_not_asked_for_more_tokens_than_the_prompt_leaves(serve):
    serve("vllm")
    done, _ = await complete("word " * (WINDOW - 100), max_tokens=2_000)
    assert done.text == "Hello."
    with pytest.raises(PromptTooLong):
        await complete("word " * WINDOW)


async def test_a_server_that_might_cut_a_long_prompt_is_not_sent_one(serve):
    server = serve("lm studio")
    with pytest.raises(PromptTooLong):
        await complete("word " * WINDOW)
    assert not server.bodies


def test_lm_studios_200_on_a_wrong_route_is_a_wrong_address(serve, dexterm):
    dexterm("ai", "host", f"{serve('lm studio').url}/api")
    done = dexterm("ai", "status")
    assert done.code == 1 and "Unexpected endpoint" in done.out and "dexterm ai host" in done.out


@pytest.mark.parametrize(
    "chunks",
    [
        [chunk(reasoning_content="Buy."), chunk("Avoid.")],
        [chunk(reasoning="Buy."), chunk("Avoid.")],
        [chunk([{"type": "thinking", "thinking": [{"text": "Buy."}]}, {"type": "text", "text": "Avoid."}])],
        [chunk("<think>Buy.</think>"), chunk("Avoid.")],
        [chunk("Buy.\n"), chunk("</think>\n\nAvoid.")],
    ],
)
def test_thoughts_are_never_shown_however_they_come(serve, dexterm, market_tape, chunks):
    serve("vllm").respond = lambda _: [*chunks, chunk(reason="stop")]
    done = dexterm("ai", "ask", "Well?", "--market", market_tape(ONE_COIN))
    assert (done.code, "Avoid." in done.out, "Buy" in done.out + done.err) == (0, True, False)


async def test_calls_are_put_together_from_their_pieces(serve):
    def piece(index, arguments, **named):
        function = {"arguments": arguments, "name": named.get("name")}
        return chunk(tool_calls=[{"index": index, "id": named.get("id"), "function": function}])

    serve().respond = lambda _: [
        piece(0, '{"a"', id="x", name="first"),
        piece(1, "", id="y", name="second"),
        piece(0, ": 1}"),
        piece(0, "{", id="z", name="third"),
        chunk(reason="tool_calls"),
    ]
    _, calls = await complete()
    assert calls == [
        ToolCall("first", {"a": 1}, "x"),
        ToolCall("second", {}, "y"),
        ToolCall("third", "{", "z"),
    ]


@pytest.mark.parametrize(
    "chunks", [[], [chunk("Half")], [chunk("Half", "abort")], [chunk(7)], [{"choices": "none"}], [[]]]
)
async def test_a_broken_reply_is_an_engine_error(serve, chunks):
    serve().respond = lambda _: chunks
    with pytest.raises(EngineError):
        await complete()


async def test_gpt_oss_is_asked_to_think_little_and_has_room_to(serve):
    server = serve(template="<|start|>assistant<|channel|>")
    async with OpenAICompatible(load_settings()) as engine:
        await engine.complete(ModelRequest(messages("", "Hi"), max_tokens=engine.reply_tokens(1)))
    assert (server.bodies[0]["reasoning_effort"], server.bodies[0]["max_tokens"]) == ("low", 2_049)
    assert "enable_thinking" not in json.dumps(server.bodies)
