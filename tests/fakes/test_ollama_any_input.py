"""Whatever template, pattern or cassette the fake is given, it gives a result or a clear error."""

import json
import re
from pathlib import Path

from dexterm_fakes.ollama import rendering
from dexterm_fakes.ollama.cassette import Cassette
from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.files import BadFile
from dexterm_fakes.ollama.patterns import matching
from dexterm_fakes.ollama.recording import read_exchanges
from dexterm_fakes.ollama.replies import Message
from tests.fuzzing import damaged, joined, spoiled, tries

WORDS = (
    "if ",
    "range ",
    "with ",
    "else ",
    "end ",
    "break ",
    "template ",
    "$x := ",
    "$i, $x := ",
    "$x ",
    "$ ",
)
WORDS += (". ", ".Messages ", ".Prompt ", ".Role ", "$.System ", "len ", "slice ", "printf ", "json ", "eq ")
WORDS += (
    "and ",
    "index ",
    '"%c%d" ',
    '"%c" ',
    "1 ",
    "9999999 ",
    "² ",
    "nil ",
    "(",
    ")",
    "| ",
    '"',
    "/*",
    "*/",
)


def test_a_go_template():
    messages = [Message("system", "Be brief."), Message("user", "Hi")]
    for chance, attempt in tries(4_000, Rejected):
        actions = ["{{" + joined(chance, WORDS, most=4) + "}}" for _ in range(chance.randint(1, 2))]
        source = "Say " + "".join(actions) + chance.choice(["", "", "{{end}}", "{{else}}{{end}}", "{{"])
        with attempt:
            assert rendering.fill(source, messages).startswith("Say")


def test_a_printf_that_cannot_be_worked_out_stands_for_itself():
    assert rendering.fill('{{printf "%c" 9999999}}', []) == "printf"


ATOMS = (
    "a",
    "7",
    ".",
    r"\d",
    r"\.",
    "[a-f]",
    "[^a]",
    "(",
    "(?:",
    ")",
    "|",
    "*",
    "+",
    "?",
    "{2}",
    "{1,3}",
    "é",
)


def test_a_schemas_pattern():
    for chance, attempt in tries(2_000, ValueError, re.error):
        pattern = f"^{joined(chance, ATOMS, most=6)}$"
        with attempt:
            assert re.search(pattern, matching(pattern)), pattern


def test_a_cassette(tmp_path):
    path, recorded = tmp_path / "cassette.jsonl", Path(__file__).with_name("recording-0.1.0.jsonl")
    exchanges = [json.loads(line) for line in recorded.read_text().splitlines()]
    for chance, attempt in tries(200, BadFile):
        line = json.dumps(spoiled(chance, chance.choice(exchanges))).encode()
        path.write_bytes(damaged(chance, line) if chance.random() < 0.3 else line)
        with attempt:
            assert not Cassette(path, mode="none").is_recording
            for exchange in read_exchanges(path):
                assert exchange.status in (0, *range(100, 1_000))
                assert isinstance(exchange.response, str)
