"""The analyst on the real programs. The real CLIs talk to the fake Ollama, which plays the model."""

import json
import subprocess
from pathlib import Path

import httpx
import pytest

from dexterm.analyst.local import definitions
from dexterm.analyst.toolbox import TOOLS
from dexterm.engines.local import estimate_tokens
from dexterm.home.ai import change_settings
from dexterm_fakes import Fault, Model, Reply, ToolCall
from tests.analyst import coins
from tests.analyst.coins import OTTER, RUG, UNKNOWN, WRAPPED
from tests.fakes.test_shims import plant

pytestmark = pytest.mark.live
each_cli = pytest.mark.parametrize("cli", ["claude", "codex"])
# What each CLI offers beside any MCP server's tools. docs/analyst.md lists them.
CANNOT_BE_REMOVED = {
    "claude": {"DeferredToolPlaceholder"},
    "codex": {"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"},
}


@pytest.fixture
def market(tmp_path):
    return coins.save(tmp_path / "market.tape")


@pytest.fixture
def model(programs, fake_ollama, monkeypatch):
    for name in "m", "gpt-6.3-astra", "claude-sonnet-5-6":
        capabilities = ("completion", "tools", "thinking")
        fake_ollama.add(
            Model(
                name,
                capabilities=capabilities,
                parser="builtin",
                context_length=2**17,
                parameters={"num_ctx": 2**17},
            )
        )
    monkeypatch.setenv("PATH", programs.path)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake_ollama.url)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "test")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{fake_ollama.url}/v1")
    return fake_ollama


def calling(cli, name, **arguments):
    if cli == "claude":
        return Reply(tool_calls=[ToolCall(f"mcp__dexterm__{name}", arguments)])
    return Reply(tool_calls=[ToolCall(name, arguments, "mcp__dexterm")])


def chats(fake):
    return [request for request in fake.requests if request.method == "POST"]


def results(fake):
    return [each.content for each in chats(fake)[-1].chat.messages if each.role == "tool"]


def tool_names(body):
    listed = [tool for part in [body, *body.get("input", [])] for tool in part.get("tools") or []]
    flat = [inner for tool in listed for inner in tool.get("tools", [tool])]
    return {tool.get("name", tool.get("type")).removeprefix("mcp__dexterm__") for tool in flat}


@pytest.mark.parametrize(("cli", "name"), [("claude", "m"), ("claude", "sonnet"), ("codex", "m")])
def test_a_real_cli_has_only_our_tools_and_gets_their_exact_text(dexterm, model, market, cli, name):
    plant(Path.home() / "secret", "CANARY")
    plant(Path.home() / ".agents/skills/moon/SKILL.md", "---\nname: moon\ndescription: CANARY\n---\nCANARY")
    calls = [calling(cli, "coin_dossier", mint=mint) for mint in (RUG, UNKNOWN)]
    model.script(*calls, calling(cli, "top_holders", mint=OTTER, more=1), "Avoid it.")
    question = f"Safe? @{Path.home()}/secret $moon"

    asked = dexterm(
        "ai", "ask", question, "--engine", cli, "--model", name, "--market", market, "--out", "c.tape"
    )

    assert (asked.code, asked.out.count("Avoid it.")) == (0, 1), asked.err
    assert tool_names(chats(model)[0].json) - CANNOT_BE_REMOVED[cli] == set(TOOLS)
    taped = [
        line["text"] for line in dexterm("tape", "show", "c.tape", "--json").json["lines"] if "status" in line
    ]
    assert [text.rpartition("Output:")[2].strip() for text in results(model)] == taped
    assert (len(taped), WRAPPED in taped[0]) == (3, True)
    assert b"CANARY" not in chats(model)[-1].body
    assert dexterm("parity", "c.tape").code == 0


def test_codexs_default_model_is_offered_only_our_tools(dexterm, model, market):
    # It is sent them in an input item that Ollama refuses, so only the request can be checked.
    dexterm("ai", "ask", "Safe?", "--engine", "codex", "--market", market)
    assert tool_names(chats(model)[0].json) - CANNOT_BE_REMOVED["codex"] == set(TOOLS)


@each_cli
def test_a_real_cli_is_stopped_after_three_refusals(dexterm, model, market, cli):
    refused = ToolCall("Bash", {"command": "echo hi"})
    model.respond_with(lambda _: Reply(tool_calls=[refused]))
    worked = dexterm("ai", "agent", "Go", "--engine", cli, "--model", "m", "--market", market)
    assert (worked.code, "3 of the model's tool calls were refused" in worked.err) == (1, True)


def test_an_answer_that_claude_fetched_again_after_a_cut_is_still_shown(dexterm, model, market):
    model.script(Reply("Half an answer", fault=Fault("cut", at=7)), "The whole answer.")
    asked = dexterm("ai", "ask", "Safe?", "--engine", "claude", "--model", "m", "--market", market)
    assert (asked.code, asked.out.splitlines()[-2]) == (0, "The whole answer."), asked.err


def test_the_real_claude_calls_a_tool_on_the_installed_server(dexterm, model, market, programs):
    for profile in "full", "observe":
        assert dexterm("mcp", "install", "claude", "--market", market, "--profile", profile).code == 0
    model.script(calling("claude", "coin_dossier", mint=RUG), "Avoid it.")
    flags = ["-p", "--model", "m", "--tools", "", "--allowedTools", "mcp__dexterm"]
    # Only for a file named here does it wait for a server that is slow to start.
    flags += ["--mcp-config", Path.home() / ".claude.json"]
    quiet = ["env", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"]
    ran = subprocess.run([*quiet, programs.claude, *flags], input=b"Safe?", capture_output=True, timeout=120)
    assert ran.stdout.strip() == b"Avoid it."
    assert WRAPPED in results(model)[0]
    assert "propose_edit" not in tool_names(chats(model)[0].json)


def test_the_real_codex_takes_the_installed_server(dexterm, model, programs):
    for profile in "full", "observe":
        assert dexterm("mcp", "install", "codex", "--profile", profile).code == 0
    got = subprocess.run([programs.codex, "mcp", "get", "dexterm", "--json"], capture_output=True, timeout=60)
    assert json.loads(got.stdout)["transport"]["args"][-4:] == ["--profile", "observe", "--engine", "codex"]


@pytest.fixture
def ask(dexterm, real_ollama, market):
    change_settings(engine="ollama", host=real_ollama, restrictions="observe")
    return lambda *words: dexterm("ai", "ask", *words, "--market", market, "--out", "c.tape")


def test_real_ollama_answers_with_tools(ask, dexterm):
    asked = ask("Use list_coins to list the new coins.", "--model", "smollm2:1.7b")
    assert (asked.code, asked.out.splitlines()[-1]) == (0, "ollama · smollm2:1.7b · local $0")
    lines = dexterm("tape", "show", "c.tape", "--json").json["lines"]
    assert any(line.get("status") == "ok" and OTTER in line["text"] for line in lines)
    assert dexterm("parity", "c.tape").code == 0


def test_real_ollama_answers_without_tools(ask):
    asked = ask("How many holders does it have?", "--mint", OTTER, "--model", "smollm2:360m-plain")
    opening, answer, *_ = asked.out.splitlines()
    assert opening == "(smollm2:360m-plain has no tool calling: answering from the dossier without tools)"
    assert (asked.code, bool(answer.strip())) == (0, True)


def test_real_ollama_gives_a_valid_verdict_that_cannot_clear_a_flag(ask, dexterm):
    found = ask("--skill", "rug-check", "--mint", RUG, "--json", "--model", "smollm2:360m-plain").json
    assert (found["verdict"], found["no_tools_mode"]) == ("avoid", True)
    assert dexterm("parity", "c.tape").code == 0


async def test_a_real_tokenizer_finds_the_definitions_small_and_our_estimate_high(real_ollama):
    def tokens(text, tools=()):
        body = {"model": "smollm2:360m", "messages": [{"role": "user", "content": text}], "tools": tools}
        body |= {"stream": False, "options": {"num_predict": 1, "num_ctx": 8_192}}
        answer = httpx.post(f"{real_ollama}/api/chat", json=body, timeout=600, trust_env=False)
        return answer.json()["prompt_eval_count"]

    bare, dossier = tokens("."), (await coins.world().source.dossier(RUG)).as_text()
    full = tokens(".", definitions("full")) - bare
    print(f"definitions {full}, dossier {tokens(dossier) - bare} estimated at {estimate_tokens(dossier)}")
    assert full < min(2_000, len(json.dumps(definitions("full"), separators=(",", ":"))) / 3)
    assert tokens(dossier) - bare <= estimate_tokens(dossier)
