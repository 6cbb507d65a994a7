"""A long tape that was written as a folder of numbered parts, read as one market."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from dexterm.core.events import MarketEvent
from dexterm.tape.lines import TapeError
from dexterm.tape.read import Tape
from dexterm.tape.silence import gap_between


def parts_in(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted(folder.glob("[0-9]" * 8 + "-*.tape.gz"))


def part_number(part: Path) -> int:
    return int(part.name[:8])


def market_in(tape: Tape) -> Iterator[MarketEvent]:
    """Its seals are not judged here, but by whoever opened the market."""
    return tape.skim(set(get_args(MarketEvent)))


def joined(parts: Iterable[Path]) -> Iterator[MarketEvent]:
    """Where a part is missing, or its writer had been stopped, trades were missed: that is a gap."""
    last_ms, due_number, broken = None, 0, False
    for part in parts:
        tape = Tape(part)
        # Only a part that carries on from the one before it opens with a checkpoint.
        broken = broken or tape.header.checkpoint is None or part_number(part) != due_number
        due_number = part_number(part) + 1
        for event in market_in(tape):
            if broken and last_ms is not None:
                if event.t < last_ms:
                    fix = "Put each machine's parts in a folder of their own."
                    raise TapeError(f"{part} begins before the end of the part before it.", fix)
                yield from gap_between(last_ms, event.t, "it was not recorded")
            last_ms, broken = event.t, False
            yield event
