"""Claude Code's adapter, and with it the process handling that Codex's shares."""

import asyncio
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from dexterm.core.prompts import Briefing
from dexterm.core.records import Ask
from dexterm.engines import children
from dexterm.engines.engine import MAX_REPLY_CHARS, EngineError, PlanUsage
from dexterm.engines.session import RawReply
from dexterm.runner.turn import take_turn
from dexterm_fakes.shims import Turn
from tests.engines.sessions import claude_session

BRIEFING = Briefing("Rules, é\r\n")
RESULT = """echo '{"type":"result","is_error":false,"result":"ok"}'"""


@pytest.fixture
def shim(claude_shim):
    return claude_shim


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Installs a shell script as `claude`, for behaviour that the real program should never have."""
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def install(script, interpreter="/bin/sh"):
        (tmp_path / "claude").write_text(f"#!{interpreter}\n{script}\n")
        (tmp_path / "claude").chmod(0o755)

    return install


async def ask(card="card", model=None):
    async with claude_session(BRIEFING, model) as session:
        return await session.ask("candidate", card)


async def test_the_model_gets_our_exact_text_and_nothing_else(shim):
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/CLAUDE.md").write_text("canary")
    card = f"/clear @{Path.home()}/.claude/CLAUDE.md \u2028🚀\r\n"
    shim.script("a\u2028b 🚀")
    assert (await ask(card)).text == "a\u2028b 🚀"
    (request,) = shim.requests
    assert (request.prompt, request.system) == (card, BRIEFING.as_text())
    assert request.tools == request.attachments == []


async def test_it_runs_in_an_empty_folder_and_leaves_no_files(shim):
    shim.respond_with(lambda request: repr(list(Path(request.cwd).iterdir())))
    assert (await ask()).text == "[]"
    assert not Path(shim.requests[0].cwd).parent.exists()


async def test_it_keeps_the_login_and_proxy_but_no_other_secret(shim, monkeypatch):
    kept = {"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "https_proxy", "NO_PROXY"}
    dropped = {"OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "TELEGRAM_BOT_TOKEN", "NODE_OPTIONS"}
    for name in {*kept, *dropped, "CLAUDE_CODE_MAX_RETRIES"}:
        monkeypatch.setenv(name, "9")
    shim.script("ok", "ok")
    await ask()
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    await ask()
    env, on_bedrock = (request.env for request in shim.requests)
    assert env.keys() & (kept | dropped) == kept
    assert (env["HOME"], env["CLAUDE_CODE_MAX_RETRIES"]) == (os.environ["HOME"], "0")
    assert on_bedrock.keys() & dropped == {"AWS_SECRET_ACCESS_KEY"}


async def test_each_answer_has_its_own_cost_and_the_plan_is_reported(shim):
    shim.script(Turn("a", cost_usd=0.25, utilization=0.91), Turn("b", cost_usd=0.5))
    async with claude_session(BRIEFING) as session:
        assert [await session.ask("candidate", "x") for _ in "ab"] == [
            RawReply("a", 0.25),
            RawReply("b", 0.5),
        ]
    assert session.plan.used_pct == 91
    assert session.plan.resets_ms / 1000 == pytest.approx(time.time() + 5 * 3600, abs=600)


async def test_the_fullest_of_the_plans_windows_counts(program):
    windows = {
        "five_hour": {"utilization": 0.1, "resetsAt": 5},
        "seven_day": {"utilization": 0.8, "resetsAt": 7},
    }
    event = {"type": "rate_limit_event", "rate_limit_info": {"unifiedWindows": windows}}
    program(f"echo '{json.dumps(event)}'; {RESULT}")
    async with claude_session(BRIEFING) as session:
        await session.ask("candidate", "x")
    assert session.plan == PlanUsage(80, 7000)


@pytest.mark.parametrize(
    ("model", "url", "cost_usd"),
    [
        ("smollm2", "http://127.0.0.1:11434", 0.0),
        ("sonnet", "http://127.0.0.1:4000", 0.5),
        ("newer-than-the-cli", "", 0.5),
    ],
)
async def test_only_an_unpriced_model_on_this_machine_is_free(shim, monkeypatch, model, url, cost_usd):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
    shim.script(Turn("ok", cost_usd=0.5))
    assert (await ask(model=model)).cost_usd == cost_usd


@pytest.mark.parametrize(
    ("turn", "cause", "fix"),
    [
        (Turn(fault="rate_limit"), "429", "--engine ollama"),
        (Turn(fault="logged_out"), "Not logged in", "claude auth login"),
        (Turn('DECISION {"action":"enter"}', fault="is_error"), "failed", ""),
        (Turn('DECISION {"action":"enter"}', fault="cut"), "Connection dropped", ""),
        (Turn("ok", fault="reports_tool"), r"tool \(Bash\)", "update"),
        (Turn("ok", tool_calls=[("Read", {})]), r"tool \(Read\)", "update"),
        (Turn(fault="crash"), "status -9.*scripted crash", "update"),
        (Turn(fault="garbage"), "status 1 and no answer", "update"),
        (Turn("x" * (MAX_REPLY_CHARS + 1)), "100,000 characters", ""),
    ],
)
async def test_a_failed_turn_names_its_cause_and_never_reaches_the_next(shim, turn, cause, fix):
    shim.respond_with(lambda request: turn if request.prompt == "first" else "fresh")
    async with claude_session(BRIEFING) as session:
        with pytest.raises(EngineError, match=cause) as failure:
            await session.ask("candidate", "first")
        assert (await session.ask("candidate", "second")).text == "fresh"
    assert fix in failure.value.fix
    assert shim.requests[-1].history == []


async def test_a_rate_limited_turn_still_reports_its_cost_and_a_full_plan(shim):
    shim.script(Turn("limit\x1b[2J\nreached", fault="rate_limit", cost_usd=0.125))
    async with claude_session(BRIEFING) as session:
        with pytest.raises(EngineError) as failure:
            await session.ask("candidate", "x")
    assert (failure.value.cost_usd, session.plan.used_pct) == (0.125, 100)
    assert failure.value.cause.isprintable()


async def test_cancelling_one_ask_ends_its_process_and_spares_another(shim):
    asked, loop = asyncio.Event(), asyncio.get_running_loop()
    shim.respond_with(lambda _: loop.call_soon_threadsafe(asked.set) and Turn(fault="hang"))
    async with claude_session(BRIEFING) as session:
        late = asyncio.create_task(session.ask("candidate", "slow"))
        await asked.wait()
        shim.script("quick")
        assert (await session.ask("candidate", "other")).text == "quick"
        late.cancel()
        with pytest.raises(asyncio.CancelledError):
            await late
        with pytest.raises(ProcessLookupError):
            os.kill(shim.requests[0].pid, 0)


async def test_a_child_that_ignores_sigterm_is_killed_too(program, tmp_path, monkeypatch):
    monkeypatch.setattr(children, "GRACE_S", 0.2)
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    program(f"trap '' TERM; exec 3>{tmp_path}/held; sleep 60 & {RESULT}; wait")
    assert (await ask()).text == "ok"
    assert os.read(held, 1) == b""  # with a writer left alive, this raises BlockingIOError
    os.close(held)


async def test_an_endless_line_is_refused(program):
    program("exec cat /dev/zero")
    with pytest.raises(EngineError, match="a line of more than 8,388,608 bytes"):
        await ask()


async def test_a_wrappers_notices_and_unknown_events_are_passed_over(program):
    program(
        f"""echo 'Using node 24'; echo 7; echo '{{"type":"new"}}'; head -c 300000 /dev/zero >&2; {RESULT}"""
    )
    assert await ask() == RawReply("ok", None)


async def test_a_missing_or_broken_program_says_how_to_install_it(program, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match="no `claude` on PATH") as missing:
        await ask()
    program("", interpreter="/no/such/node")
    with pytest.raises(EngineError, match="could not be started") as broken:
        await ask()
    assert all("npm install -g @anthropic-ai/claude-code" in e.value.fix for e in (missing, broken))


@pytest.mark.parametrize("wrong", ["0.25", -1, float("nan"), float("inf"), [1], {"a": 1}])
async def test_a_figure_of_the_wrong_type_is_unknown_and_the_reply_stands(program, wrong):
    window = {"utilization": wrong, "resetsAt": wrong}
    events = [
        {"type": "assistant", "message": {"content": [wrong, {"type": wrong}]}},
        {"type": "rate_limit_event", "rate_limit_info": window | {"unifiedWindows": wrong}},
        {"type": "result", "is_error": False, "result": "ok", "total_cost_usd": wrong, "modelUsage": wrong},
    ]
    program("\n".join(f"echo '{json.dumps(event)}'" for event in events))
    assert await ask() == RawReply("ok", cost_usd=None)


async def test_a_turn_whose_folder_was_cleared_away_ends_as_a_reply(shim):
    async with claude_session(BRIEFING) as session:
        shutil.rmtree(session.engine.folder)
        reply, _ = await take_turn(session, Ask(0, "A" * 40, "candidate", 1, 60_000, "card"))
    assert "could not be run" in reply.error
