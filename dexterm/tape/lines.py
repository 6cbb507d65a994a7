"""The lines of a tape, as bytes and back. docs/tapes.md describes the format.

Loading the core's rules takes longer than importing a small file of trades, so nothing here needs them.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct, field

from dexterm import core
from dexterm.core.events import BASE58_ADDRESS, Event, Line, Trade, Trader
from dexterm.core.firewall import Untrusted
from dexterm.core.memory import Seen
from dexterm.core.records import Record
from dexterm.core.revisions import RULES_NUMBER
from dexterm.errors import DextermError
from dexterm.version import VERSION

FORMAT = "dexterm.tape/1"
MAX_LINE_BYTES = 2**20
MAX_HEADER_BYTES = 2**27  # it may carry a checkpoint of every live coin
ADDRESSES_KEPT = 4_000  # enough for the coins and wallets that are busy


class TapeError(DextermError):
    pass


@cache
def build() -> str:
    """The release, and a digest of the core's source, which tells apart the builds between two releases."""
    sources = sorted(Path(core.__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    return f"{VERSION}+{digest.hexdigest()[:8]}"


class FirstLine(Struct, kw_only=True):
    """`holds` says what follows: a `run`, a `market` alone, or another activity."""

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
    book: object = None  # which `Header` gives its type
    memory: tuple[Seen, ...] = ()  # the creators and names of the last day's coins
    paused: bool = False
    closing: tuple[str, ...] = ()  # the coins whose whole position is on its way to be sold
    checkpoint: dict[str, Raw] | None = None  # the core's private state, which only `core` decodes


class Seal(Line, frozen=True):
    """The SHA-256 of every line before it, seals excepted. The `final` one closes the tape."""

    sha256: str
    final: bool = False


RunLine = Event | Record


def _raw(value: object) -> object:
    if isinstance(value, Untrusted):
        return value.raw
    from dexterm.core.strategy import Exits
    from dexterm.tape.settings import written

    if isinstance(value, Exits):
        return written(value)
    raise NotImplementedError(type(value))


def _built(shape: type, value: object) -> object:
    if shape is not Untrusted:
        from dexterm.core.strategy import Exits
        from dexterm.tape.settings import as_meant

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
