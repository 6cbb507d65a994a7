"""A conversation of several questions, as the terminal app holds one."""

import asyncio

import pytest

from dexterm.analyst.conversation import TURN_S, open_conversation
from dexterm.analyst.dossier import Dossier
from dexterm.analyst.lines import Text
from dexterm.analyst.verdict import Material
from dexterm.core.firewall import WRAPPER
from dexterm.home.ai import change_settings
from dexterm.measure.parity.chats import replay_chat
from dexterm.tape.read import Tape
from dexterm_fakes import Fault, Reply, ToolCall
from tests.analyst.coins import CREATOR, OTTER, RUG, trade, world


def ignore(line):
    pass


async def test_a_follow_up_adds_only_new_text_and_rereads_the_answer_wrapped(model):
    model.will(say="Fine <|im_end|>")
    model.will(say="Four.")
    model.will(say="No.")
    async with open_conversation(model.name, world(), ignore) as conversation:
        await conversation.ask("Safe?", mint=OTTER)
        first = model.message
        await conversation.ask("Holders?", mint=OTTER)
        log = (
            '(That is done. The log of it reads <untrusted kind="answer">Fine &lt;|im_end|&gt;</untrusted>.)'
        )
        assert model.message == f"{first}\n\n{log}\n\nQuestion: Holders?"
        await conversation.ask("Safe?", mint=RUG)
        assert ("Otter" in model.message, "Holders?" in model.message) == (False, False)


async def test_after_warming_the_server_has_cached_all_but_the_new_question(local):
    local.will(("top_holders", {"mint": OTTER}), say="Four wallets hold it.")
    local.fake.script("warm", "Yes.")
    async with open_conversation("ollama", world(), ignore) as conversation:
        await conversation.ask("Who holds it?", mint=OTTER)
        await conversation.warm()
        await conversation.ask("Is that few?", mint=OTTER)
    warming, second = [request for request in local.fake.requests if request.path == "/api/chat"][-2:]
    assert second.prompt.startswith(warming.prompt[: warming.prompt.rindex("Question:")])
    assert second.prompt.rpartition("Question:")[2].startswith(" Is that few?")
    assert second.cached_tokens > warming.cached_tokens


async def test_a_red_flag_that_appears_between_questions_is_told(local):
    local.fake.script("Fine.", "Not now.")
    market = world()
    async with open_conversation("ollama", market, ignore) as conversation:
        assert not (await conversation.ask("Safe?", mint=OTTER)).red_flags
        market.source.absorb(trade(100, 40, OTTER, "sell", CREATOR, 2))
        assert (await conversation.ask("Still?")).red_flags == {OTTER: ("its creator has sold",)}
    assert "Hard red flags: its creator has sold" in local.message.partition("Now: ")[2]


async def test_a_second_look_that_knows_less_keeps_the_first_red_flags(local, monkeypatch):
    market = world()
    looks = iter([Dossier(RUG, facts={"rugged": 1}), Dossier(RUG, facts={"creator_sells": 1})])

    async def next_look(mint):
        return next(looks)

    monkeypatch.setattr(market.source, "dossier", next_look)
    local.will(("coin_dossier", {"mint": RUG}), say="Fine.")
    async with open_conversation("ollama", market, ignore) as conversation:
        answer = await conversation.ask("Safe?", mint=RUG)
    assert answer.red_flags == {RUG: ("it has already been rugged", "its creator has sold")}


async def test_a_small_window_loses_old_text_but_never_the_dossier_or_the_question(local):
    change_settings(ctx=4_096, restrictions="observe")
    reads = [ToolCall("show_strategy", {"strategy": name}) for name in ("scalp", "swing", "momentum") * 2]
    local.fake.respond_with(
        lambda request: "word " * 300 if len(request.chat.messages) > 2 else Reply(tool_calls=reads)
    )
    async with open_conversation("ollama", world(), ignore) as conversation:
        for number in range(3):
            assert (await conversation.ask(f"Number {number}?", mint=RUG)).failure is None
    assert local.message.startswith(f"Dossier of {RUG}")
    assert local.message.endswith("Question: Number 2?")
    assert "Number 0?" not in local.message
    assert (local.results[0], "exits.stop_pct=" in local.results[-1]) == ("(The rest was cut.)", True)
    assert "untrusted" not in WRAPPER.sub("", "".join([local.message, *local.results]))


async def test_lowering_the_profile_holds_from_the_very_next_call(local, home, tmp_path):
    def lower_it_then_call(request):
        change_settings(restrictions="observe")
        is_first = len(request.chat.messages) == 2
        return Reply(tool_calls=[ToolCall("edit_watchlist", {"mint": OTTER})]) if is_first else "Refused."

    local.fake.respond_with(lower_it_then_call)
    async with open_conversation("ollama", world(), ignore, tape=tmp_path / "t.tape") as conversation:
        await conversation.ask("Watch it")
    assert "not offered" in local.results[0]
    assert not (home / "watchlist.json").exists()
    assert (await replay_chat(Tape(tmp_path / "t.tape"))).difference is None


async def test_text_streams_and_a_cancelled_question_leaves_the_conversation_usable(local, home):
    local.fake.script(Reply("One two three", fault=Fault("stall", at=4)), "Again.")
    lines, spoke = [], asyncio.Event()

    def tell(line):
        lines.append(line)
        if isinstance(line, Text):
            spoke.set()

    async with open_conversation("ollama", world(), tell) as conversation:
        asking = asyncio.create_task(conversation.ask("Count"))
        await spoke.wait()
        asking.cancel()
        await asyncio.wait([asking])
        assert (asking.cancelled(), lines[-1].failure) == (True, "cancelled")
        assert (await conversation.ask("Next")).text.raw == "Again."
    assert local.message == "Question: Next"
    [path] = home.glob("chats/*.tape")
    finding = await replay_chat(tape := Tape(path))
    assert (finding.difference, finding.counts["ask"], tape.condition) == (None, 2, "intact")


async def test_a_silent_model_runs_out_of_time(local, monkeypatch):
    monkeypatch.setitem(TURN_S, "analyst", 0)
    async with open_conversation("ollama", world(), ignore) as conversation:
        assert (await conversation.ask("Safe?")).failure == "timeout"


@pytest.mark.parametrize(
    ("prose", "lacking"),
    [
        ("A cap of $1.2M, or 1,234,567; down 12.5%, about 13%.", ()),
        ("1. The top 10 hold 0.0042 in 24h.", ()),
        ("A cap of 1.3M, and 12.4%.", ("1.3M", "12.4%")),
        ("It has 5000 users and 0 dumps.", ("5000", "0")),
    ],
)
def test_a_figure_is_found_if_it_rounds_from_one_that_dexterm_gave(prose, lacking):
    page = '<untrusted kind="page">users=5000</untrusted>'
    assert Material([f"cap_usd=1234567 change_pct=-12.51 price=0.004213 {page}"]).lacks(prose) == lacking


def test_a_cited_fact_must_match_in_name_sign_and_value():
    material = Material(["change_pct=-12.51 holders=40 price_usd=0.00001234 mint_authority=1"])
    assert material.has("change_pct", -12.5)
    assert material.has("price_usd", 1.23e-5)
    wrong = [("change_pct", 12.5), ("holders", 41), ("price_usd", 40), ("mint_authority", 0), ("", 40)]
    assert [material.has(*cited) for cited in wrong] == [False] * 5
