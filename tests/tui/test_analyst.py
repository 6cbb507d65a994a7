"""The analyst's panel, on a recorded market, against the fake Ollama and the scripted `claude`."""

import asyncio

import pytest

from dexterm.analyst.recorded import RecordedSource
from dexterm.core.events import Listing, Trade
from dexterm.core.firewall import Untrusted
from dexterm.home import kill_switch
from dexterm.home.ai import change_settings
from dexterm.tape.market import Market
from dexterm.tui.app import Terminal
from dexterm_fakes import Fault, Reply, ToolCall, Turn
from tests.runner.rig import CURVE_K, MINT, OTHER, SOL
from tests.tui.user import using

EVENTS = [
    Listing(0, MINT, Untrusted("Otter"), Untrusted("OTTER")),
    Trade(0, MINT, 40 * SOL, CURVE_K // (40 * SOL), "buy"),
    Listing(0, OTHER, Untrusted("Whale"), Untrusted("WHALE")),
]
MARKET = Market("Fictional.", 1, 2, lambda: EVENTS)


def chats(fake):
    """Those that want an answer. The others only warm the server's cache."""
    return [
        each for each in fake.requests if each.path == "/api/chat" and each.chat.options["num_predict"] > 1
    ]


async def test_an_answer_streams_shows_its_tools_and_can_be_cancelled(fake_ollama, snapshot, home):
    change_settings(engine="ollama", model="fake-tools", host=fake_ollama.url)
    replies = [
        Reply(tool_calls=[ToolCall("show_book")]),
        Reply("It is [blink]small\x1b[2J, and young."),
        Reply("First half. Second half.", fault=Fault("stall", at=11)),
    ]
    fake_ollama.respond_with(lambda request: replies.pop(0) if request in chats(fake_ollama) else "")
    settings = (home / "ai.json").read_bytes()
    async with using(Terminal(MARKET)) as user:
        await user.sees("OTTER", "WHALE")
        await user.press("a")
        assert await user.sees("local $0 ─") == snapshot
        await user.enter("/engine claude")
        await user.enter("And now?")
        assert "Second" not in await user.sees("First half.", "ANALYST · ollama")
        await user.press("escape")
        await user.sees("cancelled", "local $0 ─")
        await user.until(lambda: chats(fake_ollama)[-1].cancelled)
        await user.enter("/new")
        await user.sees("ANALYST · claude")
        await user.press("escape", "ctrl+k")
        await user.sees("trending", "KILLED")
    assert (MINT in chats(fake_ollama)[0].text, OTHER in chats(fake_ollama)[0].text) == (True, False)
    assert (home / "ai.json").read_bytes() == settings
    assert not kill_switch.killed(), "a recorded market touches no stored book"


async def test_a_question_that_is_cancelled_during_its_look_ups_says_so(fake_ollama, monkeypatch):
    change_settings(engine="ollama", model="fake-tools", host=fake_ollama.url)
    looking_up = asyncio.Event()

    async def never(source, mint):
        looking_up.set()
        await asyncio.Future()

    monkeypatch.setattr(RecordedSource, "dossier", never)
    async with using(Terminal(MARKET)) as user:
        await user.sees("OTTER")
        await user.press("a")
        await user.until(looking_up.is_set)
        await user.press("escape")
        await user.sees("Cancelled.")


async def test_with_no_engine_the_panel_says_how_to_get_one(snapshot):
    async with using(Terminal(MARKET)) as user:
        await user.sees("OTTER")
        await user.press("a")
        assert await user.sees("No AI engine") == snapshot


@pytest.mark.slow
async def test_a_typed_question_carries_the_screen_and_a_hosted_answer_its_cost(claude_shim):
    claude_shim.script(Turn("Neither.", cost_usd=0.0123))
    async with using(Terminal(MARKET, "claude"), (140, 30)) as user:
        await user.sees("OTTER", "WHALE")
        await user.press("colon")
        await user.enter("Which is best?")
        await user.sees("ANALYST · claude", "Neither.", "$0.0123")
    assert all(mint in claude_shim.requests[0].prompt for mint in (MINT, OTHER))


@pytest.mark.slow
async def test_a_model_without_tools_on_another_machine_comes_with_both_notices(fake_ollama, monkeypatch):
    change_settings(engine="ollama", model="fake-plain", host=fake_ollama.url)
    monkeypatch.setattr("dexterm.engines.local.host_notice", lambda url: "Ollama is on another machine")
    async with using(Terminal(MARKET)) as user:
        await user.sees("OTTER")
        await user.press("a")
        await user.sees("another machine", "fake-plain has no tool calling", "local $0")
