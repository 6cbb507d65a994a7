"""The stored book. It has no file of its own: it is the newest part's opening book, and the lines since."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock, Timeout

from dexterm.clock import dated_name
from dexterm.core.book import Book, ImpossibleFill, Today
from dexterm.core.events import Arm, Control, End, Line, Request, Trade, Unfinished
from dexterm.core.memory import Memory
from dexterm.core.pool import lamports
from dexterm.core.records import Fill, Refusal, Trigger
from dexterm.core.state import Rules
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.errors import DextermError
from dexterm.home import folder, home
from dexterm.runner.parts import Parts
from dexterm.tape.format import TapeError, run_header
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape

NO_ENGINE = "none"
LOCK_TRIES = 10  # arming a mandate holds the lock for a moment, which must not turn a runner away
LOCK_PAUSE_S = 0.03


class BookBusy(DextermError):
    pass


@dataclass
class Stored:
    book: Book
    strategy: Strategy
    paused: bool = False  # a pause outlasts a crash, but not a run that was stopped
    settled: dict[str, Fill | Refusal] = field(default_factory=dict)  # by order
    # To be sold, for a reason that no price would bring back. None is the user's own sale.
    closing: dict[str, Unfinished | None] = field(default_factory=dict)
    memory: Memory = field(default_factory=Memory)

    @cached_property
    def _followed(self) -> frozenset[str]:
        return frozenset(self.strategy.wallets.follow or ())

    def apply(self, line: Line) -> None:
        self.book.apply(line)
        self.memory.apply(line)
        held = self.book.positions
        match line:
            case Trigger(reason="creator_sell" | "followed_sell" as reason) if line.mint in held:
                self.closing.setdefault(line.mint, reason)
            case Trade(side="sell", wallet=str()) if position := held.get(line.mint):
                # The first release wrote no trigger, and a crash can cut a tape just before one.
                exits = position.exits or self.strategy.exits
                if exits.creator_sell and line.wallet == position.creator:
                    self.closing.setdefault(line.mint, "creator_sell")
                elif exits.followed_sell and line.wallet in self._followed:
                    self.closing.setdefault(line.mint, "followed_sell")
            case Request(by="user", side="sell", sell_pct=100) if line.mint in held:
                self.closing.setdefault(line.mint, line.finishes)
            case Fill(order=order) | Refusal(order=str(order)):
                self.settled[order] = line
                self.closing = {mint: why for mint, why in self.closing.items() if mint in held}
            case Control(action="flatten"):
                self.paused = True
                for mint in held:
                    self.closing.setdefault(mint, "flatten")
            case Control(action="pause"):
                self.paused = True
            case Control(action="resume") | End():
                self.paused = False

    def unfinished(self, t: int) -> Iterator[Control | Request]:
        """What the next part must begin with, since a book does not hold it."""
        if self.paused:
            yield Control(t, "pause")
        for number, mint in enumerate(sorted(self.closing)):
            yield Request(t, f"unfinished-{t}-{number}", "user", mint, "sell", finishes=self.closing[mint])


@asynccontextmanager
async def holding_book() -> AsyncIterator[None]:
    """The system frees this lock when its process dies, however it dies."""
    lock = FileLock(folder() / "book.lock", mode=0o600, blocking=False)
    for _ in range(LOCK_TRIES):
        try:
            lock.acquire()
            break
        except Timeout:
            await asyncio.sleep(LOCK_PAUSE_S)
    else:
        raise BookBusy(
            "Another runner, or the app, already owns the book.",
            "See it:   dexterm autotrade status\nStop it:  dexterm autotrade stop",
        )
    try:
        yield
    finally:
        lock.release()


def restore() -> Stored | None:
    """What was recorded, with nothing decided again. None if there is no book yet."""
    if not (parts := parts_in(home() / "book")):
        return None
    try:
        return _read(Tape(parts[-1]))
    except TapeError as error:
        cause = f"The book cannot be restored. {error.cause}"
    # After a power cut, some file systems leave zeros where the unsynced end of a file was to go.
    with NamedTemporaryFile(dir=home(), suffix=".gz") as trimmed, suppress(TapeError):
        trimmed.write(parts[-1].read_bytes().rstrip(b"\0"))
        trimmed.flush()
        return _read(Tape(Path(trimmed.name)))
    raise DextermError(
        cause, "Put back a copy of that file, or keep it and start afresh:  dexterm book reset"
    )


def _read(tape: Tape) -> Stored:
    header = tape.header
    stored = Stored(tape.opening_book(), header.rules().strategy, header.paused)
    stored.closing = dict.fromkeys(header.closing, "unfinished")
    stored.memory = Memory(header.memory)
    try:
        for line in tape:
            stored.apply(line)
    except ImpossibleFill as fill:
        raise TapeError(f"{tape.path} was edited: it has {fill}.") from None
    if tape.condition == "edited":
        raise TapeError(f"{tape.path} was edited: its seals do not match.")
    stored.book.pin_exits(stored.strategy.exits)
    stored.book.lose_prices()
    return stored


def fresh(strategy: Strategy) -> Stored:
    return Stored(Book(lamports(strategy.bankroll_sol)), strategy)


def fund(book: Book, strategy: Strategy) -> None:
    """Until its first fill, a book takes the bankroll of the strategy that is about to run on it."""
    if not (book.positions or book.fee_lamports or book.realised_lamports):
        book.cash_lamports = book.peak_lamports = lamports(strategy.bankroll_sol)
        today = book.today
        book.today = Today(today.number, book.cash_lamports, sessions=today.sessions, turns=today.turns)


async def amend(line: Arm | Control) -> None:
    """Arm or revoke a mandate in a book that nobody owns."""
    async with holding_book():
        stored = restore() or fresh(Strategy())
        rules = Rules(stored.strategy, RunnerCaps(), slots=0)  # nothing trades here, so no setting is read
        header = run_header(
            rules, NO_ENGINE, None, about="A change of mandate", book=stored.book, memory=stored.memory
        )
        parts = Parts(folder("book"), header)
        parts.add(*stored.unfinished(line.t), line)
        parts.close()


async def reset() -> Path | None:
    """Move the book and its tapes aside, and say where to. None if there was no book."""
    async with holding_book():
        if not parts_in(home() / "book"):
            return None
        name = dated_name()
        return (home() / "book").rename(folder("old-books") / name)
