"""A tape's header, and all else of the format that is needed to read or write a run."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, structs

from dexterm.core.book import Book
from dexterm.core.machine import Core
from dexterm.core.memory import Memory
from dexterm.core.pool import lamports
from dexterm.core.prompts import Cards
from dexterm.core.revisions import RULES_NUMBER
from dexterm.core.state import Rules, State
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.home.documents import check
from dexterm.tape.lines import (
    MAX_LINE_BYTES,
    FirstLine,
    RunLine,
    TapeError,
    build,
    check_addresses,
    decoder,
    encode,
    plain,
)
from dexterm.tape.settings import as_meant, written

__all__ = [
    "MAX_LINE_BYTES",
    "Header",
    "RunLine",
    "TapeError",
    "briefing_for",
    "build",
    "check_addresses",
    "decoder",
    "encode",
    "plain",
    "read_header",
    "run_header",
]


class Header(FirstLine, kw_only=True):
    """A tape's first line, with the rules and the book that it stands for."""

    book: Book | None = None

    def rules(self) -> Rules:
        strategy = check(Strategy, as_meant(Strategy, self.strategy), "The tape's strategy")
        caps = check(RunnerCaps, as_meant(RunnerCaps, self.caps, "runner."), "The tape's caps")
        return Rules(strategy, caps, self.slots, self.approvals, self.trader, self.metered)

    def opening_book(self, subject: str = "This tape") -> Book:
        """A copy of the book as the tape began."""
        if self.holds != "run":
            fix = "Trade on it with:  dexterm autotrade run STRATEGY --paper --market TAPE"
            raise TapeError(
                f"{subject} holds a {self.holds}, not a run.", fix if self.holds == "market" else ""
            )
        if self.book is None:
            raise TapeError(f"{subject} has no opening book.", "It was edited. Restore it from a copy.")
        book: Book = decoder(Book).decode(encode(self.book))
        if self.checkpoint is None:  # nobody followed its coins before this tape
            book.lose_prices()
        return book

    def state(self) -> State | None:
        """None if there is no checkpoint that this build can read. A core then starts as after a restart."""
        try:
            state: State | None = decoder(State | None).decode(encode(self.checkpoint))
        except msgspec.ValidationError:
            return None
        return state

    def core(self, subject: str = "This tape") -> Core:
        """A core as it stood when the tape began. It shares nothing with the header."""
        book = self.opening_book(subject)
        return Core(self.rules(), book, self.state(), Memory(self.memory))

    def as_of_today(self) -> "Header":
        """For a tape whose records this build has made again."""
        briefing = briefing_for(self.rules())
        return structs.replace(self, build=build(), rules_number=RULES_NUMBER, briefing=briefing)


def briefing_for(rules: Rules) -> str | None:
    return Cards(rules.strategy).briefing().as_text() if rules.slots else None


def run_header(
    rules: Rules,
    agent: str,
    model: str | None,
    *,
    about: str = "",
    book: Book | None = None,
    checkpoint: State | None = None,
    memory: Memory | None = None,
) -> Header:
    """The header of a run. Without a `book` it opens with the strategy's bankroll."""
    header = Header(
        about=about,
        agent=agent,
        model=model,
        slots=rules.slots,
        approvals=rules.approvals,
        trader=rules.trader,
        metered=rules.metered,
        strategy=written(rules.strategy),
        caps=written(rules.caps),
        briefing=briefing_for(rules),
        book=book or Book(lamports(rules.strategy.bankroll_sol)),
        memory=tuple(memory.coins.values()) if memory else (),
    )
    if checkpoint:
        sales = (order for order in checkpoint.orders.values() if order.side == "sell")
        header.closing = tuple(order.mint for order in sales if order.units is None)
        header.paused = checkpoint.paused
        header.checkpoint = decoder(dict[str, Raw]).decode(encode(checkpoint))
    return header


def read_header(line: bytes) -> Header:
    """A header of any release, in today's shape."""
    header: Header = decoder(Header).decode(line)
    if "build" not in decoder(dict[str, Raw]).decode(line):
        first = decoder(_FirstCheckpoint).decode(encode(header.checkpoint or {}))
        sales = (order for order in first.orders.values() if order.get("side") == "sell")
        header.closing = tuple(str(order.get("mint")) for order in sales if order.get("units") is None)
        header.build, header.rules_number, header.paused = "0.1.0", 1, first.paused
    return header


class _FirstCheckpoint(Struct):
    """The first release named no build, and kept its pause and its sales in the checkpoint alone."""

    paused: bool = False
    orders: dict[str, dict[str, Any]] = {}
