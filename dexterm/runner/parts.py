"""A long tape as a folder of numbered, compressed parts, within a disk budget."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from dexterm.core.events import Arm, Line, Reply, Request, Tap
from dexterm.core.records import Ask, Clamp, Fill, Halt
from dexterm.home.config import TapeSettings
from dexterm.tape.format import Header
from dexterm.tape.parts import part_number, parts_in
from dexterm.tape.write import TapeWriter

KEPT_FOR_EVER = frozenset({Ask, Reply, Request, Tap, Clamp, Fill, Halt, Arm})


def _mark(part: Path) -> Path:
    """Beside a part that was closed with no decision or fill in it."""
    return part.with_name(f".{part.name}.market-only")


class Parts:
    def __init__(
        self, folder: Path, header: Header, settings: TapeSettings, notify: Callable[[str], None]
    ) -> None:
        self._folder, self._settings, self._notify = folder, settings, notify
        self._warned = False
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
            writer.close()
            raise
        self._writer, self.path, self._market_only = writer, path, True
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
        self._market_only = self._market_only and KEPT_FOR_EVER.isdisjoint(map(type, lines))

    def flush(self) -> None:
        self._writer.flush()

    def sync(self) -> None:
        self._writer.sync()

    def is_due(self, now_ms: int) -> bool:
        return (
            self._opened_ms is not None and now_ms - self._opened_ms >= self._settings.part_minutes * 60_000
        )

    def rotate(self, header: Header) -> None:
        """If this raises before the new part exists, the old one stays in use."""
        self.flush()
        finished = (self._writer, self.path, self._market_only)
        self._open(header)
        self._finish(*finished)

    def close(self) -> None:
        self._finish(self._writer, self.path, self._market_only)

    def _finish(self, writer: TapeWriter, path: Path, market_only: bool) -> None:
        writer.close()
        if market_only:
            _mark(path).touch(mode=0o600)
        self._keep_to_budget()

    def _keep_to_budget(self) -> None:
        parts, budget_mb = parts_in(self._folder), self._settings.budget_mb
        excess, dropped = sum(part.stat().st_size for part in parts) - budget_mb * 10**6, 0
        for part in parts[:-1]:
            if excess > 0 and _mark(part).exists():
                excess -= part.stat().st_size
                part.unlink()
                _mark(part).unlink()
                dropped += 1
        over = f"The tapes in {self._folder} passed their budget of {budget_mb:,g} MB"
        if dropped:
            self._notify(f"{over}. Market-only parts dropped: {dropped}.")
        if excess > 0 and not self._warned:
            self._notify(
                f"{over}, and those left hold decisions or fills, so they stay. "
                "Move any but the newest away, or raise tapes.budget_mb in config.json."
            )
        self._warned = excess > 0
