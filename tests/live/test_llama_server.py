"""--engine openai on the real llama-server. The model is too small to judge, so only the protocol is."""

from contextlib import ExitStack

import pytest

from dexterm.core.events import Reply
from dexterm.engines.engine import ModelRequest, PromptTooLong, messages
from dexterm.engines.openai import KEY_VARIABLE, OpenAICompatible
from dexterm.home.ai import change_settings, load_settings
from dexterm.tape.read import Tape
from tests.analyst import coins
from tests.live.llama import LLAMA_KEY, llama_server
from tests.scripted import A, at

pytestmark = pytest.mark.live
WITH_TOOLS = """\
{%- if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""
SYMBOL = {"type": "object", "properties": {"symbol": {"type": "string"}}, "required": ["symbol"]}
TOOL = {"type": "function", "function": {"name": "count_holders", "description": "", "parameters": SYMBOL}}


@pytest.fixture
def serve(programs, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, LLAMA_KEY)
    with ExitStack() as stack:

        def start(**options):
            url = stack.enter_context(llama_server(programs, tmp_path, "-t", "1", **options))
            change_settings(engine="openai", host=url, model="small", restrictions="paper")

        yield start


def test_it_answers_a_question_and_decides_and_the_tape_passes_the_gate(serve, dexterm, tmp_path):
    serve()
    (tmp_path / "m.csv").write_text(
        f"time,mint,market_cap_sol,name\n{at(0)},{A},50,Otter\n{at(900)},{A},50,\n"
    )
    # Any answer lets the coin through, and a busy machine makes no reply late.
    question = '[[questions]]\nask = "Is it an animal?"\nmin_confidence = 0.000001'
    (tmp_path / "s.toml").write_text(f"decision.window_s = 600\n{question}")
    done = dexterm("autotrade", "run", "s.toml", "--paper", "--market", "m.csv", "--out", "run.tape")
    assert done.code == 0, done.err
    answer, decision, *_ = (line for line in Tape(tmp_path / "run.tape") if isinstance(line, Reply))
    assert 0 < answer.p_yes < 1 and decision.text.raw.startswith("DECISION {")
    assert LLAMA_KEY not in (tmp_path / "run.tape").read_text()
    assert dexterm("replay", "run.tape").code == dexterm("parity", "run.tape").code == 0


def test_status_doctor_and_the_analyst_work_and_a_missing_key_is_named(serve, dexterm, tmp_path, monkeypatch):
    serve()
    status = dexterm("ai", "status", "--json")
    assert (status.code, status.json["ctx"], dexterm("doctor", "--offline").code) == (0, 8192, 0)
    monkeypatch.setattr("dexterm.analyst.local.REPLY_TOKENS", 24)
    asked = dexterm(
        "ai", "ask", "What is its cap?", "--mint", coins.OTTER, "--market", coins.save(tmp_path / "m")
    )
    assert asked.code == 0 and "openai · small · local $0" in asked.out + asked.err
    monkeypatch.delenv(KEY_VARIABLE)
    assert KEY_VARIABLE in dexterm("ai", "status").out


def a_round(symbol):
    call = {"id": symbol, "function": {"name": "count_holders", "arguments": {"symbol": symbol}}}
    return [
        {"role": "user", "content": f"Count {symbol}."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "7319", "tool_name": "count_holders", "tool_call_id": symbol},
    ]


async def test_a_streamed_call_is_put_together_and_a_long_prompt_is_refused(serve):
    serve(template=WITH_TOOLS)
    async with OpenAICompatible(load_settings()) as engine:
        # This model calls a tool only by copying earlier calls.
        asked = [*a_round("CAT"), *a_round("OWL"), a_round("DOG")[0]]
        done, calls = await engine.complete(ModelRequest(asked, [TOOL], max_tokens=40))
        assert engine.has_tools
        assert [call[:2] for call in calls[:1]] == [("count_holders", {"symbol": "DOG"})], done
        with pytest.raises(PromptTooLong):
            await engine.complete(ModelRequest(messages("", "1 2 3 " * 3_000)))
