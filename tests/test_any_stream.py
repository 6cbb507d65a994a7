"""Whatever a program, a server or a model sends, the result is sound or the error is clear."""

import json
from contextlib import aclosing, nullcontext
from types import SimpleNamespace
from unittest.mock import AsyncMock

import aiohttp
import httpx
import pytest

from dexterm.analyst import verdict
from dexterm.analyst.lines import ChatLine, ChatQuestion
from dexterm.analyst.page import PageError, _text
from dexterm.analyst.recorded import RecordedSource
from dexterm.analyst.tool import World
from dexterm.analyst.toolbox import Toolbox
from dexterm.analyst.turn import Turn
from dexterm.core.events import MarketEvent, Reply
from dexterm.core.firewall import Untrusted
from dexterm.engines.claude import ClaudeTranscript
from dexterm.engines.codex import CodexTranscript
from dexterm.engines.engine import Done, EngineError, ModelRequest, PlanUsage, messages
from dexterm.engines.guard import Bill
from dexterm.engines.openai import OpenAICompatible
from dexterm.engines.process import Failed, json_objects
from dexterm.home.ai import AiSettings
from dexterm.home.market import MarketSettings
from dexterm.market.errors import MarketError
from dexterm.market.feed import MarketFeed
from dexterm.market.pace import Pace
from dexterm.market.pump import PROGRAM
from dexterm.market.rpc import Rpc
from dexterm.market.stream import Stream
from dexterm.runner.telegram.api import BotApi, BotMessage, Press, TelegramError
from dexterm.runner.telegram.link import BotAccount
from dexterm.tape.format import decoder, encode
from tests.fuzzing import damaged, joined, spoiled, tries
from tests.market.test_pump import ENTER, data, trade
from tests.scripted import A


def sent(chance, value):
    """As JSON, with junk for one part, and now and then some damage to the bytes."""
    raw = json.dumps(spoiled(chance, value)).encode()
    return damaged(chance, raw) if chance.random() < 0.2 else raw


def reads_back(line, kind):
    return decoder(kind).decode(encode(line)) == line


def answering(answer):
    return httpx.MockTransport(lambda request: httpx.Response(200, stream=httpx.ByteStream(answer(request))))


WINDOW = {"utilization": 0.5, "resetsAt": 1_800_000_000}
CLAUDE = [
    {"type": "system", "subtype": "init", "tools": ["mcp__t__get"], "mcp_servers": [{"status": "connected"}]},
    {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": "Hi"}}},
    {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "id": "1", "name": "a", "input": {}}]},
    },
    {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "x"}]}},
    {"type": "rate_limit_event", "rate_limit_info": {**WINDOW, "unifiedWindows": {"five_hour": WINDOW}}},
    {
        "type": "result",
        "is_error": False,
        "result": "Hi",
        "total_cost_usd": 0.1,
        "api_error_status": 1,
        "usage": {"input_tokens": 1, "output_tokens": 1},
        "modelUsage": {"m": {"contextWindow": 1, "costBasis": "list"}},
    },
]
CODEX = [
    {"stderr": "2027-01-04T16:32:45Z ERROR codex_core::tools::router: error=unsupported call: Bash\n"},
    {"type": "item.started", "item": {"type": "mcp_tool_call", "server": "t", "tool": "a", "arguments": {}}},
    {"type": "item.completed", "item": {"type": "agent_message", "text": "Hi"}},
    {"type": "turn.failed", "error": {"message": "unexpected status 401"}},
    {"type": "turn.completed", "usage": {"input_tokens": 1, "output_tokens": 1}},
]


@pytest.mark.parametrize(("transcript", "events"), [(ClaudeTranscript, CLAUDE), (CodexTranscript, CODEX)])
def test_what_a_program_prints(transcript, events):
    for chance, attempt in tries(200):
        reader = transcript()
        with attempt:
            for event in json_objects(sent(chance, each) for each in events):
                for printed in reader.read(event):
                    match printed:
                        case (Done() as done) | Failed(done=done):
                            reply = Reply(0, A, "candidate", 1, 0, done.cost_usd, Untrusted(done.text))
                            assert reads_back(reply, Reply)
                        case PlanUsage():
                            assert 0 <= printed.used_pct <= 100


async def test_what_a_server_says_of_its_model():
    props = {"default_generation_settings": {"n_ctx": 8_192}, "chat_template": "<think>", "model_path": "m"}
    listed = {"id": "m", "max_model_len": None, "root": "m", "status": 1, "meta": {"size": 1}}
    routes = {
        "/v1/models": {"data": [listed]},
        "/props": props | {"chat_template_caps": {"supports_tools": True}},
        "/api/v0/models": {"data": [{"id": "m", "loaded_context_length": 8_192, "arch": "llama"}]},
    }
    engine = OpenAICompatible(AiSettings(host="http://server.invalid"), "m", env={})
    engine._described_by_ollama = AsyncMock(return_value=None)
    async with aclosing(engine):
        for chance, attempt in tries(80, EngineError):
            engine.host._http._transport = answering(lambda asked, c=chance: sent(c, routes[asked.url.path]))
            with attempt:
                await engine.check()
                assert engine.ctx > 0 and engine.body(ModelRequest(messages("", "")))


CALLS = {
    "search_coins": {"words": "otter"},
    "price_history": {"mint": A, "period": "1m"},
    "read_run": {"run_number": 1, "part": "best"},
    "show_strategy": {"strategy": "scalp"},
    "propose_edit": {"strategy": "scalp", "edits": {"exits.stop_pct": 10}, "note": "x"},
    "draft_mandate": {"total_sol": 1, "coin_sol": 1, "trade_sol": 1, "daily_loss_sol": 1, "hours": 1},
    "edit_watchlist": {"mint": A, "action": "add", "note": "x"},
    "paper_buy": {"mint": A, "sol": 0.1},
    "paper_sell": {"mint": A, "sell_pct": 50},
    "start_run": {"strategy": "scalp"},
}


async def test_a_models_tool_call():
    toolbox, question = (
        Toolbox(World(RecordedSource()), "full"),
        ChatQuestion(0, Untrusted("?"), "agent", "full"),
    )
    for chance, attempt in tries(60):
        name, told = chance.choice(list(CALLS)), []
        with attempt:
            await Turn(question, toolbox, told.append, Bill()).call(name, spoiled(chance, CALLS[name]))
            assert len(told) == 2 and all(reads_back(line, ChatLine) for line in told)


def test_a_models_verdict():
    evidence = [{"fact": "holders", "value": 4}]
    claim = {"verdict": "avoid", "summary": "1,000.5k", "evidence": evidence, "ranking": [A]}
    material = verdict.Material(["holders=4"])
    for chance, attempt in tries(200):
        figures = joined(chance, ["1", ",000", ".", "9" * 30, "k", "%", " ", "-", "\u0663"], most=8)
        with attempt:
            prose, claimed = verdict.split(
                f"{figures}\nVERDICT {sent(chance, claim).decode(errors='replace')}"
            )
            assert all(figure in prose for figure in material.lacks(prose))
            if claimed:
                judged = verdict.judge(claimed, material, {}, overruled=False, no_tools_mode=False)
                assert reads_back(judged, verdict.CoinVerdict)


async def test_a_web_page():
    page = b'<!DOCTYPE html><meta name="description" content="a"><![CDATA[x]]><script>x</script>&#1;<p>Words'
    for chance, attempt in tries(150, PageError):
        charset = chance.choice(["utf-8", "utf-16", "hex", "idna", "punycode", "undefined", "x"])
        headers = {"Content-Type": f"text/html; charset={charset}"}
        with attempt:
            (await _text(httpx.Response(200, headers=headers, content=damaged(chance, page)))).raw.encode()


class Node:
    """Stands in for aiohttp's session, its socket and its response."""

    def __init__(self, *frames):
        self.frames, self.content = list(frames), self

    async def ws_connect(self, *_, **__):
        return self

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass

    async def send_json(self, _):
        pass

    async def receive(self):
        kind = aiohttp.WSMsgType.BINARY if self.frames else aiohttp.WSMsgType.CLOSED
        return SimpleNamespace(type=kind, data=self.frames and self.frames.pop(0))

    def post(self, *_, **__):
        return nullcontext(self)

    async def iter_any(self):
        yield self.frames.pop(0)


def rpc_of(*frames):
    return Rpc(MarketSettings(rpc_url="ws://node.invalid"), Node(*frames), Pace())


async def test_a_nodes_frames():
    def frame(signature, event):
        value = {"signature": signature, "err": None, "logs": [ENTER, data(event)]}
        return {"params": {"result": {"context": {"slot": 5}, "value": value}}}

    for chance, attempt in tries(150):
        heard = []
        feed = MarketFeed(MarketSettings(rpc_url="ws://node.invalid"), heard.append)
        frames = [
            sent(chance, frame("1", trade())),
            json.dumps(frame("2", damaged(chance, trade()))).encode(),
        ]
        with attempt, pytest.raises(MarketError):  # with which every subscription ends
            await Stream(feed._hear, feed._curves, Pace())._listen(rpc_of(*frames))
        assert all(reads_back(event, MarketEvent) for event in heard)


async def test_a_nodes_accounts():
    answer = {"result": {"context": {"slot": 5}, "value": [{"owner": PROGRAM, "data": ["AAAA", "base64"]}]}}
    for chance, attempt in tries(150, MarketError):
        with attempt:
            slot, accounts = await rpc_of(sent(chance, answer)).accounts([A])
            assert (type(slot), type(accounts[A].data)) == (int, bytes)


async def test_updates_from_telegram():
    user = {"id": 7, "first_name": "Ann"}
    message = {
        "message_id": 1,
        "date": 1,
        "chat": {"id": 7, "type": "private"},
        "from": user,
        "text": "/kill",
    }
    press = {"id": "1", "from": user, "data": "y"}
    batch = [{"update_id": 1, "message": message}, {"update_id": 2, "callback_query": press}]
    last = json.dumps({"ok": True, "result": [{"update_id": 3, "callback_query": press | {"id": "last"}}]})
    refusal = {"ok": False, "description": "query is too old", "parameters": {"retry_after": 1}}

    def give_up(error):
        if error:
            raise error

    async with BotApi(BotAccount(token=f"1:{'a' * 20}", api_url="https://telegram.invalid")) as api:
        for chance, attempt in tries(150, TelegramError):
            first = refusal if chance.random() < 0.2 else {"ok": True, "result": batch}
            bodies = [sent(chance, first), last.encode()]
            api._http._transport = answering(lambda _, bodies=bodies: bodies.pop(0))
            with attempt:
                async with aclosing(api.updates(give_up)) as updates:
                    while getattr(update := await anext(updates), "id", "") != "last":
                        assert isinstance(update, BotMessage | Press)
