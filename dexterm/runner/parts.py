"""A long tape as a folder of numbered, compressed parts."""

import os
import time
from contextlib import suppress
from math import inf
from pathlib import Path

from dexterm.core.events import Line
from dexterm.tape.format import Header
from dexterm.tape.parts import part_number, parts_in
from dexterm.tape.write import TapeWriter


def past_budget(folder: Path, budget_mb: float) -> list[Path]:
    """The closed parts, oldest first, if the folder is over its budget. Otherwise none."""
    parts, size = parts_in(folder), 0
    for part in parts:
        with suppress(FileNotFoundError):  # the user may move old parts away at any time
            size += part.stat().st_size
    return parts[:-1] if size > budget_mb * 10**6 else []


class Parts:
    def __init__(self, folder: Path, header: Header, part_minutes: float = inf) -> None:
        self._folder, self._part_minutes = folder, part_minutes
        self._open(header)

    def _open(self, header: Header) -> None:
        """A part gets its name only once its header is on disk, so the newest can always be read."""
        earlier = parts_in(self._folder)
        number = part_number(earlier[-1]) + 1 if earlier else 1
        path = self._folder / f"{number:08}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}.tape.gz"
        draft = self._folder / ".draft.gz"
        draft.unlink(missing_ok=True)
        writer = TapeWriter(draft, header)
        try:
            writer.sync()
            draft.rename(path)
        except OSError:
            with suppress(OSError):
                writer.close()
            draft.unlink()
            raise
        self._writer, self.path = writer, path
        self._opened_ms: int | None = None
        directory = os.open(self._folder, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)

    def add(self, *lines: Line) -> None:
        self._writer.add(*lines)
        if self._opened_ms is None:
            self._opened_ms = lines[0].t

    def flush(self) -> None:
        self._writer.flush()

    def sync(self) -> None:
        self._writer.sync()

    def is_due(self, now_ms: int) -> bool:
        return self._opened_ms is not None and now_ms - self._opened_ms >= self._part_minutes * 60_000

    def rotate(self, header: Header) -> None:
        """If this raises before the new part exists, the old one stays in use."""
        self.flush()
        finished = self._writer
        self._open(header)
        finished.close()

    def close(self) -> None:
        self._writer.close()
