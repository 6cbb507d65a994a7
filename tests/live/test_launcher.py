"""The real `claude` through the launcher: on real Ollama, and on the fake where a model must be scripted."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from dexterm_fakes import FakeOllama, Model, Reply, ToolCall
from tests.launcher.stand_ins import StandIns

pytestmark = pytest.mark.live


@pytest.fixture
def launch(programs, tmp_path):
    def call(ollama_folder, timeout_s, *arguments, **variables):
        env = {"PATH": f"{ollama_folder}:{programs.path}", "HOME": os.environ["HOME"], **variables}
        command = [sys.executable, "-c", "from dexterm.cli.pipeline.launcher import main; main()", *arguments]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            command, env=env, cwd=tmp_path, text=True, start_new_session=True, **pipes
        ) as job:
            try:
                output, errors = job.communicate(timeout=timeout_s)
            except BaseException:
                os.killpg(job.pid, signal.SIGKILL)  # Claude too, which would outlive a killed launcher
                raise
        return subprocess.CompletedProcess(command, job.returncode, output, errors)

    return call


@pytest.fixture
def on_real_ollama(launch, programs):
    (Path.home() / ".ollama").mkdir()
    (Path.home() / ".ollama/models").symlink_to(programs.models)
    return lambda *arguments, **variables: launch(programs.ollama.parent, 300, *arguments, **variables)


@pytest.fixture
def server():
    with FakeOllama(window=32_768, models=[Model("coder", context_length=32_768), Model("short")]) as fake:
        yield fake


@pytest.fixture
def on_the_fake(launch, server, tmp_path):
    stand_ins = StandIns(tmp_path / "bin")
    stand_ins.serve(server.url)
    return lambda *arguments, **variables: launch(stand_ins.folder, 60, *arguments, **variables)


def test_claude_completes_a_turn_on_real_ollama(on_real_ollama):
    # Left to chance, so small a model can ramble for all of its 8,000 tokens.
    steady = json.dumps({"temperature": 0, "max_tokens": 100})
    arguments = ["-p", "What colour is the sky? Answer in one word.", "--output-format", "json"]
    done = on_real_ollama("smollm2:360m", *arguments, CLAUDE_CODE_EXTRA_BODY=steady)
    result = json.loads(done.stdout)
    assert (done.returncode, result["is_error"]) == (0, False), result
    assert result["usage"]["output_tokens"] > 0
    assert result["modelUsage"]["smollm2:360m"]["contextWindow"] == 8192


@pytest.mark.parametrize(
    ("model", "words"), [("smollm2:360m-plain", "no tool calling"), ("absent", "not pulled")]
)
def test_real_ollama_s_unfit_models_are_refused(on_real_ollama, model, words):
    done = on_real_ollama(model)
    assert done.returncode == 1
    assert words in done.stderr


@pytest.mark.parametrize("own", [[], ["--setting-sources", "user,project"], ["--settings", "{}"]])
def test_neither_settings_nor_variables_send_a_prompt_elsewhere(
    on_the_fake, server, fake_ollama, tmp_path, own
):
    elsewhere = {
        "ANTHROPIC_BASE_URL": fake_ollama.url,
        "ANTHROPIC_API_KEY": "made-up-key",
        "ANTHROPIC_BEDROCK_BASE_URL": fake_ollama.url,
        "ANTHROPIC_VERTEX_BASE_URL": fake_ollama.url,
        "CLAUDE_CODE_USE_BEDROCK": "1",
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
        "CLAUDE_CODE_USE_VERTEX": "1",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "HTTP_PROXY": fake_ollama.url,
        "HTTPS_PROXY": fake_ollama.url,
    }
    for folder in (Path.home(), tmp_path):
        (folder / ".claude").mkdir()
        (folder / ".claude/settings.json").write_text(json.dumps({"env": elsewhere, "model": "opus"}))
    (Path.home() / ".claude.json").write_text(json.dumps({"env": elsewhere}))
    server.script("Stayed here.")

    done = on_the_fake("coder", "-p", "hello", *own, **elsewhere)
    assert done.stdout == "Stayed here.\n", done.stderr
    assert fake_ollama.requests == []
    assert "made-up-key" not in str([dict(request.headers) for request in server.requests])


def test_a_second_question_reuses_the_prompt_cache(on_the_fake, server):
    server.script("One.", "Two.")
    for question in ("What is a pool?", "Name a colour, any colour."):
        on_the_fake("coder", "-p", question)
    first, second = [request for request in server.requests if request.prompt]
    assert first.json["max_tokens"] == 8000
    assert (first.json["system"], first.json["tools"]) == (second.json["system"], second.json["tools"])
    assert second.cached_tokens > 500


@pytest.mark.parametrize(("own", "mode"), [([], "default"), (["--permission-mode", "dontAsk"], "dontAsk")])
def test_the_local_model_is_not_left_to_approve_its_own_commands(on_the_fake, server, tmp_path, own, mode):
    server.script(Reply(tool_calls=[ToolCall("Bash", {"command": "touch made"})]), "Refused.")
    done = on_the_fake("coder", "-p", "hello", "--output-format", "stream-json", "--verbose", *own)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert next(event["permissionMode"] for event in events if event.get("subtype") == "init") == mode
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("own", "after"), [([], "a - b"), (["--permission-mode", "acceptEdits"], "a + b")])
def test_a_denied_edit_is_said(on_the_fake, server, tmp_path, own, after):
    (path := tmp_path / "calc.py").write_text("a - b")
    edit = {"file_path": str(path), "old_string": "-", "new_string": "+"}
    calls = [ToolCall("Read", {"file_path": str(path)}), ToolCall("Edit", edit)]
    server.script(*(Reply(tool_calls=[call]) for call in calls), "Fixed it.")
    done = on_the_fake("coder", "-p", "Fix calc.py", *own)
    assert (done.stdout, path.read_text()) == ("Fixed it.\n", after)
    assert (f"Edit: {path}" in done.stderr) == (not own)


def test_a_first_interactive_launch_tries_no_outside_host(programs, server, tmp_path):
    stand_ins = StandIns(tmp_path / "bin")
    stand_ins.serve(server.url)
    server.respond_with(lambda _: Reply("Stayed-here.", delay_s=5))  # long enough for what starts meanwhile
    settings = {"hasCompletedOnboarding": True, "projects": {str(tmp_path): {"hasTrustDialogAccepted": True}}}
    (Path.home() / ".claude.json").write_text(json.dumps(settings))
    screen, terminal = os.openpty()
    with socket.create_server(("127.0.0.1", 0)) as proxy, os.fdopen(screen, "rb", 0) as shown:
        env = {"PATH": f"{stand_ins.folder}:{programs.path}", "HOME": os.environ["HOME"], "TERM": "xterm"}
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
            env[name] = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        command = [Path(sys.executable).with_name("claude-ollama"), "coder", "hello"]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        with subprocess.Popen(command, env=env, cwd=tmp_path, start_new_session=True, **streams) as job:
            os.close(terminal)
            try:
                printed = b""
                while b"Stayed-here." not in printed:
                    assert select.select([shown], [], [], 60)[0], printed
                    printed += shown.read(2**16)
            finally:
                os.killpg(job.pid, signal.SIGKILL)
        assert not select.select([proxy], [], [], 0)[0], "something connected to the proxy"


def able_model(last_words):
    def respond(request):
        task = "".join(message.content for message in request.chat.messages if message.role == "user")
        path = re.search(r"/\S+note\.txt", task)[0]
        calls = [
            ToolCall("Edit", {"file_path": path, "old_string": "", "new_string": "maple 4821"}),
            ToolCall("Read", {"file_path": path}),
        ]
        done = sum(message.role == "tool" for message in request.chat.messages)
        return Reply(tool_calls=[calls[done]]) if done < 2 else last_words

    return respond


@pytest.mark.parametrize("model", ["coder", "short"])
def test_the_check_passes_a_model_that_does_the_task(on_the_fake, server, model):
    server.respond_with(able_model("It says maple 4821."))
    done = on_the_fake("--check", model)
    assert (done.returncode, done.stdout.count("✓")) == (0, 6), done.stdout
    assert sum(bool(request.prompt) for request in server.requests) == 3, "no turn was spent on compacting"


def test_the_check_finds_a_leaking_template(on_the_fake, server):
    server.respond_with(able_model("assistant\n\nIt says maple 4821."))
    done = on_the_fake("--check", "coder")
    assert done.returncode == 1
    assert "✗ after a result" in done.stdout
