"""dexterm tape record, and trading on the folder of parts that it writes."""

import errno
import os

import pytest

from dexterm.core.events import Gap, Trade
from dexterm.home import folder
from dexterm.runner import recording as recorder
from dexterm.runner.parts import Parts
from dexterm.tape.market import open_market
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from dexterm_fakes import FakeMarket
from dexterm_fakes.market import simulate
from tests.runner.rig import MINT, configure


def recording(*times_ms):
    """One sitting, with a trade in each part."""
    parts = Parts(folder("recordings"), recorder.HEADER)
    for t in times_ms:
        if t != times_ms[0]:
            parts.rotate(recorder.CARRYING_ON)
        parts.add(Trade(t, MINT, 1, 1))
    parts.close()
    return folder("recordings")


@pytest.mark.lengthy
def test_a_recording_in_parts_holds_the_market_alone_and_is_traded_on_and_imported_whole(
    dexterm, monkeypatch
):
    monkeypatch.setattr(recorder, "FLUSH_EVERY_S", 0.01)
    lines = list(simulate(3, duration_s=15))
    with FakeMarket(lines, speed=150) as market:
        configure(market=market.urls, tapes={"part_minutes": 0.0005})
        made = dexterm("tape", "record", "--venue", "curve", "--minutes", 0.012, "--json").json["tape"]
    played = [line["sol"] for line in lines if line["kind"] == "trade"]
    parts = [Tape(part) for part in parts_in(folder("recordings"))]
    assert [line.sol for part in parts for line in part if type(line) is Trade] == played
    assert len(parts) > 1
    assert {(part.header.holds, part.condition) for part in parts} == {("market", "intact")}
    assert not any(type(event) is Gap for event in open_market(folder("recordings")).events())
    run = dexterm("autotrade", "run", "scalp", "--paper", "--engine", "rules", "--market", made, "--json")
    imported = dexterm("tape", "import", made, "--out", "whole.tape", "--json")
    assert run.json["trades"] == imported.json["trades"] == len(played)


def test_a_lost_part_or_a_second_sitting_is_a_gap():
    recording(10, 20, 30, 40)
    place = recording(50)
    parts_in(place)[2].unlink()
    told = [
        (event.t, getattr(event, "open", None))
        for event in open_market(place).events()
        if event.venue == "curve"
    ]
    assert told == [
        (10, None),
        (20, None),
        (20, True),
        (40, False),
        (40, None),
        (40, True),
        (50, False),
        (50, None),
    ]


@pytest.mark.parametrize(
    ("sittings", "words"), [((), "no parts of a recording"), ((20, 10), "begins before")]
)
def test_a_folder_that_is_not_one_recording_is_refused(dexterm, sittings, words):
    for t in sittings:
        recording(t)
    outcome = dexterm("tape", "import", folder("recordings"), "--out", "whole.tape")
    assert (outcome.code, words in outcome.err) == (1, True)


def test_recording_on_a_full_disk_says_to_free_space(dexterm, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with FakeMarket() as market, monkeypatch.context() as patch:
        configure(market=market.urls)
        patch.setattr(os, "write", write)
        outcome = dexterm("tape", "record")
    assert (outcome.code, "Free some space" in outcome.err) == (1, True)


@pytest.mark.parametrize(("flags", "left"), [((), [1, 2, 3]), (("--drop-oldest",), [3])])
def test_past_the_budget_a_recording_is_deleted_only_when_asked(dexterm, flags, left):
    place = recording(10, 20)
    with FakeMarket() as market:
        configure(market=market.urls, tapes={"budget_mb": 0.0001})
        outcome = dexterm("tape", "record", "--venue", "curve", "--minutes", 0.001, *flags)
    assert [int(part.name[:8]) for part in parts_in(place)] == left
    assert "passed their budget" in outcome.err
