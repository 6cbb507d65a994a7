"""Another project's tests. test_fresh_project.py runs them where dexterm is not installed."""

import importlib.util
import os

import instructor
import litellm
import ollama
import openai
import pytest
from langchain_core.output_parsers import PydanticOutputParser
from langchain_ollama import ChatOllama, OllamaEmbeddings
from pydantic import BaseModel, Field
from pydantic_ai import Agent, NativeOutput, PromptedOutput

from dexterm_fakes import Embedding, Model, Reply, ToolCall

pytestmark = pytest.mark.fake_ollama(any_model=True)

MODEL = "llama3.2"
HI = [{"role": "user", "content": "Hi"}]
CALL = Reply(tool_calls=[ToolCall("weather", {"city": "Oslo"})])
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]


class Address(BaseModel):
    city: str = Field(min_length=2)


class Person(BaseModel):
    name: str
    age: int = Field(ge=18, le=120)
    addresses: list[Address] = Field(min_length=1)


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Rain in {city}"


@pytest.fixture
def client():
    with openai.OpenAI(base_url=os.environ["OLLAMA_BASE_URL"], api_key="ollama", max_retries=0) as made:
        yield made


def test_dexterm_is_not_installed():
    assert importlib.util.find_spec("dexterm") is None


def test_ollama(fake_ollama):
    assert Person.model_validate_json(
        ollama.chat(MODEL, HI, format=Person.model_json_schema()).message.content
    )
    fake_ollama.script("Hello", "One two", CALL)
    assert ollama.chat(MODEL, HI).message.content == "Hello"
    assert [each.message.content for each in ollama.chat(MODEL, HI, stream=True)] == ["One", " two", ""]
    assert ollama.chat(MODEL, HI, tools=[weather]).message.tool_calls[0].function.arguments == {
        "city": "Oslo"
    }
    fake_ollama.script_embeddings(Embedding(fault="http"), [0.6, 0.8])
    with pytest.raises(ollama.ResponseError, match="server busy"):
        ollama.embed("nomic-embed-text", "a")
    assert ollama.embed("nomic-embed-text", "a").embeddings == [[0.6, 0.8]]


def test_openai(fake_ollama, client):
    chat = client.chat.completions
    assert chat.parse(model=MODEL, messages=HI, response_format=Person).choices[0].message.parsed.age == 18
    fake_ollama.script("Hello", "One two", CALL)
    assert chat.create(model=MODEL, messages=HI).choices[0].message.content == "Hello"
    stream = chat.create(model=MODEL, messages=HI, stream=True)
    assert [each.choices[0].delta.content for each in stream] == ["One", " two", ""]
    [call] = chat.create(model=MODEL, messages=HI, tools=TOOLS).choices[0].message.tool_calls
    assert call.function.name == "weather"
    fake_ollama.script_embeddings([0.5, 0.25])
    assert client.embeddings.create(model=MODEL, input="a").data[0].embedding == [0.5, 0.25]


def test_langchain(fake_ollama):
    model, parser = ChatOllama(model=MODEL), PydanticOutputParser(pydantic_object=Person)
    assert model.with_structured_output(Person).invoke("Who?").age == 18
    assert (model | parser).invoke(parser.get_format_instructions()).age == 18
    fake_ollama.script("Hello", "One two", CALL)
    assert model.invoke("Hi").content == "Hello"
    assert [each.content for each in model.stream("Hi") if each.content] == ["One", " two"]
    assert model.bind_tools([weather]).invoke("Rain?").tool_calls[0]["args"] == {"city": "Oslo"}
    fake_ollama.add(Model("nomic-embed-text", capabilities=["embedding"], embedding_length=768))
    assert len(OllamaEmbeddings(model="nomic-embed-text").embed_query("a")) == 768


@pytest.mark.parametrize("model", [MODEL, "qwen3:8b", "gpt-oss:20b"])
@pytest.mark.parametrize("output", [Person, NativeOutput(Person), PromptedOutput(Person)])
def test_pydantic_ai_unscripted(output, model):
    assert Agent(f"ollama:{model}", output_type=output, tools=[weather]).run_sync("Who?").output.age == 18


def test_pydantic_ai(fake_ollama):
    agent = Agent(f"ollama:{MODEL}", tools=[weather])
    fake_ollama.script(CALL, "Take a coat", "One two")
    assert agent.run_sync("Rain?").output == "Take a coat"
    assert fake_ollama.requests[-1].chat.messages[-1].content == "Rain in Oslo"
    assert agent.run_stream_sync("Hi").get_output() == "One two"


def test_litellm(fake_ollama):
    def complete(**more):
        return litellm.completion(f"ollama_chat/{MODEL}", HI, **more)

    assert Person.model_validate_json(complete(response_format=Person).choices[0].message.content)
    fake_ollama.script("Hello", "One two", CALL)
    assert complete().choices[0].message.content == "Hello"
    assert "".join(each.choices[0].delta.content or "" for each in complete(stream=True)) == "One two"
    assert complete(tools=TOOLS).choices[0].message.tool_calls[0].function.name == "weather"
    fake_ollama.script_embeddings([0.6, 0.8])
    assert litellm.embedding("ollama/nomic-embed-text", ["a"]).data[0]["embedding"] == [0.6, 0.8]


@pytest.mark.parametrize("mode", ["TOOLS", "JSON", "MD_JSON", "JSON_SCHEMA"])
def test_instructor_unscripted(client, mode):
    patched = instructor.from_openai(client, mode=instructor.Mode[mode])
    assert patched.create(model=MODEL, messages=list(HI), response_model=Person, max_retries=1).age == 18
