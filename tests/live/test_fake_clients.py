"""Unmodified outside clients work against the fake, streams and tool calls included."""

import json
import subprocess

import pytest

from dexterm_fakes import FakeOllama, Recorder, Reply, ToolCall
from tests.fakes.talk import TOOLS, body, lines, pieces

pytestmark = pytest.mark.live

TEXT = "To the 月, <maybe>."
CALL = Reply("Checking.", thinking="I need a price.", tool_calls=[ToolCall("get_price", {"mint": "m"})])
HI = [{"role": "user", "content": "Hi"}]
FUNCTION = TOOLS[0]["function"]


def test_the_ollama_package(fake_ollama):
    import ollama

    fake_ollama.script(CALL, TEXT, TEXT)
    with ollama.Client(fake_ollama.url) as client:
        assert "fake-plain:latest" in [each.model for each in client.list().models]
        assert client.show("fake-plain").capabilities == ["completion"]
        asked = client.chat("fake-thinking", HI, tools=TOOLS).message
        assert (asked.thinking, asked.tool_calls[0].function.arguments) == ("I need a price.", {"mint": "m"})
        history = [*HI, asked, {"role": "tool", "content": "3"}]
        assert (
            "".join(each.message.content for each in client.chat("fake-tools", history, stream=True)) == TEXT
        )
        assert client.generate("fake-tools", "Hi").response == TEXT
        assert len(client.embed("fake-tools", ["a", "b"]).embeddings) == 2
        assert [each.context_length for each in client.ps().models] == [4096, 4096]
        with pytest.raises(ollama.ResponseError, match="does not support tools"):
            client.chat("fake-plain", HI, tools=TOOLS)


@pytest.mark.parametrize("version", ["0.24", "0.33"])
def test_the_openai_package(version):
    import openai

    with FakeOllama(version=version) as fake, openai.OpenAI(base_url=fake.url + "/v1", api_key="x") as client:
        fake.script(CALL, TEXT, CALL, TEXT)
        assert len(client.models.list().data) == 3
        with client.chat.completions.stream(model="fake-thinking", messages=HI, tools=TOOLS) as stream:
            asked = stream.get_final_completion().choices[0].message
        assert json.loads(asked.tool_calls[0].function.arguments) == {"mint": "m"}
        history = [*HI, asked, {"role": "tool", "content": "3", "tool_call_id": asked.tool_calls[0].id}]
        assert (
            client.chat.completions.create(model="fake-tools", messages=history).choices[0].message.content
            == TEXT
        )

        tools = [{"type": "function", **FUNCTION}]
        with client.responses.stream(model="fake-thinking", input="Hi", tools=tools) as stream:
            output = stream.get_final_response().output
        assert [item.type for item in output] == ["reasoning", "message", "function_call"]
        result = {"type": "function_call_output", "call_id": output[-1].call_id, "output": "3"}
        assert client.responses.create(model="fake-tools", input=[*HI, *output, result]).output_text == TEXT
        assert len(client.embeddings.create(model="fake-tools", input="a").data[0].embedding) == 960
        with pytest.raises(openai.NotFoundError):
            client.chat.completions.create(model="nope", messages=HI)


def test_the_anthropic_package(fake_ollama):
    import anthropic

    fake_ollama.script(CALL, TEXT)
    tools = [{"name": "get_price", "input_schema": FUNCTION["parameters"]}]
    ask = {"model": "fake-thinking", "max_tokens": 99, "tools": tools}
    with anthropic.Anthropic(base_url=fake_ollama.url, api_key="x") as client:
        with client.messages.stream(messages=HI, **ask) as stream:
            asked = stream.get_final_message()
        assert [block.type for block in asked.content] == ["thinking", "text", "tool_use"]
        assert (asked.stop_reason, asked.content[-1].input) == ("tool_use", {"mint": "m"})
        result = {"type": "tool_result", "tool_use_id": asked.content[-1].id, "content": "3"}
        history = [
            *HI,
            {"role": "assistant", "content": asked.content},
            {"role": "user", "content": [result]},
        ]
        assert client.messages.create(messages=history, **ask).content[0].text == TEXT


@pytest.fixture
def run(programs, tmp_path):
    def run(*command, stdin="", **settings):
        env = {"PATH": programs.path, "HOME": str(tmp_path), "LANG": "C.UTF-8", **settings}
        done = subprocess.run(
            command, input=stdin, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_ollama_cli(fake_ollama, programs, run):
    def ollama(*arguments):
        return run(programs.ollama, *arguments, OLLAMA_HOST=fake_ollama.url)

    fake_ollama.script(TEXT)
    assert "fake-thinking:latest" in ollama("list")
    assert "context length      8192" in ollama("show", "fake-tools")
    assert ollama("run", "fake-tools", "Hi").strip() == TEXT
    assert "fake-tools:latest" in ollama("ps")
    ollama("stop", "fake-tools")
    assert "fake-tools:latest" not in ollama("ps")


def test_claude_code_runs_a_tool_loop(fake_ollama, programs, run, tmp_path):
    (tmp_path / "note.txt").write_text("the canary sings")
    fake_ollama.script(Reply(tool_calls=[ToolCall("Read", {"file_path": str(tmp_path / "note.txt")})]), TEXT)
    output = run(
        *(programs.claude, "--bare", "-p", "--model", "fake-tools", "--output-format", "json"),
        stdin="Read the note",
        ANTHROPIC_BASE_URL=fake_ollama.url,
        ANTHROPIC_AUTH_TOKEN="ollama",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        CLAUDE_CODE_MAX_RETRIES="0",
        DISABLE_AUTOUPDATER="1",
    )
    assert json.loads(output)["result"] == TEXT
    assert "the canary sings" in fake_ollama.requests[-1].prompt


def test_codex_runs_a_tool_loop(fake_ollama, programs, run):
    fake_ollama.script(Reply(tool_calls=[ToolCall("exec_command", {"cmd": "echo hello"})]), TEXT)
    provider = f'{{name="fake",base_url="{fake_ollama.url}/v1",wire_api="responses",request_max_retries=0}}'
    settings = ['model_provider="fake"', f"model_providers.fake={provider}", 'web_search="disabled"']
    settings += ["analytics.enabled=false", "check_for_update_on_startup=false"]
    output = run(
        *(programs.codex, "exec", "--json", "--skip-git-repo-check", "-s", "read-only", "-m", "fake-tools"),
        *("--disable", "plugins", "--disable", "apps"),
        *(word for setting in settings for word in ("-c", setting)),
        "-",
        stdin="Hi",
    )
    events = [json.loads(line) for line in output.split("\n") if line]
    assert (events[-2]["item"]["text"], events[-1]["type"]) == (TEXT, "turn.completed")
    assert fake_ollama.requests[-1].chat.messages[-1].role == "tool"


def test_a_real_stream_is_recorded_with_its_timing_and_served_again(real_ollama, fake_ollama, tmp_path):
    ask = body(model="smollm2:360m", stream=True, options={"temperature": 0, "num_predict": 5})
    with Recorder(real_ollama, tmp_path / "real.jsonl") as proxy:
        live, _ = pieces(proxy, ask, timeout=120)  # the real model has to load
    times = [ms for ms, _ in json.loads((tmp_path / "real.jsonl").read_text())["chunks"]]
    assert (lines(live)[-1]["done"], times[0] < times[-1]) == (True, True)
    fake_ollama.load_recording(tmp_path / "real.jsonl", timing=True)
    assert pieces(fake_ollama, ask, timeout=120) == (live, False)
