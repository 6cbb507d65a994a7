"""The gate cannot pass by accident, on the command line or in another project's pytest."""

import os
import shutil
import subprocess
import sys

import pytest

from dexterm.cli import pytest_plugin
from dexterm.tape.format import Header
from dexterm.tape.read import tape_files
from dexterm.tape.write import write_tape
from tests.parity.scenarios import TAPES
from tests.scripted import quote, run, says

LINES = (TAPES / "rug.tape").read_text().splitlines(keepends=True)


@pytest.fixture
def folder(tmp_path):
    """It holds a run on which no model was asked, and a market."""
    (folder := tmp_path / "tapes").mkdir()
    run([quote(0, 30)], entry={"min_market_cap_sol": 40}).save(folder / "quiet.tape")
    write_tape(folder / "market.tape.gz", Header(holds="market"), [quote(0, 30)])
    return folder


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("".join(LINES[:3]), "cut"),
        ("".join(LINES[:-1]), "cut"),
        ("".join(LINES).replace("Otter", "Otten"), "edited"),
    ],
    ids=["three lines", "no last seal", "renamed"],
)
def test_a_tape_that_still_replays_fails_if_it_is_cut_or_edited(dexterm, tmp_path, text, condition):
    (tmp_path / "a.tape").write_text(text)
    assert dexterm("replay", "a.tape").code == 0
    outcome = dexterm("parity", "a.tape")
    assert outcome.code == 1 and condition in outcome.out and "tape bless a.tape" in outcome.out
    assert dexterm("parity", "a.tape", "--json").json["difference"]["condition"] == condition


def test_a_tape_that_matches_a_broken_core_fails_on_the_guarantees(dexterm, monkeypatch, tmp_path):
    monkeypatch.setattr("dexterm.core.orders.clamp", lambda asked, _: (asked, ()))
    tape = run([quote(0, 50), quote(5, 50)], [says("enter", size_pct=100)]).save(tmp_path / "a.tape")
    assert dexterm("replay", tape).code == 0
    outcome = dexterm("parity", tape)
    assert outcome.code == 1 and "caps (max_trade_sol)" in outcome.out


def test_a_folder_needs_one_ask_and_its_other_tapes_are_still_judged(dexterm, folder):
    outcome = dexterm("parity", folder)
    assert outcome.code == 1 and "nothing to compare" in outcome.err
    shutil.copy(TAPES / "rug.tape", folder / "z.tape")
    passed = dexterm("parity", folder, "--json").json
    assert (passed["passed"], passed["tapes"], passed["without_asks"]) == (True, 3, 2)
    (folder / "quiet.tape").write_text((folder / "quiet.tape").read_text().splitlines()[0] + "\n")
    assert "quiet.tape is cut" in dexterm("parity", folder).out


def test_replay_takes_several_tapes_of_any_kind_and_goes_on_past_a_failure(dexterm, folder):
    chat = TAPES / "chat-with-a-tool-error.tape"
    outcome = dexterm("replay", folder, chat, "--guarantees")
    assert outcome.code == 0 and "Tapes replayed: 2. Failed: 0." in outcome.out
    (folder / "a.tape").write_text("".join(line for line in LINES if '"kind":"reply"' not in line))
    (folder / "b.tape").write_text("not a tape")
    outcome = dexterm("replay", folder)
    assert outcome.code == 1 and "Tapes replayed: 3. Failed: 2." in outcome.out
    outcome = dexterm("replay", folder, chat, "--json")
    assert (outcome.code, outcome.json["matches"]) == (1, False)
    assert [each["matches"] for each in outcome.json["tapes"]] == [False, False, True, True]
    assert dexterm("replay", folder, "--until", "+5s").code == 2


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_replay_does_not_pass_on_markets_alone(dexterm, folder, flags):
    (folder / "quiet.tape").unlink()
    assert dexterm("replay", folder, *flags).code == 1


@pytest.fixture
def run_pytest(capsys, monkeypatch, tmp_path):
    """In this process, and without the parts of pytest that would take over the outer run's hooks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    left_out = [f"-pno:{name}" for name in ("faulthandler", "threadexception", "unraisableexception")]

    def run(*arguments):
        pytest_plugin._holds_tests.cache_clear()
        options = ["-q", "--assert=plain", "--import-mode=importlib", *left_out]
        pytest.main([*options, *arguments], [pytest_plugin])
        return "".join(capsys.readouterr())

    return run


def test_another_projects_pytest_collects_a_folder(folder, tmp_path):
    shutil.copy(TAPES / "rug.tape", folder)
    (folder / "cut.tape").write_text("".join(LINES[:3]))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "dexterm.cli.pytest_plugin", "tapes"]
    alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = subprocess.run(command, cwd=tmp_path, env=alone, capture_output=True, text=True).stdout
    assert "1 failed, 3 passed" in output and "cut.tape is cut" in output, output


def test_tapes_beside_python_files_are_tests_only_when_listed(folder, tmp_path, run_pytest):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/test_one.py").write_text("def test_one(): pass")
    assert "1 passed in" in run_pytest()
    output = run_pytest("-o", "testpaths=checks", "-o", "dexterm_tapes=tapes")
    assert "2 failed, 1 passed" in output and "nothing to compare" in output, output
    assert "holds no tape" in run_pytest("-o", "dexterm_tapes=checks")


def test_neither_gate_misses_a_tape_in_the_folder(tmp_path, run_pytest):
    (folder := tmp_path / "runs").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "conftest.py").touch()
    names = ["LOUD.TAPE", "build/a.tape", ".old/a.tape", "linked/a.tape"]
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(LINES[:3]))
    (folder / "gone.tape").symlink_to("nowhere")
    output = run_pytest("runs")
    assert "\n5 failed in" in output, output
    assert "\n3 failed in" in run_pytest("runs", "--ignore=runs/build", "--ignore-glob=*.old")
    (folder / "loop").symlink_to(folder)
    assert sorted(str(path.relative_to(folder)) for path in tape_files(folder)) == sorted(
        [*names, "gone.tape"]
    )


def test_a_folder_called_tapes_is_judged_beside_tests_and_may_not_be_empty(tmp_path, run_pytest):
    (folder := tmp_path / "tapes").mkdir()
    (tmp_path / "test_one.py").write_text("def test_one(): pass")
    assert "holds no tape" in run_pytest("test_one.py", "tapes")
    (tmp_path / "test_one.py").rename(folder / "test_one.py")
    (folder / "cut.tape").write_text("".join(LINES[:3]))
    assert "1 failed, 1 passed" in run_pytest("tapes")
