"""The pump.fun program's events and curve accounts. Layouts only ever grow, so a tail is ignored."""

import struct
from base64 import b64decode
from collections.abc import Iterable, Iterator
from hashlib import sha256

from based58 import b58decode, b58encode

from dexterm.core.events import Listing, Migration, Trade
from dexterm.core.pool import BPS, CURVE_START_SOL, CURVE_SUPPLY
from dexterm.market.fields import WRAPPED_SOL, text

PROGRAM = "6EF8rrecthR5Dkzon8Nwu78hRvfCKubJ14M5uBEwF6P"
CurveEvent = Listing | Trade | Migration

_NOBODY = bytes(32)
_SOL_QUOTES = (b"", _NOBODY, b58decode(WRAPPED_SOL.encode()))  # older layouts end before the field
_FIRST_FEE_BPS = 100  # before events carried their rates
_TRADE = struct.Struct("<8x32sQQ?32sQQQQ8x")
_FEES = struct.Struct("<32xQ8x32sQ8x")
_ACCOUNT = struct.Struct("<8xQQ8xQ8x?")
_ACCOUNT_TAG = sha256(b"account:BondingCurve").digest()[:8]
_U32, _U64 = struct.Struct("<I"), struct.Struct("<Q")


def read_logs(logs: Iterable[str], slot: int) -> Iterator[CurveEvent]:
    """The SOL-quoted events in one successful transaction. Any program can log what looks like one.

    A trade has the chain's own time, in whole seconds. The other events have a time of 0.
    """
    running: list[str] = []
    for line in logs:
        words = line.split(" ", 3)
        if len(words) < 3 or words[0] != "Program":
            continue
        if words[1] == "data:":
            if running and running[-1] == PROGRAM:
                fields = line.split()[2:]
                yield from filter(None, (_event(field, slot) for field in fields))
        elif words[1].endswith(":"):
            continue  # `log:` and its like are followed by a program's own words
        elif words[2] == "invoke":
            running.append(words[1])
        elif words[2] == "success" and running:
            running.pop()


def _event(field: str, slot: int) -> CurveEvent | None:
    try:
        data = b64decode(field)
        read = _READERS.get(data[:8])
        return read(data, slot) if read else None
    except (ValueError, struct.error):
        return None


def _base58(key: bytes) -> str:
    if len(key) != 32:
        raise ValueError("the event ends inside an address")
    return b58encode(key).decode()


def _string(data: bytes, offset: int) -> tuple[bytes, int]:
    end = offset + 4 + _U32.unpack_from(data, offset)[0]
    return data[offset + 4 : end], end


def _flag(data: bytes, offset: int) -> bool:
    return data[offset : offset + 1] == b"\1"


def _unusual(sol: int, real_sol: int, mayhem: bool) -> int | None:
    return real_sol if mayhem or sol - real_sol != CURVE_START_SOL else None


def _trade(data: bytes, slot: int) -> Trade | None:
    mint, lamports, units, is_buy, wallet, time_s, sol, tokens, real_sol = _TRADE.unpack_from(data)
    fee_bps, creator_fee_bps, quote, mayhem = _FIRST_FEE_BPS, 0, b"", False
    if len(data) > _TRADE.size:
        fee_bps, creator, creator_fee_bps = _FEES.unpack_from(data, _TRADE.size)
        if creator == _NOBODY:
            creator_fee_bps = 0
    if len(data) > 258:
        _, modes = _string(data, 258)
        mayhem = _flag(data, modes)
        if len(data) >= modes + 9:
            # Cashback takes the creator's place: it is paid with the trade, and claimed apart from it.
            creator_fee_bps += _U64.unpack_from(data, modes + 1)[0]
        if len(data) >= modes + 37:
            start = modes + 37 + 34 * _U32.unpack_from(data, modes + 33)[0]
            quote = data[start : start + 32]
    if quote not in _SOL_QUOTES or not (sol and tokens) or fee_bps + creator_fee_bps > BPS:
        return None

    return Trade(
        time_s * 1000,
        _base58(mint),
        sol,
        tokens,
        "buy" if is_buy else "sell",
        lamports,
        units,
        _base58(wallet),
        fee_bps=fee_bps,
        creator_fee_bps=creator_fee_bps,
        real_sol=_unusual(sol, real_sol, mayhem),
        mayhem=mayhem,
        slot=slot,
    )


def _create(data: bytes, slot: int) -> Listing | None:
    name, offset = _string(data, 8)
    symbol, offset = _string(data, offset)
    _, offset = _string(data, offset)
    tail = data[offset:]
    if tail[202:234] not in _SOL_QUOTES:
        return None
    sender, creator = tail[64:96], tail[96:128]
    # The first layout names no creator, and a holder-reward coin names the program that pays its holders.
    if not creator or _flag(tail, 250):
        creator = sender
    return Listing(
        0,
        _base58(tail[:32]),
        text(name.decode(errors="replace")),
        text(symbol.decode(errors="replace")),
        _base58(creator),
        launch=True,
        supply=int.from_bytes(tail[160:168], "little") or CURVE_SUPPLY,
        mayhem=_flag(tail, 200),
        slot=slot,
    )


def _complete(data: bytes, slot: int) -> Migration | None:
    return Migration(0, _base58(data[40:72])) if data[112:144] in _SOL_QUOTES else None


def _migrated(data: bytes, slot: int) -> Migration | None:
    return Migration(0, _base58(data[40:72])) if data[168:200] in _SOL_QUOTES else None


_READERS = {
    sha256(f"event:{name}".encode()).digest()[:8]: read
    for name, read in {
        "TradeEvent": _trade,
        "CreateEvent": _create,
        "CompleteEvent": _complete,
        "CompletePumpAmmMigrationEvent": _migrated,
    }.items()
}


def read_curve(mint: str, data: bytes, now_ms: int) -> Trade | Migration | None:
    """A curve account as a quote, or as the news that it is complete. None if it is no SOL curve."""
    if len(data) < _ACCOUNT.size or data[:8] != _ACCOUNT_TAG or data[83:115] not in _SOL_QUOTES:
        return None
    tokens, sol, real_sol, complete = _ACCOUNT.unpack_from(data)
    if complete:
        return Migration(now_ms, mint)
    if not (sol and tokens):
        return None
    mayhem = _flag(data, 81)
    return Trade(now_ms, mint, sol, tokens, real_sol=_unusual(sol, real_sol, mayhem), mayhem=mayhem)


def curve_address(mint: str) -> str:
    return _base58(derived(PROGRAM, b"bonding-curve" + b58decode(mint.encode())))


def derived(program: str, seeds: bytes) -> bytes:
    """Solana's derived address: the first of the seeds' hashes that is no ed25519 point."""
    ending = b58decode(program.encode()) + b"ProgramDerivedAddress"
    hashes = (sha256(seeds + bytes([bump]) + ending).digest() for bump in range(255, -1, -1))
    return next(each for each in hashes if not _is_point(each))


def _is_point(key: bytes) -> bool:
    prime = 2**255 - 19
    d = -121_665 * pow(121_666, -1, prime)
    y = int.from_bytes(key, "little") % 2**255
    # x² = (y² - 1) / (d·y² + 1) must have a root, which Euler's criterion tells.
    return pow((y * y - 1) * (d * y * y + 1), (prime - 1) // 2, prime) != prime - 1
