"""The runs that were made from this home. They are the only ones that a model may read."""

from contextlib import suppress
from pathlib import Path

from dexterm.clock import dated_name
from dexterm.home import folder, home


def backtest_tape(out: Path | None) -> Path:
    """Where a new backtest's tape goes. The home keeps a link to one that goes elsewhere."""
    if out is None:
        return folder("backtests") / f"{dated_name()}.tape.gz"
    with suppress(OSError):  # a run that has its own place does not need a home that can be written
        (folder("backtests") / f"{dated_name()}.link").symlink_to(out.resolve())
    return out


def recent_runs() -> list[Path]:
    """Each backtest's tape, and the live book's folder, the last written first."""
    backtests, book = home() / "backtests", home() / "book"
    written: dict[Path, int] = {}
    for path in (*backtests.glob("*.tape.gz"), *backtests.glob("*.link"), *book.glob("[0-9]*.tape.gz")):
        with suppress(OSError):  # it was moved or deleted
            run = book if path.parent == book else path.resolve()
            written[run] = max(written.get(run, 0), path.stat().st_mtime_ns)
    return sorted(written, key=written.__getitem__, reverse=True)
