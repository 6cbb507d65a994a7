"""The quick way to judge the seals of a tape that is just as it was written: a block at a time."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, get_args

from dexterm.core.events import Trade
from dexterm.tape.lines import MAX_HEADER_BYTES, MAX_LINE_BYTES, RunLine, TapeError, decoder
from dexterm.tape.read import BAD_GZIP, BLOCK_BYTES, TRADE_OPENING, UNREADABLE, AnyLine, Tape, open_bytes

_SEAL = re.compile(rb'\{"kind":"seal","t":(\d+),"sha256":"(\w+)"(,"final":true)?\}\n')
_TIME = re.compile(rb'\{"kind":"\w+","t":(\d+)[,}]')


def survey(tape: Tape) -> int:
    """Count its trades, and set its `condition`."""
    trades = _count_if_intact(tape, _trades_in)
    return sum(type(line) is Trade for line in tape) if trades is None else trades


def verify(tape: Tape) -> int:
    """Count its lines, less header and seals, and set its `condition`, whatever it holds."""
    decode = decoder(AnyLine).decode_lines
    lines = _count_if_intact(tape, lambda block: len(decode(block)))
    return sum(1 for _ in tape.any_lines()) if lines is None else lines


def all_lines(tape: Tape) -> Iterator[Any]:
    """What iterating it gives, for a reader that will go to its end and needs no line's number."""
    return iter(tape) if _count_if_intact(tape, len) is None else tape.skim(set(get_args(RunLine)))


def _trades_in(lines: bytes) -> int:
    return lines.count(TRADE_OPENING)


def _last_time(lines: bytes) -> bytes | None:
    found = _TIME.match(lines, lines.rfind(b"\n", 0, -1) + 1)
    return found[1] if found else None


def _count_if_intact(tape: Tape, count: Callable[[bytes], int]) -> int | None:
    """None leaves it to the slow way, which names what is wrong."""
    counted, closed, last_time = 0, False, None
    with suppress(EOFError, TapeError, *BAD_GZIP, *UNREADABLE), open_bytes(tape.path) as file:
        digest = hashlib.sha256(file.readline(MAX_HEADER_BYTES))
        while block := file.read(BLOCK_BYTES) + file.readline(MAX_LINE_BYTES):
            # Lines, then a seal's three parts, then lines again, and so on.
            parts = iter(_SEAL.split(block))
            for lines in parts:
                if lines:
                    if closed:
                        return None
                    digest.update(lines)
                    counted, last_time = counted + count(lines), _last_time(lines)
                if time := next(parts, None):
                    if closed or (time, next(parts).decode()) != (last_time, digest.hexdigest()):
                        return None
                    closed = bool(next(parts))
        if closed:
            tape.condition = "intact"
            return counted
    return None
