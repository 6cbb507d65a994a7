"""Guarantee 6: what is a decision, and what is not."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dexterm.core.decision import Malformed, grammar, parse
from dexterm.core.firewall import Untrusted

SKIP = 'DECISION {"action": "skip"}'
BUY = 'DECISION {"action": "enter", "size_pct": 5}'


@pytest.mark.parametrize(
    "text",
    [
        SKIP,
        f"Thin.\r\n{SKIP}\r\n",
        f"{BUY}\n{SKIP}",
        f"{SKIP}\nNot {BUY}",
        f"`{SKIP}`",
        f"{SKIP}\nx\u2028{BUY}",
    ],
)
def test_the_last_decision_line_counts(text):
    assert parse(Untrusted(text), "candidate").action == "skip"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (" \n", "empty"),
        ("Rating：Overweight", "no DECISION line"),
        (f"{BUY}\nDECISION pending", "Invalid JSON"),
        ('DECISION {"action": "enter"}', "size_pct"),
        *(
            (BUY.replace("5", bad), "size_pct")
            for bad in ("0", "-5", "101", "2.5", '"5"', "true", "NaN", "1e999")
        ),
        ('DECISION {"action": "enter", "size_pct": 5, "stop_loss": "15%"}', "stop_loss"),
        ('DECISION {"action": "enter", "size_pct": 5, "mint": "another"}', "mint"),
        ('DECISION {"action": "exit"}', "exit"),
        ("DECISION " + "[" * 900, "Invalid JSON"),
        ("DECISION " + "[" * 90_000, "over 1000 characters"),
    ],
    ids=lambda value: value[:50],
)
def test_anything_else_is_malformed_and_the_cause_is_named(text, named):
    with pytest.raises(Malformed, match=named):
        parse(Untrusted(text), "candidate")


VALUES = (
    st.sampled_from(["enter", "wait", "skip", "hold", "tighten", "exit"]) | st.integers(-1, 102) | st.none()
)


@given(
    st.dictionaries(st.sampled_from(["action", "size_pct", "sell_pct", "stop"]), VALUES).map(json.dumps)
    | st.text(),
    st.sampled_from(["candidate", "position"]),
)
def test_the_parser_gives_a_choice_of_its_phase_or_fails_cleanly(payload, phase):
    try:
        choice = parse(Untrusted(f"DECISION {payload}"), phase)
    except Malformed:
        return
    assert f'"{choice.action}"' in json.dumps(grammar(phase))
    assert 1 <= getattr(choice, "size_pct", getattr(choice, "sell_pct", 1)) <= 100


def test_a_key_given_twice_is_no_decision():
    with pytest.raises(Malformed, match=r'^"size_pct" is given twice$'):
        parse(Untrusted('DECISION {"action": "enter", "size_pct": 1, "size_pct": 90}'), "candidate")
