"""Creators and names outlast a restart, a change of strategy and the thinning of a tape."""

from dexterm.core.events import Control, Listing, Trade
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Fill
from dexterm.runner import store
from dexterm.tape.parts import parts_in
from dexterm.tape.read import Tape
from dexterm.tape.replay import Replay
from dexterm.tape.thin import thin
from tests.runner.rig import CURVE_K, MINT, OTHER, SOL, THIRD

CREATOR = "D" * 40
UNITS = 1_073 * 10**12 - CURVE_K // (31 * SOL)


def launch(live, mint):
    live.emit(Listing(0, mint, Untrusted("Otter"), creator=CREATOR, launch=True))
    live.emit(Trade(0, mint, 31 * SOL, CURVE_K // (31 * SOL), "buy", SOL, UNITS, CREATOR))


def dump(live, mint):
    live.emit(Trade(0, mint, 30 * SOL, CURVE_K // (30 * SOL), "sell", SOL, UNITS, CREATOR))


async def test_creators_and_names_outlast_restarts(rig, home):
    first = await rig()
    launch(first, MINT)
    launch(first, OTHER)
    dump(first, OTHER)
    await first.close()
    await store.amend(Control(first.clock.ms, "revoke"))
    await (await rig()).close()
    for part in parts_in(home / "book")[:-1]:
        part.unlink()

    last = await rig()
    dump(last, MINT)
    launch(last, THIRD)

    known = (await last.client.coin(THIRD)).facts
    assert (known["creator_launches"], known["creator_dumps"], known["name_copies"]) == (2, 2, 2)


async def test_a_thinned_part_replays_without_the_coins_that_its_facts_counted(rig, home):
    live = await rig("rules", {"entry": {"min_creator_dumps": 2}})
    for mint in (OTHER, THIRD):
        launch(live, mint)
        dump(live, mint)
    launch(live, MINT)
    await live.advance(10)
    await live.advance(2_000)
    await live.close()
    [part] = parts_in(home / "book")

    thin(Tape(part), lambda: None)

    assert len({line.mint for line in Tape(part) if type(line) is Trade}) < 3
    assert [line.mint for line in Tape(part) if type(line) is Fill] == [MINT]
    assert Replay(Tape(part)).run().difference is None
