"""Time in which dexterm heard nothing: a sleep, a stopped process, a restart."""

import pytest

from dexterm.core.events import Gap
from dexterm.core.records import Fill
from dexterm.runner import clock
from dexterm.runner.recording import HEADER, Recorder
from dexterm.tape.read import Tape
from dexterm.tape.write import TapeWriter
from tests.runner.rig import MINT, OTHER, replayed, rig  # noqa: F401
from tests.scripted import quote


@pytest.fixture
def ticking(monkeypatch):
    """Moves the system's clocks by hand. In a sleep, the steady one stands still."""
    now_ns = {"time_ns": 10**18, "monotonic_ns": 0}
    for name in now_ns:
        monkeypatch.setattr(clock, name, lambda name=name: now_ns[name])

    def advance(seconds, *, asleep=False):
        now_ns["time_ns"] += seconds * 10**9
        now_ns["monotonic_ns"] += 0 if asleep else seconds * 10**9

    return advance


@pytest.mark.parametrize("asleep", [True, False])
def test_a_recording_has_a_gap_from_the_last_thing_heard(ticking, tmp_path, asleep):
    with TapeWriter(tmp_path / "market.tape", HEADER) as writer:
        recorder = Recorder(writer, lambda _: None)
        for seconds in (0, 1, 14):
            ticking(seconds, asleep=asleep)
            recorder.hear(quote(0, 50))
    gaps = [(line.t - 10**12, line.open) for line in Tape(writer.path) if type(line) is Gap]
    assert gaps == [(1_000, True), (1_000, True), (15_000, False), (15_000, False)]


async def test_a_position_keeps_its_exits_under_another_strategy(rig):  # noqa: F811
    first = await rig("rules", {"exits": {"stop_pct": 10}})
    first.trade(MINT, sol=60)
    await first.advance(10)
    await first.advance(1_000)
    await first.close()

    second = await rig("rules", {"exits": {"stop_pct": 50}})
    second.trade(OTHER, sol=60)
    await second.advance(10)
    await second.advance(1_000)
    assert any(
        "keep the exits" in getattr(line, "text", "") for line in second.lines if not hasattr(line, "mint")
    )
    await second.close()

    third = await rig()
    for mint in (MINT, OTHER):
        third.trade(mint, sol=55)  # 16% down
    await third.advance(1_000)
    assert [(fill.mint, fill.reason) for fill in third.of(Fill)] == [(MINT, "stop")]
    await third.close()
    assert replayed(third.owner.journal.parts.path) == 1
