"""Runs: their order, loops, approvals, worktrees and tapes."""

import fcntl
import os
import signal
import stat
import subprocess
import sys

import pytest

from dexterm.cli.output.streams import shield
from dexterm.pipeline import child, runner
from tests.pipeline.project import BUGGY, approval, git, shell


def test_steps_follow_after_and_see_every_name(project, dexterm, tmp_path_factory):
    issue = tmp_path_factory.mktemp("issues") / "issue.md"
    issue.write_text("# BUG-9: It's $(broken)\n\nVery.")
    names = "{{issue.key}} '{{issue.title}}' {{issue.description}} {{run.baseBranch}} {{vars.n}} {{vars.m}}"
    file = project.write(
        shell("last", f"printf '%s|' {names} {{{{steps.first.output}}}}", after="first"),
        shell("first", "echo one"),
        vars={"n": 3, "m": "old"},
    )
    run = dexterm("pipeline", "run", file, "--issue", issue, "--var", "m=a=b", "--json")
    attempts = dexterm("pipeline", "logs", run.json["id"], "--json").json
    assert (run.code, [each["step"] for each in attempts]) == (0, ["first", "last"])
    assert attempts[1]["output"] == "BUG-9|It's $(broken)|Very.|main|3|a=b|one|"


def test_the_users_uncommitted_work_is_never_touched(project, monkeypatch):
    (project.folder / "calc.py").write_text("staged\n")
    git(project.folder, "add", "calc.py")
    (project.folder / "calc.py").write_text("unstaged\n")
    (project.folder / "new.py").write_text("untracked\n")
    monkeypatch.setenv("GIT_DIR", str(project.folder / ".git"))  # as in a git hook
    run = project.run(
        shell("work", "cat *.py; git clean -fdq; git rm -qf calc.py; git branch --show-current")
    )
    assert run.output == BUGGY + run.branch
    assert git(project.folder, "status", "--porcelain", "--branch") == "## main\nMM calc.py\n?? new.py"
    assert git(project.folder, "show", ":calc.py") == "staged"


def test_a_failure_loops_back_with_its_output_until_max_loops(project):
    run = project.run(
        shell("work", "echo x >> tries; printf %s {{feedback}}"),
        shell("test", "echo tries $(wc -l < tries)", pass_if="^tries 9$", on_fail="work", max_loops=2),
        shell("never", "true"),
    )
    assert (run.code, run.status, run.steps) == (1, "failed", ["work", "test"] * 3)
    assert [each["output"][-7:] for each in run.attempts[::2]] == ["", "tries 1", "tries 2"]


def test_a_regex_does_not_excuse_a_failed_command(project):
    run = project.run(shell("test", "echo ok\nfalse\necho more", pass_if="ok"))
    assert (run.status, run.failure, run.output) == ("failed", "it exited with 1", "ok")


def test_colours_do_not_hide_a_match(project):
    assert project.run(shell("test", r"printf '\033[1;32m3\033[0m passed'", pass_if="^3 passed$")).code == 0


def wait_until_free(lock):
    """Returns once every process that inherited this lock is gone."""
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)


def holder(lock):
    """A command that holds `lock` for a minute. It prints a line once it has it."""
    take = f'import fcntl, time; fcntl.flock(file := open("{lock}", "w"), fcntl.LOCK_EX)'
    return f"{sys.executable} -S -u -c '{take}; print(0); time.sleep(60)'"


def test_a_timeout_fails_the_step_and_loops(project):
    run = project.run(
        shell("slow", "test -e again || { touch again; exec sleep 60; }", timeout_s=0.3, on_fail="slow")
    )
    assert (run.status, run.attempts[0]["failure"]) == ("passed", "it timed out after 0.3 s")


@pytest.mark.lengthy
def test_nothing_that_a_step_started_outlives_it(project, tmp_path_factory):
    lock = tmp_path_factory.mktemp("locks") / "lock"
    run = project.run(shell("serve", f"mkfifo up; {holder(lock)} > up & head -n 1 up"))
    assert run.output == "0"
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_a_step_that_prints_without_end_is_stopped(project, monkeypatch):
    monkeypatch.setattr(child, "MAX_LOG_BYTES", 1_000)
    assert "printed over" in project.run(shell("loud", "seq 1000; exec sleep 60")).failure


def test_output_is_the_last_20000_characters_and_the_log_is_whole(project):
    run = project.run(shell("count", "seq 10000"))
    whole = "\n".join(str(number) for number in range(1, 10_001))
    assert run.output == "[cut: these are the last 20,000 characters]\n" + whole[-20_000:]
    assert whole in run.log
    assert "output cut" in project.dexterm("tape", "show", run.tape).out


def test_a_value_may_be_longer_than_an_argument_or_a_variable(project):
    assert (
        project.run(
            shell("n", "printf %s {{issue.description}} | wc -c"), description="x" * 300_000
        ).output.strip()
        == "300000"
    )


def test_variables_are_set_for_all_pipelines_for_one_and_for_a_step(project, home, monkeypatch):
    home.mkdir()
    (home / "pipelines.toml").write_text('[env]\nA = "all"\nB = "all"\nC = "all"\n')
    monkeypatch.setenv("MINE", "mine")
    run = project.run(
        shell("show", "echo $A $B $C $MINE $CI", env={"C": "step"}), env={"B": "one", "CI": True}
    )
    assert run.output == "all one step mine true"


def test_secrets_are_opt_in_and_never_on_the_tape_or_in_a_log(project, home, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "ghp-0123456789")
    run = project.run(
        shell("without", "echo [$GH_TOKEN]"),
        shell("with", "echo $GH_TOKEN $DB_PASSWORD db://me:hunter22@db.test", pass_env="GH_*"),
        env={"DB_PASSWORD": "correct-horse", "UNNAMED": "battery-staple"},
    )
    outputs = [each["output"] for each in run.attempts]
    assert outputs == ["[]", "[hidden: GH_TOKEN] [hidden: DB_PASSWORD] db://me:[hidden]@db.test"]
    assert not any(word in run.tape.read_text() + run.log for word in ("ghp-", "horse", "staple", "hunter22"))
    files = [path for path in run.tape.parent.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}


def test_secrets_are_known_by_their_usual_names_and_git_keeps_its_settings(project, monkeypatch):
    secret = ["MYSQL_PWD", "DB_PASS", "GPG_PASSPHRASE", "NPM_CONFIG__AUTH", "SLACK_WEBHOOK_URL", "PGPASSWORD"]
    plain = ["SSH_AUTH_SOCK", "MAX_TOKENS", "BYPASS", "GIT_CONFIG_VALUE_0"]
    for name in secret + plain:
        monkeypatch.setenv(name, f"{name}-value" if name in plain else f"private-{name}")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "team.colour")
    command = f"git config team.colour; echo ${' $'.join(secret + plain)} {{{{vars.api-key}}}} $RPC"
    rpc = "https://rpc.test/?api-key="
    run = project.run(shell("show", command), vars={"api-key": "0123456789"}, env={"RPC": rpc + "a" * 32})
    shown = " ".join(f"{name}-value" for name in plain)
    assert run.output == f"GIT_CONFIG_VALUE_0-value\n{shown} [hidden: api-key] {rpc}[hidden]"


def test_an_approval_waits_and_resume_repeats_nothing(project, dexterm):
    run = project.run(
        shell("work", "echo x >> done; echo built"),
        approval(message="Ship {{steps.work.output}}?"),
        shell("ship", "cat done; echo {{steps.gate.output}}"),
    )
    assert (run.code, run.status, "Ship built?" in run.log) == (0, "waiting", True)
    project.file.unlink()  # a run keeps its own copy
    assert run.then("resume").status == "waiting"
    assert run.then("approve", "--note", "fine").status == "ready"
    assert (run.then("resume").status, run.output) == ("passed", "x\nfine")
    assert (run.then("resume").status, run.steps) == ("passed", ["work", "gate", "ship"])
    assert "not waiting" in dexterm("pipeline", "approve", run.id).err
    assert [each["status"] for each in dexterm("pipeline", "runs", "--json").json] == ["passed"]


def test_a_rejection_loops_back_and_then_ends_the_run_for_good(project):
    run = project.run(
        shell("work", "echo {{feedback}}"), approval(on_fail="work", max_loops=1), shell("ship", "true")
    )
    assert run.then("reject", "--note", "too long", "--resume").status == "waiting"
    assert run.attempts[2]["output"].endswith("too long")
    assert run.then("reject").status == "rejected"
    assert (run.then("resume").code, run.steps) == (1, ["work", "gate"] * 2)


def test_an_approval_can_time_out(project, dexterm, monkeypatch):
    run = project.run(approval(timeout_s=60), shell("ship", "true"))
    later_ms = runner.now_ms() + 61_000
    monkeypatch.setattr(runner, "now_ms", lambda: later_ms)
    assert "has run out" in dexterm("pipeline", "approve", run.id, "--resume").err
    assert (run.steps, run.failure) == (["gate"], "nobody decided within 60 s")


def test_a_failed_run_resumes_at_its_failed_step(project):
    run = project.run(shell("first", "true"), shell("needs", f"cat {project.folder}/mended"))
    (project.folder / "mended").write_text("yes")
    assert (run.then("resume").status, run.steps) == ("passed", ["first", "needs", "needs"])


@pytest.mark.lengthy
def test_a_killed_run_takes_its_step_with_it_and_resumes(project, dexterm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    os.mkfifo(folder / "up")
    hang = f"test -e tried || {{ touch tried; exec {holder(folder / 'lock')} > {folder}/up; }}"
    file = project.write(shell("first", "echo x >> done"), shell("hang", hang), shell("last", "cat done"))
    command = [sys.executable, "-m", "dexterm", "pipeline", "run", file, "--title", "x"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, (folder / "up").open() as up:
        up.readline()
        [listed] = dexterm("pipeline", "runs", "--json").json
        assert listed["status"] == "running"
        assert "another process" in dexterm("pipeline", "resume", listed["id"]).err
        process.send_signal(signal.SIGKILL)
    wait_until_free(folder / "lock")
    assert dexterm("pipeline", "runs", "--json").json[0]["status"] == "interrupted"
    assert dexterm("pipeline", "resume", listed["id"]).code == 0
    attempts = dexterm("pipeline", "logs", listed["id"], "--json").json
    assert [each["step"] for each in attempts] == ["first", "hang", "hang", "last"]
    assert attempts[-1]["output"] == "x"


def test_a_run_that_nobody_reads_goes_on_and_exits_by_its_outcome(project, dexterm, monkeypatch):
    file = project.write(shell("first", "true"), shell("last", "false"))
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as unread, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", shield(unread, "strict"))
        assert dexterm("pipeline", "run", file, "--title", "x").code == 1
    [listed] = dexterm("pipeline", "runs", "--json").json
    assert (listed["status"], listed["step"]) == ("failed", "last")


def test_a_branch_in_the_way_is_named_with_its_fix(project, dexterm):
    git(project.folder, "branch", "dexterm")
    refused = dexterm("pipeline", "run", project.write(shell("a", "true")), "--title", "x")
    assert (refused.code, "git branch -m dexterm" in refused.err) == (1, True)


def test_a_crash_in_the_middle_of_a_line_loses_no_finished_step(project):
    run = project.run(shell("first", "echo x >> done"), shell("last", "cat done"))
    text = run.tape.read_text()
    run.tape.write_text(text[: text.index('"verdict"')])
    assert (run.then("resume").status, run.steps, run.output) == ("passed", ["first", "last"], "x")


def test_replay_follows_the_same_path_with_nothing_run(project, dexterm, monkeypatch):
    run = project.run(
        shell("work", "echo x >> tries"),
        shell("test", "echo tries $(wc -l < tries)", pass_if="tries 2", on_fail="work"),
    )
    monkeypatch.setattr(subprocess, "Popen", None)
    replayed = dexterm("replay", run.tape, "--json")
    assert (replayed.code, replayed.json["status"]) == (0, "passed")
    assert [verdict.get("goto") for verdict in replayed.json["verdicts"]] == ["test", "work", "test", None]
    assert "back to work (loop 1)" in dexterm("tape", "show", run.tape).out

    run.tape.write_text(run.tape.read_text().replace("tries 1", "tries 2"))
    replayed = dexterm("replay", run.tape)
    assert (replayed.code, "By the rules test passes" in replayed.out) == (1, True)
    assert "was edited" in dexterm("pipeline", "resume", run.id).err
    assert dexterm("pipeline", "runs", "--json").json[0]["status"] == "damaged"


def test_a_tape_in_the_first_format_still_replays(dexterm, tmp_path):
    (tmp_path / "old.tape").write_text(
        '{"format":"dexterm.tape/1","holds":"pipeline","about":"BUG-7: add() subtracts"}\n'
        '{"kind":"plan","t":1,"rules":[{"step":"a","type":"agent","pass_if":"ok","on_fail":"a","max_loops":1}]}\n'
        '{"kind":"start","t":2,"step":"a","by":"aider m","tree":"abc"}\n'
        '{"kind":"finish","t":3,"step":"a","failure":"down","fault":true}\n'
        '{"kind":"verdict","t":3,"step":"a","failure":"down","outcome":"failed"}\n'
        '{"kind":"retry","t":4}\n'
        '{"kind":"start","t":5,"step":"a"}\n'
        '{"kind":"finish","t":6,"step":"a","output":"no","commit":"def","usage":{"input_tokens":7}}\n'
        '{"kind":"verdict","t":6,"step":"a","failure":"no match","goto":"a","loop":1}\n'
    )
    replayed = dexterm("replay", "old.tape", "--json").json
    assert (replayed["matches"], replayed["status"], replayed["usage"]) == (
        True,
        "unfinished",
        {"input_tokens": 7},
    )


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ([], 2, "needs a task"),
        (["--title", "x", "--var", "typo=1"], 2, "under [vars]"),
        (["--title", "x\udcff"], 1, "title"),
        (["--title", "x", "--var", "v=\udcff"], 1, "vars.v"),
        (["--title", "x", "--base", "nope"], 1, 'no commit on "nope"'),
        (["--title", "x", "--repo", "/"], 1, "not in a git checkout"),
        (["--issue", "absent.md"], 1, "absent.md"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(project, dexterm, flags, code, said):
    refused = dexterm("pipeline", "run", project.write(shell("a", "true"), vars={"v": ""}), *flags)
    assert (refused.code, said in refused.err) == (code, True), refused.err
