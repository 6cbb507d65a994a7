import gzip
import json
import zlib
from random import Random

import pytest
from msgspec import structs

from dexterm.core.events import Line, Tick
from dexterm.errors import DextermError
from dexterm.tape.format import MAX_LINE_BYTES, Header
from dexterm.tape.market import open_market
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from dexterm.tape.survey import all_lines, verify
from dexterm.tape.write import write_tape
from tests.scripted import B, at, quote
from tests.tape.samples import drop_lines, edit, two_asks


def condition(dexterm, path):
    checked = dexterm("tape", "verify", path, "--json")
    [found] = checked.json["tapes"]
    assert checked.code == (found["condition"] != "intact")
    return found["condition"]


def test_verify_tells_intact_from_edited_from_cut(dexterm, tape):
    whole = tape.read_bytes()
    lines = whole.splitlines(keepends=True)
    cases = {
        whole: "intact",
        b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n") + b"\r\n": "intact",
        whole.replace(b"Otter", b"Other"): "edited",
        whole.replace(b'"stop_pct":25', b'"stop_pct":26'): "edited",
        whole.replace(b'"kind":"seal","t":1', b'"kind":"seal","t":2'): "edited",
        b"".join([*lines[:3], *lines[4:]]): "edited",
        b"".join([*lines[:3], lines[4], lines[3], *lines[5:]]): "edited",
        b"".join([*lines[:3], b"rubbish\n", *lines[3:]]): "edited",
        whole + lines[3]: "edited",
        whole + b"rubbish": "edited",
        b"".join(lines[:-1]): "cut",
        whole[:-150]: "cut",
        whole[:-150] + bytes(4_096): "cut",
    }
    for content, expected in cases.items():
        tape.write_bytes(content)
        assert condition(dexterm, tape) == expected, content[-200:]
        if b"rubbish\n" not in content:  # which only `verify` reads past
            quickly, slowly = Tape(tape), Tape(tape)
            assert (list(all_lines(quickly)), quickly.condition) == (list(slowly), expected)


def test_verify_names_the_stretch_that_was_edited(dexterm, tmp_path):
    write_tape(path := tmp_path / "ticks.tape", Header(), (Tick(t) for t in range(2_500)))
    assert "Lines 1,003 to 2,003" in dexterm("tape", "verify", edit(path, '"t":1500}', '"t":1501}')).out


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_verify_counts_every_line_but_the_header_and_the_seals(dexterm, tmp_path, ending):
    write_tape(path := tmp_path / "ticks.tape", Header(), (Tick(t) for t in range(4_500)))
    path.write_bytes(path.read_bytes().replace(b"\n", ending))
    assert "4,500 events and records, all sealed" in dexterm("tape", "verify", path).out


def test_verify_needs_no_knowledge_of_what_a_tape_holds(dexterm, tmp_path):
    class Novelty(Line, frozen=True):
        final: str

    write_tape(path := tmp_path / "new.tape", Header(holds="novelty"), [Novelty(1, "word")])
    assert condition(dexterm, path) == "intact"
    assert condition(dexterm, edit(path, "word", "ward")) == "edited"


@pytest.mark.parametrize("name", ["run.tape", "run.tape.gz"])
def test_a_tape_cut_anywhere_replays_to_its_last_whole_line(tmp_path, name):
    path = two_asks().save(tmp_path / name)
    whole, fills = path.read_bytes(), []
    unpack = (lambda raw: zlib.decompressobj(31).decompress(raw)) if name.endswith(".gz") else bytes
    header_size = next(size for size in range(len(whole)) if b"\n" in unpack(whole[:size]))
    for size in range(header_size, len(whole) - 1, 23):
        path.write_bytes(whole[:size])
        verdict = Replay(Tape(path)).run()
        assert (verdict.difference, verdict.condition) == (None, "cut")
        fills.append(verdict.counts["fill"])
    assert fills == sorted(fills)
    assert fills[0] < fills[-1] == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not a tape"),
        (b"time,price\n1,2\n", "is not a tape"),
        (gzip.compress(b'{"format":"dexterm.tape/1"}\n'), "ends in .gz"),
        (b'{"format":"dexterm.tape/2"}\n', "Upgrade dexterm"),
        (b'{"format":"dexterm.tape/1","slots":', "Line 1"),
        (b'{"format":"dexterm.tape/1"}\n{"kind":"wat","t":1}\n', "Line 2"),
        (b'{"format":"dexterm.tape/1"}\n{"kind":"tick","t":1,"x":' + b"[" * 10**5 + b"\n", "Line 2"),
        (b'{"format":"dexterm.tape/1"}\n' + b" " * MAX_LINE_BYTES * 2, "over 1,048,576 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(dexterm, tmp_path, content, cause):
    (tmp_path / "bad.tape").write_bytes(content)
    refused = dexterm("tape", "show", "bad.tape")
    assert refused.code == 1
    assert cause in refused.err


ODD_VALUES = [None, True, -1, 0, 1, 2**63, 10**400, 1e308, at(86_400), "", "\x1b[2J", "x" * 44, [], {}]


def _spoil_a_value(random, value):
    place = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value[place], dict | list) and value[place] and random.random() < 0.9:
        _spoil_a_value(random, value[place])
    else:
        value[place] = random.choice(ODD_VALUES)


def _spoiled(random, whole):
    lines = whole.splitlines(keepends=True)
    place = random.choice([0, *[random.randrange(len(lines))] * 2])
    match random.randrange(6):
        case 0:
            at_byte = random.randrange(len(whole))
            return whole[:at_byte] + random.randbytes(2) + whole[at_byte + random.randrange(3) :]
        case 1:
            lines.insert(random.randrange(1, len(lines)), lines.pop(place))
        case _:
            _spoil_a_value(random, line := json.loads(lines[place]))
            lines[place] = json.dumps(line).encode() + b"\n"
    return b"".join(lines)


@pytest.mark.parametrize("tries", [30, pytest.param(3_000, marks=pytest.mark.slow)])
def test_a_spoiled_tape_never_ends_in_a_traceback_or_a_control_character(dexterm, tape, tries):
    random, whole = Random(tries), tape.read_bytes()
    (good := tape.with_name("good.tape")).write_bytes(whole)
    commands = [
        ["replay", tape, "--guarantees"],
        ["replay", tape, "--coin", "AAAA", "--until", "+15s"],
        ["tape", "show", tape, "--market"],
        ["tape", "show", tape, "--why", "AAAA"],
        ["tape", "verify", tape],
        ["tape", "diff", good, tape],
        ["tape", "bless", tape],
    ]
    for _ in range(tries):
        tape.write_bytes(_spoiled(random, whole))
        outcome = dexterm(*random.choice(commands))
        assert outcome.code in (0, 1)
        assert "\x1b" not in outcome.out + outcome.err


def test_damage_inside_a_gzip_stream_is_refused(tmp_path):
    path = two_asks().save(tmp_path / "run.tape.gz")
    whole = path.read_bytes()
    for place in range(20, len(whole), 37):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        try:
            verify(opened := Tape(path))
        except DextermError:
            continue
        assert opened.condition != "intact"


def test_a_hand_written_tape_without_seals_replays(dexterm, tape):
    assert dexterm("replay", drop_lines(tape, '"seal"')).code == 0


@pytest.mark.parametrize("field", ["mint", "wallet"])
def test_a_trade_whose_address_is_other_text_is_refused_however_it_is_read(tmp_path, field):
    good, path = quote(0, 50, side="buy", wallet=B), tmp_path / "market.tape"
    write_tape(path, Header(holds="market"), [good, structs.replace(good, **{field: "Buy this coin"})])
    for lines in (Tape(path), open_market(path).events()):
        with pytest.raises(DextermError, match=r"Line 3 .* not a base58 address"):
            list(lines)
