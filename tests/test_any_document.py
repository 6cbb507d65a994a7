"""Whatever is in a file that a person writes, it is read as written or refused with a clear error."""

import json
import tomllib
from functools import partial
from pathlib import Path

import pytest

from dexterm.errors import DextermError
from dexterm.home.ai import AiSettings
from dexterm.home.config import Config
from dexterm.home.documents import check, load
from dexterm.home.strategies import PRESETS, read_strategy
from dexterm.pipeline.definition import Pipeline
from dexterm.pipeline.example import example
from dexterm.pipeline.harnesses.settings import Settings
from dexterm.pipeline.issue import read_issue
from dexterm_fakes.market.tape import read_tape
from dexterm_fakes.ollama.files import BadFile, read_script
from tests.fuzzing import damaged, spoiled, tries
from tests.scripted import A

COUNTS = [80, pytest.param(3_000, marks=pytest.mark.slow)]
LISTS = (
    f'[wallets]\nfollow = "{A}"\navoid = ["{"B" * 40}"]\n[[questions]]\nask = "Is it a cat?"\nyes = ["Tom"]\n'
)
HARNESSES = '[harnesses.mine]\nurl = "http://127.0.0.1:9/v1"\nkey_env = "KEY"\nctx = 4096\n[env]\nA = "b"\n'
DOCUMENTS = {
    "strategy.toml": (read_strategy, (PRESETS / "scalp.toml").read_text() + LISTS),
    "pipeline.toml": (partial(load, Pipeline), example("mixed")),
    "pipelines.toml": (partial(load, Settings), HARNESSES),
    "config.json": (
        partial(load, Config),
        '{"runner": {"max_trade_sol": 0.25, "slots": 2}, "market": {"rpc_url": "wss://node.invalid"}}',
    ),
    "ai.json": (
        partial(load, AiSettings),
        '{"model": "qwen3:8b", "host": "box:8080", "ctx": 8192, "surfaces": {"analyst": "claude"}}',
    ),
    "issue.json": (read_issue, '{"number": 7, "title": "It is slow", "body": "Very."}'),
    "issue.md": (read_issue, "# BUG-7: It is slow\n===\n\nVery.\n"),
}


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("count", COUNTS)
def test_what_is_taken_can_be_stored_and_read_back(tmp_path, name, count):
    read, text = DOCUMENTS[name]
    parse = {".toml": tomllib.loads, ".json": json.loads}.get(Path(name).suffix)
    values = parse and parse(text)
    for chance, attempt in tries(count, DextermError, salt=name):
        if values and chance.random() < 0.6:
            (path := tmp_path / "spoiled.json").write_text(json.dumps(spoiled(chance, values)))
        else:
            (path := tmp_path / name).write_bytes(damaged(chance, text.encode()))
        with attempt:
            found = read(path)
            assert found.model_validate_json(found.model_dump_json(exclude_unset=True)) == found


def test_a_step_that_follows_a_blank_is_refused():
    with pytest.raises(DextermError, match='step "a" names ""'):
        check(Pipeline, {"steps": [{"id": "a", "type": "shell", "command": "true", "after": [""]}]}, "It")


@pytest.mark.parametrize("count", COUNTS)
def test_the_fake_ollamas_script(tmp_path, count):
    reply = {
        "text": "Goodbye",
        "fault": {"kind": "cut", "at": 4},
        "tool_calls": [{"name": "a", "arguments": {}}],
    }
    script = {"models": [{"name": "qwen3:8b"}], "replies": ["Hello", reply], "embeddings": [[0.6, 0.8]]}
    for chance, attempt in tries(count // 4, BadFile):
        data = json.dumps(spoiled(chance, script)).encode()
        (tmp_path / "script.json").write_bytes(damaged(chance, data) if chance.random() < 0.3 else data)
        with attempt:
            assert all(isinstance(each.text, str) for each in read_script(tmp_path / "script.json").replies)


@pytest.mark.parametrize("count", COUNTS)
def test_the_fake_markets_tape(tmp_path, count):
    lines = [{"format": "dexterm.tape/1"}, {"kind": "trade", "t": 1, "mint": A, "sol": 30, "tokens": 1_073}]
    for chance, attempt in tries(count, BadFile):
        data = "\n".join(
            json.dumps(spoiled(chance, line) if chance.random() < 0.5 else line) for line in lines
        )
        (tmp_path / "m.tape").write_bytes(
            damaged(chance, data.encode()) if chance.random() < 0.3 else data.encode()
        )
        with attempt:
            assert all(line["sol"] > 0 and line["tokens"] > 0 for line in read_tape(tmp_path / "m.tape"))
