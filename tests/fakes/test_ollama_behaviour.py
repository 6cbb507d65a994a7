"""The habits of real Ollama that break clients."""

import asyncio
import json
import math

import httpx
import pytest

from dexterm_fakes import Costs, FakeOllama, Fault, Model, Reply, ToolCall
from tests.fakes.talk import PLAIN_HTTP, TOOLS, body, chat, left_waiting, said, send

SCHEMA = {"type": "object", "properties": {"ok": {"const": True}}, "required": ["ok"]}


def loaded(fake):
    return {each["name"]: each["context_length"] for each in send(fake, "/api/ps").json()["models"]}


def test_it_holds_three_models_of_8192_tokens(fake_ollama):
    names = [each["name"] for each in send(fake_ollama, "/api/tags").json()["models"]]
    shown = {name: send(fake_ollama, "/api/show", {"model": name}).json() for name in names}
    assert {name: each["capabilities"] for name, each in shown.items()} == {
        "fake-tools:latest": ["completion", "tools"],
        "fake-plain:latest": ["completion"],
        "fake-thinking:latest": ["completion", "tools", "thinking"],
    }
    assert {each["model_info"]["llama.context_length"] for each in shown.values()} == {8192}


def test_overflow_drops_old_messages_but_keeps_the_system_prompt(fake_ollama):
    turns = [("system", "RULES"), ("user", "QUESTION " + "a b " * 40), ("assistant", "Hm"), ("user", "LAST")]
    chat(fake_ollama, messages=[{"role": r, "content": c} for r, c in turns], options={"num_ctx": 64})
    prompt = fake_ollama.requests[0].prompt
    assert [word in prompt for word in ("RULES", "QUESTION", "LAST")] == [True, False, True]


@pytest.mark.parametrize(("version", "tokens"), [("0.24", 4096), ("0.33", 2050)])
def test_a_prompt_that_still_overflows_silently_loses_its_start(version, tokens):
    with FakeOllama(version=version) as fake:
        assert chat(fake, "one RULES " + "a b " * 4000 + "LAST")["prompt_eval_count"] == tokens
    assert "LAST" in fake.requests[0].prompt
    assert "RULES" not in fake.requests[0].prompt


@pytest.mark.parametrize("refusal", [{"truncate": False}, {"shift": False}])
def test_0_33_nests_its_overflow_error(refusal):
    with FakeOllama(version="0.33", window=64) as fake:
        answer = send(fake, "/api/chat", body("a b " * 100, **refusal))
    inner = json.loads(answer.json()["error"])["error"]
    assert (answer.status_code, inner["type"], inner["n_ctx"]) == (400, "exceed_context_size_error", 64)


def test_0_33_lists_capabilities_and_sends_the_role_once():
    with FakeOllama(version="0.33") as fake:
        assert send(fake, "/api/version").json() == {"version": "0.33.0"}
        assert send(fake, "/api/tags").json()["models"][0]["capabilities"] == ["completion", "tools"]
        stream = send(fake, "/v1/chat/completions", body(stream=True)).text
    assert stream.count('"role"') == 1
    assert '"delta":{},"finish_reason":"stop"' in stream


def test_without_shift_a_reply_ends_at_the_window(fake_ollama):
    answer = chat(fake_ollama, shift=False, options={"num_ctx": 14})
    # The counts that real Ollama 0.24 gave for this request.
    assert (answer["done_reason"], answer["prompt_eval_count"], answer["eval_count"]) == ("length", 10, 5)


def test_a_new_window_reloads_and_sampling_does_not(fake_ollama):
    for options in ({}, {"temperature": 0}, {"num_ctx": 2048}, {"num_ctx": 2048}):
        chat(fake_ollama, options=options)
    assert [each.loaded_model for each in fake_ollama.requests] == [True, False, True, False]
    assert [each.cached_tokens for each in fake_ollama.requests] == [0, 9, 0, 9]


def test_the_openai_route_ignores_num_ctx(fake_ollama):
    send(fake_ollama, "/v1/chat/completions", body(num_ctx=8192, options={"num_ctx": 8192}))
    assert loaded(fake_ollama) == {"fake-tools:latest": 4096}


@pytest.mark.parametrize(("keep_alive", "lasts_s"), [(None, 300), ("1h30m", 5400), (90, 90), (-1, math.inf)])
def test_a_model_stays_loaded_for_its_keep_alive(fake_ollama, keep_alive, lasts_s):
    chat(fake_ollama, messages=[], keep_alive=keep_alive)
    fake_ollama.advance(min(lasts_s, 10**6) - 30)
    assert loaded(fake_ollama)
    fake_ollama.advance(31)
    assert bool(loaded(fake_ollama)) == (lasts_s == math.inf)


def test_only_uncached_tokens_cost_time_and_any_other_prompt_evicts_them():
    rules = "word " * 100
    with FakeOllama(costs=Costs(read_s=0.02)) as fake:
        answers = [chat(fake, text) for text in (rules + "A", rules + "B", "Hi", rules + "A")]
    # The template adds 3 tokens before a message and 6 after it.
    assert [each["prompt_eval_count"] for each in answers] == [110, 110, 10, 110]
    assert [each["prompt_eval_duration"] / 2e7 for each in answers] == [110, 7, 7, 107]


@pytest.mark.parametrize(("slots", "waits"), [(1, True), (2, False)])
async def test_a_request_waits_for_a_slot_until_its_holder_hangs_up(slots, waits):
    with FakeOllama(slots=slots) as fake:
        fake.script(Reply("one two", fault=Fault("stall", at=3)), "second")
        async with httpx.AsyncClient(base_url=fake.url, **PLAIN_HTTP) as client:
            async with client.stream("POST", "/api/chat", json=body(stream=True)):
                second = asyncio.create_task(client.post("/api/chat", json=body()))
                await asyncio.wait([second], timeout=0.05 if waits else 10)
                assert second.done() != waits
            assert (await second).json()["message"]["content"] == "second"
    assert [each.cancelled for each in fake.requests] == [True, False]


def test_hanging_up_while_the_prompt_is_read_does_not_free_the_slot():
    started = []
    with FakeOllama(costs=Costs(load_s=0, read_s=60, wait=True)) as fake:
        fake.respond_with(lambda request: started.append(request) or "Hi")
        with left_waiting(fake, lambda _: started):
            pass
        with left_waiting(fake, lambda request: request.prompt and fake.requests[0].cancelled):
            # A round trip gives the second chat every chance to start.
            send(fake, "/")
    assert len(started) == 1


def test_thinking_is_on_by_default_and_spends_the_budget(fake_ollama):
    fake_ollama.respond_with(lambda _: Reply("Yes", thinking="one two three four"))
    ask = {"model": "fake-thinking", "options": {"num_predict": 3}}
    answer = chat(fake_ollama, **ask)
    assert answer["message"] == {"role": "assistant", "content": "", "thinking": "one two three"}
    assert answer["done_reason"] == "length"
    assert said(fake_ollama, think=False, **ask) == "Yes"


def test_a_stop_word_ends_the_reply(fake_ollama):
    fake_ollama.script("one two three")
    assert said(fake_ollama, options={"stop": ["three", " tw"]}) == "one"


@pytest.mark.parametrize(
    ("version", "ask", "holds"),
    [
        ("0.24", {"model": "fake-thinking"}, True),
        ("0.24", {"model": "fake-thinking", "think": False}, False),
        ("0.33", {"model": "fake-thinking", "think": False}, True),
        ("0.33", {"model": "big:mlx"}, False),
    ],
)
def test_some_models_drop_the_schema_without_a_word(version, ask, holds):
    with FakeOllama(version=version) as fake:
        fake.add(Model("big:mlx", ignores_format=True))
        assert (said(fake, format=SCHEMA, **ask) == '{"ok": true}') == holds


@pytest.mark.parametrize(
    ("ask", "written", "delivered"),
    [
        ({}, "get_price", ["get_price"]),
        ({}, "sell_all", []),
        ({}, "get_price_history", ["get_price"]),
        ({"model": "fake-thinking"}, "sell_all", ["sell_all"]),
        ({"format": SCHEMA}, "get_price", []),
    ],
)
def test_a_tool_call_may_be_swallowed_misread_or_blocked(fake_ollama, ask, written, delivered):
    fake_ollama.script(Reply(tool_calls=[ToolCall(written, {"mint": "m"})], may_be_lost=True))
    answer = chat(fake_ollama, tools=TOOLS, **ask)
    assert [call["function"]["name"] for call in answer["message"].get("tool_calls", [])] == delivered
    assert (answer["done_reason"], answer["eval_count"] > 0) == ("stop", True)


def test_a_tools_bounds_never_reach_the_model(fake_ollama):
    size = {"type": "integer", "maximum": 77, "description": "In lots"}
    chat(fake_ollama, tools=[{"function": {"name": "buy", "parameters": {"properties": {"size": size}}}}])
    assert [word in fake_ollama.requests[0].prompt for word in ("In lots", "77")] == [True, False]


def test_a_cloud_model_can_hide_behind_an_ordinary_name():
    with FakeOllama(cloud=True) as fake:
        fake.add(Model("helper", remote_host="https://ollama.com:443"))
        assert send(fake, "/api/tags").json()["models"][0]["remote_host"] == "https://ollama.com:443"
        names = ("helper", "big:120b-cloud", "helper:local", "fake-tools:local")
        statuses = [send(fake, "/api/chat", body(model=name)).status_code for name in names]
    assert statuses == [200, 200, 404, 200]
    assert [each.left_machine for each in fake.requests[1:]] == [True, True, False, False]


def test_embeddings_are_unit_vectors_and_nearer_for_shared_words(fake_ollama):
    texts = ["the pool is deep", "the pool is thin", "creator sold"]
    deep, thin, other = send(fake_ollama, "/api/embed", {"model": "fake-tools", "input": texts}).json()[
        "embeddings"
    ]
    assert math.hypot(*deep) == pytest.approx(1)
    assert math.dist(deep, thin) < math.dist(deep, other)


def test_pull_succeeds_only_for_a_model_that_the_fake_holds(fake_ollama):
    answers = [
        send(fake_ollama, "/api/pull", {"model": name, "stream": False}) for name in ("fake-plain", "x")
    ]
    assert [each.status_code for each in answers] == [200, 500]


def test_a_misspelt_parser_is_refused():
    with pytest.raises(ValueError, match="builtin"):
        Model("m", parser="built-in")
