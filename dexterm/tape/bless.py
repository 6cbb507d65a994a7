"""Rewriting a tape's records with today's core. Its events and replies stay, so no model is needed."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from msgspec import structs

from dexterm.core.events import NO_RECORDED_REPLY, Line, Reply, Tick
from dexterm.home import home, replacing
from dexterm.home.temporary import temporary_folder
from dexterm.tape.audit import Audit
from dexterm.tape.diff import Comparison, compare
from dexterm.tape.format import TapeError
from dexterm.tape.read import Condition, Tape
from dexterm.tape.replay import events_of
from dexterm.tape.rerun import core_faults, regenerate
from dexterm.tape.survey import all_lines
from dexterm.tape.write import write_tape


@dataclass
class Blessing:
    was: Condition
    stale: bool  # whether the tape needed rewriting at all
    comparison: Comparison
    unanswered: int  # asks that the tape has no reply for
    dropped: int  # replies that are no longer asked for


def _sound_lines(tape: Tape) -> Iterator[Line]:
    audit = Audit(tape.header)
    for event, records in regenerate(tape.header, events_of(tape), tape.without_trades()):
        if breach := audit.step(event, records):
            fix = f"Nothing was rewritten. Find the cause:  dexterm tape shrink {tape.path} --keep broken"
            raise TapeError(f"On {tape.path} the core breaks a guarantee: {breach}.", fix)
        yield event
        yield from records


def _alike(first: Tape, second: Tape) -> bool:
    sides = ((line for line in all_lines(tape) if type(line) is not Tick) for tape in (first, second))
    return all(one == other for one, other in zip_longest(*sides))


def _replies(tape: Tape) -> tuple[int, int]:
    """How many a model gave, and how many stand in for a missing one."""
    missing = [line.error == NO_RECORDED_REPLY for line in tape.without_trades() if type(line) is Reply]
    return missing.count(False), missing.count(True)


def bless(path: Path, *, write: bool = True) -> Blessing:
    old, target = Tape(path), path.resolve()
    old.opening_book()  # refuses a tape that holds no run
    if write and target.is_relative_to(home().resolve()):
        cause = f"{path} is dexterm's own record of a run, from which the book may be restored."
        raise TapeError(cause, "Copy it somewhere else, and bless the copy.")
    with core_faults(), temporary_folder("bless") as folder:
        fresh = Path(folder, path.name)
        header = structs.replace(old.header.as_of_today(), expects="records")
        write_tape(fresh, header, _sound_lines(old))
        new, was = Tape(fresh), old.condition
        same_header = structs.replace(header, build=old.header.build) == old.header
        stale = was != "intact" or not same_header or not _alike(old, new)
        (had, _), (has, unanswered) = _replies(old), _replies(new)
        comparison = compare(old, new) if stale else Comparison()
        blessing = Blessing(was, stale, comparison, unanswered, had - has)
        if write and stale:
            with replacing(target) as draft:
                shutil.copyfile(fresh, draft)
                shutil.copymode(target, draft)
    return blessing
