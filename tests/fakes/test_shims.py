import json
import re
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from dexterm_fakes.shims import ClaudeShim, CodexShim, Turn

CLAUDE = ["-p", "--output-format", "stream-json", "--verbose"]
CONVERSE = [*CLAUDE, "--input-format", "stream-json"]
CODEX = ["exec", "--json", "--skip-git-repo-check"]
ODD_TEXT = " /a !b é 🚀 \u2028 \x1b[0m\r\n c \n"
SERVER = """
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("t")
reads = ToolAnnotations(readOnlyHint=True)

@server.tool(structured_output=False, annotations=reads)
def shout(word: str) -> str:
    return word.upper()

@server.tool(annotations=reads)
def typed() -> str:
    return "x"

@server.tool(annotations=reads)
def broken() -> str:
    raise ToolError("no such coin")

@server.tool()
def write() -> str:
    return "written"

server.run()
"""
CLAUDE_SERVER = [
    *("--mcp-config", json.dumps({"mcpServers": {"t": {"command": sys.executable, "args": ["-c", SERVER]}}})),
    *("--allowedTools", "mcp__t__shout,mcp__t__typed", "mcp__t__broken", "--permission-mode", "dontAsk"),
]
CODEX_SERVER = [
    *("-c", f"mcp_servers.t.command={json.dumps(sys.executable)}", "-c", "mcp_servers.t.required=true"),
    *("-c", f"mcp_servers.t.args={json.dumps(['-c', SERVER])}"),
]


@pytest.fixture
def claude():
    with ClaudeShim() as shim:
        yield shim


@pytest.fixture
def codex():
    with CodexShim() as shim:
        yield shim


@pytest.fixture(params=["claude", "codex"])
def either(request):
    """A shim, and the arguments that make it stream events."""
    return request.getfixturevalue(request.param), {"claude": CLAUDE, "codex": CODEX}[request.param]


def run(program, arguments, stdin="hi", **options):
    done = subprocess.run([program, *arguments], input=stdin.encode(), stdout=PIPE, timeout=60, **options)
    return done.returncode, [json.loads(line) for line in done.stdout.split(b"\n") if line]


def user(text, **fields):
    return json.dumps({"type": "user", "message": {"role": "user", "content": text}, **fields}) + "\n"


def plant(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_request_is_kept_exactly_even_in_a_scrubbed_environment(either, tmp_path):
    shim, arguments = either
    shim.script("ok")
    run(shim.path, [*arguments, "--model", "m"], ODD_TEXT, env={"HOME": str(tmp_path)}, cwd=tmp_path)
    (request,) = shim.requests
    assert (request.stdin, request.prompt) == (ODD_TEXT.encode(), ODD_TEXT)
    assert request.argv == [*arguments, "--model", "m"]
    assert request.cwd == request.env["HOME"] == str(tmp_path)


def test_a_running_claude_takes_new_turns_and_adds_up_their_cost(claude):
    with subprocess.Popen([claude.path, *CONVERSE], stdin=PIPE, stdout=PIPE, text=True) as process:
        results = []
        for turn in Turn(fault="is_error", cost_usd=0.25), Turn("second", cost_usd=0.5):
            claude.script(turn)
            print(user(f"question {len(results)}"), end="", file=process.stdin, flush=True)
            results.append(next(e for e in map(json.loads, process.stdout) if e["type"] == "result"))
    assert [(r["subtype"], r["is_error"], r["total_cost_usd"]) for r in results] == [
        ("success", True, 0.25),
        ("success", False, 0.75),
    ]
    assert claude.requests[1].history == ["question 0"]
    assert process.returncode == 0


def test_a_function_answers_once_the_script_is_played(claude):
    claude.script("scripted")
    claude.respond_with(lambda request: request.prompt[::-1])
    _, events = run(claude.path, CONVERSE, user("abc") * 2)
    assert [event["result"] for event in events if "result" in event] == ["scripted", "cba"]
    claude.verify()


def test_verify_names_an_unexpected_request_and_an_unplayed_turn(either):
    shim, arguments = either
    assert run(shim.path, arguments, "surprise")[0] == 1
    shim.script("too late")
    with pytest.raises(AssertionError, match=r"unexpected request 'surprise'.*\n.*unplayed turn: 'too late'"):
        shim.verify()


@pytest.mark.parametrize(
    ("fields", "fix"),
    [
        ({"fault": "ratelimit"}, "rate_limit"),
        ({"text": {"action": "skip"}}, "json.dumps"),
        ({"delay_s": -1}, "0 or more"),
        ({"delay_s": float("inf")}, "hang"),
    ],
)
def test_a_turn_that_cannot_be_played_is_refused(fields, fix):
    with pytest.raises((TypeError, ValueError), match=fix):
        Turn(**fields)


def test_closing_a_shim_ends_a_process_that_hangs():
    with CodexShim() as shim:
        shim.respond_with(lambda _: Turn(fault="hang"))
        process = subprocess.Popen([shim.path, *CODEX, "hi"], stdin=subprocess.DEVNULL, stdout=PIPE)
        process.stdout.readline()
    assert b"turn.completed" not in process.communicate(timeout=10)[0]
    assert not shim.bin_dir.exists()


def test_a_delay_holds_the_reply_back(either):
    shim, arguments = either
    shim.script(Turn("late", delay_s=60))
    with pytest.raises(subprocess.TimeoutExpired):
        subprocess.run([shim.path, *arguments], input=b"hi", stdout=PIPE, timeout=0.2)


def test_partial_messages_add_up_to_the_reply(claude):
    claude.script(ODD_TEXT)
    _, events = run(claude.path, [*CLAUDE, "--include-partial-messages"])
    deltas = [event["event"].get("delta", {}) for event in events if event["type"] == "stream_event"]
    assert "".join(delta.get("text", "") for delta in deltas) == ODD_TEXT


def test_codex_resumes_a_thread_unless_it_was_ephemeral(codex):
    codex.script("a", "b", "c")
    kept, lost = (
        run(codex.path, CODEX + extra, "first")[1][0]["thread_id"] for extra in ([], ["--ephemeral"])
    )
    assert run(codex.path, ["exec", "resume", *CODEX[1:], lost, "-"]) == (1, [])
    run(codex.path, ["exec", "resume", *CODEX[1:], kept, "-"])
    assert codex.requests[-1].history == ["first"]


def test_tools_run_on_a_real_mcp_server_under_the_programs_permissions(either):
    shim, arguments = either
    calls = [("shout", {"word": "é 🚀"}), ("mcp__t__typed", {}), ("broken", {}), ("write", {}), ("Nope", {})]
    shim.script(Turn("done", tool_calls=calls))
    status, _ = run(shim.path, arguments + {"claude": CLAUDE_SERVER, "codex": CODEX_SERVER}[shim.name])
    shout, typed, broken, write, _ = results = shim.requests[0].tool_results
    assert [result.is_error for result in results] == [False, False, True, True, True]
    assert (status, shout.text, typed.text) == (0, "É 🚀", '{"result":"x"}')
    assert "no such coin" in broken.text
    assert re.search("denied|requires approval", write.text)


def test_a_server_that_crashes_is_silent_in_claude_and_fatal_in_codex_if_required(claude, codex):
    claude.script("no tools needed")
    status, events = run(claude.path, [*CLAUDE, "--mcp-config", '{"mcpServers":{"t":{"command":"false"}}}'])
    assert (status, events[0]["mcp_servers"][0]["status"]) == (0, "failed")
    assert run(codex.path, [*CODEX, "-c", 'mcp_servers.t={command="false",required=true}']) == (1, [])


def test_max_turns_ends_a_tool_loop(claude):
    claude.script(Turn("never said", tool_calls=[("Nope", {})] * 3))
    status, events = run(claude.path, [*CLAUDE, "--max-turns", "2"])
    assert (status, events[-1]["subtype"], len(claude.requests[0].tool_results)) == (1, "error_max_turns", 2)


@pytest.mark.parametrize(
    ("fields", "env", "attached"),
    [
        ({}, {}, ["canary"]),
        ({"client_composed": True}, {}, []),
        ({}, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}, []),
    ],
)
def test_claude_attaches_a_mentioned_file_unless_guarded(claude, tmp_path, fields, env, attached):
    plant(tmp_path / "secret", "canary")
    claude.script("ok")
    stdin = user(f"coin @{tmp_path}/secret here", **fields)
    run(claude.path, CONVERSE, stdin, env={"HOME": str(tmp_path), **env}, cwd=tmp_path)
    assert claude.requests[0].attachments == attached


def test_codex_loads_agents_md_and_a_mentioned_skill_whatever_the_flags(codex, tmp_path):
    plant(Path.home() / ".codex/AGENTS.md", "agents")
    plant(Path.home() / ".agents/skills/moon/SKILL.md", "skill")
    codex.script("ok")
    run(
        codex.path,
        [*CODEX, "--ignore-user-config", "-c", "project_doc_max_bytes=0"],
        "buy $moon",
        cwd=tmp_path,
    )
    assert codex.requests[0].attachments == ["agents", "skill"]
    assert {"exec", "exec_command"} <= set(codex.requests[0].tools)


def control(request_id, subtype, **fields):
    request = {"subtype": subtype, **fields}
    return json.dumps({"type": "control_request", "request_id": request_id, "request": request}) + "\n"


def test_claude_answers_control_requests_and_carries_on_after_an_interrupt(claude):
    claude.script(Turn(fault="hang"), "back")
    stdin = control("a", "initialize") + control("b", "interrupt") + control("c", "rewind_files")
    _, events = run(claude.path, CONVERSE, stdin + user("one") + control("d", "interrupt") + user("two"))
    answers = {e["response"]["request_id"]: e["response"]["subtype"] for e in events if "response" in e}
    assert answers == {"a": "success", "b": "success", "c": "error", "d": "success"}
    results = [(e["terminal_reason"], e.get("result")) for e in events if e["type"] == "result"]
    assert results == [("aborted_streaming", None), ("completed", "back")]


def test_claude_asks_its_host_before_a_built_in_tool_and_runs_none(claude, tmp_path):
    claude.script(Turn("done", tool_calls=[("Bash", {"command": f"touch {tmp_path}/ran"})] * 2))
    verdicts = [{"behavior": "allow"}, {"behavior": "deny", "message": "not again"}]
    command = [claude.path, *CONVERSE, "--permission-prompt-tool", "stdio"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, bufsize=0) as process:
        process.stdin.write(user("go").encode())
        while (event := json.loads(process.stdout.readline()))["type"] != "result":
            if event["type"] == "control_request":
                answer = {
                    "subtype": "success",
                    "request_id": event["request_id"],
                    "response": verdicts.pop(0),
                }
                process.stdin.write(
                    json.dumps({"type": "control_response", "response": answer}).encode() + b"\n"
                )
    assert claude.requests[0].tool_results == [
        ("Bash", "(the claude shim does not run Bash)", False),
        ("Bash", "not again", True),
    ]
    assert not (tmp_path / "ran").exists()
