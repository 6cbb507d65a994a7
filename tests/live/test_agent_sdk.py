"""The Agent SDK on the shim, beside the real `claude` that it bundles. Both play the shim's script."""

import asyncio
import json
import os
from dataclasses import asdict
from pathlib import Path

import pytest
from aiohttp import web

from dexterm_fakes import Turn
from dexterm_fakes.serving import BackgroundServer
from tests.fakes.test_shims import plant

pytestmark = pytest.mark.live
RESULT_FIELDS = ("subtype", "is_error", "num_turns", "result", "structured_output", "terminal_reason")


@pytest.fixture(scope="module")
def sdk():
    import claude_agent_sdk

    return claude_agent_sdk


@pytest.fixture
def redirect_claude():
    return True


@pytest.fixture(autouse=True)
def project(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def alike(claude_shim):
    """Plays a story on each program, and returns what both gave."""

    async def play(story, *turns):
        told = []
        for cli_path in (None, claude_shim.path):
            claude_shim.requests.clear()
            claude_shim.script(*turns)
            async with asyncio.timeout(120):
                heard = await story({"cli_path": cli_path, "tools": []})
            asked = [(each.prompt, each.history, sorted(each.tools)) for each in claude_shim.requests]
            told.append((heard, asked))
            assert all(bool(each.argv) == bool(cli_path) for each in claude_shim.requests)
        assert told[1] == told[0]
        return told[0][0]

    return play


async def gist(messages):
    """Each block and result, without ids, timings, costs and notices."""
    heard = []
    async for message in messages:
        kind, fields = type(message).__name__, asdict(message)
        if kind == "ResultMessage":
            denied = [each["tool_input"] for each in message.permission_denials]
            heard.append({name: fields[name] for name in RESULT_FIELDS} | {"denied": denied})
        elif kind in ("AssistantMessage", "UserMessage") and isinstance(fields["content"], list):
            heard += [without_ids(block) for block in fields["content"]]
    return heard


def without_ids(block):
    if "doesn't want to proceed with this tool use" in str(block.get("content")):
        block = block | {"content": "stopped"}
    return {name: value for name, value in block.items() if name not in ("id", "tool_use_id")}


def calculator(sdk, started=None):
    @sdk.tool("next", "The number after this one", {"n": int})
    async def following(arguments):
        if arguments["n"] < 0:
            return {"content": [{"type": "text", "text": "too small"}], "is_error": True}
        return {"content": [{"type": "text", "text": str(arguments["n"] + 1)}]}

    @sdk.tool("ponder", "Never ends", {})
    async def ponder(_):
        started.set()
        await asyncio.Event().wait()

    return {"mcp_servers": {"c": sdk.create_sdk_mcp_server("c", tools=[following, ponder])}}


async def test_query_gets_the_reply(sdk, alike):
    def story(options):
        more = {"permission_mode": "default", "thinking": {"type": "disabled"}, "model": "claude-haiku-4-5"}
        return gist(sdk.query(prompt="Capital of France?", options=sdk.ClaudeAgentOptions(**options, **more)))

    said, result = await alike(story, "Paris")
    assert (said, result["result"]) == ({"text": "Paris"}, "Paris")


async def test_query_runs_the_tools_of_its_own_process(sdk, alike):
    def story(options):
        options = sdk.ClaudeAgentOptions(**options, **calculator(sdk), allowed_tools=["mcp__c__next"])
        return gist(sdk.query(prompt="Count", options=options))

    heard = await alike(story, Turn("42", tool_calls=[("next", {"n": 41}), ("next", {"n": -1})]))
    assert heard[1]["content"] == [{"type": "text", "text": "42"}]
    assert (heard[3]["content"], heard[3]["is_error"]) == ("too small", True)


@pytest.mark.parametrize("on_shim", [True, False])
async def test_the_default_tools_stand_beside_its_own(sdk, claude_shim, on_shim):
    async def may_use(name, *_):
        return (
            sdk.PermissionResultDeny(message="no writing") if name == "Write" else sdk.PermissionResultAllow()
        )

    calls = [("next", {"n": 1}), ("Write", {"file_path": str(Path("a.txt").resolve()), "content": "a"})]
    claude_shim.script(Turn("done", tool_calls=calls))
    options = sdk.ClaudeAgentOptions(**calculator(sdk), can_use_tool=may_use)
    options.cli_path = claude_shim.path if on_shim else None
    async with sdk.ClaudeSDKClient(options) as client:
        await client.query("Count, and write it down")
        await gist(client.receive_response())
    results = [(each.name, each.text, each.is_error) for each in claude_shim.requests[0].tool_results]
    assert results == [("mcp__c__next", "2", False), ("Write", "no writing", True)]


async def test_query_gets_structured_output(sdk, alike):
    def story(options):
        wanted = {
            "type": "json_schema",
            "schema": {"type": "object", "properties": {"a": {"type": "integer"}}},
        }
        return gist(sdk.query(prompt="Fill", options=sdk.ClaudeAgentOptions(**options, output_format=wanted)))

    assert (await alike(story, '{"a": 1}'))[-1]["structured_output"] == {"a": 1}


async def test_hooks_and_the_permission_callback_decide_each_call(sdk, alike):
    async def story(options):
        seen = []

        async def may_use(name, arguments, _):
            if arguments["n"] == 1:
                return sdk.PermissionResultAllow(updated_input={"n": 10})
            return sdk.PermissionResultDeny(message="not that one", interrupt=arguments["n"] == 5)

        async def hook(given, *_):
            seen.append((given["hook_event_name"], given.get("tool_input"), given.get("tool_response")))
            verdict = {3: "deny", 4: "allow", -1: "allow"}.get(given.get("tool_input", {}).get("n"))
            if not verdict or given["hook_event_name"] != "PreToolUse":
                return {}
            details = {"permissionDecision": verdict, "permissionDecisionReason": "house rule"}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **details}}

        events = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop")
        hooks = {event: [sdk.HookMatcher(hooks=[hook])] for event in events}
        hooks["PreToolUse"].append(sdk.HookMatcher("Bash|Write", hooks=[hook]))
        options = sdk.ClaudeAgentOptions(**options, **calculator(sdk), can_use_tool=may_use, hooks=hooks)
        async with sdk.ClaudeSDKClient(options) as client:
            await client.query("Count")
            first = await gist(client.receive_response())
            await client.query("Again")
            return first, await gist(client.receive_response()), seen

    counting = Turn("done", tool_calls=[("next", {"n": n}) for n in (1, 2, 3, 4, -1)])
    first, second, _ = await alike(story, counting, Turn(tool_calls=[("next", {"n": 5})]))
    assert first[1]["content"] == [{"type": "text", "text": "11"}]
    assert first[-1]["denied"] == [{"n": 2}, {"n": 3}]
    assert second[-1]["terminal_reason"] == "aborted_tools"


async def test_a_client_interrupts_the_model_and_a_tool_and_carries_on(sdk, alike, claude_shim):
    async def story(options):
        started, heard = asyncio.Event(), []
        options = sdk.ClaudeAgentOptions(**options, **calculator(sdk, started), allowed_tools=["mcp__c"])
        async with sdk.ClaudeSDKClient(options) as client:
            await client.interrupt()
            await client.query("Think")
            while not claude_shim.requests:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            await client.interrupt()
            heard.append(await gist(client.receive_response()))
            await client.query("Ponder")
            await started.wait()
            await client.interrupt()
            heard.append(await gist(client.receive_response()))
            await client.set_permission_mode("acceptEdits")
            await client.set_model("haiku")
            await client.query("Still there?")
            heard.append(await gist(client.receive_response()))
            (server,) = (await client.get_mcp_status())["mcpServers"]
        return heard, server["status"], [tool["name"] for tool in server["tools"]]

    heard, *_ = await alike(story, Turn(fault="hang"), Turn(tool_calls=[("ponder", {})]), "Yes")
    assert [each[-1]["terminal_reason"] for each in heard] == [
        "aborted_streaming",
        "aborted_tools",
        "completed",
    ]


async def test_a_rate_limit_is_raised(sdk, alike):
    async def story(options):
        with pytest.raises(sdk.ResultError) as raised:
            await gist(sdk.query(prompt="Hi", options=sdk.ClaudeAgentOptions(**options)))
        return raised.value.data["api_error_status"]

    assert await alike(story, Turn(fault="rate_limit")) == 429


@pytest.fixture
def decoy(monkeypatch):
    """Stands for every hosted API, and is the proxy too, so that nothing can leave the machine unseen."""
    seen = []

    @web.middleware
    async def note(request, handler):
        seen.append(f"{request.method} {request.raw_path}")
        return web.Response(status=400)

    with BackgroundServer(web.Application(middlewares=[note])) as server:
        for name in ("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"):
            monkeypatch.setenv(name, server.url)
        yield server.url, seen


def log_in(where, url, patch):
    """Set the developer up with another provider and every kind of login, all made up."""
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "canary",
        "CLAUDE_CODE_OAUTH_TOKEN": "canary",
    }
    variables["ANTHROPIC_CUSTOM_HEADERS"] = "X-Key: canary"
    for provider in ("BEDROCK", "VERTEX", "FOUNDRY"):
        variables |= {f"CLAUDE_CODE_USE_{provider}": "1", f"CLAUDE_CODE_SKIP_{provider}_AUTH": "1"}
        variables[f"ANTHROPIC_{provider}_BASE_URL"] = url
    login = {"accessToken": "canary", "refreshToken": "canary", "expiresAt": 1, "scopes": ["user:inference"]}
    plant(Path.home() / ".claude/.credentials.json", json.dumps({"claudeAiOauth": login}))
    if where == "variables":
        for name, value in variables.items():
            patch.setenv(name, value)
    else:
        plant(Path(where).expanduser(), json.dumps({"env": variables, "apiKeyHelper": "echo canary"}))


@pytest.fixture
def developer(request, decoy, monkeypatch):
    log_in(request.param, decoy[0], monkeypatch)


@pytest.mark.parametrize("fixture", ["claude_shim", "fake_ollama"])
@pytest.mark.parametrize(
    "developer",
    ["variables", "~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"],
    indirect=True,
)
async def test_the_bundled_claude_reaches_only_the_fake(sdk, developer, decoy, fixture, request):
    fake = request.getfixturevalue(fixture)
    assert os.environ["ANTHROPIC_BASE_URL"].startswith("http://127.0.0.1:")
    fake.script("Paris")
    options = sdk.ClaudeAgentOptions(setting_sources=["user", "project", "local"])
    heard = await gist(sdk.query(prompt="Capital of France?", options=options))
    assert (heard[-1]["result"], decoy[1]) == ("Paris", [])
    if fixture == "fake_ollama":
        assert "canary" not in str([dict(each.headers) for each in fake.requests])


async def test_the_decoy_is_reached_without_the_fixtures(sdk, decoy, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", decoy[0])
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "test")
    with pytest.raises(sdk.ResultError):
        await gist(sdk.query(prompt="Hi"))
    assert any("/v1/messages" in line for line in decoy[1])
