import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from dexterm_fakes import Model
from dexterm_fakes.ollama import routing


def test_claude_gets_the_arguments_and_the_local_model_and_gives_the_exit_code(launch, stand_ins, server):
    stand_ins.install("claude", exit=7)
    arguments = ["-p", "two words; $(date)", "--help", "--check", ""]
    done = launch("coder:4b", *arguments)

    claude, ollama = stand_ins.started("claude"), stand_ins.started("ollama")
    assert (done.code, done.out, done.err) == (7, "", "")
    assert claude["arguments"][:2] == ["--bare", "--disable-slash-commands"]
    assert claude["arguments"][-5:] == arguments
    wanted = {
        "ANTHROPIC_BASE_URL": f"http://{ollama['env']['OLLAMA_HOST']}",
        "ANTHROPIC_AUTH_TOKEN": "ollama",
        "ANTHROPIC_MODEL": "coder:4b",
        "ANTHROPIC_SMALL_FAST_MODEL": "coder:4b",
        "ANTHROPIC_DEFAULT_HAIKU_MODEL": "coder:4b",
        "CLAUDE_CODE_SUBAGENT_MODEL": "coder:4b",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000",
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS": "32768",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
        "CLAUDE_CODE_TOTAL_TOKENS_REMINDER": "off",
        "CLAUDE_ENABLE_STREAM_WATCHDOG": "0",
        "API_TIMEOUT_MS": "3600000",
    }
    assert {name: claude["env"].get(name) for name in wanted} == wanted
    assert "DISABLE_AUTO_COMPACT" not in claude["env"]
    assert not any(request.prompt for request in server.requests), "the checks generate nothing"


@pytest.mark.parametrize("verbose", [False, True])
def test_a_printed_answer_comes_with_what_was_denied(launch, stand_ins, verbose):
    denied = [{"tool_name": "Edit", "tool_input": {"file_path": "calc.py"}}]
    result = {"type": "result", "result": "Fixed it.", "permission_denials": denied}
    stand_ins.install("claude", events=[[{"type": "system"}, result] if verbose else result])
    done = launch("coder:4b", "-p", "Fix it")
    assert (done.code, done.out, "Edit: calc.py" in done.err) == (0, "Fixed it.\n", True)


def test_an_output_format_of_the_users_own_is_left_alone(launch, stand_ins):
    launch("coder:4b", "-p", "Fix it", "--output-format=stream-json")
    assert "json" not in stand_ins.started("claude")["arguments"]


def test_the_server_is_private_and_the_running_one_is_left_alone(launch, stand_ins, fake_ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", fake_ollama.url)
    monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "2048")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert launch("coder:4b").code == 0

    ollama = stand_ins.started("ollama")
    assert ollama["arguments"] == ["serve"]
    assert ollama["env"]["OLLAMA_HOST"].startswith("127.0.0.1:")
    names = ("OLLAMA_CONTEXT_LENGTH", "OLLAMA_NO_CLOUD", "OLLAMA_NOPRUNE", "CUDA_VISIBLE_DEVICES")
    assert [ollama["env"][name] for name in names] == ["32768", "1", "1", "1"]
    assert not stand_ins.server_is_up()
    assert fake_ollama.requests == []
    assert httpx.get(fake_ollama.url, verify=False).text == "Ollama is running"


def test_no_variable_or_settings_file_can_send_prompts_elsewhere(launch, stand_ins, monkeypatch):
    routes = [
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_UNIX_SOCKET",
        "CLAUDE_CODE_USE_BEDROCK",
        "CLAUDE_CODE_USE_VERTEX",
    ]
    for name in [*routes, "ANTHROPIC_VERTEX_BASE_URL", "CLAUDE_CODE_USE_NEW_CLOUD", "EDITOR"]:
        monkeypatch.setenv(name, "mine")
    monkeypatch.setenv("NO_PROXY", "intranet")
    launch("coder:4b")

    env, arguments = (stand_ins.started("claude")[key] for key in ("env", "arguments"))
    assert [name for name, value in env.items() if value == "mine"] == ["EDITOR"]
    assert "ANTHROPIC_API_KEY" not in env
    assert env["NO_PROXY"] == env["no_proxy"] == "127.0.0.1,intranet"
    assert arguments[arguments.index("--setting-sources") + 1] == ""
    settings = json.loads(arguments[arguments.index("--settings") + 1])
    pinned = settings["env"]
    assert settings["permissions"] == {"defaultMode": "default"}
    assert [pinned[name] for name in routes] == [""] * 4
    assert pinned["ANTHROPIC_BASE_URL"] == env["ANTHROPIC_BASE_URL"]


@pytest.mark.parametrize(
    "model",
    [
        Model("short", context_length=8192),
        Model("pinned", context_length=65_536, parameters={"num_ctx": 8192}),
    ],
    ids=lambda model: model.name,
)
def test_claude_is_told_the_window_that_was_really_loaded(launch, stand_ins, server, model):
    server.add(model)
    assert "a window of only 8,192 tokens" in launch(model.name).err
    env = stand_ins.started("claude")["env"]
    assert (env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"], env["CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE"]) == (
        "8192",
        "7168",
    )


@pytest.mark.parametrize(
    ("holders", "chosen"),
    [(["service"], "service"), (["user", "service"], "user"), (["named", "user"], "named")],
)
def test_the_store_is_the_first_that_holds_the_model(
    launch, stand_ins, tmp_path, monkeypatch, holders, chosen
):
    stores = {
        "named": tmp_path / "named",
        "user": Path.home() / ".ollama/models",
        "service": tmp_path / "service",
    }
    monkeypatch.setenv("OLLAMA_MODELS", str(stores["named"]))
    for name, store in stores.items():
        (folder := store / "manifests/registry.ollama.ai/library/Coder").mkdir(parents=True)
        (folder / ("4b" if name in holders else "30b")).write_text("{}")
    launch("coder:4b")
    assert stand_ins.started("ollama")["env"]["OLLAMA_MODELS"] == str(stores[chosen])


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("absent:8b", "ollama pull absent:8b"),
        ("fake-plain", "has no tool calling"),
        ("forwarded", "cloud"),
    ],
)
def test_an_unfit_model_is_refused_with_its_fix(launch, stand_ins, server, model, words):
    server.add(Model("forwarded", remote_host="https://cloud.invalid"))
    done = launch(model)
    assert (done.code, stand_ins.started("claude"), stand_ins.server_is_up()) == (1, None, False)
    assert words in done.err
    assert not {"/api/pull", "/api/chat"} & {request.path for request in server.requests}


def test_a_store_that_cannot_be_read_is_named(launch, tmp_path, monkeypatch):
    def denied(path):
        raise PermissionError if path.parent == tmp_path / "service" else FileNotFoundError

    monkeypatch.setattr(Path, "iterdir", denied)  # the suite may run as root, whom no mode stops
    assert f"{tmp_path / 'service'} cannot be read. To use it:  sudo usermod" in launch("absent").err


def test_the_route_is_tested_and_not_the_version(launch, stand_ins, monkeypatch):
    monkeypatch.delitem(routing.ROUTES, "/v1/messages")
    done = launch("coder:4b")
    assert (done.code, stand_ins.started("claude")) == (1, None)
    assert "no /v1/messages" in done.err
    assert "0.31 or newer" in done.err


@pytest.mark.parametrize(
    ("program", "fix"), [("claude", "npm install -g"), ("ollama", "ollama.com/download")]
)
def test_a_missing_program_is_named_with_its_fix(launch, stand_ins, program, fix):
    (stand_ins.folder / program).unlink()
    done = launch("coder:4b")
    assert done.code == 1
    assert f"no `{program}`" in done.err
    assert fix in done.err


def test_a_server_that_dies_is_quoted(launch, stand_ins):
    stand_ins.install("ollama", dies="Error: mkdir blobs: permission denied")
    assert "did not start. Error: mkdir blobs: permission denied" in launch("coder:4b").err


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 2),
        (["-p", "hi"], 2),
        (["--check"], 2),
        (["a b"], 2),
        (["gpt-oss:120b-CLOUD"], 1),
        (["--help"], 0),
    ],
)
def test_a_wrong_call_starts_nothing(launch, stand_ins, arguments, code):
    assert (launch(*arguments).code, stand_ins.started("ollama")) == (code, None)


@contextmanager
def as_a_foreground_job(stand_ins):
    stand_ins.install("claude", waits=True, exit=3)
    # A suite run in the background inherits an ignored SIGINT, which a terminal's job does not.
    start = "import signal as s; s.signal(s.SIGINT, s.SIG_DFL); "
    start += "from dexterm.cli.pipeline.launcher import main; main()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", start, "coder:4b"], start_new_session=True, **pipes) as job:
        assert job.stdout.readline() == b"ready\n"
        yield job


@pytest.mark.lengthy
def test_ctrl_c_reaches_claude_and_spares_the_server(stand_ins):
    with as_a_foreground_job(stand_ins) as job:
        os.killpg(job.pid, signal.SIGINT)
        assert job.stdout.readline() == b"interrupted\n"
        url = stand_ins.started("claude")["env"]["ANTHROPIC_BASE_URL"]
        assert httpx.get(url, verify=False).text == "Ollama is running"
    assert (job.returncode, stand_ins.server_is_up()) == (3, False)


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
@pytest.mark.lengthy
def test_the_server_stops_however_the_launcher_ends(stand_ins, number, code):
    with as_a_foreground_job(stand_ins) as job:
        job.send_signal(number)
        assert job.wait(30) == code
        deadline = time.monotonic() + 30
        while stand_ins.server_is_up():
            assert time.monotonic() < deadline
            time.sleep(0.01)
