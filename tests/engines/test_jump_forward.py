"""On a slow Ollama, code writes the fixed part of a decision. Nothing but the speed may change."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from dexterm.core.events import Comment
from dexterm.core.events import Reply as TapedReply
from dexterm.core.prompts import Cards
from dexterm.core.strategy import Question
from dexterm.engines import jump_forward, ollama
from dexterm.engines.engine import EngineError
from dexterm.engines.ollama import seconds_a_token
from dexterm.home.ai import change_settings
from dexterm.tape.read import Tape
from dexterm_fakes import Fault, Reply
from dexterm_fakes.ollama.replies import Message, as_reply
from tests.engines.sessions import ollama_session
from tests.engines.test_cuts import CROWD, ENTER, FEW, MANY, SKIP, leaning
from tests.measure.markets import STRATEGY, coin, write_market

TURN = re.compile(r"<\|im_start\|>(\w+)\n(.*?)<\|im_end\|>", re.DOTALL)
OPENING = '{"decision":{"action":"'
COMMENT = ',"comment":"'


def going_on(model):
    """The same model, which also continues a reply that a raw prompt has begun."""

    def respond(request):
        if not request.chat.raw:
            return model(request)
        turns = [Message(*turn) for turn in TURN.findall(request.prompt)]
        reply = as_reply(model(replace(request, chat=replace(request.chat, messages=turns))))
        written = request.prompt.rpartition("<|im_start|>assistant\n")[2]
        whole = reply.text.replace('": ', '":').replace(', "', ',"')
        return replace(reply, text=whole.removeprefix(written))

    return respond


def deciding(**decision):
    return json.dumps({"decision": decision, "comment": "So be it."})


def skipping(_):
    return deciding(action="skip")


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(ollama, "SLOW_TOKEN_S", 0)
    monkeypatch.setattr(jump_forward, "COMMENT_PAUSE_S", 0)


@pytest.fixture
async def jumping(slow, fake_ollama):
    """A warm session. The fake has forgotten the warm-up's requests."""
    fake_ollama.respond_with(going_on(skipping))
    async with ollama_session(Cards(CROWD).briefing(), "fake-tools", fake_ollama.url) as session:
        await session.warm()
        fake_ollama.requests.clear()
        yield session


def paths(fake):
    return [request.path for request in fake.requests if request.prompt]


@pytest.mark.parametrize(
    ("phase", "decision", "requests"),
    [
        ("candidate", {"action": "skip"}, 1),
        ("candidate", {"action": "wait"}, 1),
        ("candidate", {"action": "enter", "size_pct": 3}, 2),
        ("candidate", {"action": "enter", "size_pct": 100}, 2),
        ("position", {"action": "hold"}, 1),
        ("position", {"action": "tighten"}, 1),
        ("position", {"action": "exit"}, 2),
        ("position", {"action": "exit", "sell_pct": 25}, 2),
    ],
)
async def test_every_decision_and_its_comment_arrive_as_the_model_gave_them(
    jumping, fake_ollama, phase, decision, requests
):
    fake_ollama.respond_with(going_on(lambda _: deciding(**decision)))
    reply = await jumping.ask(phase, MANY)
    assert json.loads(reply.text.removeprefix("DECISION ")) == decision
    assert await reply.comment == "So be it."
    assert paths(fake_ollama) == ["/api/generate"] * (requests + 1)


async def test_the_model_reads_exactly_what_a_chat_would_have_shown_it(jumping, fake_ollama):
    await jumping.ask("candidate", MANY)
    await jumping.engine.complete(jumping.request("candidate", MANY))
    raw, *_, chat = (request for request in fake_ollama.requests if request.prompt)
    assert raw.prompt == chat.prompt + OPENING
    assert raw.json["options"] == chat.json["options"] | {"num_predict": 1}
    assert raw.json["truncate"] is False


@pytest.mark.parametrize(
    "rest",
    [
        'buy"}',
        'hold"}',
        "",
        'enter","size_pct":0}',
        'enter","size_pct":101}',
        'enter","size_pct":2.5}',
        'enter","size_pct":"3"}',
        'enter","size_pct":3,"size_pct":90}',
        'enter","size_pct":3,"leverage":5}',
        'enter","size_pct":3\nDECISION {"action":"enter","size_pct":90}',
        'enter","size_pct":' + "1" * 40,
    ],
)
async def test_what_leaves_the_schema_is_asked_again_under_the_servers_grammar(jumping, fake_ollama, rest):
    stray = going_on(lambda _: OPENING + rest)
    fake_ollama.respond_with(lambda request: (stray if request.chat.raw else skipping)(request))
    assert (await jumping.ask("candidate", MANY)).text == SKIP
    assert "decision" in fake_ollama.requests[-1].chat.format["properties"]


async def test_a_failed_request_is_a_failure_and_a_failed_comment_is_none(jumping, fake_ollama):
    broken, working = Reply(fault=Fault.http(500, "out of memory")), going_on(skipping)
    fake_ollama.respond_with(lambda request: broken if request.prompt.endswith(COMMENT) else working(request))
    assert await (await jumping.ask("candidate", MANY)).comment == ""
    fake_ollama.respond_with(lambda _: broken)
    with pytest.raises(EngineError, match="out of memory"):
        await jumping.ask("candidate", MANY)


async def test_a_comment_is_cut_to_length_and_stays_text(jumping, fake_ollama):
    rambling, working = "Up\n\\ } " * 20, going_on(skipping)
    fake_ollama.respond_with(
        lambda request: rambling if request.prompt.endswith(COMMENT) else working(request)
    )
    assert await (await jumping.ask("candidate", MANY)).comment == rambling[:120]


async def test_a_waiting_ask_gets_in_before_the_comment(jumping, fake_ollama, monkeypatch):
    monkeypatch.setattr(jump_forward, "COMMENT_PAUSE_S", 60)
    first = await jumping.ask("candidate", MANY)
    await jumping.answer(Question(ask="A pet?"), "Question: A pet?")
    assert first.comment.cancelled()
    assert paths(fake_ollama) == ["/api/generate", "/api/chat"]


async def test_a_leaning_is_still_corrected(slow, fake_ollama):
    fake_ollama.respond_with(going_on(leaning("skip", 0.3, 0.005)))
    async with ollama_session(Cards(CROWD).briefing(), "fake-tools", fake_ollama.url) as session:
        await session.warm()
        assert (await session.ask("candidate", MANY)).text == ENTER
        assert "skip" in (await session.ask("candidate", FEW)).text
    assert paths(fake_ollama).count("/api/chat") == 1


def changing_its_mind(request):
    return going_on(lambda _: deciding(action="wait" if request.chat.raw else "skip"))(request)


@pytest.mark.parametrize(
    ("model", "respond", "slow_token_s"),
    [
        pytest.param("fake-tools", going_on(skipping), 60, id="a quick server"),
        pytest.param("fake-thinking", going_on(skipping), 0, id="a model that may think"),
        pytest.param("fake-tools", skipping, 0, id="a model that starts again"),
        pytest.param("fake-tools", changing_its_mind, 0, id="another decision in the trial"),
    ],
)
async def test_it_is_used_only_where_it_gains_and_was_seen_to_work(
    fake_ollama, monkeypatch, model, respond, slow_token_s
):
    monkeypatch.setattr(ollama, "SLOW_TOKEN_S", slow_token_s)
    fake_ollama.respond_with(respond)
    async with ollama_session(Cards(CROWD).briefing(), model, fake_ollama.url) as session:
        await session.warm()
        fake_ollama.requests.clear()
        assert (await session.ask("candidate", MANY)).text == SKIP
    assert paths(fake_ollama) == ["/api/chat"]


@pytest.mark.parametrize(
    ("seconds", "gap"),
    [(["00.000000001", "00.06", "09", "09.06"], 0.06), (["00"], 0), ([], 0), (["00", "soon"], 0)],
)
def test_a_servers_pace_is_the_usual_gap_between_its_chunks(seconds, gap):
    assert seconds_a_token([f"2026-01-01T12:00:{each}Z" for each in seconds]) == pytest.approx(gap)


def test_a_run_has_the_same_replies_either_way_and_passes_parity(dexterm, fake_ollama, monkeypatch):
    change_settings(host=fake_ollama.url, restrictions="paper", engine="ollama", model="fake-tools")
    fake_ollama.respond_with(going_on(lambda _: deciding(action="enter", size_pct=2)))
    Path("s.toml").write_text(STRATEGY)
    write_market(Path("m.tape"), [coin(0, pays=False), coin(1, pays=True)])

    def said(tape):
        dexterm("autotrade", "run", "s.toml", "--paper", "--market", "m.tape", "--out", tape)
        lines = (line for line in Tape(Path(tape)) if type(line) in (TapedReply, Comment))
        return [(line.mint, line.text.raw.replace(" ", "")) for line in lines]

    whole = said("whole.tape")
    with monkeypatch.context() as patch:
        patch.setattr(ollama, "SLOW_TOKEN_S", 0)
        assert said("jumping.tape") == whole != []
    assert paths(fake_ollama)[-1] == "/api/generate"
    assert dexterm("parity", "jumping.tape").code == 0
