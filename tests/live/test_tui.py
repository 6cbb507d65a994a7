"""The analyst's panel on real Ollama."""

import pytest

from dexterm.analyst.lines import Answer, ChatLine, Text
from dexterm.cli.demo import TAPE
from dexterm.home.ai import change_settings
from dexterm.tape.market import open_market
from dexterm.tape.read import Tape, tape_files
from dexterm.tui.app import Terminal
from tests.tui.user import using

pytestmark = pytest.mark.live


async def test_a_real_model_answers_in_the_panel(real_ollama, home):
    # The smaller model can repeat one token until Ollama cuts it off.
    change_settings(engine="ollama", model="smollm2:1.7b-plain", host=real_ollama)
    async with using(Terminal(open_market(TAPE)), (100, 60)) as user:
        await user.until(lambda: user.app.view.mint)
        await user.press("a")
        screen = await user.until(lambda: "local $0 ─" in user.screen, within_s=300)
    [chat] = tape_files(home / "chats")
    lines = list(Tape(chat).lines(ChatLine))
    said = "".join(line.text.raw for line in lines if isinstance(line, Text))
    assert [line.failure for line in lines if isinstance(line, Answer)] == [None]
    assert "ANALYST · ollama" in screen
    assert "has no tool calling" in said
    assert said.split()[-1] in screen
