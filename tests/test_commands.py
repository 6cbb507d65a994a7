"""Every command tells the truth when its reader has gone, its disk is full, or Ctrl-C comes early."""

import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from dexterm.cli import scripts
from dexterm.home import append_private

TAPE = Path(__file__).parent.parent / "tapes" / "rug.tape"


@contextmanager
def room_for(size):
    """The system refuses to let a file grow past `size` bytes, as a full disk would."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def spawn(*arguments, **options):
    command = [sys.executable, "-m", "dexterm", *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize(("edit", "code"), [(b"", 0), (b'{"kind":"tick","t":1}\n', 1)])
@pytest.mark.lengthy
def test_a_command_whose_reader_has_gone_exits_by_its_own_outcome(tmp_path, edit, code):
    (tmp_path / "a.tape").write_bytes(TAPE.read_bytes() + edit)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as unread:
        done = spawn("tape", "verify", *[TAPE] * 100, tmp_path / "a.tape", stdout=unread)
    assert (done.returncode, done.stderr) == (code, "")


@pytest.mark.lengthy
def test_output_that_did_not_fit_is_a_failure(tmp_path):
    with (tmp_path / "shown").open("w") as file, room_for(10):
        done = spawn(
            "strategy", "show", "scalp", stdout=file, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        )
    assert (done.returncode, done.stderr.splitlines()[0]) == (
        1,
        "✗ The output was cut short: File too large.",
    )


@pytest.mark.parametrize("script", [scripts.dexterm, scripts.claude_ollama])
@pytest.mark.parametrize("in_a_class", [False, True])
def test_ctrl_c_during_the_imports_exits_130(script, in_a_class, monkeypatch):
    class Field:
        def __set_name__(self, owner, name):
            raise KeyboardInterrupt

    def interrupted(_):
        if in_a_class:
            type("Model", (), {"field": Field()})
        raise KeyboardInterrupt

    monkeypatch.setattr(scripts, "import_module", interrupted)
    with pytest.raises(SystemExit, match="130"):
        script()


@pytest.mark.parametrize(
    "command",
    [
        ("report", TAPE, "--html", "r.html"),
        ("report", TAPE, "--csv", "r.csv"),
        ("pipeline", "new", "local"),
        ("strategy", "new", "mine"),
        ("ai", "ctx", "4096"),
        ("tape", "import", TAPE, "--out", "m.tape"),
    ],
    ids=lambda command: " ".join(map(str, (command[0], command[-1]))),
)
def test_a_full_disk_leaves_every_file_as_it_was(dexterm, tmp_path, home, command, monkeypatch):
    def files():
        return {p: p.read_bytes() for top in (tmp_path, home) for p in top.rglob("*") if p.is_file()}

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert dexterm("ai", "ctx", "8192").code == 0
    before = files()
    with room_for(20):
        refused = dexterm(*command)
    assert (refused.code, "Free some space" in refused.err, files()) == (1, True, before)


def test_a_full_disk_leaves_no_half_line(tmp_path):
    append_private(tmp_path / "lines", b"first\n")
    with room_for(8), pytest.raises(OSError, match="lines"):
        append_private(tmp_path / "lines", b"second\n")
    assert (tmp_path / "lines").read_bytes() == b"first\n"


@pytest.mark.parametrize(
    "content", [TAPE.read_bytes(), b"time,mint\n", b"\x1f\x8b\x08"], ids=["tape", "csv", "gzip"]
)
def test_thoughts_are_not_added_to_a_file_of_another_kind(dexterm, tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    refused = dexterm("ai", "agent", "hi", "--engine", "ollama", "--market", TAPE, "--thoughts", "mine")
    assert (refused.code, "other than an agent's thoughts" in refused.err) == (2, True)
    assert (tmp_path / "mine").read_bytes() == content


@pytest.mark.parametrize("text", ["", "\ufeff\n# to do\n"])
@pytest.mark.parametrize("command", ["show", "check"])
def test_a_file_that_sets_nothing_is_no_strategy(dexterm, tmp_path, text, command):
    (tmp_path / "s.toml").write_text(text)
    refused = dexterm("strategy", command, "s.toml")
    assert (refused.code, "it sets nothing" in refused.err) == (1, True)
