"""A tape's trades counted and its seals judged, without decoding a tape that is as it was written."""

import hashlib
import re
from contextlib import suppress

from dexterm.core.events import Trade
from dexterm.tape.format import MAX_HEADER_BYTES, MAX_LINE_BYTES
from dexterm.tape.read import BAD_GZIP, BLOCK_BYTES, TRADE_OPENING, Tape, open_bytes

_SEAL = re.compile(rb'\{"kind":"seal","t":\d+,"sha256":"(\w+)"(,"final":true)?\}\n')


def survey(tape: Tape) -> int:
    """Count its trades, and set its `condition`."""
    with suppress(EOFError, *BAD_GZIP):
        if trades := _trades_if_intact(tape):
            tape.condition = "intact"
            return trades
    return sum(type(line) is Trade for line in tape)


def _trades_if_intact(tape: Tape) -> int | None:
    trades, closed = 0, False
    with open_bytes(tape.path) as file:
        digest = hashlib.sha256(file.readline(MAX_HEADER_BYTES))
        while block := file.read(BLOCK_BYTES) + file.readline(MAX_LINE_BYTES):
            start = 0
            for seal in _SEAL.finditer(block):
                digest.update(block[start : seal.start()])
                if closed or seal[1].decode() != digest.hexdigest():
                    return None
                start, closed = seal.end(), bool(seal[2])
            if closed and start < len(block):
                return None
            digest.update(block[start:])
            trades += block.count(TRADE_OPENING)
    return trades if closed else None
