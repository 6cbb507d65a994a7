"""dexterm.replay"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dexterm.tape.moment import moment_ms
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay, ReplayResult
from dexterm.tape.rerun import core_faults


def replay(tape: str | Path, *, guarantees: bool = False) -> ReplayResult:
    """Run a tape through the core again, with no engine. `guarantees` checks every step against them too."""
    with replaying(Tape(Path(tape).expanduser()), guarantees=guarantees) as run:
        return run.run()


@contextmanager
def replaying(tape: Tape, *, guarantees: bool = False, until: str | None = None) -> Iterator[Replay]:
    """A replay that has not begun, for a caller that also looks at its core."""
    tape.opening_book()  # refuses a tape that holds no run
    until_ms = None if until is None else moment_ms(until, next((line.t for line in tape), 0))
    with core_faults():
        yield Replay(tape, audit=guarantees, until_ms=until_ms)
