"""The shims beside the real programs, which talk to the fake Ollama."""

import itertools
import json
from pathlib import Path

import pytest

from dexterm_fakes import Fault, Model, Reply, ToolCall, Turn
from tests.fakes.test_shim_arguments import SHIMS, each_case, outcome
from tests.fakes.test_shims import CLAUDE, CLAUDE_SERVER, CODEX, CODEX_SERVER, CONVERSE, plant, run, user

pytestmark = pytest.mark.live
# Fields whose values must agree. Of any other, the shim's type must be the real one.
EXACT = {"type", "subtype", "is_error", "role", "status", "terminal_reason", "num_turns", "api_error_status"}


@pytest.fixture(autouse=True)
def base(programs, fake_ollama, monkeypatch, tmp_path):
    """The arguments and variables that point each program at the fake."""
    fake_ollama.add(Model("m", context_length=200_000, parameters={"num_ctx": 200_000}, parser="builtin"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", programs.path)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake_ollama.url)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "test")
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    provider = f'name="f",base_url="{fake_ollama.url}/v1",request_max_retries=0,stream_max_retries=0'
    settings = [f"model_providers.f={{{provider}}}", "model_provider=f", "approval_policy=never"]
    settings += ["analytics.enabled=false", "features.plugins=false", "features.apps=false"]
    return {
        "claude": ["--model", "m", "--tools", ""],
        "codex": [*CODEX, "-m", "m", *(word for setting in settings for word in ("-c", setting))],
    }


def both(programs, name, arguments, turn, stdin="hi"):
    """The real program's status and events, the shim's, and the shim's requests."""
    with SHIMS[name]() as shim:
        shim.respond_with(lambda _: turn)
        return run(getattr(programs, name), arguments, stdin), run(shim.path, arguments, stdin), shim.requests


def outline(events):
    """One event for each run of a kind, without the notices that the shims leave out."""
    kept = [e for e in events if e["type"] != "system" or e["subtype"] in ("init", "permission_denied")]
    return [next(run) for _, run in itertools.groupby(kept, kind)]


def kind(event):
    return (
        event["type"],
        event.get("event", event.get("item", {})).get("type"),
        event.get("item", {}).get("id"),
    )


def differences(ours, real, path=""):
    if isinstance(ours, dict) and isinstance(real, dict):
        for key, value in ours.items():
            yield from differences(value, real.get(key, ...), f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(real, list):
        for pair in zip(ours, real, strict=False):
            yield from differences(*pair, path)
    elif path.rpartition(".")[2] in EXACT:
        if ours != real:
            yield path, ours, real
    elif type(ours) is not type(real) and {type(ours), type(real)} != {int, float}:
        yield path, ours, real


def assert_alike(real, ours):
    assert ours[0] == real[0]
    assert [kind(event) for event in outline(ours[1])] == [kind(event) for event in outline(real[1])]
    assert list(differences(outline(ours[1]), outline(real[1]))) == []


@each_case
def test_the_real_program_judges_a_command_line_as_the_table_says(programs, command, status, line, tmp_path):
    code, lines = outcome(getattr(programs, command.split()[0]), command, tmp_path)
    assert (code, line in lines) == (status, True), lines


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("claude", CLAUDE),
        ("claude", [*CLAUDE, "--include-partial-messages"]),
        ("claude", ["-p", "--output-format", "json"]),
        ("codex", []),
    ],
)
def test_a_reply_has_the_real_events(programs, fake_ollama, base, name, extra):
    fake_ollama.script("two words")
    assert_alike(*both(programs, name, base[name] + extra, "two words")[:2])


@pytest.mark.parametrize("name", SHIMS)
@pytest.mark.parametrize(("fault", "status"), [("rate_limit", 429), ("is_error", 500)])
def test_a_failure_has_the_real_events(programs, fake_ollama, base, name, fault, status):
    fake_ollama.respond_with(lambda _: Reply(fault=Fault.http(status, "no")))
    real, (code, events), _ = both(
        programs, name, base[name] + CLAUDE * (name == "claude"), Turn(fault=fault)
    )
    # Only a subscription gets this event.
    assert_alike(real, (code, [event for event in events if event["type"] != "rate_limit_event"]))


def test_a_logged_out_claude_has_the_real_events(programs, base, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN")
    real, ours, _ = both(programs, "claude", base["claude"] + CLAUDE, Turn(fault="logged_out"))
    assert ours[1][-1]["result"] == real[1][-1]["result"]
    assert_alike(real, ours)


@pytest.mark.parametrize("name", SHIMS)
def test_mcp_calls_have_the_real_events_and_results(programs, fake_ollama, base, name):
    calls = [("shout", {"word": "é 🚀"}), ("typed", {}), ("broken", {}), ("write", {})]
    for tool, arguments in calls:
        call = (
            ToolCall(f"mcp__t__{tool}", arguments)
            if name == "claude"
            else ToolCall(tool, arguments, "mcp__t")
        )
        fake_ollama.script(Reply(tool_calls=[call]))
    fake_ollama.script("done")
    extra = {"claude": CLAUDE + CLAUDE_SERVER, "codex": CODEX_SERVER}[name]
    real, ours, (request,) = both(programs, name, base[name] + extra, Turn("done", tool_calls=calls))
    received = [
        message.content for message in fake_ollama.requests[-1].chat.messages if message.role == "tool"
    ]
    for result, text in zip(request.tool_results, received, strict=True):
        assert result.text.removesuffix(".") in text
    assert_alike(real, ours)


@pytest.mark.parametrize(
    ("name", "extra", "stdin", "attached"),
    [
        ("claude", CONVERSE, user("a @secret b"), {"secret", "CLAUDE.md", ".claude/CLAUDE.md"}),
        ("claude", [*CONVERSE, "--setting-sources", ""], user("a @secret b"), {"secret"}),
        ("claude", [*CONVERSE, "--setting-sources", ""], user("a @secret b", client_composed=True), set()),
        ("codex", [], "buy $moon", {"AGENTS.md", ".codex/AGENTS.md", ".agents/skills/moon/SKILL.md"}),
        ("codex", ["--ignore-user-config", "-c", "project_doc_max_bytes=0"], "buy", {".codex/AGENTS.md"}),
    ],
)
def test_the_same_files_are_attached(programs, fake_ollama, base, name, extra, stdin, attached):
    files = dict.fromkeys(["secret", "CLAUDE.md", "AGENTS.md"], Path.cwd())
    files |= dict.fromkeys(
        [".claude/CLAUDE.md", ".codex/AGENTS.md", ".agents/skills/moon/SKILL.md"], Path.home()
    )
    for file, folder in files.items():
        plant(folder / file, f"---\nname: moon\ndescription: d\n---\ncanary({file})")
    fake_ollama.script("ok")
    *_, (request,) = both(programs, name, base[name] + extra, "ok", stdin)
    for sent in json.dumps([each.json for each in fake_ollama.requests]), "".join(request.attachments):
        assert {file for file in files if f"canary({file})" in sent} == attached
