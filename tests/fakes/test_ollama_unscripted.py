"""An app that knows nothing of the fake works against it, and a script that goes astray says why."""

import json
import math
import os
import re
from datetime import date, timedelta
from ipaddress import IPv4Address, IPv6Address
from typing import Annotated, Literal

import httpx
import pytest
from pydantic import UUID4, BaseModel, Field, HttpUrl

from dexterm_fakes import ClaudeShim, Embedding, FakeOllama, Fault, Model, Reply, ToolCall
from tests.fakes.talk import TOOLS, body, chat, said, send

CALL = [ToolCall("get_price")]


class Street(BaseModel):
    name: str


class Person(BaseModel):
    age: int = Field(ge=18)
    home: Street


def tool(name):
    return {"type": "function", "function": {"name": name, "parameters": Person.model_json_schema()}}


def message(fake, **more):
    return send(fake, "/v1/chat/completions", body(**more)).json()["choices"][0]["message"]


def embed(fake, texts, **more):
    return send(fake, "/api/embed", {"model": "fake-tools", "input": texts, **more})


def test_the_fixture_sets_the_variables_that_clients_read(fake_ollama):
    assert os.environ["OLLAMA_HOST"] == os.environ["OLLAMA_API_BASE"] == fake_ollama.url
    assert os.environ["OLLAMA_BASE_URL"] == f"{fake_ollama.url}/v1"


def test_any_valid_name_is_a_model_only_when_asked(fake_ollama):
    assert "not found" in chat(fake_ollama, model="llama3.2")["error"]
    fake_ollama.accept_any_model()
    assert said(fake_ollama, model="llama3.2", tools=TOOLS, options={"num_predict": 1}) == "This"
    assert chat(fake_ollama, model="qwen3:8b", think=True)["message"]["thinking"]
    assert send(fake_ollama, "/api/pull", {"model": "new", "stream": False}).json() == {"status": "success"}
    assert chat(fake_ollama, model="no such name") == {"error": "invalid model name"}
    assert "cloud is disabled" in chat(fake_ollama, model="big:cloud")["error"]


@pytest.mark.parametrize(
    ("names", "choice", "called"),
    [
        (["a", "b"], {"type": "function", "function": {"name": "b"}}, "b"),
        (["a", "b"], "required", "a"),
        (["a", "final_result"], "required", "final_result"),
        (["a", "final_result"], "auto", "final_result"),
    ],
)
def test_a_forced_tool_is_called_with_arguments_that_validate(fake_ollama, names, choice, called):
    [call] = message(fake_ollama, tools=list(map(tool, names)), tool_choice=choice)["tool_calls"]
    assert call["function"]["name"] == called
    assert Person.model_validate_json(call["function"]["arguments"]).age == 18


class Order(BaseModel):
    link: HttpUrl
    wait: timedelta
    near: IPv4Address
    far: IPv6Address
    boxes: int = Field(gt=0, multiple_of=5)
    debt: int = Field(lt=-7, multiple_of=4)
    price: float = Field(ge=1.1, multiple_of=0.25)
    tags: set[Annotated[str, Field(max_length=4)]] = Field(min_length=3)
    sizes: set[Literal["s", "m", "l"]] = Field(min_length=3)
    seats: set[Annotated[int, Field(ge=10, le=12)]] = Field(min_length=3)
    shares: set[Annotated[float, Field(gt=0, lt=1)]] = Field(min_length=3)
    days: set[date] = Field(min_length=2)
    ids: set[UUID4] = Field(min_length=2)


def test_formats_multiples_and_sets_validate(fake_ollama):
    order = Order.model_validate_json(said(fake_ollama, f"As JSON: {json.dumps(Order.model_json_schema())}"))
    assert (order.boxes, order.debt, order.price, order.seats) == (5, -8, 1.25, {10, 11, 12})


@pytest.mark.fake_ollama(models=["llama3.2"])
def test_a_model_given_by_name_is_listed_and_calls_tools(fake_ollama):
    fake_ollama.add("qwen3:8b")
    listed = {model["name"] for model in send(fake_ollama, "/api/tags").json()["models"]}
    assert listed == {"llama3.2:latest", "qwen3:8b"}
    assert said(fake_ollama, model="llama3.2", tools=TOOLS)


def test_a_script_of_the_wrong_kind_is_refused_where_it_is_written(fake_ollama):
    with pytest.raises(TypeError, match="when is a str or a function"):
        Reply("a", when=re.compile("a"))
    with pytest.raises(TypeError, match="strings and Turns"):
        ClaudeShim().script(Reply("a"))
    assert "a list of replies" in httpx.post(f"{fake_ollama.url}/_fake/script", json="a").json()["error"]


def test_a_tool_is_forced_on_the_anthropic_api_too(fake_ollama):
    tools = [{"name": "a", "input_schema": Person.model_json_schema()}]
    ask = body(tools=tools, tool_choice={"type": "tool", "name": "a"}, max_tokens=200)
    [block] = send(fake_ollama, "/v1/messages", ask).json()["content"]
    assert Person.model_validate(block["input"]).age == 18


@pytest.mark.parametrize("choice", ["auto", "none", None, {"function": {"name": "other"}}])
def test_a_tool_that_is_not_forced_is_not_called(fake_ollama, choice):
    assert "tool_calls" not in message(fake_ollama, tools=[tool("a")], tool_choice=choice)


@pytest.mark.parametrize("format", [None, "json"])
def test_the_last_schema_in_the_prompt_is_followed(fake_ollama, format):
    example = '{"properties": {"foo": {"type": "string"}}}'
    schema = json.dumps(Person.model_json_schema(), indent=2)
    prompt = f'As JSON, {{"type": broken. An example: {example}\n{schema}'
    assert Person.model_validate_json(said(fake_ollama, prompt, format=format)).age == 18
    assert said(fake_ollama, prompt, format={"const": 7}) == "7"


@pytest.mark.parametrize(
    ("reply", "ask", "reason"),
    [
        (Reply(tool_calls=CALL), {}, "offered no tools"),
        (Reply(tool_calls=CALL), {"tools": TOOLS, "format": "json"}, "has a format"),
        (Reply(tool_calls=[ToolCall("sell")]), {"tools": TOOLS}, "offered get_price, and no tool named sell"),
        (Reply(tool_calls=CALL), {"tools": TOOLS, "options": {"num_predict": 2}}, "num_predict"),
        (
            Reply("a", thinking="b c"),
            {"model": "fake-thinking", "options": {"num_predict": 1}},
            "num_predict",
        ),
        (Reply("END a"), {"options": {"stop": ["END"]}}, "stop words"),
        (Reply("a", thinking="b"), {}, "fake-tools cannot think"),
        (Reply("a"), {"model": "llama3"}, "refused POST /api/chat with 404: .*'llama3' not found"),
        (Reply("a"), {"messages": []}, "no request got as far as the model"),
    ],
)
def test_a_reply_that_does_not_arrive_fails_with_the_reason(reply, ask, reason):
    with pytest.raises(AssertionError, match=reason), FakeOllama() as fake:
        fake.script(reply)
        chat(fake, **ask)


def test_a_reply_may_be_cut_short_or_lost_on_purpose(fake_ollama):
    fake_ollama.script("one two", Reply(tool_calls=[ToolCall("sell")], may_be_lost=True))
    assert said(fake_ollama, options={"num_predict": 1}) == "one"
    assert chat(fake_ollama, tools=TOOLS)["message"] == {"role": "assistant", "content": ""}


def test_embeddings_come_from_the_script_then_a_function_at_the_models_width(fake_ollama):
    fake_ollama.add(Model("nomic", capabilities=["embedding"], embedding_length=768))
    assert len(embed(fake_ollama, "a", model="nomic").json()["embeddings"][0]) == 768
    info = send(fake_ollama, "/api/show", {"model": "nomic"}).json()["model_info"]
    assert info["llama.embedding_length"] == 768
    fake_ollama.script_embeddings(Embedding([0, 1], when="dog"), [1, 0], [3, 4, 12])
    fake_ollama.embed_with(lambda text: [len(text)])
    assert embed(fake_ollama, ["cat", "a dog"]).json()["embeddings"] == [[1, 0], [0, 1]]
    assert embed(fake_ollama, ["x", "four"], dimensions=2).json()["embeddings"] == [[0.6, 0.8], [4]]


def test_an_embedding_too_many_or_too_few_fails():
    with pytest.raises(AssertionError) as failure, FakeOllama() as fake:
        fake.script_embeddings(Embedding([1], when="dog"))
        assert embed(fake, "cat").status_code == 500
    assert "no reply for 'cat'" in str(failure.value) and "never played: the embedding" in str(failure.value)


@pytest.mark.parametrize("vector", ["abc", [math.nan], [[1, 2]]])
def test_a_vector_is_finite_numbers(vector):
    with pytest.raises(ValueError, match="finite numbers"):
        Embedding(vector)


@pytest.mark.parametrize(
    ("fault", "status", "is_json"),
    [
        ("http", 503, True),
        ("error", 500, True),
        ("redirect", 307, False),
        ("garbage", 200, False),
        ("no_done", 200, False),
        ("split", 200, True),
        (Fault("stall", seconds=0.001), 200, True),
    ],
)
def test_a_fault_strikes_one_request_for_embeddings(fake_ollama, fault, status, is_json):
    fake_ollama.script_embeddings(Embedding(fault=fault), [1], [2])
    answer = embed(fake_ollama, ["a", "b"])
    assert (answer.status_code, answer.content.endswith(b"}")) == (status, is_json)
    assert embed(fake_ollama, ["a", "b"]).json()["embeddings"] == [[1], [2]]


def test_embeddings_can_be_cut_off(fake_ollama):
    fake_ollama.script_embeddings(Embedding(fault="cut"))
    with pytest.raises(httpx.RemoteProtocolError):
        send(fake_ollama, "/v1/embeddings", {"model": "fake-tools", "input": "a"})


def test_a_test_in_another_language_scripts_the_fake_and_reads_its_log(fake_ollama):
    script = {"any_model": True, "replies": ["one", {"fault": "stall"}], "embeddings": [[1, 0]]}
    assert send(fake_ollama, "/_fake/script", script).status_code == 200
    assert said(fake_ollama, "Hello", model="mine") == "one"
    assert embed(fake_ollama, "a").json()["embeddings"] == [[1, 0]]
    first, _ = send(fake_ollama, "/_fake/requests").json()["requests"]
    assert (first["json"], first["status"]) == (body("Hello", model="mine"), 200)
    assert (first["text"], first["answer"]["text"]) == ("Hello", "one")
    verdict = send(fake_ollama, "/_fake/verify")
    assert (verdict.status_code, verdict.json()["problems"][0][:12]) == (409, "never played")
    send(fake_ollama, "/_fake/reset", {})
    assert send(fake_ollama, "/_fake/verify").json() == {"problems": []}
    assert send(fake_ollama, "/_fake/requests").json() == {"requests": []}


def test_the_control_routes_refuse_a_bad_script_and_a_foreign_page(fake_ollama):
    refused = send(fake_ollama, "/_fake/script", ["fine", {"txt": "a"}])
    assert refused.status_code == 400 and "replies.1.txt: unknown key" in refused.text
    for header in ({"Origin": "https://example.test"}, {"Host": "example.test"}):
        assert send(fake_ollama, "/_fake/requests", headers=header).status_code == 403
