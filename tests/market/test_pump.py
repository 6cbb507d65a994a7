"""Layouts and logs that need no capture, packed here field by field."""

from base64 import b64encode
from random import Random
from struct import pack

import pytest
from based58 import b58decode

from dexterm.core.events import Listing, Migration, Trade
from dexterm.market.pump import read_curve, read_logs
from tests.market.scene import MINT, SOL, address

PUMP = "6EF8rrecthR5Dkzon8Nwu78hRvfCKubJ14M5uBEwF6P"
ENTER = f"Program {PUMP} invoke [1]"
KEY, OTHER, NOBODY = b58decode(MINT.encode()), b"\7" * 32, bytes(32)
TRADE, CREATE, COMPLETE, MIGRATED = map(
    bytes.fromhex, ("bddb7fd34ee661ee", "1b72a94ddeeb6376", "5f72619cd42e9808", "bde95db95c94ea94")
)
ACCOUNT = bytes.fromhex("17b7f83760d8ac60")


def trade(real_sol=SOL, creator=OTHER, creator_bps=30, cashback_bps=0, shareholders=0, quote=NOBODY):
    head = pack("<32sQQ?32sqQQQQ", KEY, 5, 6, True, OTHER, 0, 31 * SOL, 10**15, real_sol, 0)
    fees = pack("<32sQQ32sQQ33xI3s", OTHER, 95, 0, creator, creator_bps, 0, 3, b"buy")
    modes = pack("<?QQQQI", False, cashback_bps, 0, 5_000, 0, shareholders) + b"\1" * 34 * shareholders
    return TRADE + head + fees + modes + quote + bytes(24)


def create(name=b"Otter", quote=NOBODY):
    words = b"".join(pack("<I", len(word)) + word for word in (name, b"OTR", b""))
    return CREATE + words + KEY + OTHER * 3 + pack("<5Q", 0, 1, 1, 1, 2 * 10**15) + OTHER + b"\1\0" + quote


def data(*events):
    return "Program data: " + " ".join(b64encode(event).decode() for event in events)


def read(*events):
    return list(read_logs([ENTER, data(*events)], 9))


@pytest.mark.parametrize(
    ("event", "creator_fee_bps", "real_sol"),
    [
        (trade(), 30, None),
        (trade() + b"fields added later", 30, None),
        (trade(shareholders=3), 30, None),
        (trade(creator=NOBODY), 0, None),
        (trade(creator_bps=0, cashback_bps=30), 30, None),
        (trade(real_sol=7), 30, 7),
    ],
    ids=["plain", "longer", "shareholders", "no creator", "cashback", "mayhem"],
)
def test_newer_modes(event, creator_fee_bps, real_sol):
    [found] = read(event)
    assert (found.slot, found.mint, found.sol, found.side) == (9, MINT, 31 * SOL, "buy")
    assert (found.creator_fee_bps, found.real_sol) == (creator_fee_bps, real_sol)


@pytest.mark.parametrize(
    ("size", "rates"),
    [(129, (100, 0)), (225, (95, 30)), (258, (95, 30))],
    ids=["no rates", "rates", "volumes"],
)
def test_older_trades_end_sooner(size, rates):
    [found] = read(trade()[:size])
    assert (found.lamports, found.units, found.sol, found.tokens) == (5, 6, 31 * SOL, 10**15)
    assert (found.fee_bps, found.creator_fee_bps) == rates


def test_the_first_layout_of_a_launch_names_only_its_sender():
    words = b"".join(pack("<I", len(word)) + word for word in (b"Otter", b"OTR", b""))
    [listing] = read(CREATE + words + KEY + OTHER + b58decode(address("sender").encode()))
    assert (listing.mint, listing.creator, listing.supply) == (MINT, address("sender"), 10**15)


@pytest.mark.parametrize("tail", [b"", bytes(102)], ids=["the first layout", "a later one"])
def test_a_curve_account_is_a_quote(tail):
    account = ACCOUNT + pack("<5Q?", 9 * 10**14, 36 * SOL, 6 * 10**14, 6 * SOL, 10**15, False) + tail
    assert read_curve(MINT, account, 0) == Trade(0, MINT, 36 * SOL, 9 * 10**14)


@pytest.mark.parametrize("quote", [NOBODY, OTHER], ids=["SOL", "another quote"])
def test_only_sol_quoted_coins_are_heard_of(quote):
    complete = COMPLETE + OTHER + KEY + OTHER + bytes(8) + quote
    migrated = MIGRATED + OTHER + KEY + bytes(24) + OTHER + bytes(8) + OTHER + quote
    found = read(create(quote=quote), trade(quote=quote, shareholders=1), complete, migrated)
    expected = [(kind, MINT) for kind in (Listing, Trade, Migration, Migration)] if quote == NOBODY else []
    assert [(type(event), event.mint) for event in found] == expected
    account = ACCOUNT + pack("<5Q?", 9, 9, 9, 9, 9, False) + bytes(34) + quote
    assert (read_curve(MINT, account, 0) is None) == (quote == OTHER)


def test_a_launch_keeps_its_supply_and_survives_a_name_that_is_not_utf8():
    [listing] = read(create(name=b"a\xffb"))
    assert (listing.name.raw, listing.supply) == ("a\ufffdb", 2 * 10**15)


def test_another_program_cannot_pass_for_pump():
    other = address("other")
    logs = [
        *(f"Program {other} invoke [1]", f"Program log: {ENTER}", "Program log: invoke [2]", data(trade())),
        *(ENTER, f"Program {other} invoke [3]", "Program log: success", data(trade())),
        *(f"Program {other} success", data(trade(real_sol=1)), f"Program {PUMP} success", data(trade())),
        "Log truncated",
    ]
    assert [event.real_sol for event in read_logs(logs, 0)] == [1]


def mutated(chance):
    """A whole event with a few stretches overwritten, and perhaps cut short."""
    event = bytearray(
        chance.choice([trade(), trade(shareholders=2), create(), COMPLETE + KEY * 6, MIGRATED + KEY * 6])
    )
    for _ in range(chance.randrange(4)):
        start, size = chance.randrange(8, len(event)), chance.choice([1, 4, 8, 32])
        event[start : start + size] = chance.choice([bytes(size), b"\xff" * size, chance.randbytes(size)])
    return bytes(event[: chance.choice([None, None, chance.randrange(len(event))])])


def test_fuzzed_events_and_accounts_never_raise_or_lose_the_next_event():
    decoded = 0
    for seed in range(3_000):
        chance = Random(seed)
        event = mutated(chance)
        logs = [ENTER, data(event), "Program data: é!", data(trade(real_sol=1))]
        *found, last = read_logs(logs, 0)
        assert (len(found) <= 1, last.real_sol) == (True, 1), seed
        assert all(len(b58decode(each.mint.encode())) == 32 for each in found), seed
        read_curve(MINT, ACCOUNT + event[8:], 0)
        decoded += len(found)
    assert 500 < decoded < 2_500


def test_a_name_too_long_for_a_tape_line_is_cut():
    [listing] = read(create(name=bytes(700_000)))
    assert len(listing.name.raw) == 2_000
