"""dexterm.replay"""

from pathlib import Path

from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay, ReplayResult
from dexterm.tape.rerun import core_faults


def replay(tape: str | Path, *, guarantees: bool = False) -> ReplayResult:
    """Run a tape through the core again, with no engine. `guarantees` checks every step against them too."""
    opened = Tape(Path(tape).expanduser())
    opened.opening_book()  # refuses a tape that holds no run
    with core_faults():
        return Replay(opened, audit=guarantees).run()
