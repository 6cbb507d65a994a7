"""Whatever bytes a server sends, in whatever pieces, an ask ends as an Answer or an EngineError."""

import json
import random
from collections import Counter
from functools import partial

import httpx
import pytest

from dexterm.core.prompts import Briefing
from dexterm.engines.engine import EngineError
from tests.engines.sessions import ollama_session

DECISION, COMMENT = '{"action": "enter", "size_pct": 5}', 'A } "brace", 月\u2028🚀'
SAID = f'{{"decision": {DECISION}, "comment": {json.dumps(COMMENT, ensure_ascii=False)}}}'
SHOWN = {
    "capabilities": ["completion"],
    "modelfile": "FROM x",
    "parser": "",
    "model_info": {"general.architecture": "x", "x.context_length": 8192},
}
WRONG = [None, True, -1, 10**400, float("nan"), "", "\ud800", [], [{}], {"a": []}, json.loads(SAID)]
GARBAGE = [b"\xff\xfe", b"\n", b"\x00", b"}", b'"', b"[" * 5_000, b"null\n", b'{"error":[]}\n', b"<html>"]


class Server:
    """Stands at httpx's own seam, where the size of each read can be chosen."""

    def __init__(self):
        self.shown, self.pieces = SHOWN, []

    async def _stream(self):
        for piece in self.pieces:
            yield piece

    def answer(self, request):
        chat = request.url.path == "/api/chat"
        return httpx.Response(200, content=self._stream() if chat else json.dumps(self.shown))


@pytest.fixture
def server(monkeypatch):
    server = Server()
    transport = httpx.MockTransport(server.answer)
    monkeypatch.setattr(httpx, "AsyncClient", partial(httpx.AsyncClient, transport=transport))
    return server


def session():
    return ollama_session(Briefing("Rules."), "any", "http://127.0.0.1:1")


def chopped(whole, rng):
    cuts = sorted(rng.sample(range(len(whole)), min(len(whole), rng.randrange(12))))
    return [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def chunks(rng):
    said = [{"message": {"content": piece}, "done": False} for piece in chopped(SAID, rng)]
    return [*said, {"done": True, "done_reason": "stop"}]


def wire(objects):
    lines = (json.dumps(each, ensure_ascii=False) + "\n" for each in objects)
    return "".join(lines).encode(errors="backslashreplace")


def spoiled(rng):
    objects = chunks(rng)
    if rng.random() < 0.5:
        chunk = rng.choice(objects)
        key = rng.choice(["message", "done", "done_reason", "error", "content"])
        (chunk.get("message", {}) if key == "content" else chunk)[key] = rng.choice(WRONG)
        return wire(objects)
    raw = wire(objects)
    place = rng.randrange(len(raw))
    return raw[:place] + rng.choice(GARBAGE) + raw[place + rng.choice([0, 3, len(raw)]) :]


async def test_how_a_reply_is_chunked_changes_nothing(server):
    async with session() as ollama:
        for seed in range(100):
            rng = random.Random(seed)
            server.pieces = chopped(wire(chunks(rng)), rng)
            answer = await ollama.ask("candidate", "card")
            assert (answer.text, await answer.comment) == (f"DECISION {DECISION}", COMMENT), seed


async def test_garbage_and_wrong_types_end_as_an_answer_or_an_engine_error(server):
    ends = Counter()
    async with session() as ollama:
        for seed in range(400):
            print("seed", seed)
            rng = random.Random(seed)
            server.pieces = chopped(spoiled(rng), rng)
            try:
                answer = await ollama.ask("candidate", "card")
            except EngineError as error:
                assert error.cost_usd == 0
                ends["error"] += 1
            else:
                assert type(answer.text) is str and (not answer.comment or type(await answer.comment) is str)
                ends["answer"] += 1
    assert min(ends["error"], ends["answer"]) > 50


async def test_content_that_is_not_text_is_the_servers_fault_and_not_the_models(server):
    server.pieces = [wire([{"message": {"content": json.loads(SAID)}, "done": True}])]
    async with session() as ollama:
        with pytest.raises(EngineError, match="not Ollama's JSON"):
            await ollama.ask("candidate", "card")


@pytest.mark.parametrize("field", ["capabilities", "modelfile", "parser", "model_info"])
@pytest.mark.parametrize("wrong", [7, [{}]])
async def test_a_model_described_in_the_wrong_types_is_an_engine_error(server, field, wrong):
    server.shown = SHOWN | {field: wrong}
    with pytest.raises(EngineError, match="not Ollama's JSON"):
        await session().__aenter__()
