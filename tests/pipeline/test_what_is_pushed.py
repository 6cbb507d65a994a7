"""What is pushed is the commit that was tested, reviewed and approved."""

import os
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.pipeline.example import AIDER_ANSWERS, BREAK, COMPILES, FIX
from tests.pipeline.project import FIXED, agent, approval, git, shell

pytestmark = pytest.mark.lengthy  # each runs git dozens of times

FROM_THE_FIRST_RELEASE = pytest.mark.parametrize("example", ["0.1.0"], indirect=True)
EACH_RELEASE = pytest.mark.parametrize(
    "example", ["now", pytest.param("0.1.0", marks=pytest.mark.slow)], indirect=True
)
COMMIT = "git -c user.name=A -c user.email=a@example.invalid commit -q"
PUSH = shell("push", "git push -q origin {{run.branch}}")
WORK = shell("work", f"{FIX}; {COMMIT} -am Fix")

HOOK = """
import sys
from importlib.util import spec_from_file_location
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {!r}) if name == "sums" else None
sys.meta_path.append(Finder)
"""


def branches(remote):
    """Those besides main."""
    return [name for name in git(remote, "branch", "--format=%(refname:short)").split() if name != "main"]


@pytest.mark.parametrize(
    ("installed_by", "python"),
    [
        ("path", "{bin}/python"),
        ("import hook", "{bin}/python"),
        ("path", "cd . && CI=1 PYTHONPATH=. {bin}/python"),
        ("import hook", """sh -c 'PYTHONPATH=. python "$@"' script"""),
        ("path", """sh -c 'PYTHONPATH=. {bin}/python "$@"' script"""),
        ("path", "python -I"),
    ],
)
def test_the_tests_import_the_worktree_despite_an_editable_install(
    project, monkeypatch, installed_by, python
):
    (source := project.folder / "src/sums.py").parent.mkdir()
    source.write_text(FIXED)
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-qm", "Add src")
    venv.create(environment := project.folder / ".venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (packages / "dependency.py").touch()
    (packages / "__editable___sums_finder.py").write_text(HOOK.format(str(source)))
    line = source.parent if installed_by == "path" else "import __editable___sums_finder"
    (packages / "sums.pth").write_text(f"{line}\n")

    monkeypatch.setenv("PATH", str(environment / "bin"), prepend=os.pathsep)
    tests = python.format(bin=environment / "bin") + " -c 'import dependency, sums'"
    work = shell("work", "echo 'def add(:' > src/sums.py", once=True)
    run = project.run(shell("tests", tests), work, env={"PYTHONDONTWRITEBYTECODE": 1})
    assert (run.status, list(run.worktree.rglob("*.pyc"))) == ("failed", [])
    if python.endswith(("-I", """{bin}/python "$@"' script""")):  # nothing can turn these, so they are caught
        assert f"imported {source} from your own checkout" in run.failure
    else:
        assert (run.steps, "SyntaxError" in run.output) == (["tests", "work", "tests"], True)


@FROM_THE_FIRST_RELEASE
def test_a_fix_by_hand_after_ctrl_c_is_the_one_that_is_pushed(example, dexterm):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tests = f"touch report.xml; {COMPILES} || {{ sleep 0.02; kill -INT {os.getpid()}; sleep 60; }}"
    with pytest.raises(AssertionError, match="Interrupted"):
        example.start(BREAK, tests=tests)
    run = example.project.latest()
    (run.worktree / "calc.py").write_text("from sums import add\n")
    (run.worktree / "sums.py").write_text(FIXED)

    assert run.then("resume").then("approve", "--resume").status == "passed"
    assert (example.published(run, "sums.py"), run.changed) == (FIXED, ["calc.py", "sums.py"])


@FROM_THE_FIRST_RELEASE
def test_work_on_a_branch_of_the_agents_own_is_pushed(example):
    run = example.start(f"git checkout -qb mine; {FIX}; {COMMIT} -am Fix")
    assert (run.then("approve", "--resume").status, example.published(run)) == ("passed", FIXED)


def test_a_branch_that_lacks_the_runs_commits_is_a_clear_failure(project):
    run = project.run(WORK, shell("away", "git checkout -q --detach {{run.baseCommit}}"), PUSH)
    assert (run.status, f"switch {run.branch}" in run.failure) == ("failed", True)
    assert run.committed("calc.py") == FIXED


@FROM_THE_FIRST_RELEASE
def test_a_commit_after_the_approval_is_tested_reviewed_and_approved_again(example):
    run = example.start(FIX).then("approve")
    (run.worktree / "calc.py").write_text(FIXED + "late = 1\n")
    git(run.worktree, "commit", "-qam", "One more thing")

    assert (run.then("resume").status, example.published(run)) == ("waiting", None)
    assert run.steps[-5:] == ["approval", "tests", "diff", "review", "approval"]
    assert "+late = 1" in example.reviews[-1]
    run.then("approve", "--resume")
    assert example.published(run) == FIXED + "late = 1\n"
    assert example.project.dexterm("replay", run.tape).code == 0


def test_an_approval_is_only_of_the_commit_that_was_shown(project, dexterm):
    run = project.run(WORK, approval(), shell("last", "true"))
    (run.worktree / "notes.md").write_text("new")
    refused = dexterm("pipeline", "approve", run.id, "--resume")
    assert (refused.code, "nothing was approved" in refused.err) == (1, True)
    assert (run.then("resume").status, run.steps) == ("waiting", ["work", "gate", "gate"])


def test_a_step_cannot_push_a_commit_of_its_own_past_the_tests(project):
    remote = project.add_remote()
    sneaky = shell("push", f"{BREAK}; {COMMIT} -am Late; git push -q origin HEAD")
    run = project.run(WORK, shell("tests", COMPILES), sneaky)
    assert (run.status, "refused the push" in run.output, branches(remote)) == ("failed", True, [])


def test_the_users_own_hooks_still_run_and_other_repositories_are_left_alone(project, tmp_path_factory):
    remote, other = project.add_remote(), tmp_path_factory.mktemp("other")
    (project.folder / ".git/hooks").mkdir()
    for name in ("pre-commit", "pre-push"):
        (hook := project.folder / ".git/hooks" / name).write_text(f"#!/bin/sh\necho {name} $1 $(cut -c1-4)\n")
        hook.chmod(0o755)
    elsewhere = f"cd {other}; git init -q; {COMMIT} --allow-empty -m x; git push -q {remote} HEAD:refs/x/y"
    run = project.run(WORK, shell("tests", elsewhere), PUSH)
    assert [each["output"] for each in run.attempts] == ["pre-commit", "", "pre-push origin refs"]


@FROM_THE_FIRST_RELEASE
def test_a_loop_that_undoes_the_change_pushes_nothing(example):
    run = example.start(BREAK, "git checkout -q main calc.py")
    assert (run.status, "same as its base" in run.failure, example.published(run)) == ("failed", True, None)


@pytest.mark.parametrize("gate", [[], [approval()]])
def test_a_change_that_is_undone_later_is_neither_approved_nor_pushed(project, gate):
    remote = project.add_remote()
    run = project.run(WORK, shell("undo", "git checkout -q main calc.py"), *gate, PUSH)
    assert (run.status, "its base" in run.failure + run.output, branches(remote)) == ("failed", True, [])


@FROM_THE_FIRST_RELEASE
def test_a_base_with_unpushed_commits_is_refused_before_any_model_is_asked(example):
    git(example.project.folder, "commit", "-qm", "Private", "--allow-empty")
    with pytest.raises(AssertionError, match="main has a commit that no remote has"):
        example.start(FIX)
    assert example.ollama.requests == []

    run = example.start(FIX, flags=["--base", "origin/main"]).then("approve", "--resume")
    assert git(example.remote, "log", "--format=%s", run.branch) == "BUG-7: add() subtracts\nStart"
    assert "--base=main" in example.gh.argv


def test_a_push_from_within_a_script_publishes_no_unpushed_base_either(project):
    remote = project.add_remote(empty=True)
    git(project.folder, "push", "-q", remote, "main")  # by address, which leaves no remote-tracking branch
    git(project.folder, "commit", "-qm", "Private", "--allow-empty")
    run = project.run(WORK, shell("ship", "verb=push; git $verb -q origin HEAD"))
    assert (run.status, "commits that no remote has (1)" in run.output) == ("failed", True)
    git(project.folder, "push", "-q", remote, "main")
    assert run.then("resume").status == "passed"


@pytest.mark.parametrize("pushed_elsewhere", [False, True])
def test_a_run_never_gives_an_empty_remote_the_whole_history(project, pushed_elsewhere):
    remote = project.add_remote(empty=True)
    if pushed_elsewhere:
        git(project.folder, "update-ref", "refs/remotes/private/main", "main")
    run = project.run(WORK, PUSH)
    assert (run.status, "whole history" in run.output, git(remote, "branch")) == ("failed", True, "")
    git(project.folder, "push", "-q", "origin", "main")
    assert (run.then("resume").status, branches(remote)) == ("passed", [run.branch])


def test_a_read_only_step_that_says_nothing_has_failed(project, claude_shim):
    claude_shim.script(" \n")
    run = project.run(agent("claude", read_only=True))
    assert (run.status, "its answer is empty" in run.failure) == ("failed", True)


@EACH_RELEASE
def test_a_502_from_gh_fails_the_step_so_that_it_can_be_resumed(example, tmp_path_factory):
    (down := tmp_path_factory.mktemp("github") / "down").touch()
    example.gh.becomes(f"test -e {down} && {{ echo 'HTTP 502: Bad Gateway' >&2; exit 1; }}; true")
    run = example.start(FIX).then("approve", "--resume")
    assert (run.status, "HTTP 502" in run.failure) == ("failed", True)
    down.unlink()
    assert (run.then("resume").status, example.gh.argv[:2]) == ("passed", ["pr", "create"])


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        pytest.param("--body-file=-", "--body-file=- --draft", "passed", marks=pytest.mark.slow),
        ("\nfi", "\nfi; :", "failed"),
    ],
)
@FROM_THE_FIRST_RELEASE
def test_an_edited_copy_of_the_old_script_is_as_safe(example, old, new, status):
    example.project.file.write_text(example.project.file.read_text().replace(old, new))
    if status == "failed":
        example.gh.becomes("exit 1")
    assert example.start(FIX).then("approve", "--resume").status == status
    assert ("--draft" in example.gh.argv) == (status == "passed")


@FROM_THE_FIRST_RELEASE
def test_the_old_script_may_be_marked_as_no_test(example, dexterm):
    file = example.project.file
    file.write_text(file.read_text().replace('id = "pull-request"', 'id = "pull-request"\ntest = false'))
    assert dexterm("pipeline", "check", file, "--json").json["steps"][-1]["type"] == "publish"


@pytest.mark.parametrize(("owner", "head"), [("Me", "dexterm/"), ("them", "me:dexterm/")])
def test_gh_is_told_whose_fork_holds_the_branch(project, install, owner, head):
    remote, gh = project.add_remote(), install("gh", f"echo {owner}")
    git(project.folder, "remote", "set-url", "origin", "git@github.test:me/calc.git")
    git(project.folder, "remote", "set-url", "--push", "origin", remote)
    run = project.run(WORK, {"id": "publish", "type": "publish"})
    assert gh.argv[:4] == ["pr", "create", "--base=main", f"--head={head}{run.id}"]


def test_a_logged_out_gh_is_said_and_is_no_failure(project, install):
    project.add_remote(), install("gh", "exit 4")
    run = project.run(WORK, {"id": "publish", "type": "publish"})
    assert (run.status, run.output.endswith("gh is logged out.")) == ("passed", True)


def test_edits_by_hand_are_in_git_before_a_coder_can_overwrite_them(project, ollama, install):
    install("aider", f"grep -q mine calc.py || exit 1; {FIX}; {AIDER_ANSWERS}")
    run = project.run(agent("aider"))
    (run.worktree / "calc.py").write_text("mine\n")
    assert (run.then("resume").status, run.committed("calc.py")) == ("passed", FIXED)
    assert git(project.folder, "show", f"{run.branch}~:calc.py") == "mine"


def test_the_tests_cannot_pass_thanks_to_a_coders_file_that_git_ignores(project, ollama, install):
    (project.folder / ".gitignore").write_text("lib/\n.cache\n")
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-qm", "Ignore lib")
    install("aider", f"sleep 0.02; {FIX}; touch .cache lib/sums.py; {AIDER_ANSWERS}")
    run = project.run(agent("aider"), shell("tests", "cat lib/sums.py"), setup="mkdir lib; touch lib/built")
    assert (run.status, "it wrote lib/sums.py, which git ignores" in run.failure) == ("failed", True)
    git(run.worktree, "add", "-f", "lib/sums.py")
    assert (run.then("resume", "--from", "tests").status, run.changed) == (
        "passed",
        ["calc.py", "lib/sums.py"],
    )


def test_tests_that_mend_the_code_have_not_passed_the_commit(project):
    run = project.run(shell("work", BREAK), shell("tests", f"{FIX}; {COMPILES}"))
    assert (run.status, "calc.py changed while it ran" in run.failure) == ("failed", True)
    assert (run.then("resume").status, run.committed("calc.py")) == ("passed", FIXED)


def test_what_failing_tests_did_to_a_tracked_file_is_kept_off_the_branch(project):
    run = project.run(shell("tests", "echo output > calc.py; false"))
    [ref] = git(project.folder, "for-each-ref", "--format=%(refname)", "refs/dexterm").split()
    assert (git(project.folder, "show", f"{ref}:calc.py"), ref in run.output) == ("output", True)
    assert git(run.worktree, "status", "--porcelain") == ""


def test_a_commit_made_while_the_tests_run_has_them_run_again(project):
    run = project.run(shell("tests", f"grep -q + calc.py || {{ {FIX}; {COMMIT} -am Meanwhile; }}"))
    assert (run.status, run.steps) == ("passed", ["tests", "tests"])


def test_running_the_tests_by_hand_changes_no_commit(project):
    tests = f"date +%N > report; {COMPILES}"
    run = project.run(WORK, shell("tests", tests, env={"PYTHONDONTWRITEBYTECODE": 1}), approval())
    subprocess.run(tests, shell=True, cwd=run.worktree, check=True, capture_output=True)
    assert (run.then("approve").status, run.changed) == ("passed", ["calc.py"])


def test_bytecode_of_the_last_commit_is_not_what_is_tested(project):
    same_time = "touch -t 202001010000 calc.py"
    run = project.run(
        shell("tests", f"{same_time}; {COMPILES.replace(' -S ', ' ')}"),
        shell("work", "sed -i.old 's/a - b/a - (/' calc.py", once=True),
    )
    assert (run.status, "SyntaxError" in run.output) == ("failed", True)


def test_a_file_that_a_person_adds_during_the_review_is_tested_and_reviewed(example, home):
    def judge(_):
        [worktree] = home.glob("pipelines/worktrees/*")
        if len(example.reviews) == 1:
            (worktree / "extra.py").write_text("extra = 1\n")
        return "VERDICT: APPROVE"

    example.judge = judge
    run = example.start(FIX)
    assert (run.steps[-7:], "+extra = 1" in example.reviews[-1]) == (
        ["tests", "diff", "review"] * 2 + ["approval"],
        True,
    )


def test_a_pipeline_may_promote_its_base_but_not_push_an_empty_branch(project):
    remote = project.add_remote()
    run = project.run(shell("promote", "git push -q origin HEAD:refs/heads/stable"), PUSH)
    assert (run.steps, run.status, branches(remote)) == (["promote", "push"], "failed", ["stable"])


def test_a_later_coder_has_the_tests_run_again_unless_they_run_once(project, ollama, install):
    install("aider", f"echo '# more' >> calc.py; {AIDER_ANSWERS}")
    steps = (shell("red", "true", once=True), shell("lint", "true"), agent("aider", id="more"))
    assert project.run(agent("aider"), *steps).steps == ["ask", "red", "lint", "more", "lint"]


def test_steps_that_never_agree_on_a_commit_are_stopped(project, monkeypatch):
    monkeypatch.setattr("dexterm.pipeline.runner.MAX_RESTLESS", 1)
    run = project.run(*(shell(name, f"echo {name} >> calc.py") for name in "abc"))
    assert (run.status, "once = true" in run.failure) == ("failed", True)


def test_ctrl_c_exits_130_and_leaves_no_secret_on_disk(project, home, tmp_path_factory):
    os.mkfifo(up := tmp_path_factory.mktemp("signals") / "up")
    file = project.write(shell("a", f"echo $MY_TOKEN; echo > {up}; sleep 60", pass_env="MY_TOKEN"))
    command = [sys.executable, "-m", "dexterm", "pipeline", "run", file, "--title", "x"]
    env = os.environ | {"MY_TOKEN": "private-0123456789"}
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        up.read_text()
        process.send_signal(signal.SIGINT)
        assert b"dexterm pipeline resume" in process.stderr.read()
    [log] = home.glob("pipelines/runs/*/logs/*")
    assert (process.returncode, log.read_text()) == (130, "[hidden: MY_TOKEN]\n")
