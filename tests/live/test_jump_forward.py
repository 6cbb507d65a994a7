"""Jump-forward decoding beside the server's own grammar, on real models."""

import pytest

from dexterm.core.prompts import Cards
from dexterm.engines import ollama
from dexterm.home.strategies import load_strategy
from tests.engines.sessions import ollama_session

pytestmark = pytest.mark.live


@pytest.mark.parametrize("model", ["smollm2:1.7b", "smollm3:3b"])
async def test_both_ways_give_the_same_decisions(real_ollama, monkeypatch, model):
    monkeypatch.setattr(ollama, "SLOW_TOKEN_S", 0)
    cards = Cards(load_strategy("scalp"))
    briefing = cards.briefing()
    asks = [("candidate", card) for card in briefing.spread[1:4]]
    asks += [("position", cards.position(60, gain, fall)) for gain, fall in ((12, 0), (-17, 17))]
    # One made-up card is enough for the trial, and sets no cut that could hide a difference.
    async with ollama_session(
        briefing._replace(spread=briefing.spread[:1]), model, real_ollama, 4096
    ) as session:
        whole = [await session.ask(*ask) for ask in asks]
        comment = await whole[-1].comment
        await session.warm()
        monkeypatch.setattr(session.engine.host, "chat", only_raw(session.engine.host.chat))
        jumped = [await session.ask(*ask) for ask in asks]
        assert [reply.text for reply in jumped] == [reply.text for reply in whole]
        assert (await jumped[-1].comment).split()[:2] == comment.split()[:2] != []


def only_raw(chat):
    def checked(body):
        assert body.get("raw"), "it fell back on the whole request"
        return chat(body)

    return checked
