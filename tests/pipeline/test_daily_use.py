"""Preparing a worktree, deciding on a change, going back, and tidying up."""

import io
import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dexterm.pipeline.environment import Secrets
from dexterm.pipeline.log import LogWriter
from dexterm.pipeline.review import split
from tests.pipeline.example import BREAK, COMPILES, FIX
from tests.pipeline.project import FIXED, TEST_COMMAND, approval, git, make_repository, shell

pytestmark = pytest.mark.lengthy  # each runs git dozens of times

FROM_THE_FIRST_RELEASE = pytest.mark.parametrize("example", ["0.1.0"], indirect=True)


def test_an_approval_shows_the_change_and_a_note_goes_back_to_the_coder(example, dexterm):
    run = example.start(FIX, "echo '# sums' >> calc.py", tests=f"date > report.txt; {COMPILES}")
    head = git(run.worktree, "rev-parse", "HEAD")
    shown = dexterm("pipeline", "resume", run.id).out
    for fact in (
        f"{head[:7]} BUG-7: add() subtracts",
        "calc.py | 2 +-",
        f"tests passed on {head[:8]}: 1 passed",
    ):
        assert fact in shown
    assert "in no commit: report.txt" in shown
    assert dexterm("pipeline", "diff", run.id).out == git(run.worktree, "diff", "main") + "\n"

    assert run.then("reject", "--note", "Add a comment.", "--resume").status == "waiting"
    assert ("Add a comment." in example.aider.file("message.md"), run.changed) == (True, ["calc.py"])
    assert run.then("reject").status == "rejected"


@FROM_THE_FIRST_RELEASE
def test_a_rejected_run_can_be_sent_back_with_its_note(example):
    run = example.start(FIX, "echo '# sums' >> calc.py").then("reject", "--note", "Add a comment.")
    assert (run.status, run.then("resume", "--from", "implement").status) == ("rejected", "waiting")
    assert "Add a comment." in example.aider.file("message.md")


@FROM_THE_FIRST_RELEASE
def test_a_mistyped_command_and_a_red_base_cost_no_model_call(example):
    run = example.start(FIX, tests="pytset", flags=["--allow-red-base"])
    assert (run.status, run.steps, "pytset" in run.output) == ("failed", ["tests@base"], True)
    assert run.then("resume", "--var", f"test_command={COMPILES} -x").status == "waiting"

    asked = len(example.ollama.requests)
    run = example.project.start(example.project.file, "--var", f"test_command={TEST_COMMAND}")
    assert (run.status, "--allow-red-base" in run.failure) == ("failed", True)
    assert len(example.ollama.requests) == asked
    run.then("resume", "--allow-red-base")
    assert run.steps[:3] == ["tests@base", "tests@base", "triage"]


def test_the_set_up_command_can_be_put_right_and_its_files_are_not_committed(example):
    run = example.start(FIX, tests="cat dependency")
    run = run.then("resume", "--var", "setup_command=touch dependency")
    assert (run.status, run.steps[:4], run.changed) == ("waiting", ["@setup", "tests@base"] * 2, ["calc.py"])


def test_another_test_command_is_run_before_an_approved_commit_is_pushed(example):
    run = example.start(FIX).then("approve").then("resume", "--var", "test_command=echo stricter")
    assert (run.status, run.steps[-4:]) == ("waiting", ["tests", "diff", "review", "approval"])


def test_resume_from_skips_a_coder_but_never_a_check(example, dexterm):
    run = example.start(f"{BREAK}; exit 1")
    (run.worktree / "calc.py").write_text(FIXED)
    assert "edits to calc.py" in dexterm("pipeline", "diff", run.id).err
    assert dexterm("pipeline", "resume", run.id, "--from", "nowhere").code == 2
    assert run.then("resume", "--from", "pull-request").status == "waiting"
    assert run.steps[-5:] == ["implement", "tests", "diff", "review", "approval"]
    assert (run.steps.count("implement"), dexterm("replay", run.tape).code) == (1, 0)


@FROM_THE_FIRST_RELEASE
def test_a_reviewer_reads_every_line_of_a_long_diff_in_parts_that_fit(example):
    example.judge = lambda prompt: "Bad.\nVERDICT: REJECT" if "+poison" in prompt else "VERDICT: APPROVE"
    run = example.start("(echo poison; seq 100000 104000) > data", "seq 100000 104000 > data")
    assert (run.status, run.steps.count("implement")) == ("waiting", 2)
    assert "Bad." in example.aider.file("message.md")
    assert re.findall(r"^\+(\d+)$", "\n".join(example.reviews[1:]), re.M) == [
        str(n) for n in range(100_000, 104_001)
    ]
    assert all("diff --git a/data" in review for review in example.reviews)


@given(st.lists(st.text("ab\n+@ ", max_size=90), max_size=8), st.integers(2, 60))
def test_the_parts_of_a_diff_add_up_to_it(bodies, max_chars):
    diff = "".join(f"{body}\n@@ 1\n" for body in bodies)
    parts = split(diff, max_chars)
    assert ("".join(parts), max(map(len, parts)) <= max_chars) == (diff, True)


@given(st.lists(st.integers(0, 80), max_size=8))
def test_a_secret_is_never_written_however_it_arrives(cuts):
    secrets = Secrets([], {"MY_TOKEN": "clé-0123456789", "MY_KEY": "first line\nsecond line"})
    printed = "a clé-0123456789\nfirst line\nsecond line\nfirst line\ndb://me:pw@host ".encode() + b"\xff"
    hidden = b"a [hidden: MY_TOKEN]\n[hidden: MY_KEY]\nfirst line\ndb://me:[hidden]@host \xff"
    writer, places = LogWriter(log := io.BytesIO(), secrets), [0, *sorted(cuts), None]
    for start, end in pairwise(places):
        writer.write(printed[start:end])
    writer.finish()
    assert log.getvalue() == hidden


def test_a_worktree_gets_its_submodules_and_edits_in_one_are_refused(project, tmp_path_factory):
    make_repository(library := tmp_path_factory.mktemp("library"))
    git(project.folder, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git(project.folder, "commit", "-qm", "Add a library")
    run = project.run(shell("read", "head -c 7 lib/calc.py"), shell("edit", "echo x > lib/calc.py"))
    assert (run.attempts[0]["output"], "The submodule lib has edits" in run.failure) == ("def add", True)
    assert git(project.folder, "status", "--porcelain") == ""


def test_clean_removes_finished_worktrees_and_loses_nothing(project, dexterm, home):
    done, waiting = project.run(shell("work", FIX)), project.run(approval())
    assert dexterm("pipeline", "clean", "--json").json == [{"id": done.id, "kept": None, "ignored": None}]
    assert (done.worktree.exists(), waiting.worktree.exists()) == (False, True)
    assert "+    return a + b" in dexterm("pipeline", "diff", done.id).out

    (waiting.worktree / ".gitignore").write_text(".env\ndata/\nbuilt/\n")
    (waiting.worktree / "clone").mkdir()
    make_repository(waiting.worktree / "clone")
    moved = [".env", "new/.env", "data/survey.csv", "clone/calc.py"]
    for name in (*moved, "new/notes.md", "built/CACHEDIR.TAG"):
        (waiting.worktree / name).parent.mkdir(exist_ok=True)
        (waiting.worktree / name).write_text("by hand")
    [removed] = dexterm("pipeline", "clean", waiting.id, "--json").json
    assert git(project.folder, "diff", "--name-only", "main", removed["kept"]) == ".gitignore\nnew/notes.md"
    assert git(project.folder, "worktree", "list").count("\n") == 0
    assert removed["ignored"] == str(folder := home / "pipelines/runs" / waiting.id / "ignored")
    assert [(folder / name).read_text() for name in moved] == ["by hand"] * 4
    assert not (folder / "built").exists()


def test_clean_keeps_what_a_submodule_ignores_and_a_repository_that_a_step_made(
    project, dexterm, tmp_path_factory
):
    (library := tmp_path_factory.mktemp("library")).joinpath(".gitignore").write_text(".env\n")
    make_repository(library)
    git(project.folder, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git(project.folder, "commit", "-qm", "Add a library")
    run = project.run(shell("work", f"touch lib/.env; git clone -q {library} clone; git add clone"))
    [removed] = dexterm("pipeline", "clean", run.id, "--json").json
    assert all(Path(removed["ignored"], name).exists() for name in ("lib/.env", "clone/.git"))
