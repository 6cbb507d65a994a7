"""Input past a stated limit is refused by that limit's name."""

import gzip
import json

import pytest

from dexterm.core.prompts import Briefing
from dexterm.engines.engine import EngineError
from tests.engines.sessions import ollama_session

HEADER = b'{"format":"dexterm.tape/1","holds":"market"}\n'
COLUMNS = b"time,mint,market_cap_sol\n"
ROW = b"1750000000,So11111111111111111111111111111111111111112,50\n"


def refusal(dexterm, *words):
    outcome = dexterm(*words)
    assert outcome.code == 1
    return " ".join((outcome.out + outcome.err).split())


def bomb(path, start, piece):
    """Four gigabytes, once unpacked."""
    path.write_bytes(gzip.compress(start) + gzip.compress(piece * (2**24 // len(piece))) * 256)
    return path


@pytest.mark.parametrize(
    ("start", "piece", "said"),
    [
        (HEADER, b"\n", "follows 1,000 blank lines"),
        (HEADER, b'{"kind":"tick",%b"t":1}\n' % (b" " * 200), "over 100 times its size"),
        (HEADER, b"a", "over 1,048,576 bytes"),
        (b'{"format":"dexterm.tape/1","about":"', b"a", "over 100 times its size"),
    ],
    ids=["blank lines", "valid lines", "one line", "the header"],
)
def test_a_tape_that_is_a_gzip_bomb_is_refused(dexterm, tmp_path, start, piece, said):
    assert said in refusal(dexterm, "tape", "verify", bomb(tmp_path / "bomb.tape.gz", start, piece))


def test_blank_lines_are_limited_only_in_a_row(dexterm, tmp_path):
    (tmp_path / "spaced.tape").write_bytes(HEADER + b'{"kind":"tick","t":1}\n\n' * 1_500)
    [found] = dexterm("tape", "verify", tmp_path / "spaced.tape", "--json").json["tapes"]
    assert found["condition"] == "cut"


def test_a_huge_header_is_refused_before_it_is_built(dexterm, tmp_path, monkeypatch):
    (path := tmp_path / "huge.tape").write_text(
        json.dumps({"format": "dexterm.tape/1", "strategy": {"a": [{}] * 300_000}}) + "\n"
    )
    assert "strategy and caps are over 1,048,576 bytes" in refusal(dexterm, "tape", "verify", path)
    monkeypatch.setattr("dexterm.tape.read.MAX_HEADER_BYTES", 2**20)
    assert "is over 1 MiB" in refusal(dexterm, "tape", "verify", path)


def test_trades_that_are_a_gzip_bomb_are_refused(dexterm, tmp_path):
    path = bomb(tmp_path / "bomb.csv.gz", COLUMNS, ROW)
    assert "over 100 times its size" in refusal(dexterm, "tape", "import", path, "--out", tmp_path / "out")


@pytest.mark.parametrize("ending", [b"\n", b"\r"])
def test_a_long_file_with_no_header_is_refused_from_its_first_lines(dexterm, tmp_path, ending):
    (path := tmp_path / "long.csv").write_bytes(b"no header" + ending * 3_000_001)
    assert "has no column for time" in refusal(dexterm, "tape", "import", path, "--out", tmp_path / "out")


@pytest.mark.parametrize(
    "text",
    [
        "a." * 200_000 + "a = 1",
        "[" + '"a" . ' * 100_000 + "a]",
        "a = {b = 1, " + "'a'." * 200_000 + "a = 1}",
        "a = " + "[" * 500_000,
        "a = " + "[" * 32 + "]" * 32,
    ],
    ids=["key", "table", "inline table", "arrays", "just past"],
)
@pytest.mark.parametrize("kind", ["strategy", "pipeline"])
def test_deep_toml_is_refused(dexterm, tmp_path, kind, text):
    (path := tmp_path / "deep.toml").write_text(text)
    assert "nested over 32 levels" in refusal(dexterm, kind, "check", path)


@pytest.mark.parametrize(
    ("text", "said"),
    [("[" * 500_000, "nested over 32 levels"), (" " * 1_000_001, "over 1,000,000 bytes")],
    ids=["deep", "large"],
)
def test_ai_json_has_the_same_limits(dexterm, home, text, said):
    home.mkdir()
    (home / "ai.json").write_text(text)
    assert said in refusal(dexterm, "ai", "restrictions")


def test_an_endless_issue_is_refused(dexterm, tmp_path):
    (path := tmp_path / "one.toml").write_text('[[steps]]\nid = "a"\ntype = "shell"\ncommand = "true"')
    assert "over 1,000,000 bytes" in refusal(dexterm, "pipeline", "run", path, "--issue", "/dev/zero")


@pytest.mark.lengthy
async def test_a_local_models_endless_reply_is_an_error(fake_ollama, monkeypatch):
    monkeypatch.setattr(
        "dexterm.engines.local_session.REPLY_TOKENS", -1
    )  # as if the server ignored the budget
    fake_ollama.script("x" * 100_001)
    async with ollama_session(Briefing("Rules."), "fake-tools", fake_ollama.url) as session:
        with pytest.raises(EngineError, match="over 100,000 characters"):
            await session.ask("candidate", "card")
