import json
import os
import re
import socket
import threading
from contextlib import redirect_stdout, suppress

import pytest

from dexterm.cli.main import run
from dexterm.cli.output.screen import console
from tests.conftest import Outcome


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """PATH holds nothing until `programs("claude")` puts a program there."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def install(*names, script="echo 1.2.3"):
        for name in names:
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    return install


@pytest.fixture
def by_hand(home):
    """Write a settings file as its owner would."""

    def write(name, values):
        home.mkdir(mode=0o700, exist_ok=True)
        (home / name).touch(mode=0o600)
        (home / name).write_text(values if isinstance(values, str) else json.dumps(values))

    return write


@pytest.fixture
def local(fake_ollama, by_hand):
    """The local engine, set up on the fake."""
    by_hand("ai.json", {"engine": "ollama", "host": fake_ollama.url, "model": "fake-tools"})
    return fake_ollama


@pytest.fixture
def silent_url():
    """A port of our own at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def terminal(capsys, monkeypatch):
    """The command line at a pseudo-terminal. Each of `types` is an answer, or is called to give one."""

    def call(*arguments, types=(), ahead=""):
        keyboard, line = os.openpty()
        shown, answers = bytearray(), list(types)

        def person():
            with suppress(OSError):
                while text := os.read(keyboard, 4096):
                    shown.extend(text)
                    if re.search(rb"to go on: (\x1b\[0m)?$", shown):
                        answer = answers.pop(0) if answers else ""
                        os.write(keyboard, f"{answer() if callable(answer) else answer}\n".encode())

        os.write(keyboard, ahead.encode())
        (typist := threading.Thread(target=person)).start()
        console.cache_clear()
        with (
            os.fdopen(line) as stdin,
            os.fdopen(os.dup(line), "w") as stdout,
            redirect_stdout(stdout),
            monkeypatch.context() as patch,
        ):
            patch.setattr("sys.stdin", stdin)
            code = run(list(arguments))
        console.cache_clear()
        typist.join()
        os.close(keyboard)
        return Outcome(code, re.sub(r"\x1b\[[\d;]*m|\r", "", shown.decode()), capsys.readouterr().err)

    return call
