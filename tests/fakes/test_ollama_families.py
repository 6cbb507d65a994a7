"""The habits of model families, as a client of Ollama's own API meets them."""

import pytest

from dexterm_fakes import FakeOllama, Model, Reply, ToolCall
from tests.fakes.talk import send

TOOL = {"type": "function", "function": {"name": "add", "parameters": {"type": "object"}}}


def message_from(family, reply, **fields):
    with FakeOllama(version="0.33", models=[Model("m", family=family)]) as fake:
        fake.respond_with(lambda _: reply)
        body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": False, **fields}
        message = send(fake, "/api/chat", body).json()["message"]
    return message.get("thinking"), message["content"], message.get("tool_calls")


@pytest.mark.parametrize(
    ("family", "fields", "thinking", "content"),
    [
        ("gpt-oss", {"think": False, "format": "json"}, None, ""),
        ("gpt-oss", {"think": "low", "format": "json"}, "Hm.", "{}"),
        ("gpt-oss", {"think": False}, "Hm.", "{}"),
        ("qwen3-thinking", {"think": False}, None, "Hm.\n</think>\n\n{}"),
        ("qwen3-thinking", {"think": True}, "Hm.", "{}"),
        ("qwen3-thinking", {"think": False, "format": "json"}, None, "{}"),
    ],
)
def test_where_the_thoughts_of_a_model_that_always_thinks_go(family, fields, thinking, content):
    assert message_from(family, Reply("{}", thinking="Hm."), **fields) == (thinking, content, None)


def test_qwen3_coder_writes_its_call_as_text():
    _, content, calls = message_from(
        "qwen3-coder", Reply(tool_calls=[ToolCall("add", {"a": 1})]), tools=[TOOL]
    )
    assert (content, calls) == (
        "<function=add>\n<parameter=a>\n1\n</parameter>\n</function>\n</tool_call>",
        None,
    )


def test_an_unknown_family_is_refused_with_those_that_exist():
    with pytest.raises(ValueError, match="gpt-oss"):
        Model("m", family="gptoss")
