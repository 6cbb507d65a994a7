"""What a developer does in a run's worktree: rebasing, amending, new files and submodules."""

import pytest

from tests.pipeline.example import COMPILES, FIX
from tests.pipeline.project import FIXED, approval, git, make_repository, shell

pytestmark = pytest.mark.lengthy  # each runs git dozens of times

WORK = shell("work", FIX)
PUBLISH = {"id": "publish", "type": "publish"}


@pytest.fixture
def remote(project, install):
    install("gh", "exit 4")
    return project.add_remote()


def move_main(project):
    (project.folder / "theirs.txt").write_text("theirs\n")
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-qm", "Theirs")


@pytest.mark.parametrize("update", ["rebase", "merge"])
def test_the_base_follows_a_rebase_or_a_merge(project, dexterm, update):
    run = project.run(WORK, shell("diff", "git diff --name-only {{run.baseCommit}} HEAD"), approval())
    move_main(project)
    git(run.worktree, update, "-q", "main")
    shown = dexterm("pipeline", "resume", run.id).out
    assert ("1 file changed" in shown, "heirs" in shown) == (True, False)
    assert run.attempts[-2]["output"] == "calc.py"


def test_the_bases_own_commits_do_not_pass_for_the_work(project, remote):
    run = project.run(WORK, approval(), PUBLISH)
    move_main(project)
    git(project.folder, "push", "-q")
    git(run.worktree, "reset", "-q", "--hard", "main")
    run = run.then("resume").then("approve", "--resume")
    assert (run.status, "nothing to publish" in run.failure) == ("failed", True)


def test_an_amended_commit_replaces_the_pushed_one_but_never_a_colleagues(project, dexterm, remote):
    run = project.run(WORK, shell("tests", "true"), PUBLISH)
    assert run.then("resume").code == 0
    git(run.worktree, "commit", "-q", "--amend", "-m", "Better")
    refused = dexterm("pipeline", "resume", run.id)
    assert (refused.code, f"{run.id} --from tests" in refused.err) == (1, True)
    assert run.then("resume", "--from", "tests").status == "passed"
    assert git(remote, "log", "--format=%s", run.branch) == "Better\nStart"

    theirs = git(remote, "commit-tree", "-p", run.branch, "-m", "Theirs", f"{run.branch}^{{tree}}")
    git(remote, "update-ref", f"refs/heads/{run.branch}", theirs)
    git(project.folder, "fetch", "-q")
    git(run.worktree, "commit", "-q", "--amend", "-m", "Best")
    assert run.then("resume", "--from", "tests").status == "failed"
    assert git(remote, "rev-parse", run.branch) == theirs


@pytest.mark.parametrize("ending", ["true", "false"])
def test_source_that_appears_during_the_tests_is_committed_before_they_pass(project, ending):
    tests = shell("tests", f"[ -e sums.py ] || {{ touch sums.py report.xml; {ending}; }}")
    run = project.run(tests, setup="cp {{run.checkout}}/calc.py _version.py")
    assert (run.status, run.then("resume").status, run.changed) == ("failed", "passed", ["sums.py"])


def test_source_that_a_step_generates_is_committed(project):
    run = project.run(shell("generate", "mkdir build; touch schema.py build/schema.py"))
    assert run.changed == ["schema.py"]


def test_a_submodules_commit_is_neither_named_in_a_push_nor_cleaned_away_until_it_is_pushed(
    project, dexterm, remote, tmp_path_factory
):
    make_repository(library := tmp_path_factory.mktemp("library"))
    git(project.folder, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git(project.folder, "commit", "-qm", "Add a library")
    git(project.folder, "push", "-q")
    commit = "git -c user.name=A -c user.email=a@example.invalid commit -qam Fix"
    run = project.run(shell("work", f"cd lib; {FIX}; {commit}"), PUBLISH)
    assert (run.status, "lib" in run.failure, git(remote, "branch", "-l", run.branch)) == ("failed", True, "")
    assert "unpushed commits" in dexterm("pipeline", "clean", run.id).err

    git(run.worktree / "lib", "push", "-q", "origin", "HEAD:refs/heads/fix")
    assert (git(library, "show", "fix:calc.py") + "\n", run.then("resume").status) == (FIXED, "passed")
    (notes := run.worktree / "lib/notes.md").touch()
    assert (dexterm("pipeline", "clean").code, notes.exists()) == (1, True)
    notes.unlink()
    assert (dexterm("pipeline", "clean").code, run.worktree.exists()) == (0, False)


def test_a_fork_is_not_sent_the_bases_private_commits(project):
    fork = project.add_remote()
    git(project.folder, "update-ref", "refs/remotes/upstream/main", "main")
    move_main(project)
    run = project.run(WORK, shell("ship", "verb=push; git $verb -q origin HEAD"))
    assert ("no remote has (1)" in run.output, git(fork, "branch")) == (True, "main")


def test_an_approval_says_when_the_whole_history_is_new_to_the_remote(project):
    project.add_remote(empty=True)
    assert "it has a commit that no remote has" in project.run(WORK, approval(), PUBLISH).log


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("false 2>&1 | tee log | tail -3", "failed"),
        ("false | cat || exit 1", "failed"),
        ("! { echo FAILED; false; } | cat | grep FAILED", "failed"),
        ("yes | grep -q y", "passed"),
    ],
)
def test_a_pipe_into_a_filter_does_not_hide_failing_tests(project, command, status):
    assert project.run(shell("tests", command)).status == status


def test_a_step_can_say_whether_it_is_a_test(project):
    steps = (shell("format", f"{FIX} # src tests", test=False), shell("verify", COMPILES, test=True))
    assert [step["test"] for step in project.check(*steps).json["steps"]] == [False, True]
    run = project.run(*steps, approval())
    assert (run.changed, "verify passed on" in run.log) == (["calc.py"], True)
