"""A recorded market to trade on, whether it is a tape, a folder of parts or someone's exports of trades."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from warnings import warn

from dexterm.core.events import MarketEvent, Trade
from dexterm.errors import CutShortWarning, DextermError, UsageError
from dexterm.tape.account import Account
from dexterm.tape.describe import clock
from dexterm.tape.lines import TapeError
from dexterm.tape.parts import joined, market_in, parts_in
from dexterm.tape.read import Tape, is_tape
from dexterm.tape.silence import with_gaps
from dexterm.tape.survey import survey
from dexterm.tape.time_range import WHOLE, TimeRange, between, with_pasts

SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".db", ".sqlite", ".sqlite3"}
CUT_SHORT = " (from a tape that was cut short)"

Events = Callable[[], Iterable[MarketEvent]]


@dataclass(frozen=True)
class Market:
    about: str
    trades: int
    counted_coins: int | None  # None where that would take a pass of its own
    events: Events  # from the start, each time that it is called
    account: Account | None = None  # of files of trades

    @cached_property
    def coins(self) -> int:
        return self.counted_coins or len({event.mint for event in self.events() if type(event) is Trade})


def open_market(
    source: Path | Sequence[Path], columns: dict[str, str] | None = None, time_range: TimeRange = WHOLE
) -> Market:
    """Checks it all first, so that a bad line stops a run before it starts."""
    paths = [source] if isinstance(source, Path) else list(source)
    if not paths:
        raise UsageError("No market was named.", "Give a tape, a recording's folder, or files of trades.")
    ours = [path for path in paths if (parts_in(path) if path.is_dir() else is_tape(path))]
    if not ours:
        market = _imported(paths, columns or {})
    elif len(paths) > 1:
        raise UsageError(f"{ours[0]} is dexterm's own recording, which joins no other.", "Give it alone.")
    elif columns:
        raise UsageError(f"{ours[0]} is dexterm's own recording, which has no columns.", "Drop --column.")
    else:
        market = _recorded(ours[0])
    if not market.trades:
        raise DextermError(f"{_first_of(list(map(str, paths)))} holds no trades.", "Is it the right file?")
    return cut_to(market, time_range)


def cut_to(market: Market, time_range: TimeRange) -> Market:
    if time_range.is_whole:
        return market
    start_ms = next(iter(market.events())).t
    since_ms, until_ms = time_range.bounds_ms(start_ms)

    def events() -> Iterable[MarketEvent]:
        whole = market.events()
        return between(with_pasts(whole) if since_ms > start_ms else whole, since_ms, until_ms)

    trades, mints, last_ms = 0, set[str](), since_ms
    for event in between(market.events(), since_ms, until_ms):
        if type(event) is Trade:
            trades, last_ms = trades + 1, event.t
            mints.add(event.mint)
    if not trades:
        end_ms = max(event.t for event in market.events())
        fix = f"It runs from {clock(start_ms)[:19]} to {clock(end_ms)[:19]} UTC."
        raise UsageError("The market has no trades between --from and --until.", fix)
    about = f"{market.about}, from {clock(since_ms)[:19]} to {clock(last_ms)[:19]} UTC"
    return replace(market, about=about, trades=trades, counted_coins=len(mints), events=events)


def named(paths: Sequence[Path]) -> str:
    return _first_of([path.absolute().name for path in paths])


def _first_of(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} with {len(names) - 1:,} more"


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if Path(file.name.lower().removesuffix(".gz")).suffix in SUFFIXES
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        fix = "Give a tape, files of trades, or the folder that `dexterm tape record` wrote to."
        raise DextermError(
            f"{path} is a folder with no parts of a recording in it, and no files of trades.", fix
        )
    return files


def _imported(paths: Sequence[Path], columns: dict[str, str]) -> Market:
    from dexterm.tape.importing.files import Files

    files = Files([file for path in paths for file in _files_in(path)], columns)
    about, account = f"Market: {named(paths)}", files.account
    return Market(about, account.trades, account.coins, lambda: with_gaps(files.events()), account)


def _recorded(path: Path) -> Market:
    parts = parts_in(path) if path.is_dir() else [path]
    trades, warning = 0, ""
    for tape in map(Tape, parts):
        if tape.header.holds not in ("run", "market"):
            raise DextermError(
                f"{tape.path} holds a {tape.header.holds}, and no trades.", "Is it the right file?"
            )
        trades += survey(tape)
        if tape.broken_lines:
            first, last = tape.broken_lines
            cause = f"{tape.path} was edited: lines {first:,} to {last:,} do not match their seal."
            raise TapeError(cause, "Restore it from a copy. If you meant the change, remove its seal lines.")
        if tape.condition == "cut":
            warning = f"{tape.path} is cut short: it has no closing seal, so its last trades may be missing."
    head = Tape(parts[0])
    events: Events = partial(joined, parts) if path.is_dir() else partial(market_in, head)
    if warning:
        warn(warning, CutShortWarning, stacklevel=2)
    # A tape made from this one is sealed as whole, so its header has to remember.
    about = head.header.about.removesuffix(CUT_SHORT) + CUT_SHORT if warning else head.header.about
    return Market(about, trades, None, lambda: with_gaps(events()))
