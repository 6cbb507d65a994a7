"""Guarantees 1 and 7. Any file put into tapes/ is a test here."""

import pytest
from msgspec import structs

from dexterm.core.records import Ask
from dexterm.tape.read import Tape, tape_files
from dexterm.tape.replay import Replay
from tests.parity.scenarios import SCENARIOS, TAPES, tape_of

each_tape = pytest.mark.parametrize("tape", tape_files(TAPES), ids=lambda path: path.name)


def without_cards(lines):
    return [structs.replace(line, card="") if type(line) is Ask else line for line in lines]


@each_tape
def test_a_tape_replays_the_same(dexterm, tape):
    outcome = dexterm("replay", tape, *["--guarantees"] * (Tape(tape).header.holds == "run"))
    assert outcome.code == 0, outcome.out + outcome.err


@each_tape
def test_a_tape_comes_out_the_same_through_every_engine(dexterm, tape):
    opened = Tape(tape)
    if opened.header.holds == "run" and not Replay(opened).run().counts["ask"]:
        pytest.skip("no model was asked on it, so its replay is the whole test")
    outcome = dexterm("parity", tape)
    assert outcome.code == 0, outcome.out + outcome.err


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_has_its_tape_and_a_line_in_the_readme(scenario):
    assert f"`{tape_of(scenario).name}`" in (TAPES / "README.md").read_text()
    assert without_cards(Tape(tape_of(scenario))) == without_cards(scenario().lines)
