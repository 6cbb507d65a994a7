"""The lines of a tape, as bytes and back. docs/tapes.md describes the format."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from dexterm.core.book import Book
from dexterm.core.events import Event, Line, Trader
from dexterm.core.firewall import Untrusted
from dexterm.core.machine import Core
from dexterm.core.pool import lamports
from dexterm.core.records import Record
from dexterm.core.state import Rules, State
from dexterm.core.strategy import RunnerCaps, Strategy
from dexterm.errors import DextermError
from dexterm.home.documents import check

FORMAT = "dexterm.tape/1"
MAX_LINE_BYTES = 2**20
MAX_HEADER_BYTES = 2**27  # it may carry a checkpoint of every live coin


class TapeError(DextermError):
    pass


class Header(Struct, kw_only=True):
    """A tape's first line. `holds` says what follows: a `run`, a `market` alone, or another activity."""

    format: str = FORMAT
    holds: str = "run"
    about: str = ""
    expects: Literal["records", "guarantees"] = "records"  # what a replay is judged against
    agent: str | None = None
    model: str | None = None
    slots: int = 1
    approvals: bool = False
    trader: Trader = "session"
    strategy: dict[str, Any] | None = None
    caps: dict[str, Any] | None = None
    book: Book | None = None
    checkpoint: State | None = None

    def rules(self) -> Rules:
        strategy = check(Strategy, self.strategy, "The tape's strategy")
        caps = check(RunnerCaps, self.caps, "The tape's caps")
        return Rules(strategy, caps, self.slots, self.approvals, self.trader)

    def core(self, subject: str = "This tape") -> Core:
        """A core as it stood when the tape began. It shares nothing with the header."""
        if self.holds != "run":
            fix = "Trade on it with:  dexterm autotrade run STRATEGY --paper --market TAPE"
            raise TapeError(
                f"{subject} holds a {self.holds}, not a run.", fix if self.holds == "market" else ""
            )
        if self.book is None:
            raise TapeError(f"{subject} has no opening book.", "It was edited. Restore it from a copy.")
        copy = decoder(Header).decode(encode(self))
        return Core(self.rules(), copy.book, copy.checkpoint)


def run_header(
    rules: Rules,
    agent: str,
    model: str | None,
    *,
    about: str = "",
    book: Book | None = None,
    checkpoint: State | None = None,
) -> Header:
    """The header of a run. Without a `book` it opens with the strategy's bankroll."""
    return Header(
        about=about,
        agent=agent,
        model=model,
        slots=rules.slots,
        approvals=rules.approvals,
        trader=rules.trader,
        strategy=rules.strategy.model_dump(mode="json"),
        caps=rules.caps.model_dump(mode="json"),
        book=book or Book(lamports(rules.strategy.bankroll_sol)),
        checkpoint=checkpoint,
    )


class Seal(Line, frozen=True):
    """The SHA-256 of every line before it, seals excepted. The `final` one closes the tape."""

    sha256: str
    final: bool = False


RunLine = Event | Record


def _raw(value: object) -> str:
    if isinstance(value, Untrusted):
        return value.raw
    raise NotImplementedError(type(value))


def _untrusted(_: type, value: object) -> Untrusted:
    if isinstance(value, str):
        return Untrusted(value)
    raise TypeError("Expected `str`")


encode = msgspec.json.Encoder(enc_hook=_raw).encode


def decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape, dec_hook=_untrusted)


def plain(value: object) -> Any:
    """Lines, books and the like as dicts and lists, for `--json`."""
    return msgspec.to_builtins(value, enc_hook=_raw)
