"""Thoughts are never an answer, a call written as text is never finished work, and gpt-oss decides."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dexterm.core.events import Reply
from dexterm.engines.engine import Done, TokenOdds
from dexterm.engines.thinking import Sieve, Written, opens_thought
from dexterm.engines.written_calls import ends_in_written_call, has_written_call
from dexterm.home.ai import change_settings
from dexterm_fakes import FakeOllama, Model, ToolCall
from dexterm_fakes import Reply as FakeReply
from tests.analyst import coins
from tests.engines.conftest import Engine
from tests.scripted import A

ENTER = '{"decision":{"action":"enter","size_pct":3},"comment":"Fine."}'
CALL = json.dumps({"name": "edit_watchlist", "arguments": {"mint": A}})


@pytest.fixture(params=["ollama", "openai"])
def serving(request):
    with FakeOllama(version="0.33", window=32_768) as fake:

        def serve(family, **more):
            fake.add(Model("m", family=family, context_length=32_768, **more))
            change_settings(engine=request.param, host=fake.url, model="m", restrictions="paper")
            return Engine(request.param, fake)

        yield serve


async def sifted(pieces, cut=False, **expected):
    async def raw():
        for piece in pieces:
            yield piece if isinstance(piece, Written) else Written(piece)
        yield Done("", out_of_tokens=cut)

    *said, done = [piece async for piece in Sieve(**expected).sift(raw())]
    return "".join(piece.text for piece in said), done


@pytest.mark.parametrize("family", ["gpt-oss", "qwen3-thinking"])
def test_a_model_that_always_thinks_answers_a_question_and_decides(serving, autotrade, family):
    engine = serving(family)

    def respond(request):
        return FakeReply('"yes"' if request.chat.logprobs else ENTER, thinking="no, no, no. " * 40)

    engine.fake.respond_with(respond)
    run = autotrade(engine, strategy='[[questions]]\nask = "Is it an animal?"')
    assert len(run.buys) == 1 and run.of(Reply)[0].p_yes > 0.9


def test_a_draft_in_the_thoughts_is_not_the_verdict(serving, dexterm, tmp_path):
    draft, final = ({"verdict": word, "summary": "s", "evidence": []} for word in ("promising", "avoid"))
    thought = f"Perhaps\nVERDICT {json.dumps(draft)}\nOr not."
    serving("qwen3-thinking").fake.respond_with(
        lambda request: FakeReply(json.dumps(final) if request.chat.format else "Thin.", thinking=thought)
    )
    question = ("ai", "ask", "Safe?", "--market", coins.save(tmp_path / "m.tape"))
    assert dexterm(*question, "--json").json["verdict"] == "avoid"
    assert dexterm(*question).out.startswith("Thin.")


def test_an_agent_whose_call_came_as_text_has_failed(serving, dexterm, tmp_path):
    call = ToolCall("edit_watchlist", {"mint": A, "action": "add"})
    serving("qwen3-coder").fake.respond_with(lambda _: FakeReply("Adding it.\n", tool_calls=[call]))
    done = dexterm("ai", "agent", "Watch it", "--market", coins.save(tmp_path / "m.tape"))
    assert done.code == 1 and "wrote out a tool call" in done.out + done.err


def test_a_models_own_penalties_are_off_for_a_decision(ollama, autotrade):
    ollama.fake.add(Model("fake-tools", parameters={"presence_penalty": 1.5}))
    ollama.will_decide(action="skip")
    autotrade(ollama)
    options = ollama.fake.requests[-1].chat.options
    assert (options["presence_penalty"], options["repeat_penalty"]) == (0, 1)


@pytest.mark.parametrize(
    "whole",
    [
        "\n<think>\nBuy.\n</think>\n\nAvoid <it>.",
        "Buy.\n</think>\n\nAvoid <it>.",
        "[THINK]Buy.[/THINK]Avoid <it>.",
        "<think>Buy.</think> <think>Buy.</think>Avoid <it>.",
        "<|channel|>analysis<|message|>Buy.<|end|><|start|>assistant<|channel|>final<|message|>Avoid <it>.",
        "Avoid <it>.",
    ],
)
@given(cuts=st.sets(st.integers(0, 100), max_size=12).map(sorted))
async def test_how_a_thought_is_chunked_changes_nothing(whole, cuts):
    pieces = [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    said, done = await sifted(pieces, may_start_inside=True)
    assert said == done.text == "Avoid <it>."


@pytest.mark.parametrize("text", ["<think>So yes", "So yes"])
async def test_a_thought_that_was_cut_off_is_no_answer_and_has_no_odds(text):
    said, done = await sifted([Written(text, [TokenOdds("yes", -0.1, {})])], cut=True, may_start_inside=True)
    assert (said, done.text, list(done.odds)) == ("", "", [])


async def test_the_odds_of_a_thought_in_the_content_are_dropped():
    tokens = ["<think>", "yes", "</think>", "Unsure"]
    _, done = await sifted([Written(each, [TokenOdds(each, -0.1, {})]) for each in tokens])
    assert [token.text for token in done.odds] == ["Unsure"]


@pytest.mark.parametrize(
    ("text", "wants_json"), [("It prints `</think>` there.", False), ('{"comment":"a\n</think>\n{}"}', True)]
)
async def test_an_answer_may_mention_the_tag(text, wants_json):
    said, done = await sifted([text], may_start_inside=True, wants_json=wants_json)
    assert said == done.text == text


def test_only_a_template_that_cannot_close_its_thought_opens_one():
    assert opens_thought("<think>{{ .Thinking }}</think>assistant\n<think>\n")
    assert not opens_thought("assistant\n{{ if .Quick }}<think>\n\n</think>{{ end }}")
    assert not opens_thought("{% if enable_thinking %}<think>{% endif %}")


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{CALL}\n```",
        f"Here goes: {CALL}",
        '{"arguments": {}, "name": "edit_watchlist"}',
        "[TOOL_CALLS]edit_watchlist[ARGS]{}",
        'Sure.\n[edit_watchlist(mint="A")]',
        "<|channel|>commentary to=functions.edit_watchlist",
    ],
)
def test_each_way_of_writing_a_call_is_known(text):
    assert has_written_call(text, ["edit_watchlist"])


@pytest.mark.parametrize(
    "text",
    [
        "I used edit_watchlist (it worked).",
        'The coin: {"name": "Otter", "cap": 5}',
        "See `<tool_call>`.",
        "edit_watchlist(mint=...) adds a coin.",
    ],
)
def test_talk_of_tools_is_an_answer(text):
    assert not has_written_call(text, ["edit_watchlist"])


def test_a_coder_may_quote_a_call_but_not_end_on_one():
    assert ends_in_written_call(f"I will edit it.\n{CALL}")
    assert not ends_in_written_call(f"The parser now takes {CALL} too.")
