"""Every line goes to the tapes first, and is reported only once it is there."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from dexterm.core.events import Arm, Control, Line
from dexterm.core.records import Fill
from dexterm.errors import DextermError
from dexterm.runner.news import MARKET_LINES
from dexterm.runner.parts import Parts
from dexterm.tape.format import Header
from dexterm.tape.write import TapeWriter

RESERVE_BYTES = 2 * 2**20  # given back when the disk fills, so that exits can still be recorded
ROOM_BYTES = 16 * RESERVE_BYTES  # free before entries begin again
SYNCED = frozenset({Fill, Arm, Control})


def unwritable(error: OSError) -> DextermError:
    return DextermError(f"The tape cannot be written: {error.strerror}.", "Free some space on its disk.")


class TapeJournal:
    """`parts` hold the stored book, and `copy` is one whole tape of a run. Either may be left out."""

    def __init__(self, report: Callable[[Sequence[Line]], None]) -> None:
        self.parts: Parts | None = None
        self.copy: TapeWriter | None = None
        self.trouble: OSError | None = None  # from a failed write, until there is room again
        self._report = report
        self._unreported: list[Line] = []
        self._needs_sync = False

    @property
    def _tapes(self) -> list[Parts | TapeWriter]:
        return [tape for tape in (self.parts, self.copy) if tape]

    @property
    def _reserve(self) -> Path | None:
        return self.parts.path.with_name(".reserve") if self.parts else None

    @property
    def owes_a_fill(self) -> bool:
        return Fill in map(type, self._unreported)

    def write(self, lines: Sequence[Line]) -> None:
        for tape in self._tapes:
            tape.add(*lines)
        if len(lines) == 1 and type(lines[0]) in MARKET_LINES:
            self._report(lines)
            return
        self._unreported += lines
        self._needs_sync = self._needs_sync or not SYNCED.isdisjoint(map(type, lines))
        self.commit()

    def commit(self) -> bool:
        """Store what is waiting, report it if the first tape has it, and say whether every tape has."""
        stored = [
            self._store(tape) or self._store(tape) for tape in self._tapes
        ]  # again, in the reserve's room
        if all(stored[:1]):
            lines, self._unreported, self._needs_sync = self._unreported, [], False
            self._report(lines)
        return all(stored)

    def _store(self, tape: Parts | TapeWriter) -> bool:
        try:
            (tape.sync if self._needs_sync else tape.flush)()
        except OSError as error:
            self._fail(error)
            return False
        return True

    def _fail(self, error: OSError) -> None:
        self.trouble = error
        if self._reserve:
            with suppress(OSError):
                self._reserve.unlink()

    def seek_room(self) -> None:
        """Set the reserve aside, and end the trouble if that leaves enough."""
        try:
            if self.trouble and any(shutil.disk_usage(t.path.parent).free < ROOM_BYTES for t in self._tapes):
                return
            if self.commit():
                if self._reserve and not self._reserve.exists():
                    self._reserve.touch(mode=0o600)
                    self._reserve.write_bytes(bytes(RESERVE_BYTES))
                self.trouble = None
        except OSError as error:
            self._fail(error)

    def rotate(self, header: Header) -> bool:
        """Whether `header` now opens the newest part."""
        if self.parts is None:
            return True
        before = self.parts.path
        try:
            self.parts.rotate(header)
        except OSError as error:
            self._fail(error)
        return self.parts.path != before

    def end_copy(self) -> None:
        copy, self.copy = self.copy, None
        if copy:
            try:
                copy.close()
            except OSError as error:
                self._fail(error)

    def close(self) -> None:
        self.commit()
        try:
            with ExitStack() as closing:
                for tape in self._tapes:
                    closing.callback(tape.close)
        except OSError as error:
            raise unwritable(error) from None
