import gc
import sys
import weakref

import pytest

from dexterm.tui import collector
from dexterm.tui.collector import Collector
from dexterm.tui.typing_pauses import TypingPauses


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def usual_collection_afterwards():
    thresholds = gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)


@pytest.mark.lengthy
async def test_old_garbage_waits_until_memory_has_grown_and_the_user_is_away(
    monkeypatch, usual_collection_afterwards
):
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: 100)
    passes, kept = Collector(TypingPauses()), Cycle()
    passes.take_over()
    old, young = weakref.ref(kept), weakref.ref(Cycle())
    del kept
    for away_s, blocks, stays in ((0, 100, True), (3_600, 200, True), (0, 200, False)):
        monkeypatch.setattr(collector, "AWAY_S", away_s)
        monkeypatch.setattr(sys, "getallocatedblocks", lambda blocks=blocks: blocks)
        await passes.collect()
        assert (young(), old() is not None) == (None, stays)
