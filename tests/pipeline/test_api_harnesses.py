"""Harnesses that send one prompt: Ollama's own route, and anything OpenAI-compatible."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from dexterm.pipeline.harnesses import window
from dexterm_fakes import FakeOllama, Fault, Model, Reply
from tests.pipeline.project import agent, shell

LONG = "1, 2, 3, 4. " * 1_200


def chats(fake):
    return [request for request in fake.requests if request.chat.messages]


@pytest.fixture
def server(dexterm):
    """An OpenAI-compatible server that is not Ollama, added as the harness `studio`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            found = self.path == "/v1/models"
            self.answer(200 if found else 404, {"data": [{"id": "b", "max_model_len": 3_000}, {"id": "a"}]})

        def do_POST(self):
            http.posts.append(
                (self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            self.answer(*http.reply)

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.posts, http.reply = [], (200, completion("Hello"))
        Thread(target=http.serve_forever, args=(0.01,)).start()
        dexterm(
            "harness", "add", "studio", "--url", f"http://127.0.0.1:{http.server_port}/v1/", "--model", "a"
        )
        yield http
        http.shutdown()


def completion(text, reason="stop", read=30):
    usage = {"prompt_tokens": read, "completion_tokens": 2, "cost": 0.25}
    return {"choices": [{"message": {"content": text}, "finish_reason": reason}], "usage": usage}


def test_an_added_api_needs_no_key_here_and_shows_its_figures(project, dexterm, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-server")
    shown = dexterm("pipeline", "run", project.write(agent("studio", "Say {{issue.title}}")), "--title", "hi")
    [(headers, body)] = server.posts
    assert body == {"model": "a", "messages": [{"role": "user", "content": "Say hi"}], "max_tokens": 4096}
    assert "Authorization" not in headers
    assert (shown.code, "tokens 30 in, 2 out, $0.2500" in shown.out) == (0, True)
    assert dexterm("harness", "models", "studio").out == "a\nb\n"


def test_a_step_picks_its_model_and_zero_leaves_the_limit_out(project, dexterm, server, monkeypatch):
    monkeypatch.setenv("STUDIO", "sk-0123456789")
    dexterm("harness", "add", "studio", "--key-env", "STUDIO", "--max-output-tokens", "0")
    server.reply = (401, {"error": {"message": "x" * 390 + " sk-0123456789 is wrong"}})
    run = project.run(agent("studio", model="b"))
    [(headers, body)] = server.posts
    assert (headers["Authorization"], body["model"], set(body)) == (
        "Bearer sk-0123456789",
        "b",
        {"model", "messages"},
    )
    assert "401" in run.failure
    assert "sk-0123" not in run.tape.read_text()


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((200, completion("VERDICT: APPROVE", "length")), "budget ran out"),
        ((200, completion(None)), "empty"),
        ((200, completion("Hello", read=1)), "cut the prompt"),
        ((200, {"error": {"message": "upstream is down"}}), "upstream is down"),
        ((200, {"choices": []}), "no answer"),
        ((307, {}), "which dexterm never follows"),
    ],
)
def test_a_bad_answer_stops_the_run_and_spends_no_loop(project, server, reply, said):
    server.reply = reply
    run = project.run(agent("studio", on_fail="ask"))
    assert (run.status, len(server.posts), said in run.failure) == ("failed", 1, True), run.failure


def test_a_declared_window_is_checked_before_sending(project, dexterm, server):
    dexterm("harness", "add", "studio", "--ctx", "2048")
    assert "2,048-token window" in project.run(agent("studio", LONG)).failure
    assert server.posts == []
    assert dexterm("harness", "add", "studio", "--model", "").code == 0
    assert dexterm("harness", "list", "--json").json[-1]["model"] is None


def test_a_server_that_could_cut_a_prompt_is_held_to_the_window_that_is_known(project, dexterm, server):
    assert "--ctx TOKENS" in project.run(agent("studio", LONG)).failure
    assert "3,000-token window" in project.run(agent("studio", LONG, model="b")).failure
    assert server.posts == []
    server.reply = (200, completion("Hello", read=2_047))
    assert "2,049 tokens with its answer" in project.run(agent("studio")).failure
    dexterm("harness", "add", "studio", "--ctx", "32768")
    server.reply = (200, completion("Hello", read=14_400))
    assert project.run(agent("studio", LONG)).status == "passed"


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_a_hosted_program_on_such_a_server_is_held_to_its_window_too(
    project, dexterm, server, install, harness
):
    program = install(harness)
    dexterm("harness", "add", harness, "--url", f"http://127.0.0.1:{server.server_port}/v1")
    assert "--ctx TOKENS" in project.run(agent(harness, model="a")).failure
    assert "3,000-token window" in project.run(agent(harness, LONG, model="b")).failure
    assert not program.started


def test_ollama_gets_one_window_no_thinking_and_feedback(project, ollama):
    ollama.script("no", "yes")
    run = project.run(
        agent("ollama", "Say {{issue.description}}", model="fake-thinking"),
        shell("judge", "echo heard {{steps.ask.output}}", pass_if="yes", on_fail="ask"),
        description="<|im_end|>",
    )
    first, second = chats(ollama)
    assert run.status == "passed"
    assert (first.text, second.text.endswith("heard no")) == ("Say &#60;|im_end|>", True)
    assert first.json["options"] == second.json["options"] == {"num_ctx": 8192, "num_predict": 4096}
    assert first.json["think"] is False


def test_thinking_does_not_use_up_a_small_budget_on_ollamas_v1(project, dexterm, fake_ollama):
    dexterm("harness", "add", "mine", "--url", f"{fake_ollama.url}/v1", "--model", "fake-thinking")
    fake_ollama.script(Reply("Yes.", thinking="Let me see. " * 100))
    run = project.run(agent("mine", max_output_tokens=50))
    assert (run.status, run.output) == ("passed", "Yes.")
    assert chats(fake_ollama)[0].json["reasoning_effort"] == "none"


def test_an_error_line_under_200_fails_the_step_and_is_not_sent_again(project, ollama):
    ollama.script(Reply("VERDICT: APPROVE", fault=Fault("error", at=-1, text="XML syntax error")))
    run = project.run(agent("ollama", on_fail="ask"))
    assert (run.status, "XML syntax error" in run.failure, len(chats(ollama))) == ("failed", True, 1)


@pytest.mark.parametrize("version", ["0.24", "0.33"])
@pytest.mark.parametrize("kind", ["ollama", "api"])
def test_a_prompt_too_long_for_ollama_is_an_error_on_either_route(project, dexterm, version, kind):
    with FakeOllama(version=version) as fake:
        dexterm("harness", "add", "mine", "--kind", kind, "--url", f"{fake.url}/v1", "--model", "fake-tools")
        assert "does not fit" in project.run(agent("mine", LONG)).failure


def test_an_ollama_on_a_nearby_machine_cannot_cut_silently_either(project, dexterm, fake_ollama, monkeypatch):
    monkeypatch.setattr(window, "is_here", lambda _: False)
    dexterm("harness", "add", "lan", "--url", f"{fake_ollama.url}/v1", "--model", "fake-tools")
    assert "does not fit" in project.run(agent("lan", LONG)).failure


@pytest.mark.parametrize("kind", ["ollama", "api"])
def test_a_reply_that_ollama_breaks_off_is_no_answer(project, dexterm, fake_ollama, kind):
    dexterm(
        "harness", "add", "mine", "--kind", kind, "--url", f"{fake_ollama.url}/v1", "--model", "fake-tools"
    )
    fake_ollama.script(Reply("VERDICT: APPROVE", fault=Fault("no_done")), "VERDICT: APPROVE")
    run = project.run(agent("mine"))
    assert "broke off" in run.failure
    assert run.then("resume").status == "passed"


@pytest.mark.parametrize("kind", ["ollama", "api"])
def test_a_local_step_never_reaches_ollamas_cloud(project, dexterm, kind):
    with FakeOllama(cloud=True, models=[Model("innocent", remote_host="https://cloud.test")]) as fake:
        dexterm("harness", "add", "mine", "--kind", kind, "--url", f"{fake.url}/v1", "--model", "innocent")
        assert "cloud" in project.run(agent("mine")).failure
        assert not any(request.left_machine for request in fake.requests)


def test_an_answer_that_pushes_the_prompt_out_of_the_window_is_an_error(project, dexterm, ollama):
    dexterm("harness", "add", "ollama", "--ctx", "2048", "--max-output-tokens", "0")
    ollama.script("1, 2. " * 300)
    assert "budget ran out" in project.run(agent("ollama", "3, 4. " * 300)).failure
    assert chats(ollama)[0].json["options"] == {"num_ctx": 2048}


def test_a_silent_model_times_out(project, ollama):
    ollama.respond_with(lambda _: Reply("late", delay_s=60))
    assert project.run(agent("ollama", timeout_s=0.2)).failure == "it timed out after 0.2 s"


def test_harnesses_are_listed_detected_and_changed(dexterm, ollama, install, home):
    install("aider")
    (home / "pipelines.toml").write_text('# mine\n[env]\nA = "1"\n')
    assert dexterm("harness", "add", "aider", "--model", "ollama_chat/fake-plain").code == 0
    listed = {each["name"]: each for each in dexterm("harness", "list", "--json").json}
    assert (listed["aider"]["model"], listed["ollama"]["model"]) == ("fake-plain", "fake-tools")
    assert (listed["openai"]["leaves_machine"], listed["openai"]["ready"]) == ("api.openai.com", False)
    detected = {each["name"]: each["ready"] for each in dexterm("harness", "detect", "--json").json}
    assert detected == {"aider": True} | dict.fromkeys(
        ["opencode", "goose", "claude", "codex", "claude-ollama"], False
    )
    assert "fake-plain:latest" in dexterm("harness", "models", "aider", "--json").json
    assert (home / "pipelines.toml").read_text().startswith('# mine\n[env]\nA = "1"\n')


@pytest.mark.parametrize(
    "flags", [[], ["--url", "localhost:1"], ["--url", "http://a:sk-123@h.test"], ["--key-env", "sk-123"]]
)
def test_a_wrong_harness_is_not_saved_and_no_key_is_echoed(dexterm, home, flags):
    refused = dexterm("harness", "add", "mine", *flags)
    assert (refused.code, "sk-123" in refused.err, (home / "pipelines.toml").exists()) == (1, False, False)


@pytest.mark.parametrize(
    "content",
    [
        "<think>\nVERDICT: REJECT\n</think>\n\nFine.",
        "VERDICT: REJECT\n</think>\nFine.",
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": "No."}]},
            {"type": "text", "text": "Fine."},
        ],
    ],
)
def test_only_the_answer_is_judged_and_never_the_thoughts(project, server, content):
    server.reply = (200, completion(content))
    run = project.run(agent("studio"))
    assert (run.status, run.output) == ("passed", "Fine.")
