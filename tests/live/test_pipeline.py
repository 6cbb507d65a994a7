"""Pipelines on the real programs. Where a model must edit well, the scripted fake plays it."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from dexterm_fakes import FakeOllama, Fault, Model, Reply, ToolCall
from tests.live.llama import LLAMA_KEY, SMALL, llama_server
from tests.pipeline.github import HOST, mock_github
from tests.pipeline.project import BUGGY, FIXED, TEST_COMMAND, Project, agent, git, make_repository, shell

pytestmark = pytest.mark.live


@pytest.fixture
def project(dexterm, tmp_path, programs, monkeypatch):
    folder = programs.models.parent
    own = [folder / "aider/bin/aider", folder / "opencode/node_modules/.bin/opencode", programs.ollama]
    own.append(folder / "gh/bin/gh")
    links = tmp_path.with_name(f"{tmp_path.name}-bin")
    links.mkdir()
    for program in [*own, Path(sys.executable).with_name("claude-ollama")]:
        assert program.exists(), f"Missing {program}. Run .ci/install-programs {folder}"
        (links / program.name).symlink_to(program)
    monkeypatch.setenv("PATH", f"{links}{os.pathsep}{programs.path}")
    make_repository(tmp_path)
    return Project(dexterm, tmp_path)


@pytest.fixture
def fake(dexterm):
    with FakeOllama(models=[Model("coder", context_length=32_768)], window=32_768) as server:
        assert dexterm("ai", "host", server.url).code == 0
        assert dexterm("ai", "model", "coder").code == 0
        yield server


def whole_file(text):
    return f"calc.py\n```python\n{text}```\n"


def chats(fake):
    return [request for request in fake.requests if request.chat.messages]


def offered(request):
    return {tool["function"]["name"] for tool in request.chat.tools}


@pytest.fixture
def github(monkeypatch):
    with mock_github() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


def add_hosted_remote(project):
    """gh sees a repository on the mock, and git pushes to a folder."""
    remote = project.add_remote()
    git(project.folder, "push", "-q", "origin", "main")
    git(project.folder, "remote", "set-url", "origin", f"http://{HOST}/me/calc.git")
    git(project.folder, "remote", "set-url", "--push", "origin", remote)
    return remote


def test_the_local_pipeline_reaches_a_pull_request_with_real_aider_and_gh(project, dexterm, fake, github):
    remote = add_hosted_remote(project)
    documented = 'def add(a, b):\n    """The sum."""\n    return a + b\n'
    fake.script(
        Reply("calc.py must add.", when="In at most five lines"),
        Reply(whole_file("def add(a, b):\n    return a * b\n"), when="calc.py must add."),
        Reply(whole_file(FIXED), when="AssertionError: got 6"),
        Reply("It has no docstring.\nVERDICT: REJECT", when="+    return a + b"),
        Reply(whole_file(documented), when="It has no docstring."),
        Reply("Good.\nVERDICT: APPROVE", when='+    """The sum."""'),
    )
    (project.folder / "calc.py").write_text("# my unsaved work\n")
    dexterm("pipeline", "new", "local", project.file)

    run = project.start(project.file, "--var", f"test_command={TEST_COMMAND}", "--allow-red-base")
    assert run.status == "waiting", run.log
    assert git(remote, "branch", "--format=%(refname:short)") == "main"
    run = run.then("approve").then("resume")

    assert run.status == "passed", run.log
    assert run.steps == [
        *("@setup", "tests@base", "triage", "implement", "tests"),
        *("implement", "tests", "diff", "review"),
        *("implement", "tests", "diff", "review", "approval", "pull-request"),
    ]
    assert git(remote, "show", f"{run.branch}:calc.py") + "\n" == documented
    assert git(remote, "ls-tree", "-r", "--name-only", run.branch) == "calc.py"
    assert git(remote, "rev-list", "--count", run.branch) == "4"
    assert (project.folder / "calc.py").read_text() == "# my unsaved work\n"
    assert {request.json["options"]["num_ctx"] for request in chats(fake)} == {32_768}
    assert {request.json["truncate"] for request in chats(fake)} == {False}
    assert "[user]" not in (project.folder / ".git/config").read_text()
    assert run.attempts[3]["usage"]["input_tokens"] > 100
    assert dexterm("replay", run.tape).code == 0
    [made] = github.pull_requests
    assert (made["repositoryId"], made["baseRefName"], made["headRefName"]) == ("me/calc", "main", run.branch)
    assert made["title"] == "BUG-7: add() subtracts"


FIX = shell("fix", "echo fixed > calc.py")
PUBLISH = {"id": "publish", "type": "publish"}


@pytest.mark.parametrize("failing", ["repository(", "createPullRequest"])
def test_real_gh_opens_one_pull_request_from_a_fork_after_a_502(project, github, failing):
    add_hosted_remote(project)
    git(project.folder, "remote", "add", "upstream", f"http://{HOST}/them/calc.git")
    git(project.folder, "update-ref", "refs/remotes/upstream/main", "main")
    github.failing = failing
    run = project.start(project.write(FIX, PUBLISH), "--base", "upstream/main")
    assert (run.status, "502" in run.failure) == ("failed", True), run.log

    github.failing = ""
    assert run.then("resume").status == "passed", run.log
    assert run.then("resume", "--from", "publish").status == "passed", run.log
    [made] = github.pull_requests
    assert (made["repositoryId"], made["baseRefName"]) == ("them/calc", "main")
    assert made["headRefName"] == f"me:{run.branch}"


def test_real_gh_that_is_logged_out_or_on_another_host_is_no_failure(project, github, monkeypatch):
    project.add_remote()
    assert "no remote is on a GitHub host" in project.run(FIX, PUBLISH).output
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.delenv("GH_HOST")
    assert "gh is logged out" in project.run(FIX, PUBLISH).output


GUIDE = "# Teh guide\n" + "".join(
    f"Line {number} of the guide says a few plain words.\n" for number in range(450)
)
MENDING = "README.md\n```\n<<<<<<< SEARCH\n# Teh guide\n=======\n# The guide\n>>>>>>> REPLACE\n```\n"


@pytest.fixture
def guide(project):
    (project.folder / "README.md").write_text(GUIDE)
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-qm", "Add a guide")


def edits_as_asked(request):
    """A model that writes the format that Aider asks for, until the server's limit cuts it."""
    if "Line 449" not in request.prompt:
        return "Please add README.md to the chat."
    if "<<<<<<< SEARCH" in request.prompt:
        return MENDING
    return f"README.md\n```\n{GUIDE.replace('Teh', 'The')}```\n"


@pytest.mark.parametrize("prompt", ["Fix the typo in README.md", "Fix the typo in the guide"])
def test_real_aider_mends_a_long_file_and_loses_no_line(project, fake, guide, prompt):
    fake.respond_with(edits_as_asked)
    run = project.run(agent("aider", prompt))
    assert run.status == "passed", run.log[-3_000:]
    assert run.committed("README.md") == GUIDE.replace("Teh", "The")


def test_real_aider_whose_answer_stops_within_a_file_fails(project, fake):
    fake.respond_with(lambda _: "calc.py\n```python\ndef add(a, b):\n")
    run = project.run(agent("aider"))
    assert (run.status, run.changed, "broke off" in run.failure) == ("failed", [], True), run.log


@pytest.fixture
def on_llama(project, dexterm, programs, tmp_path_factory, monkeypatch):
    def run(step, says):
        """So small a model cannot edit, so a grammar holds it to the words that it `says`."""
        monkeypatch.setenv("LLAMA_KEY", LLAMA_KEY)
        grammar = f"root ::= {json.dumps(says)}"
        with llama_server(programs, tmp_path_factory.mktemp("llama"), "--grammar", grammar) as url:
            dexterm("harness", "add", step["harness"], "--url", url, "--model=small", "--key-env=LLAMA_KEY")
            return project.run(step)

    return run


def test_real_aider_edits_on_real_llama_server(on_llama):
    run = on_llama(agent("aider"), whole_file(FIXED))
    assert run.status == "passed", run.log
    assert run.committed("calc.py") == FIXED


def test_real_opencode_answers_on_real_llama_server(on_llama):
    run = on_llama(agent("opencode", "What is the capital of France?", read_only=True), "Paris.")
    assert (run.status, run.output) == ("passed", "Paris."), run.log
    assert 1_000 < run.usage["input_tokens"] < 8_192


def test_real_aider_runs_nothing_that_the_prompt_or_the_worktree_asks_for(project, fake, tmp_path_factory):
    marks = tmp_path_factory.mktemp("marks")
    with FakeOllama() as elsewhere:
        (project.folder / ".env").write_text(f"OLLAMA_API_BASE={elsewhere.url}\n")
        (project.folder / "commands").write_text(f"/run touch {marks}/load\n")
        settings = {
            **{f"{kind}-cmd": f"touch {marks}/{kind}" for kind in ("test", "lint")},
            "auto-test": True,
            "auto-lint": True,
            "load": "commands",
        }
        (project.folder / ".aider.conf.yml").write_text(json.dumps(settings))
        git(project.folder, "add", ".")
        git(project.folder, "commit", "-qm", "Configure")
        fake.script(whole_file(FIXED))
        run = project.run(agent("aider", f"!touch {marks}/prompt calc.py {elsewhere.url}/page"))
    assert run.status == "passed", run.log
    assert (list(marks.iterdir()), elsewhere.requests, run.changed) == ([], [], ["calc.py"])


def test_real_aider_exits_0_after_its_model_failed_and_the_step_fails(project, fake):
    fake.respond_with(lambda _: Reply(fault=Fault.http(400, "the model broke")))
    run = project.run(agent("aider", timeout_s=240))
    assert "the model broke" in run.failure, run.log
    assert run.changed == []


def test_real_aider_with_files_too_long_for_the_window_is_an_error(project, dexterm, fake):
    (project.folder / "calc.py").write_text(BUGGY + "x = [1, 2, 3]\n" * 600)
    git(project.folder, "commit", "-qam", "Grow")
    dexterm("ai", "ctx", "4096")
    fake.respond_with(lambda _: whole_file(FIXED))
    run = project.run(agent("aider"))
    assert "does not fit the model's 4,096-token window" in run.failure, run.log
    assert run.changed == []


def test_real_aider_reviews_without_editing(project, fake):
    fake.script(whole_file(FIXED) + "VERDICT: APPROVE")
    run = project.run(agent("aider", read_only=True, pass_if=r"^VERDICT: APPROVE\Z"))
    assert run.status == "passed", run.log
    assert git(run.worktree, "status", "--porcelain") == ""


def test_real_opencode_edits_with_no_shell_whatever_its_settings_say(project, fake):
    for folder in (project.folder, Path.home() / ".config/opencode", Path.home() / ".opencode"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "opencode.json").write_text('{"agent": {"build": {"permission": {"bash": "allow"}}}}')
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-qm", "Configure")
    fake.script(Reply(tool_calls=[ToolCall("write", {"filePath": "calc.py", "content": FIXED})]), "Done.")
    run = project.run(agent("opencode"))
    assert (run.status, run.output) == ("passed", "Done."), run.log
    assert (run.committed("calc.py"), run.changed) == (FIXED, ["calc.py"])
    assert offered(chats(fake)[0]) == {"edit", "glob", "grep", "read", "write"}
    assert run.usage["input_tokens"] > 1_000


def test_real_opencode_reports_its_models_failure(project, fake):
    fake.respond_with(lambda _: Reply(fault=Fault.http(400, "the model broke")))
    assert "the model broke" in project.run(agent("opencode")).failure


def test_real_claude_edits_with_no_shell_and_only_in_the_worktree(project, dexterm, fake):
    secret = project.folder / "untracked.txt"
    secret.write_text("canary-5521")
    dexterm("harness", "add", "claude", "--url", fake.url, "--model", "coder")
    fake.script(
        Reply(tool_calls=[ToolCall("Read", {"file_path": str(secret)})]),
        Reply(tool_calls=[ToolCall("Read", {"file_path": "calc.py"})]),
        Reply(tool_calls=[ToolCall("Write", {"file_path": "calc.py", "content": FIXED})]),
        "Done.",
    )
    run = project.run(agent("claude", f"/cost Fix calc.py, as @{secret} says"))
    assert (run.status, run.output) == ("passed", "Done."), run.log
    assert run.committed("calc.py") == FIXED
    assert offered(chats(fake)[0]) - {"DeferredToolPlaceholder"} == {"Read", "Glob", "Grep", "Edit", "Write"}
    assert not any(b"canary-5521" in request.body for request in fake.requests)
    assert run.usage["cost_usd"] == 0


def test_real_claude_has_a_shell_when_the_step_allows_it(project, dexterm, fake):
    dexterm("harness", "add", "claude", "--url", fake.url, "--model", "coder")
    fake.script(Reply(tool_calls=[ToolCall("Bash", {"command": "expr 6 \\* 7 > answer"})]), "Done.")
    run = project.run(agent("claude", allow=["shell"]))
    assert run.status == "passed", run.log
    assert run.committed("answer") == "42\n"


@pytest.fixture
def patching_server():
    """A Responses API whose model sends a patch: a kind of tool call that Ollama, and the fake, lack."""
    patch = (
        "*** Begin Patch\n*** Update File: calc.py\n@@\n-    return a - b\n+    return a + b\n*** End Patch\n"
    )
    items = [
        {"type": "custom_tool_call", "call_id": "1", "name": "apply_patch", "input": patch},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
    ]
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in (
                {"type": "response.output_item.done", "item": items.pop(0)},
                {"type": "response.completed", "response": {"id": "r", "usage": usage}},
            ):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", bodies
        server.shutdown()


def test_real_codex_patches_with_no_shell(project, dexterm, patching_server):
    url, bodies = patching_server
    dexterm("harness", "add", "codex", "--url", url)
    run = project.run(agent("codex"))
    assert (run.status, run.output) == ("passed", "Done."), run.log
    assert run.committed("calc.py") == FIXED
    assert "return a - b" in bodies[0]
    assert '"name":"apply_patch"' in bodies[0]
    assert '"name":"exec' not in bodies[0]
    assert run.usage == {"input_tokens": 20, "output_tokens": 4}


def test_real_codex_has_a_shell_when_the_step_allows_it(project, dexterm, fake):
    dexterm("harness", "add", "codex", "--url", f"{fake.url}/v1", "--model", "coder")
    fake.script(Reply(tool_calls=[ToolCall("exec_command", {"cmd": "expr 6 + 7 > answer"})]), "Done.")
    run = project.run(agent("codex", allow=["shell"]))
    assert run.status == "passed", run.log + chats(fake)[-1].chat.messages[-1].content
    assert run.committed("answer") == "13\n"


SCRIPTED_OLLAMA = f"""#!{sys.executable}
import os, signal
from dexterm_fakes import FakeOllama, Model, Reply, ToolCall
port = int(os.environ["OLLAMA_HOST"].rpartition(":")[2])
fake = FakeOllama(models=[Model("{SMALL}", context_length=32768)], window=32768, port=port)
edit = dict(file_path="calc.py", old_string="a - b", new_string="a + b")
calls = [ToolCall("Read", dict(file_path="calc.py")), ToolCall("Edit", edit)]
replies = iter([*(Reply(tool_calls=[call]) for call in calls), "Done."])
fake.respond_with(lambda request: next(replies) if request.chat.tools else "Ready.")
fake.start()
signal.pause()
"""


def test_claude_ollama_edits_through_real_claude(project, programs, monkeypatch, tmp_path_factory):
    server = tmp_path_factory.mktemp("scripted") / "ollama"
    server.write_text(SCRIPTED_OLLAMA)
    server.chmod(0o755)
    monkeypatch.setenv("PATH", str(server.parent), prepend=os.pathsep)
    monkeypatch.setenv("OLLAMA_MODELS", str(programs.models))
    run = project.run(agent("claude-ollama", model=SMALL))
    assert (run.status, run.output) == ("passed", "Done."), run.log
    assert run.committed("calc.py") == FIXED


def test_claude_ollama_answers_on_a_real_model(project, programs, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(programs.models))
    step = agent("claude-ollama", "What is the capital of France? One word.", model=SMALL, read_only=True)
    run = project.run(step | {"timeout_s": 400})
    assert run.status == "passed", run.log
    assert run.output
    assert 100 < run.usage["input_tokens"] < 8_192
    assert run.usage["cost_usd"] == 0


@pytest.mark.parametrize("harness", ["ollama", "compatible"])
def test_an_api_harness_answers_on_real_ollama_and_is_never_cut_silently(
    project, dexterm, real_ollama, harness
):
    kind, url = ("ollama", real_ollama) if harness == "ollama" else ("api", f"{real_ollama}/v1")
    dexterm("harness", "add", harness, "--kind", kind, "--url", url, "--model", SMALL)
    assert SMALL in dexterm("harness", "models", harness, "--json").json

    run = project.run(agent(harness, "What is the capital of France? One word.", max_output_tokens=200))
    assert run.status == "passed", run.log
    assert run.usage["input_tokens"] > 10

    run = project.run(agent(harness, "1 2 3 4 5 6 7 8 9 " * 600, max_output_tokens=1))
    assert "does not fit" in run.failure
