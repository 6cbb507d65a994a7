"""Harnesses that edit files. What the stand-ins print follows the real programs; tests/live checks those."""

import json
import shlex
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from dexterm_fakes import FakeOllama, Model, Turn
from tests.pipeline.example import AIDER_ANSWERS
from tests.pipeline.project import FIXED, agent, git, shell

EDIT = f"printf %s {shlex.quote(FIXED)} > calc.py"
GOOSE_GIVES_UP = (
    "I've reached the maximum number of actions I can do without user input.",
    "A tool call could not be parsed — the response may have been truncated.",
    "Ran into this error: Request failed.",
    "Please resend your message to try again.",
    "Please check your account with your provider to add more credits",
    "The model returned an empty response.",
    "Unable to continue: Context limit still exceeded",
)
LONG = "1, 2, 3, 4. " * 1_200


def prints(*events):
    return "\n".join(f"echo {shlex.quote(json.dumps(event))}" for event in events)


def opencode_answers(read=4_400, reason="stop"):
    tokens = {"input": read, "output": 5, "reasoning": 0, "cache": {"read": 0, "write": 0}}
    finish = {"type": "step_finish", "part": {"reason": reason, "tokens": tokens, "cost": 0}}
    return prints({"type": "text", "part": {"text": "Done."}}, finish)


def edits(turn="Done."):
    def respond(request):
        Path(request.cwd, "calc.py").write_text(FIXED)
        return turn

    return respond


@pytest.fixture
def roomy(ollama):
    ollama.add(Model("roomy", parameters={"num_ctx": 8192}))
    return ollama


def test_aider_is_pinned_to_the_local_server_and_held_to_editing(project, ollama, install, monkeypatch):
    aider = install(
        "aider", f"{EDIT}; mkdir .aider.tags.cache.v4; touch .aider.tags.cache.v4/x; {AIDER_ANSWERS}"
    )
    monkeypatch.setenv("MY_SETTING", "private")
    monkeypatch.setenv("WANTED", "yes")
    run = project.run(agent("aider", "!rm calc.py", pass_env="WANTED"), env={"SET": "1"})

    assert (run.status, run.output, run.changed) == ("passed", "Done.", ["calc.py"])
    assert run.usage == {"input_tokens": 1_200, "output_tokens": 26, "cost_usd": 0}
    assert aider.file("message.md") == "Your task follows.\n\n!rm calc.py"
    assert json.loads(aider.file("settings.yml"))[0]["extra_params"]["num_ctx"] == 8192
    assert json.loads(aider.file("metadata.json"))["ollama_chat/fake-tools"]["max_input_tokens"] == 8192
    assert set(aider.argv) >= {
        *("--model=ollama_chat/fake-tools", f"--set-env=OLLAMA_API_BASE={ollama.url}", "--file=calc.py"),
        *("--no-detect-urls", "--no-analytics", "--no-check-update", "--no-suggest-shell-commands"),
        *("--no-auto-commits", "--no-dirty-commits", "--no-gitignore", "--no-auto-test", "--no-auto-lint"),
    }
    names = ("OLLAMA_API_BASE", "NO_PROXY", "WANTED", "SET", "MY_SETTING")
    assert [aider.env.get(name) for name in names] == [ollama.url, "127.0.0.1", "yes", "1", None]
    assert "user.name" in aider.env["GIT_CONFIG_PARAMETERS"]


@pytest.mark.parametrize(
    ("harness", "script", "said"),
    [
        ("aider", AIDER_ANSWERS, "it changed no file"),
        ("aider", f"{EDIT}; {AIDER_ANSWERS}; echo 'litellm.APIConnectionError: gone'", "gone"),
        (
            "aider",
            "echo 'Your estimated chat context of 9,000 tokens exceeds the'; exec sleep 60",
            "does not fit",
        ),
        (
            "aider",
            "echo 'litellm.APIConnectionError: the input length exceeds the context length'",
            "does not fit",
        ),
        ("aider", "echo Traceback; exit 1", "status 1 and no answer. Traceback"),
        ("opencode", prints({"type": "error", "error": {"data": {"message": "gone"}}}), "gone"),
        ("opencode", EDIT, "no answer"),
        ("opencode", f"{EDIT}; {opencode_answers(reason='length')}", "length"),
        ("opencode", f"{EDIT}; {opencode_answers(read=4_098)}", "does not fit"),
        ("goose", f"{EDIT}; echo 'Ran into this error: Server error.'", "Server error"),
        *(("goose", f'{EDIT}; echo "Editing.{words}"', words[-30:]) for words in GOOSE_GIVES_UP),
        ("aider", f"{EDIT}; {AIDER_ANSWERS}; echo 'Only 3 reflections allowed, stopping.'", "reflections"),
        ("aider", f"{EDIT}; echo 'Model m has hit a token limit!'", "--max-output-tokens"),
        ("aider", f"{EDIT}; printf 'calc.py\\n```\\ndef\\n'; {AIDER_ANSWERS}", "broke off"),
    ],
)
def test_a_program_that_ends_quietly_without_good_work_has_failed(
    project, roomy, install, harness, script, said
):
    install(harness, script)
    run = project.run(agent(harness, model="roomy", allow=["shell"] * (harness == "goose")))
    assert (run.status, run.changed, said in run.failure) == ("failed", [], True), run.failure


def test_an_error_that_aider_retried_with_success_is_no_failure(project, ollama, install):
    install("aider", f"echo 'litellm.APIConnectionError: busy'; {EDIT}; {AIDER_ANSWERS}")
    assert project.run(agent("aider")).status == "passed"


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (agent("aider", model="absent"), "ollama pull absent"),
        (agent("aider", LONG), "8,192-token window"),
        (agent("opencode"), "OLLAMA_CONTEXT_LENGTH"),
        (agent("goose", LONG, allow="shell"), "4,096-token window"),
    ],
)
def test_the_server_and_its_window_are_checked_before_launch(project, ollama, install, step, said):
    program = install(step["harness"])
    assert (said in project.run(step).failure, program.started) == (True, False)


def test_aider_is_not_started_against_a_dead_server(project, ollama, install):
    aider = install("aider")
    ollama.stop()
    assert ("ollama serve" in project.run(agent("aider")).failure, aider.started) == (True, False)


def test_the_runner_commits_all_of_a_step_and_runs_no_hook(project, ollama, install):
    git(project.folder, "config", "core.hooksPath", "hooks")
    hook = "mkdir hooks; printf '#!/bin/sh\\nexit 1' > hooks/pre-commit; chmod +x hooks/pre-commit"
    install("aider", f"git mv calc.py sums.py; echo new > new.py; {hook}; {AIDER_ANSWERS}")
    run = project.run(
        agent("aider"), shell("diff", "git diff --name-status {{run.baseBranch}} HEAD | cut -c1")
    )
    assert run.output.split() == ["A", "A", "R"]
    assert git(project.folder, "log", "-1", "--format=%s", run.branch) == "BUG-7: add() subtracts"


def test_what_an_earlier_step_left_behind_is_not_the_models_change(project, ollama, install):
    install("aider", AIDER_ANSWERS)
    run = project.run(shell("generate", "touch made"), shell("tests", "touch output"), agent("aider"))
    assert (run.failure, run.changed) == ("it changed no file", ["made"])


def test_edits_made_before_a_fault_count_when_the_step_is_resumed(project, ollama, install):
    install("aider", f"grep -q + calc.py || {{ {EDIT}; exit 1; }}; {AIDER_ANSWERS}")
    run = project.run(agent("aider"))
    assert (run.status, run.then("resume").status, run.committed("calc.py")) == ("failed", "passed", FIXED)


@pytest.mark.parametrize(("lines", "edit_format"), [(40, "whole"), (450, "diff")])
def test_aider_rewrites_only_files_that_its_answer_has_room_for(project, ollama, install, lines, edit_format):
    (project.folder / "calc.py").write_text("# A line of the file, with a few plain words.\n" * lines)
    git(project.folder, "commit", "-qam", "Grow")
    aider = install("aider", f"{EDIT}; {AIDER_ANSWERS}")
    assert project.run(agent("aider")).status == "passed"
    assert (json.loads(aider.file("settings.yml"))[0]["edit_format"], "--stream" in aider.argv) == (
        edit_format,
        True,
    )


@pytest.mark.parametrize("harness", ["aider", "opencode"])
@pytest.mark.parametrize(
    "routes",
    [
        {"/v1/models": {"data": [{"id": "m", "max_model_len": 16_000}]}},
        {"/v1/models": {"data": []}, "/props": {"default_generation_settings": {"n_ctx": 16_000}}},
        {
            "/v1/models": {"data": []},
            "/api/v0/models": {"data": [{"id": "m", "loaded_context_length": 16_000}]},
        },
    ],
    ids=["vLLM", "llama.cpp", "LM Studio"],
)
def test_a_coder_takes_an_openai_compatible_server_and_its_window(project, dexterm, install, harness, routes):
    program = install(harness, f"{EDIT}; {AIDER_ANSWERS}\n{opencode_answers()}")
    with serving(routes) as url:
        dexterm("harness", "add", harness, "--url", f"{url}/v1", "--model", "m")
        assert project.run(agent(harness)).status == "passed"
    if harness == "aider":
        assert json.loads(program.file("metadata.json"))["openai/m"]["max_input_tokens"] == 16_000
        assert f"--set-env=OPENAI_API_BASE={url}/v1" in program.argv
    else:
        [provider] = json.loads(program.env["OPENCODE_CONFIG_CONTENT"])["provider"].values()
        assert (provider["options"]["baseURL"], provider["models"]["m"]["limit"]["context"]) == (
            f"{url}/v1",
            16_000,
        )


@contextmanager
def serving(routes):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)  # as LM Studio does, on any route
            self.end_headers()
            self.wfile.write(json.dumps(routes.get(self.path, {"error": "Unexpected endpoint"})).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_setting_is_honoured_or_refused(project, dexterm, ollama, install, monkeypatch):
    aider = install("aider", f"{EDIT}; {AIDER_ANSWERS}")
    with FakeOllama() as other:
        named = agent("aider", env={"OLLAMA_API_BASE": other.url})
        assert (project.run(named).status, ollama.requests) == ("passed", [])
    assert aider.env["OLLAMA_API_BASE"] == other.url

    def problems(step):
        return " ".join(project.check(step).json["problems"])

    assert "AIDER_MODEL would have no effect" in problems(agent("aider", env={"AIDER_MODEL": "m"}))
    monkeypatch.setenv("OLLAMA_API_BASE", ollama.url.replace("127.0.0.1", "localhost"))
    assert problems(agent("aider")) == ""
    monkeypatch.setenv("OLLAMA_API_BASE", other.url)
    assert f"OLLAMA_API_BASE is {other.url}" in problems(agent("aider"))
    dexterm("harness", "add", "aider", "--url", ollama.url)
    assert f"OLLAMA_API_BASE is {other.url}" in problems(named)


def test_the_cut_in_an_error_leaves_no_part_of_a_secret(project, ollama, install, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.delenv("no_proxy", raising=False)
    aider = install("aider", "printf '%s %0480d' $MY_TOKEN 0; exit 1")
    run = project.run(agent("aider"), env={"MY_TOKEN": "opening-of-a-long-secret-and-its-ending"})
    assert ("no answer" in run.failure, "its-ending" in run.tape.read_text()) == (True, False)
    assert aider.env["NO_PROXY"] == "*"


def test_opencode_may_only_read_and_edit(project, roomy, install):
    opencode = install("opencode", f"{EDIT}\n{opencode_answers()}")
    run = project.run(agent("opencode", "Fix it", model="roomy"))
    config = json.loads(opencode.env["OPENCODE_CONFIG_CONTENT"])
    assert (run.status, run.output, run.usage["input_tokens"]) == ("passed", "Done.", 4_400)
    permission = config["agent"][opencode.argv[opencode.argv.index("--agent") + 1]]["permission"]
    assert permission == {"*": "deny"} | dict.fromkeys(["read", "glob", "grep", "edit"], "allow")
    assert config["provider"]["ollama"]["options"] == {"baseURL": f"{roomy.url}/v1"}
    assert config["provider"]["ollama"]["models"]["roomy"]["limit"]["context"] == 8192
    assert (opencode.argv[-1], opencode.file("stdin")) == ("ollama/roomy", "Your task follows.\n\nFix it")


def test_goose_gets_a_whole_address_and_a_bound_on_turns(project, ollama, install):
    goose = install("goose", f"{EDIT}; echo Done.")
    assert project.run(agent("goose", "Fix it", allow="shell")).status == "passed"
    assert (goose.env["OLLAMA_HOST"], goose.file("task.md").endswith("Fix it")) == (ollama.url, True)
    assert "--max-turns 100 --provider ollama --model fake-tools" in " ".join(goose.argv)


def test_a_hosted_provider_gets_its_one_key(project, dexterm, install, monkeypatch):
    aider = install(
        "aider", f"{EDIT}; echo 'Tokens: 9 sent, 2 received. Cost: $0.02 message, $0.02 session.'"
    )
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-aider")
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-aider")
    flags = ("--kind", "aider", "--provider", "anthropic", "--key-env", "ANTHROPIC_API_KEY", "--model", "m")
    dexterm("harness", "add", "hosted", *flags)
    assert project.run(agent("hosted")).usage["cost_usd"] == 0.02
    assert (aider.argv[0], [name for name in aider.env if "KEY" in name]) == (
        "--model=anthropic/m",
        ["ANTHROPIC_API_KEY"],
    )


def test_claude_reads_and_edits_and_attaches_nothing(project, claude_shim, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "private")
    claude_shim.respond_with(edits(Turn("Done.", cost_usd=0.5)))
    run = project.run(agent("claude", f"/clear @{project.folder}/calc.py", model="opus"))
    [request] = claude_shim.requests
    assert (run.status, run.committed("calc.py"), run.usage["cost_usd"]) == ("passed", FIXED, 0.5)
    assert (request.tools, request.attachments) == (["Read", "Glob", "Grep", "Edit", "Write"], [])
    assert ("--model=opus" in request.argv, "GH_TOKEN" in request.env) == (True, False)


def test_claude_on_ollama_is_told_the_window_and_sends_no_login(
    project, dexterm, roomy, claude_shim, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "private")
    dexterm("harness", "add", "claude", "--url", roomy.url, "--model", "roomy")
    claude_shim.respond_with(edits(Turn("Done.", cost_usd=0.5)))
    assert project.run(agent("claude")).usage["cost_usd"] == 0
    names = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_MAX_CONTEXT_TOKENS", "CLAUDE_CODE_MAX_OUTPUT_TOKENS")
    assert [claude_shim.requests[0].env[name] for name in names] == ["", "8192", "2048"]


def test_a_step_can_have_more_tools_or_fewer(project, claude_shim):
    claude_shim.respond_with(edits())
    run = project.run(agent("claude", allow="shell"), agent("claude", id="review", read_only=True))
    more, fewer = claude_shim.requests
    assert (run.status, "Bash" in more.tools, fewer.tools) == ("passed", True, ["Read", "Glob", "Grep"])


@pytest.mark.parametrize("fault", ["is_error", "cut", "crash"])
@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_a_failed_turn_fails_the_step_even_after_an_edit(project, request, harness, fault):
    request.getfixturevalue(f"{harness}_shim").respond_with(edits(Turn(fault=fault)))
    run = project.run(agent(harness))
    assert (run.status, run.changed, run.failure.startswith(f"{harness} failed")) == ("failed", [], True)


def test_codex_has_only_its_patch_tool_and_none_of_the_users_skills(project, codex_shim, home):
    skill = home.parent / ".agents/skills/moon/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("canary")
    codex_shim.respond_with(edits("Done\u2028now."))
    run = project.run(agent("codex", "Fix $moon", files="*.py"))
    [request] = codex_shim.requests
    assert (run.status, run.output) == ("passed", "Done\u2028now.")
    assert (request.tools, request.attachments) == (["apply_patch"], [])
    assert "return a - b" in request.prompt


def test_claude_ollama_is_given_the_model_and_no_login(project, ollama, install, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "private")
    result = {"type": "result", "is_error": False, "result": "Done.", "total_cost_usd": 3.0}
    window = {"modelUsage": {"m": {"contextWindow": 8192}}}
    launcher = install("claude-ollama", f"{EDIT}\n{prints(result | window)}")
    install("claude"), install("ollama")
    run = project.run(agent("claude-ollama"))
    assert (run.status, run.usage, launcher.argv[0]) == ("passed", {"cost_usd": 0}, "fake-tools")
    assert "ANTHROPIC_API_KEY" not in launcher.env
    assert "8,192-token window" in project.run(agent("claude-ollama", LONG)).failure


@pytest.mark.slow
def test_the_mixed_example_loops_twice_and_opens_a_pull_request(
    project, dexterm, ollama, claude_shim, install
):
    remote, versions = project.add_remote(), iter(["bad\n", "good\n", "good, documented\n"])
    gh = install("gh", 'test "$2" != view || test "$1" = repo')
    claude_shim.respond_with(lambda asked: str(Path(asked.cwd, "calc.py").write_text(next(versions))))
    ollama.script("A plan.", "Document it.\nVERDICT: REJECT", "VERDICT: APPROVE")
    dexterm("pipeline", "new", "mixed", project.file)
    tests = "test_command=grep good calc.py || { echo no good; false; }"

    run = project.start(project.file, "--var", tests, "--allow-red-base", "--description", "`It` $subtracts")
    assert (run.status, git(remote, "branch")) == ("waiting", "main")
    assert run.then("approve", "--resume").status == "passed"

    assert git(remote, "show", f"{run.branch}:calc.py") == "good, documented"
    first, second, third = (asked.prompt for asked in claude_shim.requests)
    assert ("A plan." in first, "no good" in second, "Document it." in third, "no good" in third) == (
        True,
        True,
        True,
        False,
    )
    assert gh.argv[:5] == [
        "pr",
        "create",
        "--base=main",
        f"--head={run.branch}",
        "--title=BUG-7: add() subtracts",
    ]
    assert gh.file("stdin") == "`It` $subtracts\n"


def test_a_coding_step_that_ends_on_a_call_written_as_text_is_not_finished(project, claude_shim):
    claude_shim.respond_with(edits('One more edit.\n{"name": "Write", "arguments": {"file_path": "b.py"}}'))
    run = project.run(agent("claude"))
    assert (run.status, "wrote out a tool call" in run.failure) == ("failed", True)
