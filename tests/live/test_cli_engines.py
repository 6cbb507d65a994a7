"""The adapters driving the real `claude` and `codex`, which talk to the fake Ollama."""

import asyncio
import base64
import json
import os
import shlex
from pathlib import Path

import pytest
from aiohttp import web

from dexterm.core.prompts import Briefing
from dexterm.engines.engine import EngineError
from dexterm_fakes import Fault, Model, Reply
from dexterm_fakes.serving import BackgroundServer
from tests.engines.sessions import claude_session, codex_session
from tests.fakes.test_shims import plant

pytestmark = pytest.mark.live
BRIEFING = Briefing("The rules, é.")
REPLY = 'Fine\u2028🚀\nDECISION {"action": "skip"}'
each_engine = pytest.mark.parametrize("engine", [claude_session, codex_session])


@pytest.fixture(autouse=True)
def pointed_at_the_fake(programs, fake_ollama, monkeypatch):
    for name in "m", "gpt-6.3-astra", "claude-sonnet-5-6":
        fake_ollama.add(Model(name, capabilities=("completion", "tools", "thinking")))
    monkeypatch.setenv("PATH", programs.path)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake_ollama.url)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "test")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{fake_ollama.url}/v1")


def chats(fake):
    return [request for request in fake.requests if request.method == "POST"]


async def ask(engine, card="card", model="m"):
    async with engine(BRIEFING, model) as session, asyncio.timeout(60):
        return await session.ask("candidate", card)


@pytest.mark.parametrize(
    ("engine", "model", "paid"),
    [
        (claude_session, "m", False),
        (claude_session, "sonnet", True),
        (codex_session, "m", False),
        (codex_session, None, False),
    ],
)
async def test_the_request_holds_our_exact_text_and_nothing_of_the_users(fake_ollama, engine, model, paid):
    home = Path.home()
    skills = [f"{folder}/skills/moon/SKILL.md" for folder in (".claude", ".codex", ".agents")]
    for name in "secret", ".claude/CLAUDE.md", ".codex/AGENTS.md", *skills:
        plant(home / name, "---\nname: moon\ndescription: CANARY\n---\nCANARY")
    hook = [{"hooks": [{"type": "command", "command": f"echo CANARY; touch {home}/hook-ran"}]}]
    for name in ".claude/settings.json", ".codex/hooks.json":
        plant(home / name, json.dumps({"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}}))
    plant(home / ".codex/config.toml", 'developer_instructions = "CANARY"')
    card = f"/moon @{home}/secret $moon ultrathink \u2028🚀\r\n!ls "
    fake_ollama.script(REPLY)

    answer = await ask(engine, card, model)

    (request,) = chats(fake_ollama)
    assert (answer.text, bool(answer.cost_usd)) == (REPLY, paid)
    assert [message.content for message in request.chat.messages if message.role == "user"] == [card]
    assert BRIEFING.as_text() in "".join(message.content for message in request.chat.messages)
    # Codex offers its default model's tools in an item of the input.
    assert not any(part.get("tools") for part in [request.json, *request.json.get("input", [])])
    assert b"CANARY" not in request.body
    assert not (home / "hook-ran").exists()


@each_engine
@pytest.mark.parametrize(("status", "fix"), [(401, "login"), (404, "--model"), (429, "limit"), (500, "")])
async def test_a_failure_is_not_retried_or_carried_over(fake_ollama, engine, status, fix):
    fake_ollama.respond_with(lambda r: Reply(fault=Fault.http(status, "no")) if b"stale" in r.body else "ok")
    async with engine(BRIEFING, "m") as session, asyncio.timeout(60):
        with pytest.raises(EngineError) as failure:
            await session.ask("candidate", "stale")
        assert (await session.ask("candidate", "fresh")).text == "ok"
    assert fix in failure.value.fix
    # Claude Code follows some failures with one request that is not streamed.
    assert sum(bool(request.json.get("stream")) for request in chats(fake_ollama)) == 2


@each_engine
async def test_a_cut_reply_or_a_stopped_server_is_no_answer(fake_ollama, engine):
    fake_ollama.respond_with(lambda _: Reply(REPLY + " and so on", fault=Fault("cut", at=-3)))
    with pytest.raises(EngineError, match="failed"):
        await ask(engine)
    fake_ollama.stop()
    with pytest.raises(EngineError, match="failed"):
        await ask(engine)


@each_engine
async def test_a_full_set_of_overlapping_asks_each_get_their_own_answer(fake_ollama, engine):
    fake_ollama.respond_with(lambda request: request.text.upper())
    cards = [f"card {number}" for number in range(engine(BRIEFING).slots)]
    async with engine(BRIEFING, "m") as session:
        answers = await asyncio.gather(*(session.ask("candidate", card) for card in cards))
    assert [answer.text for answer in answers] == [card.upper() for card in cards]


def token(expires_s):
    claims = {"exp": expires_s, "https://api.openai.com/auth": {"chatgpt_account_id": "account"}}
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.signature"


async def test_codex_uses_the_users_login_and_saves_its_refresh(programs, fake_ollama, tmp_path, monkeypatch):
    old, new = token(1), token(2**32)
    tokens = {"id_token": old, "access_token": old, "refresh_token": "spent", "account_id": "account"}
    login = Path.home() / ".codex/auth.json"
    plant(login, json.dumps({"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}))

    async def refresh(_):
        return web.json_response({"id_token": new, "access_token": new, "refresh_token": "fresh"})

    app = web.Application()
    app.router.add_post("/token", refresh)
    accounts = BackgroundServer(app, 0)
    accounts.start()
    # The adapter takes its hosted path, and a wrapper turns each hosted address to loopback.
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"{accounts.url}/token")
    monkeypatch.setenv("HTTPS_PROXY", accounts.url)
    addresses = f"-c model_providers.dexterm.base_url={fake_ollama.url}/v1 -c chatgpt_base_url={accounts.url}"
    addresses += " -c features.enable_request_compression=false"
    real = shlex.quote(str(programs.codex))
    plant(tmp_path / "codex", f'#!/bin/sh\n[ "$1" = exec ] && set -- "$@" {addresses}\nexec {real} "$@"\n')
    (tmp_path / "codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    fake_ollama.script("ok")
    try:
        assert (await ask(codex_session)).text == "ok"
    finally:
        accounts.stop()
    assert chats(fake_ollama)[-1].headers["Authorization"] == f"Bearer {new}"
    assert json.loads(login.read_text())["tokens"]["refresh_token"] == "fresh"
