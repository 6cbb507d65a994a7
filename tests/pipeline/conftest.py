import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.pipeline.example import Example
from tests.pipeline.project import Project, make_repository


@pytest.fixture(scope="session")
def _repository(tmp_path_factory):
    make_repository(folder := tmp_path_factory.mktemp("repository"))
    return folder


async def _run_unwatched(command, env):
    """A run starts git dozens of times, and minding each child costs more than git's own work.

    The tests that start dexterm as a process run git as it really does.
    """
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True)  # noqa: ASYNC221
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def project(dexterm, tmp_path, _repository, monkeypatch):
    monkeypatch.setattr("dexterm.pipeline.git.run_to_end", _run_unwatched)
    shutil.copytree(_repository, tmp_path, dirs_exist_ok=True)
    return Project(dexterm, tmp_path)


@pytest.fixture
def ollama(fake_ollama, home):
    """The fake, chosen as the local engine."""
    home.mkdir(exist_ok=True)
    (home / "ai.json").write_text(f'{{"host": "{fake_ollama.url}", "model": "fake-tools"}}')
    return fake_ollama


class Program:
    """A shell script under a real program's name. It keeps what it was given on its last start."""

    def __init__(self, folder, name, script):
        self._kept = folder / f"{name}.kept"
        self._kept.mkdir(exist_ok=True)
        self._path = folder / name
        self.becomes(script)

    def becomes(self, script):
        self._path.write_text(
            f"#!/bin/sh\ncd {self._kept}; printf '%s\\0' \"$@\" > argv; env > env; cat > stdin\n"
            'for word; do case "${word#*=}" in /*.md|/*.yml|/*.json) cp "${word#*=}" .;; esac; done\n'
            f'cd "$OLDPWD"\n{script}\n'
        )
        self._path.chmod(0o755)

    @property
    def started(self):
        return (self._kept / "argv").exists()

    @property
    def argv(self):
        return self.file("argv").split("\0")[:-1]

    @property
    def env(self):
        return dict(line.partition("=")[::2] for line in self.file("env").splitlines())

    def file(self, name):
        return Path(self._kept, name).read_text()


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return lambda name, script="": Program(folder, name, script)


@pytest.fixture
def example(project, ollama, install, request):
    """As `pipeline new` writes it now or, given that parameter, as 0.1.0 did."""
    return Example(project, ollama, install, getattr(request, "param", "now"))
