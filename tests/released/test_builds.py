"""A stored thing means the same to another build, and replay says how the builds differ."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import structs

import dexterm as package
from dexterm.core import prompts
from dexterm.core.records import Fill
from dexterm.core.revisions import CHANGES, RULES_NUMBER
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.tape import settings
from dexterm.tape.format import plain
from dexterm.tape.read import Tape
from dexterm.tape.write import write_tape
from tests.released.conftest import FIRST
from tests.scripted import quote, run

[BACKTEST] = FIRST.glob("home/backtests/*")
[CHECKPOINTED] = FIRST.glob("home/book/00000003-*")
MARKET = [quote(0, 50), quote(5, 50), quote(10, 20), quote(15, 20)]
REFACTORINGS = {
    r"\bseen_ms\b": "heard_ms",  # a field of Coin
    r"\bserial\b": "counter",  # and of State
    r"(?m)^CURVE_FEE_BPS = \d+": "CURVE_FEE_BPS = 500",
    r"(?<=kinds\[fact.kind\] \| None, )None": "99",  # every bound
    r"trail_pct: ShareOrOff = \d+": "trail_pct: ShareOrOff = 1",
}
READ_EVERYTHING = """
import sys
from dexterm.runner.store import restore
from dexterm.tape.report.run import RunReport
from dexterm.tape.format import encode
from dexterm.tape.read import Tape, Path
stored, tapes = restore(), [Tape(Path(name)) for name in sys.argv[1:]]
found = [stored.book, stored.book.equity_lamports, stored.paused, stored.strategy.model_dump_json()]
for tape in tapes:
    found += [tape.header.rules().strategy.model_dump_json(), RunReport(tape).summary(), list(tape)]
print(encode(found).decode())
"""


def test_renamed_fields_and_new_defaults_lock_and_alter_nothing(released, tmp_path, capsys, monkeypatch):
    copy = shutil.copytree(Path(package.__file__).parent, tmp_path / "dexterm")
    sources = {path: path.read_text() for path in copy.rglob("*.py")}
    for old, new in REFACTORINGS.items():
        changed = {path: re.sub(old, new, text) for path, text in sources.items() if re.search(old, text)}
        assert changed, old
        sources |= changed
        for path, text in changed.items():
            path.write_text(text)
    tapes = [str(tape) for tape in (BACKTEST, CHECKPOINTED, run(MARKET).save(tmp_path / "new.tape"))]

    refactored = subprocess.check_output([sys.executable, "-c", READ_EVERYTHING, *tapes], cwd=tmp_path)

    monkeypatch.setattr(sys, "argv", ["", *tapes])
    exec(READ_EVERYTHING, {})
    assert refactored.decode() == capsys.readouterr().out


def flat(values, prefix=""):
    found = {}
    for name, value in values.items():
        found |= flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return found


def test_every_later_setting_says_what_an_old_header_meant_without_it():
    header = Tape(BACKTEST).header
    then = flat(header.strategy) | flat(header.caps, "runner.")
    now = flat(settings.written(Strategy())) | flat(settings.written(RunnerCaps()), "runner.")
    assert now.keys() - then.keys() == settings.BEFORE_IT_EXISTED.keys()
    read = flat(settings.written(header.rules().strategy)) | flat(
        settings.written(header.rules().caps), "runner."
    )
    assert {name: read[name] for name in settings.BEFORE_IT_EXISTED} == settings.BEFORE_IT_EXISTED


def test_a_header_names_its_build_rules_and_briefing_and_holds_no_unset_gate():
    header = plain(run(MARKET).header)
    assert re.fullmatch(r"\d+\.\d+\.\d+\S*\+[0-9a-f]{8}", header["build"])
    assert header["rules"] == RULES_NUMBER
    assert header["briefing"] == prompts.Cards(Strategy()).briefing().as_text()
    assert None not in flat(header["strategy"]).values()
    assert (Tape(BACKTEST).header.build, Tape(BACKTEST).header.rules_number) == ("0.1.0", 1)


def test_replay_notices_another_briefing(dexterm, tmp_path):
    made = run(MARKET)
    assert "briefing" not in dexterm("replay", made.save(tmp_path / "same.tape")).out
    made.header.briefing += "\nweak: enter with 100"
    outcome = dexterm("replay", made.save(tmp_path / "other.tape"))
    assert (outcome.code, "the briefing is worded differently" in outcome.out) == (0, True)


@pytest.mark.parametrize(
    ("number", "told"),
    [(1, CHANGES[RULES_NUMBER][0][:30]), (RULES_NUMBER, None), (RULES_NUMBER + 1, "Upgrade dexterm")],
)
def test_a_difference_is_put_down_to_the_rules_only_if_they_changed(dexterm, tmp_path, number, told):
    made, path = run(MARKET), tmp_path / "other.tape"
    lines = [structs.replace(line, fee_lamports=1) if type(line) is Fill else line for line in made.lines]
    write_tape(path, structs.replace(made.header, rules_number=number), lines)
    outcome = dexterm("replay", path)
    assert outcome.code == 1
    assert told in outcome.out if told else "under rules" not in outcome.out

    assert dexterm("tape", "bless", path).code == 0
    assert json.loads(path.read_text().partition("\n")[0])["rules"] == RULES_NUMBER
    assert dexterm("replay", path).code == 0


def test_a_checkpoint_that_this_build_cannot_read_still_replays_from_its_book(dexterm, tmp_path):
    tape = Tape(CHECKPOINTED)
    write_tape(path := tmp_path / "part.tape", structs.replace(tape.header, checkpoint={"coins": 7}), tape)
    assert dexterm("replay", path, "--guarantees").code == 0
