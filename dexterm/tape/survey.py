"""The quick way to judge the seals of a tape that is just as it was written, which decodes no line."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args

from dexterm.core.events import Trade
from dexterm.tape.lines import MAX_HEADER_BYTES, MAX_LINE_BYTES, RunLine
from dexterm.tape.read import BAD_GZIP, BLOCK_BYTES, TRADE_OPENING, Tape, open_bytes

_SEAL = re.compile(rb'\{"kind":"seal","t":(\d+),"sha256":"(\w+)"(,"final":true)?\}\n')
_TIME = re.compile(rb'\{"kind":"\w+","t":(\d+)[,}]')


def survey(tape: Tape) -> int:
    """Count its trades, and set its `condition`."""
    trades = _trades_if_intact(tape)
    return sum(type(line) is Trade for line in tape) if trades is None else trades


def all_lines(tape: Tape) -> Iterator[Any]:
    """What iterating it gives, for a reader that will go to its end and needs no line's number."""
    return iter(tape) if _trades_if_intact(tape) is None else tape.skim(set(get_args(RunLine)))


def _last_time(lines: bytes) -> bytes | None:
    found = _TIME.match(lines, lines.rfind(b"\n", 0, -1) + 1)
    return found[1] if found else None


def _trades_if_intact(tape: Tape) -> int | None:
    trades, closed, last_time = 0, False, None
    with suppress(EOFError, *BAD_GZIP), open_bytes(tape.path) as file:
        digest = hashlib.sha256(file.readline(MAX_HEADER_BYTES))
        while block := file.read(BLOCK_BYTES) + file.readline(MAX_LINE_BYTES):
            # Lines, then a seal's three parts, then lines again, and so on.
            parts = iter(_SEAL.split(block))
            for lines in parts:
                if lines:
                    if closed:
                        return None
                    digest.update(lines)
                    last_time = _last_time(lines)
                if time := next(parts, None):
                    if closed or (time, next(parts).decode()) != (last_time, digest.hexdigest()):
                        return None
                    closed = bool(next(parts))
            trades += block.count(TRADE_OPENING)
        if closed:
            tape.condition = "intact"
            return trades
    return None
