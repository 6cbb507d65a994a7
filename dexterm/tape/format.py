"""The lines of a tape, as bytes and back. docs/tapes.md describes the format."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, field, structs

from dexterm.core import machine
from dexterm.core.book import Book
from dexterm.core.events import BASE58_ADDRESS, Event, Line, Trade, Trader
from dexterm.core.firewall import Untrusted
from dexterm.core.machine import Core
from dexterm.core.memory import Memory, Seen
from dexterm.core.pool import lamports
from dexterm.core.prompts import Cards
from dexterm.core.records import Record
from dexterm.core.revisions import RULES_NUMBER
from dexterm.core.state import Rules, State
from dexterm.core.strategy import Exits, RunnerCaps, Strategy
from dexterm.errors import DextermError
from dexterm.home.documents import check
from dexterm.tape.settings import as_meant, written

FORMAT = "dexterm.tape/1"
MAX_LINE_BYTES = 2**20
MAX_HEADER_BYTES = 2**27  # it may carry a checkpoint of every live coin
ADDRESSES_KEPT = 20_000


class TapeError(DextermError):
    pass


@cache
def build() -> str:
    """The release, and a digest of the core's source, which tells apart the builds between two releases."""
    sources = sorted(Path(machine.__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    return f"{version('dexterm')}+{digest.hexdigest()[:8]}"


class Header(Struct, kw_only=True):
    """A tape's first line. `holds` says what follows: a `run`, a `market` alone, or another activity."""

    format: str = FORMAT
    build: str = field(default_factory=build)
    rules_number: int = field(default=RULES_NUMBER, name="rules")
    holds: str = "run"
    about: str = ""
    expects: Literal["records", "guarantees"] = "records"  # what a replay is judged against
    agent: str | None = None
    model: str | None = None
    slots: int = 1
    approvals: bool = False
    trader: Trader = "session"
    metered: bool = True
    strategy: dict[str, Any] | None = None
    caps: dict[str, Any] | None = None
    briefing: str | None = None
    book: Book | None = None
    memory: tuple[Seen, ...] = ()  # the creators and names of the last day's coins
    paused: bool = False
    closing: tuple[str, ...] = ()  # the coins whose whole position is on its way to be sold
    checkpoint: dict[str, Raw] | None = None  # the core's private state, which only `core` decodes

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


class Seal(Line, frozen=True):
    """The SHA-256 of every line before it, seals excepted. The `final` one closes the tape."""

    sha256: str
    final: bool = False


RunLine = Event | Record


def _raw(value: object) -> object:
    if isinstance(value, Untrusted):
        return value.raw
    if isinstance(value, Exits):
        return written(value)
    raise NotImplementedError(type(value))


def _built(shape: type, value: object) -> Untrusted | Exits:
    if shape is Exits:
        return Exits.model_validate(as_meant(Exits, value, "exits."))
    if isinstance(value, str):
        return Untrusted(value)
    raise TypeError("Expected `str`")


_encoder = msgspec.json.Encoder(enc_hook=_raw)
encode, encode_lines = _encoder.encode, _encoder.encode_lines


def decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape, dec_hook=_built)


_ADDRESS = re.compile(BASE58_ADDRESS)
_sound_addresses: set[str | None] = set()


def check_addresses(lines: Iterable[object]) -> None:
    """Fail as a decoder would on a trade whose mint or wallet is no address. Most have been seen before."""
    sound = _sound_addresses
    for line in lines:
        if type(line) is Trade and not (line.mint in sound and line.wallet in sound):
            if len(sound) > ADDRESSES_KEPT:
                sound.clear()
            for address in {line.mint, line.wallet} - sound:
                if address is not None and not _ADDRESS.match(address):
                    raise msgspec.ValidationError("a trade's mint or wallet is not a base58 address")
                sound.add(address)


def plain(value: object) -> Any:
    """Lines, books and the like as dicts and lists, for `--json`."""
    return msgspec.to_builtins(value, enc_hook=_raw)
