"""The local path, and guarantee 8."""

import asyncio

import httpx
import pytest

from dexterm.core.events import Comment
from dexterm.core.prompts import Briefing
from dexterm.engines.engine import EngineError
from dexterm_fakes import FakeOllama, Fault, Model, Reply
from tests.engines.sessions import ollama_session

SKIP = '{"decision": {"action": "skip"}, "comment": "Too thin, I think."}'


def chats(fake):
    return [request for request in fake.requests if request.path == "/api/chat"]


def test_the_wire_request_is_pinned(ollama, autotrade, snapshot):
    ollama.will_decide(action="skip")
    autotrade(ollama)
    _, decision = chats(ollama.fake)
    assert "tools" not in decision.json
    assert decision.json == snapshot


def test_the_briefing_is_warmed_and_only_the_card_is_new(ollama, autotrade):
    ollama.will_decide("Too thin.", action="skip")
    run = autotrade(ollama)
    warm, decision = chats(ollama.fake)
    assert warm.json["messages"][:-1] == decision.json["messages"][:-1]
    assert decision.cached_tokens > 300 and not decision.loaded_model
    assert [comment.text.raw for comment in run.of(Comment)] == ["Too thin."]


def test_a_model_below_the_paper_profile_is_refused_with_the_command_that_raises_it(
    ollama, autotrade, dexterm
):
    dexterm("ai", "restrictions", "propose")
    run = autotrade(ollama)
    assert run.outcome.code == 1 and "dexterm ai restrictions paper" in run.said
    assert not chats(ollama.fake)


def test_a_missing_model_says_how_to_pull_it(ollama, autotrade, dexterm):
    dexterm("ai", "model", "qwen3:8b")
    assert "ollama pull qwen3:8b" in autotrade(ollama).said


def test_a_stopped_server_says_how_to_start_it(ollama, autotrade):
    ollama.fake.stop()
    run = autotrade(ollama)
    assert run.outcome.code == 1 and "ollama serve" in run.said


@pytest.mark.parametrize("planted", [{}, {"trust_env": True}], ids=["as shipped", "with a planted fault"])
def test_proxy_variables_are_ignored(ollama, autotrade, monkeypatch, planted):
    honest = httpx.AsyncClient
    monkeypatch.setattr(httpx, "AsyncClient", lambda **options: honest(**options | planted))
    ollama.will_decide(action="skip")
    with FakeOllama() as proxy:
        for name in ("HTTP_PROXY", "ALL_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url)
        autotrade(ollama)
        assert (bool(proxy.requests), bool(chats(ollama.fake))) == (bool(planted), not planted)


@pytest.mark.parametrize("name", ["big:cloud", "big:120b-Cloud", "plain-name"])
async def test_a_cloud_model_is_refused_before_any_prompt(name):
    with FakeOllama(models=[Model("plain-name", remote_host="https://ollama.com")], cloud=True) as fake:
        with pytest.raises(EngineError, match="cloud"):
            await ollama_session(Briefing("Rules."), name, fake.url).__aenter__()
        assert not chats(fake) and not any(request.left_machine for request in fake.requests)


async def test_the_decision_does_not_wait_for_its_comment_and_the_next_ask_cancels_that(fake_ollama):
    fake_ollama.script(Reply(SKIP, fault=Fault("stall", at=SKIP.index("thin"))), SKIP)
    async with ollama_session(Briefing("Rules."), "fake-tools", fake_ollama.url) as session:
        first = await session.ask("candidate", "one")
        assert first.text == 'DECISION {"action": "skip"}' and not first.comment.done()
        second = await asyncio.wait_for(session.ask("candidate", "two"), 30)
        assert first.comment.cancelled() and await second.comment == "Too thin, I think."


@pytest.mark.parametrize("version", ["0.24", "0.33"])
async def test_a_prompt_that_does_not_fit_is_an_error_and_never_cut(version):
    with FakeOllama(version=version) as fake:
        async with ollama_session(Briefing("A rule. " * 4_000), "fake-tools", fake.url, ctx=2_048) as session:
            with pytest.raises(EngineError, match="does not fit"):
                await session.ask("candidate", "card")


@pytest.mark.parametrize(("version", "thinks"), [("0.24", True), ("0.33", False)])
async def test_thinking_is_off_only_where_the_schema_survives_it(version, thinks):
    with FakeOllama(version=version) as fake:
        async with ollama_session(Briefing("Rules."), "fake-thinking", fake.url) as session:
            assert (await session.ask("candidate", "card")).text.startswith("DECISION {")
        assert chats(fake)[0].json["think"] is thinks


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ('{"comment": "First.", "decision": {"action": "skip"}}', 'DECISION {"action": "skip"}'),
        ('Sure!\nDECISION {"action": "skip"}', '(no decision) Sure! DECISION {"action": "skip"}'),
    ],
)
async def test_a_server_that_ignores_the_schema_is_still_validated(fake_ollama, said, text):
    fake_ollama.script(said)
    async with ollama_session(Briefing("Rules."), "fake-tools", fake_ollama.url) as session:
        assert (await session.ask("candidate", "card")).text == text
