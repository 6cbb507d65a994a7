"""dexterm.replay, and replaying whatever a tape holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dexterm.api.paths import given_path
from dexterm.errors import explaining
from dexterm.tape.moment import moment_ms
from dexterm.tape.read import Tape
from dexterm.tape.replay import Difference, Replay, ReplayResult
from dexterm.tape.rerun import core_faults

if TYPE_CHECKING:
    from dexterm.measure.parity.chats import ChatDifference


@explaining()
def replay(tape: str | Path, *, guarantees: bool = False) -> ReplayResult:
    """Run a tape through the core again, with no engine. `guarantees` checks every step against them too."""
    with replaying(Tape(given_path(tape)), guarantees=guarantees) as run:
        return run.run()


@contextmanager
def replaying(tape: Tape, *, guarantees: bool = False, until: str | None = None) -> Iterator[Replay]:
    """A replay that has not begun, for a caller that also looks at its core."""
    tape.opening_book()  # refuses a tape that holds no run
    until_ms = None if until is None else moment_ms(until, next((line.t for line in tape), 0))
    with core_faults():
        yield Replay(tape, audit=guarantees, until_ms=until_ms)


@dataclass
class TapeReplay:
    """`asks` counts what an engine could be given again. A pipeline's steps are not among them."""

    asks: int = 0
    difference: "Difference | ChatDifference | str | None" = None


def replay_any(tape: Tape, *, guarantees: bool = False) -> TapeReplay:
    """A market alone has nothing to replay."""
    match tape.header.holds:
        case "market":
            return TapeReplay()
        case "chat":
            from dexterm.api.blocking import wait_for
            from dexterm.measure.parity.chats import replay_chat

            chat = wait_for(replay_chat(tape))
            return TapeReplay(chat.counts["ask"], chat.difference)
        case "pipeline":
            from dexterm.pipeline.flow import Replayed
            from dexterm.pipeline.lines import PipelineLine

            return TapeReplay(0, Replayed.of(list(tape.lines(PipelineLine))).difference or None)
    run = replay(tape.path, guarantees=guarantees)
    return TapeReplay(run.counts["ask"], run.difference)
