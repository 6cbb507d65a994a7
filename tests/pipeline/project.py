"""A small git project with a bug in it, and `dexterm pipeline` run there."""

import subprocess
import sys
from pathlib import Path

import tomlkit

BUGGY = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TEST_COMMAND = f"{sys.executable} -S -c 'from calc import add; assert add(2, 3) == 5, f\"got {{add(2, 3)}}\"'"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    env = {"PATH": "/usr/bin:/bin"}
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True, env=env).strip()


def make_repository(folder):
    git(folder, "init", "-q", "--template=", "-b", "main")
    (folder / "calc.py").write_text(BUGGY)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")


def shell(step_id, command, **more):
    return {"id": step_id, "type": "shell", "command": command, **more}


def agent(harness, prompt="Fix calc.py", **more):
    return {"id": "ask", "type": "agent", "harness": harness, "prompt": prompt, **more}


def approval(**more):
    return {"id": "gate", "type": "approval", **more}


class Project:
    def __init__(self, dexterm, folder):
        self.dexterm, self.folder = dexterm, folder
        self.file = folder.parent / f"{folder.name}-pipeline.toml"

    def write(self, *steps, **top):
        self.file.write_text(tomlkit.dumps({**top, "steps": list(steps)}), encoding="utf-8")
        return self.file

    def check(self, *steps, **top):
        return self.dexterm("pipeline", "check", self.write(*steps, **top), "--json")

    def run(self, *steps, description="", **top):
        return self.start(self.write(*steps, **top), f"--description={description}")

    def start(self, file, *flags):
        task = ("--key", "BUG-7", "--title", "add() subtracts")
        return Result(self, self.dexterm("pipeline", "run", file, *task, *flags, "--json"))

    def latest(self):
        listed = self.dexterm("pipeline", "runs", "--json")
        return Result(self, listed, listed.json[-1])

    def add_remote(self, *, empty=False):
        remote = self.folder.parent / f"{self.folder.name}-remote.git"
        git(self.folder, "init", "-q", "--bare", "--template=", remote)
        git(self.folder, "remote", "add", "origin", remote)
        if not empty:
            git(self.folder, "push", "-qu", "origin", "main")
        return remote


class Result:
    """A run, as a command that printed `--json` left it."""

    def __init__(self, project, outcome, summary=None):
        assert outcome.out, outcome.err
        self._project, self.code, summary = project, outcome.code, summary or outcome.json
        self.id, self.status, self.usage, self.branch = (
            summary[k] for k in ("id", "status", "usage", "branch")
        )
        self.commit = summary["commit"]
        self.worktree, self.tape = Path(summary["worktree"]), Path(summary["tape"])

    def then(self, command, *flags):
        return Result(self._project, self._project.dexterm("pipeline", command, self.id, *flags, "--json"))

    @property
    def attempts(self):
        return self._project.dexterm("pipeline", "logs", self.id, "--json").json

    @property
    def steps(self):
        return [attempt["step"] for attempt in self.attempts]

    @property
    def output(self):
        return self.attempts[-1]["output"]

    @property
    def failure(self):
        return self.attempts[-1]["failure"]

    @property
    def log(self):
        return self._project.dexterm("pipeline", "logs", self.id).out

    def committed(self, name):
        return git(self._project.folder, "show", f"{self.branch}:{name}") + "\n"

    @property
    def changed(self):
        return git(self._project.folder, "diff", "--name-only", "main", self.branch).split()
