"""Whatever a coder and a person do, and in whatever order, only a commit that passed everything is pushed.

The witnesses are apart from the tape: the steps note what they saw, and the remote notes what it was sent.
"""

import os
import random
import signal
import subprocess

import pytest

from tests.pipeline.example import AIDER_ANSWERS
from tests.pipeline.project import agent, approval, git, shell

# The commit, and the files that are really there, test output aside.
SEEN = "echo $(git rev-parse HEAD) $(cat *.py | cksum)"
CODERS = (
    "echo good $$ > calc.py",
    "echo good $$ > calc.py",
    "echo bad $$ > calc.py",
    "git checkout -qb side-$$; echo good $$ > calc.py",
    "echo half $$ > calc.py; exit 1",
    "git checkout -q main calc.py",
)
RESUMES = ([], [], [], ["--from", "ask"], ["--from", "review"], ["--from", "push"])


class Sequence:
    def __init__(self, project, install, notes, seed):
        self.project, self.notes, self.random = project, notes, random.Random(seed)
        self.approved, self.typed = set(), []
        self.remote = project.add_remote()
        (self.remote / "hooks").mkdir()
        (hook := self.remote / "hooks/update").write_text(f"#!/bin/sh\necho $3 >> {notes}/pushed\n")
        hook.chmod(0o755)
        stop = f"! rm {notes}/interrupt 2>/dev/null || {{ kill -INT {os.getpid()}; sleep 60; }}"
        install("aider", f". {notes}/coder; {stop}; {AIDER_ANSWERS}")
        (notes / "coder").write_text(CODERS[0])
        tests = f"date +%N > report; sleep 0.01; {stop}; grep -q good calc.py; {SEEN} >> {notes}/tested"
        self.run = project.run(
            agent("aider"),
            shell("tests", tests, on_fail="ask", max_loops=1, baseline=False),
            shell("review", f"{SEEN} >> {notes}/reviewed"),
            approval(on_fail="ask"),
            shell("push", "git push -qf origin {{run.branch}}"),
        )

    def command(self, *words):
        (self.notes / "coder").write_text(self.random.choice(CODERS))
        return self.project.dexterm("pipeline", words[0], self.run.id, *words[1:])

    def write(self, name, text):
        """A person may overwrite their own words. Nothing else may, before they are in git."""
        path = self.run.worktree / name
        self.typed = [old for old in self.typed if not path.exists() or old != path.read_text()] + [text]
        path.write_text(text)

    def edit(self):
        text = f"{self.random.choice(['good', 'good', 'bad'])} by hand {self.random.random()}\n"
        self.write(self.random.choice(["calc.py", "calc.py", "extra.py"]), text)
        if self.random.random() < 0.4:
            git(self.run.worktree, "add", "*.py")
            git(self.run.worktree, "commit", "-qm", "By hand")
        self.random.choice([self.approve, self.resume, self.interrupt])()

    def interrupt(self):
        (self.notes / "interrupt").touch()
        self.resume()

    def resume(self):
        self.command("resume", *self.random.choice(RESUMES))

    def approve(self):
        shown = self.project.latest().commit
        if self.command("approve").code == 0:
            self.approved.add(shown)

    def reject(self):
        self.command("reject", "--note", "No.")

    def finish(self):
        """From any state, a good fix and a yes lead to a push."""
        (self.notes / "interrupt").unlink(missing_ok=True)
        self.write("calc.py", "good at last\n")
        self.command("resume", "--from", "tests")
        self.approve()
        assert self.run.then("resume").status == "passed"

    def noted(self, name):
        return (self.notes / name).read_text().splitlines()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 30))])
def test_only_what_passed_everything_is_pushed(project, ollama, install, tmp_path_factory, seed):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sequence = Sequence(project, install, tmp_path_factory.mktemp("notes"), seed)
    moves = [sequence.edit, sequence.approve, sequence.resume, sequence.interrupt, sequence.reject]
    for move in sequence.random.choices(moves, weights=[3, 4, 3, 1, 1], k=12):
        move()
    sequence.finish()

    for commit in sequence.noted("pushed"):
        git(project.folder, "checkout", "-q", "--detach", commit)
        seen = subprocess.check_output(SEEN, shell=True, cwd=project.folder, text=True).strip()
        assert seen in sequence.noted("tested") and seen in sequence.noted("reviewed")
        assert commit in sequence.approved
        assert not (project.folder / "report").exists()
    history = git(project.folder, "log", "--all", "--patch")
    assert [text for text in sequence.typed if text not in history] == []
    assert project.dexterm("replay", sequence.run.tape).code == 0
